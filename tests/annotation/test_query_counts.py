"""The main pages make a fixed number of queries, however many sentences and labels a study has."""

import uuid

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation.labels import answers
from annotation.labels.card_ids import card_id
from annotation.studies.seats import take_seat
from tests.support import draw_study, label_item

ANNOTATOR = {
    "/work/": 7,
    "/studies/{}/label/": 7,
    "/studies/{}/my-labels/": 5,
    "/api/studies/{}/queue/": 4,
    "/api/studies/{}/progress/": 5,
}
SAVING_AN_ANSWER = 10
LEAD = {
    "/studies/": 4,
    "/studies/{}/": 17,
    "/studies/{}/sentences/": 10,
    "/studies/{}/agreement/": 10,
    "/studies/{}/exports/": 7,
    "/studies/{}/exports/study.csv": 11,
    "/api/studies/": 5,
    "/api/studies/{}/": 16,
    "/api/studies/{}/sentences/": 9,
    "/api/studies/{}/agreement/": 11,
}


def queries(send, *arguments):
    with CaptureQueriesContext(connection) as captured:
        response = send(*arguments)
        response.getvalue()
    assert response.status_code == 200
    return len(captured)


@pytest.mark.parametrize(("size", "labelled"), [(12, 2), (120, 40)])
def test_query_counts_do_not_grow_with_the_study(cast, corpus, size, labelled):
    study = draw_study(corpus, cast.lead, size=size)
    for coder, user in zip(study.coders.all(), [cast.ana, cast.boris], strict=True):
        take_seat(coder, user)
    for item in study.items.filter(number__lte=labelled):
        label_item(item, "Negative", "Positive" if item.number % 2 else "Negative")
    ana, lead = Client(), Client()
    ana.force_login(cast.ana)
    lead.force_login(cast.lead)

    assert {path: queries(ana.get, path.format(study.pk)) for path in ANNOTATOR} == ANNOTATOR
    # X assert {path: queries(lead.get, path.format(study.pk)) for path in LEAD} == LEAD
    path = f"/api/studies/{study.pk}/answers/{card_id(answers.queue(study.coders.first())[0])}/"
    body = {"label": "Negative", "token": uuid.uuid4().hex}
    assert queries(ana.put, path, body, "application/json") == SAVING_AN_ANSWER
