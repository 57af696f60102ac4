"""A word means the same in an analysis, on its pages and in its downloaded vectors."""

import html
import json
import random
import re
from dataclasses import replace

import pytest

from biasapp import parameters
from biasapp.analyses.own_vectors import score_vectors
from biasapp.analyses.services import order_design
from biasapp.methods.vector_scores import score_vector_file
from biasapp.models import Analysis, SavedSpecification
from biasapp.requests import OwnVectorsRequest
from biasapp.results.check_display import check_for_display
from biasapp.results.reruns import rerun_reasons
from biasapp.results.wording import describe_phrase
from biasapp.specifications.specification import Specification
from biasapp.text.normaliser import normalise
from parlascope.errors import UserError
from tests.biasapp.support import analyse, records
from tests.support import import_corpus, run, text_of, token_of, write, write_jsonl

LISTS = {
    "name": "German",
    "language": None,
    "T1": ["Bürgern", "Bauern", "Frauen", {"term": "Wähler", "until": 1999}],
    "T2": ["Flüchtlinge", "Türken", "Ausländer", {"term": "Migranten", "from": 2000}],
    "views": {"tone": {"A1": ["Liebe", "ehre", "Frieden", "Freude"], "A2": ["hass", "Lügen", "Morde", "Gier"]}},
}
WORDS = [*Specification(LISTS).terms, "Ehre", "ehren", "Hass", "hassen", "liebe", "1989", "2004", "und", "der"]


@pytest.fixture
def german(db, tmp_path, monkeypatch):
    monkeypatch.setattr(parameters, "MIN_TOKENS_FOR_VECTORS", 1000)
    choices = random.Random(1).choices
    fixed = "Liebe Kolleginnen, hört zu! " * 300 + "Die frauen- und familienpolitische Lage ist ernst."
    speeches = [
        {"date": f"{year}-01-01", "text": text}
        for year, words in ((1995, WORDS), (2005, [word for word in WORDS if word != "Gier"]))
        for text in [fixed, *(" ".join(choices(words, k=8)) + "." for _ in range(200))]
    ]
    return import_corpus("G", write_jsonl(tmp_path, "g.jsonl", speeches), language="de")


@pytest.fixture
def analysis(german):
    return analyse(german, "A", Specification(LISTS), method="counts")


def test_a_typed_word_is_the_word_that_the_analysis_would_use(analysis):
    explorer = analysis.explorer
    assert explorer.find("frauen")["shown"] == "Frau"  # although its only use is in a shortened compound
    for typed in [word for word in WORDS if word.isalpha()] + ["Bürgers"]:
        assert explorer.find(typed)["word"] == normalise(typed, "de")
    for typed, message in [("1989", "is a number"), ("frau*", "is a wildcard"), ("Liebe Frauen", "not a single word")]:
        with pytest.raises(UserError, match=message):
            explorer.frequencies([typed])


def test_every_link_leads_to_the_word_that_it_shows(analysis, cast, client):
    client.force_login(cast.lead)
    home = analysis.get_absolute_url()
    for page in ("terms/", "frequency/?words=Ehre,ehre,Liebe,liebe"):
        links = re.findall(r'href="([^"]*sentences/[^"]*1990s)"\s*>(\d+)<', client.get(home + page).text)
        assert len(links) >= 4
        for address, count in links:
            assert f">{count} occurrences" in text_of(client.get(html.unescape(address)))
    neighbours = analysis.explorer.neighbourhood("Ehre")["periods"][0]["neighbours"]
    for each in neighbours:
        assert each["word"] == (analysis.explorer.find(each["spelling"])["word"] if each["spelling"] else "0")


def test_the_check_shows_a_term_that_often_occurs_in_one_phrase(analysis):
    (term,) = check_for_display(analysis.term_check)["dominated"]
    uses = sum(term["counts"])
    assert describe_phrase(term).startswith(
        f"Liebe: {600 / uses:.0%} of its {uses} uses are in “Liebe Kolleginnen”, and"
    )


@pytest.mark.parametrize(("extension", "common_terms"), [("txt", False), ("bin", True)])
def test_downloaded_vectors_give_the_analysis_s_scores(german, tmp_path, extension, common_terms):
    specification = Specification(LISTS)
    analysis = analyse(german, "A", specification, method="counts", common_terms=common_terms)
    path = write(tmp_path, "download", b"".join(analysis.explorer.vector_file("1990s", 1, extension)))
    found = score_vectors(OwnVectorsRequest(vectors=path, specification=specification))["views"]["tone"]
    weat, ect = (records(analysis, period="1990s", measure=measure)[0]["value"] for measure in ("weat", "ect"))
    assert found["weat"]["effect_size"] == pytest.approx(weat, abs=1e-6)
    assert found["ect"] == pytest.approx(ect, abs=1e-6)


def test_another_installation_needs_the_language_of_downloaded_vectors(analysis, tmp_path):
    path = write(tmp_path, "download", b"".join(analysis.explorer.vector_file("1990s", 1, "txt")))
    with pytest.raises(UserError, match="Name the language in the specification"):
        score_vector_file(path, Specification(LISTS), 1995)
    found = score_vector_file(path, Specification(LISTS | {"language": "de"}), 1995)["views"]["tone"]
    assert found["weat"]["effect_size"] == pytest.approx(records(analysis, measure="weat")[0]["value"], abs=1e-6)


def test_terms_that_cannot_match_are_refused_but_saved_ones_still_open(german, cast, client):
    lists = LISTS | {"T2": ["asyl*", "illegale Einwanderer"]}
    saved = SavedSpecification.objects.create(name="German", document_json=json.dumps(lists))
    client.force_login(cast.lead)
    editor = "/bias/specifications/edit/?name=German"
    assert "illegale Einwanderer" in client.get(editor).text
    assert json.loads(client.get("/bias/specifications/lists.json?name=German").getvalue()) == lists
    subject = {"corpus": german.pk, "specification": "German", "periods": "decade"}
    api = {"headers": token_of(cast.lead), "content_type": "application/json"}
    for response in [
        client.post(editor, {"name": "German", "T1": "a", "T2": "asyl*", "views-TOTAL_FORMS": 0}),
        client.post("/bias/new/", subject),
        client.post("/api/bias/analyses/", subject | {"name": "A"}, **api),
        client.put(f"/api/bias/specifications/{saved.pk}/", {"document": lists}, **api),
    ]:
        assert "“asyl*” is a wildcard" in response.text


def test_an_analysis_in_which_a_term_stood_for_all_numbers_is_marked_and_can_be_rerun(analysis):
    old = replace(analysis.design, specification=Specification(LISTS | {"T1": [*LISTS["T1"], "1989", "a b"]}))
    analysis.design = old
    analysis.term_check["lists"][0]["terms"].append({"term": "1989", "word": "0", "counts": [90, 90]})
    assert "“1989” stood for all numbers" in rerun_reasons(analysis)[0]
    run(order_design("Again", analysis.corpus_version, old))
    again = Analysis.objects.get(name="Again")
    assert rerun_reasons(again) == []
    assert again.terms[0]["left_out"]["T1"] == {"1989": "a number", "a b": "not a single word"}
    check = check_for_display(again.term_check)
    assert check["missing"] == []
    assert "“a b” is not a single word" in check["unmatchable"]
