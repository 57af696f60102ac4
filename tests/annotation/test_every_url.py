"""Roles and blindness across all URLs. A new view fails here until it is given a place."""

import io
import re
import zipfile

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from annotation import drawing, known_answers, lexicons, reconciling, studies
from annotation.datasets import freeze
from annotation.models import Assignment, Revision
from biasapp.demo import SPECIFICATION
from biasapp.methods import design
from biasapp.services import order_check, order_vector_scores
from parlascope.corpus.importing import order_import
from tests.biasapp.support import analyse
from tests.support import LEXICON, answer, label_all, label_item, run, write
from training.classifiers import order_training
from training.experiments import Plan, begin_experiment, order_experiment
from training.models import Classifier, ScoredCorpus
from training.scoring import Request, order_scoring

PUBLIC = {"health", "accounts:reset", "accounts:login", "accounts:join", "accounts:first-admin", "annotation:join"}
ANYBODY = {"home", "accounts:logout", "accounts:password", "accounts:tokens", "training:api-list", "annotation:work"}
ADMINS = {"accounts:people", "accounts:change-access"}
MEMBERS = {f"annotation:{name}" for name in ("guidelines", "disagreements", "reconcile")}
SEATS = {f"annotation:{name}" for name in ("label", "my-labels", "api-queue", "api-progress", "api-answer")}
# Whatever else there is belongs to researchers, and to its own lead if its address has one of these.
OWNED = {"study_id", "job_id", "classifier_id", "evaluation_id", "report_id", "experiment_id", "scoring_id"}
QUERIES = {"corpus:speech": "?source=invented-1.jsonl&speech=1"} | {
    f"corpus:{name}": "?q=the"
    for name in ("search", "search-count", "search-csv", "frequency", "frequency-chart", "frequency-csv")
}
QUERIES |= {
    f"biasapp:{name}": "?period=1990s&view=order&word=the"
    for name in ("cell", "cloud", "map", "sentences", "sentences-csv", "vectors")
} | {"biasapp:specification-file": "?name=antisemitism"}
MARKUP = '<script>alert("x")</script>'


def patterns(resolver=None, namespace="", parameters=()):
    for entry in (resolver or get_resolver()).url_patterns:
        own = (*parameters, *entry.pattern.converters)
        if isinstance(entry, URLResolver):
            yield from patterns(entry, f"{entry.namespace}:" if entry.namespace else namespace, own)
        else:
            yield namespace + entry.name, own


@pytest.fixture
def urls(study, cast, corpus, tmp_path, monkeypatch):
    """A function from an item's number to every URL, in an installation that has one of everything."""
    label_item(study.items.get(number=1), "Negative", "Positive")
    reconciling.reconcile(study.items.get(number=1), cast.ana, "Negative", False, MARKUP)
    hidden = study.items.get(number=2)
    answer(hidden.assignments.get(coder__user=cast.boris), "M_Positive", comment="SECRET-comment")
    study.items.filter(number=2).update(name="SECRET-name", party="SECRET-party", stratum="SECRET-stratum")
    label_all(
        study,
        lambda assignment: (
            None if assignment.item_id == hidden.pk else ["Negative", "Positive"][assignment.item_id % 2]
        ),
    )
    run(order_training("M", freeze(study), "fasttext", epochs=1), cast.lead)
    classifier = Classifier.objects.get()
    scored = Request(classifier, corpus).begin(None, cast.lead)
    run(order_scoring(scored))
    share = {"class": MARKUP, "raw": 0.5, "corrected": 0.4, "low": 0.3, "high": 0.5}
    ScoredCorpus.objects.update(estimates=[{"source": MARKUP, "frame": "all sentences", "shares": [share]}])
    experiment = begin_experiment("E", classifier.dataset, Plan(["fasttext"], ["three"], 1, epochs=1), cast.lead)
    run(order_experiment(experiment))
    monkeypatch.setattr(design, "FEWEST_TOKENS_FOR_VECTORS", 1000)
    analysis = analyse(corpus, method="counts")
    checks = known_answers.add_known_answers(study, "check", write(tmp_path, "c.csv", "text,label\nAwful.,-1\n"))
    preview = run(order_import("T", [write(tmp_path, "t.csv", "text\nHello.")], "en", previews_tables=True), cast.lead)
    values = {
        "study_id": [study.pk],
        "corpus_id": [corpus.pk],
        "job_id": [
            run(drawing.order_preview(drawing.plan_params(drawing.Plan("P", [corpus], LEXICON, 60))), cast.lead).pk,
            preview.pk,
            run(order_check(corpus.current, analysis.design), cast.lead).pk,
            run(order_vector_scores(write(tmp_path, "v.txt", "miner 1 2"), SPECIFICATION, None), cast.lead).pk,
        ],
        "classifier_id": [classifier.pk],
        "evaluation_id": [classifier.own_evaluation.pk],
        "report_id": [experiment.pk],
        "experiment_id": [experiment.pk],
        "scoring_id": [scored.pk],
        **{name: [0] for name in ("model", "labelled", "predicted", "estimate")},
        "table": ["classes"],
        "table_format": ["tex"],
        "figure": ["calibration"],
        "unit": ["speeches"],
        "data_format": ["csv"],
        "analysis_id": [analysis.pk],
        "lexicon_id": [lexicons.save_lexicon("L", LEXICON).pk],
        "user_id": [cast.boris.pk],
        "assignment_id": [hidden.assignments.get(coder__user=cast.boris).pk],
        "round_id": [study.rounds.get(name="first").pk, checks.pk],
        "number": [1, 2],
        "version": [1],
        "extension": ["jsonl", "csv", "xlsx", "md", "zip", "bin"],
        "token": ["spent"],
        "uidb64": ["MQ"],
    }
    found = []
    for name, parameters in patterns():
        for variant in range(max((len(values[parameter]) for parameter in parameters), default=1)):
            arguments = {parameter: values[parameter][variant % len(values[parameter])] for parameter in parameters}
            found.append((name, set(parameters), reverse(name, kwargs=arguments) + QUERIES.get(name, "")))
    return found


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def body(response):
    content = response.getvalue()
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace")


