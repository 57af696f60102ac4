"""Labels become final only on request, and until then nothing tells their annotator of anybody else's."""

import pytest
from django.test import Client

from annotation.labels import answers, reconciliation
from annotation.labels.agreement import agreement_report
from annotation.models import Assignment
from annotation.studies.assignments import reassign
from annotation.studies.seats import add_seat
from parlascope.errors import UserError
from tests.support import answer, decide, label_all, label_item, replan, rows_of, text_of


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def ana(cast):
    return client_of(cast.ana)


@pytest.fixture
def leading_ana(cast):
    cast.ana.role = "admin"
    cast.ana.save()
    return client_of(cast.ana)


@pytest.mark.parametrize("who", ["ana", "lead"])
@pytest.mark.parametrize("path", ["/studies/{}/reconcile/", "/api/studies/{}/disagreements/"])
def test_reconciling_makes_everybodys_compared_labels_final(study, cast, who, path):
    label_item(study.items.get(number=1), "Negative", "Positive")
    label_item(study.items.get(number=2), "Negative", "M_Negative")
    label_item(study.items.get(number=3), "Positive", "Positive")
    label_item(alone := study.items.get(number=4), "Positive")
    alpha = agreement_report(study)["six"]["nominal"]
    client_of(getattr(cast, who)).post(path.format(study.pk))
    for assignment in Assignment.objects.filter(item__number__lte=3):
        with pytest.raises(UserError, match=r"stays? as"):
            answer(assignment, "P_Neutral")
    label_item(alone, "Negative")
    assert agreement_report(study)["six"]["nominal"] == alpha


def test_a_decision_through_the_api_starts_reconciling_too(study, cast):
    for item in study.items.filter(number__lte=2):
        label_item(item, "Negative", "Positive")
    client_of(cast.lead).put(f"/api/studies/{study.pk}/disagreements/1/", {"label": "Negative"}, "application/json")
    assert Assignment.objects.filter(is_sealed=True).count() == 4


@pytest.mark.parametrize(("other_label", "differing"), [("Negative", 0), ("Positive", 1)])
def test_an_annotator_learns_whether_a_label_differs_only_by_starting(study, ana, other_label, differing):
    label_item(study.items.get(number=1), "Negative", other_label)
    page, api = f"/studies/{study.pk}/reconcile/", f"/api/studies/{study.pk}/disagreements/"
    assert "Compare your labels" in text_of(ana.get(page))
    assert ana.get(f"{page}1/").url == ana.post(f"{page}1/", {"label": "Negative"}).url == f"{page}?number=1"
    for refusal in (ana.get(api), ana.get(f"{api}1/"), ana.put(f"{api}1/", {"label": "Negative"}, "application/json")):
        assert "Start reconciling first" in refusal.json()["detail"]
    assert ana.get("/api/work/").json()["results"][0]["to_reconcile"] is None
    ana.post(api)
    assert ana.get(api).json()["count"] == differing


def test_starting_from_a_sentence_leads_back_to_it(study, cast):
    for item in study.items.filter(number__lte=2):
        label_item(item, "Negative", "Positive")
    lead, page = client_of(cast.lead), f"/studies/{study.pk}/reconcile/2/"
    assert lead.post(lead.get(page).url).url == page


@pytest.mark.parametrize("page", ["sentences/", "sentences/1/", "exports/study.csv", "exports/card/", "agreement/"])
def test_a_lead_sees_other_labels_only_after_making_their_own_final(study, leading_ana, page):
    label_item(compared := study.items.get(number=1), "Negative", "M_Positive")
    page = f"/studies/{study.pk}/{page}"
    assert "Make my labels final" in text_of(leading_ana.get(page, follow=True))
    label_item(compared, "M_Negative")
    assert leading_ana.post(f"/studies/{study.pk}/final-answers/", {"next": page}).url == page
    assert b"Make my labels final" not in leading_ana.get(page, follow=True).getvalue()
    with pytest.raises(UserError, match="have been compared"):
        label_item(compared, "Positive")


def test_a_lead_who_can_change_a_label_gets_no_total_of_disagreements(study, leading_ana):
    label_item(study.items.get(number=1), "Negative", "Positive")
    api = f"/api/studies/{study.pk}/"
    assert leading_ana.get(api).json()["open_disagreements"] is None
    assert "1 disagreement" not in text_of(leading_ana.get(study.get_absolute_url()))
    for path in ("agreement/", "export.md", "export.csv", "sentences/?disagreement=hard", "sentences/1/"):
        assert "final-answers" in leading_ana.get(api + path).json()["detail"]
    assert leading_ana.post(f"{api}datasets/").status_code == 400
    leading_ana.post(f"{api}final-answers/")
    assert leading_ana.get(api).json()["open_disagreements"] == 1


def test_a_leads_skip_stays_open_and_hidden_when_their_labels_become_final(study, leading_ana):
    own = study.coders.first()
    skipped = answers.queue(own)[0]
    label_all(study, lambda each: None if each == skipped else "Negative")
    answer(skipped, None, is_skipped=True)
    page = f"/studies/{study.pk}/"
    leading_ana.post(f"{page}final-answers/")
    assert list(answers.queue(own, skipped=True)) == [skipped]
    assert leading_ana.get(f"{page}sentences/{skipped.item.number}/").status_code == 404
    assert "1 sentence that you have skipped" in text_of(leading_ana.get(f"{page}exports/"))
    assert "has skipped them" in text_of(leading_ana.get(f"{page}exports/card/"))
    export = leading_ana.get(f"{page}exports/study.jsonl")
    assert export.getvalue().count(b"\n") == 59
    assert export["Content-Disposition"] == 'attachment; filename="study-partial.jsonl"'

    answer(skipped, "Negative")
    leading_ana.post(f"{page}final-answers/")
    assert leading_ana.get(f"{page}exports/study.jsonl").getvalue().count(b"\n") == 60


@pytest.fixture
def skipped_item(study):
    """Of its three annotators, the third has skipped it."""
    replan(study.rounds.get(name="first"), [*study.coders.all(), add_seat(study)], 3)
    item = study.items.get(number=1)
    answer(item.assignments.get(coder__number=3), None, is_skipped=True)
    return item


def test_one_skip_among_three_keeps_no_disagreement_from_reconciliation(study, cast, skipped_item):
    label_item(skipped_item, "Negative")
    assert not study.open_disagreements().exists()
    label_item(skipped_item, "Negative", "Positive")
    reconciliation.begin(cast.ana, study)
    assert list(reconciliation.waiting(cast.ana, study)) == [skipped_item]
    third = study.coders.last()
    assert not answers.queue(third, skipped=True).exists()
    assert reassign(third, [add_seat(study)]) == (29, 0)
    decide(skipped_item, cast.ana, "Positive")
    assert rows_of(study)["label"][0] == "Positive"


def test_two_who_agree_settle_a_sentence_that_a_third_skipped(study, skipped_item):
    label_item(skipped_item, "Negative", "M_Negative")
    assert rows_of(study).select("label", "score", "sarcasm").row(0) == ("Negative", 0.5, False)


def test_a_moved_skip_waits_for_its_new_annotator(study, skipped_item):
    label_item(skipped_item, "Negative", "Positive")
    reassign(study.coders.last(), [add_seat(study)])
    assert not study.open_disagreements().exists()


def test_a_lead_who_can_change_a_label_cannot_freeze_by_training(study, leading_ana):
    label_all(study)
    typed = {"name": "M", "source": f"study-{study.pk}", "base": "fasttext", "task": "three", "seed": 1}
    assert "Make yours final" in text_of(leading_ana.post("/models/train/", typed))
    assert not study.datasets.exists()