def test_a_stranger_gets_nothing(urls, client):
    for name, _, url in urls:
        for response in [] if name in PUBLIC else (client.get(url), client.post(url), client.put(url)):
            assert response.status_code == 403 or response.url.startswith("/login/"), url


@pytest.mark.parametrize("who", ["ana", "outsider", "lead"])
def test_each_role_is_kept_out_of_what_is_not_theirs(urls, cast, who):
    client, revisions = signed_in(getattr(cast, who)), Revision.objects.count()
    for name, parameters, url in urls:
        is_allowed = (
            name in PUBLIC | ANYBODY
            or {
                "ana": name in MEMBERS | SEATS,
                "outsider": name not in ADMINS and not parameters & OWNED,
                "lead": name not in ADMINS | SEATS,
            }[who]
        )
        if not is_allowed:
            statuses = {
                send(url, {"confirmation": "Study"}).status_code for send in (client.get, client.post, client.put)
            }
            assert statuses - {405} in ({403}, {404}), url
    assert Revision.objects.count() == revisions


def test_every_page_opens_for_somebody_and_keeps_text_as_text(urls, study, cast):
    study.items.update(text=MARKUP, before=MARKUP, name=MARKUP, parliament=MARKUP)
    Assignment.objects.update(comment=MARKUP)
    study.name, study.guidelines = MARKUP, f"{MARKUP} [link](javascript:alert(1))"
    study.save()
    opened = set()
    for client in map(signed_in, (cast.admin, cast.ana)):
        for name, _, url in urls:
            response = client.get(url)
            if response.status_code in (200, 405, 410):
                opened.add(name)
            if "html" in response["Content-Type"]:
                assert not re.search('<script>|href="javascript', response.text), url
                assert "default-src 'self'" in response["Content-Security-Policy"]
    assert opened == {name for name, _, _ in urls}


@pytest.mark.parametrize("role", ["annotator", "researcher", "admin"])
def test_nothing_shows_what_is_known_of_a_sentence_that_one_has_still_to_label(urls, study, cast, role):
    cast.ana.role = role
    cast.ana.save()
    study.leads.add(cast.ana)
    queries = ["", "?all", "?each", "?flagged", "?level=six", "?level=six&first=2&first_chose=M_Positive"]

    def leaks(user):
        client = signed_in(user)
        asked = {url + query * ("/studies/" in url) for _, _, url in urls for query in queries}
        return {url.partition("?")[0] for url in sorted(asked) if "SECRET" in body(client.get(url))}

    assert leaks(cast.ana) == set()
    if role == "admin":
        assert len(leaks(cast.lead)) >= 5  # so the search would have found one
        page = signed_in(cast.ana).get(f"/studies/{study.pk}/agreement/?level=six")
        assert page.context["habits"][1]["shares"]["M_Positive"] == 0


def test_a_frozen_dataset_is_withheld_from_somebody_who_is_given_its_sentences(study, cast):
    from annotation.assigning import add_coder, replan_round

    label_all(study)
    freeze(study)
    studies.take_seat(add_coder(study), cast.lead)
    replan_round(study.rounds.get(name="first"), list(study.coders.all()), 3)
    page = signed_in(cast.lead).get(f"/studies/{study.pk}/exports/dataset-1.jsonl", follow=True)
    assert "that you have still to label" in page.text
