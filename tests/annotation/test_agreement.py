import html
import re

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from annotation.labels.agreement import agreement_report
from annotation.methods.alpha import headline, measure, weighted_alphas
from annotation.methods.schemes import SIX_LEVEL
from tests.support import decide, draw_study, import_study, label_all, label_item, text_of, write

counts = st.lists(st.lists(st.integers(0, 3), min_size=4, max_size=4), min_size=2, max_size=15).map(np.array)


def test_a_known_answer():
    # Of 8 labels, 2 meet another class within their item: 1 - (2 / 8) / (2 * 3 * 5 / (8 * 7)).
    assert measure(np.array([[2, 0], [0, 2], [0, 2], [1, 1], [1, 0]])).nominal == pytest.approx(8 / 15)


@given(counts, st.data())
def test_resamples_are_scored_as_the_package_would_score_them(patterns, data):
    patterns = patterns[patterns.sum(axis=1) >= 2]
    assume(np.count_nonzero(patterns.sum(axis=0)) > 1)
    weights = np.array([data.draw(st.integers(1, 4)) for _ in patterns])
    repeated = np.repeat(patterns, weights, axis=0)
    expected = [
        krippendorff.alpha(value_counts=repeated, level_of_measurement=level) for level in ("nominal", "ordinal")
    ]
    assert np.ravel(weighted_alphas(patterns, weights[None])) == pytest.approx(expected, abs=1e-9)


@given(counts)
def test_a_groups_alpha_is_the_packages(table):
    ours, theirs = measure(table), headline(table)
    assert (ours.nominal, ours.ordinal) == pytest.approx((theirs.nominal, theirs.ordinal), abs=1e-9)


@given(counts)
def test_alpha_ignores_the_order_of_items_and_the_direction_of_the_scale(table):
    forward, backward = measure(table), measure(table[::-1, ::-1])
    assert (forward.nominal, forward.ordinal) == pytest.approx((backward.nominal, backward.ordinal), abs=1e-9)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("a,Negative,\nb,,Negative\n", "No sentence has labels from two"),
        ("a,-1,-1\nb,-1,-1\n", "All labels are the same"),
    ],
)
def test_undefined_alpha_is_explained_and_never_reads_one(db, tmp_path, rows, reason):
    report = agreement_report(import_study(write(tmp_path, "t.csv", f"text,annotator1,annotator2\n{rows}")))
    assert report["six"]["nominal"] is None
    assert report["six"]["ci"] is None
    assert reason in report["six"]["reason"]


def test_reconciling_does_not_change_alpha(study, cast):
    first = study.items.get(number=1)
    label_item(first, "Negative", "Positive")
    label_all(study)
    before = agreement_report(study)["three"]
    decide(first, cast.ana, "Negative")
    assert agreement_report(study)["three"] == before
    assert before["nominal"] < 1


def test_every_count_on_the_page_leads_to_that_many_sentences(cast, corpus, client):
    study = draw_study(corpus, cast.lead, annotators=3, overlap_percent=100)
    label_all(study, lambda assignment: SIX_LEVEL.names[assignment.item_id * assignment.coder.number % 6])
    client.force_login(cast.lead)
    page = text_of(client.get(f"/studies/{study.pk}/agreement/?level=six&pair=2-3"))
    links = re.findall(r'<a href="([^"]*sentences/\?[^"]*)" ?>(\d+)</a>', page)
    assert {"round", "parliament", "stratum", "stretch", "second_chose"} <= set(re.findall(r"(\w+)=", str(links)))
    for url, count in links:
        assert client.get(html.unescape(url)).context["page"].paginator.count == int(count), url
    chart = html.unescape(re.search(r'src="([^"]*drift[^"]*)"', page)[1])
    assert client.get(chart).text.count("#0072b2") > client.get(chart.partition("?")[0]).text.count("#0072b2") == 0
    assert client.get(f"{chart}x").status_code == 404


def test_real_parlasent(db, data):
    report = agreement_report(import_study(data / "labelled/parlasent-bcs.jsonl"))
    assert [round(report[level]["nominal"], 6) for level in ("six", "three", "two")] == [0.598556, 0.745302, 0.827758]
    assert round(report["six"]["ordinal"], 6) == 0.860241
    by_parliament = {name: round(levels["three"]["nominal"], 6) for name, levels in report["by_parliament"].items()}
    assert by_parliament == {"BiH": 0.689970, "HR": 0.733333, "SRB": 0.769557}
    assert report["six"]["items"] == 1300
    assert report["hard_disagreements"] == 207
    assert report["soft_disagreements"] == 175
    assert report["three"]["ci"] == pytest.approx((0.713, 0.777), abs=0.005)


@pytest.mark.parametrize("columns", [{}, {"text_column": "7", "label_columns": list("123456")}])
def test_real_senticomments(db, data, columns):
    report = agreement_report(import_study(data / "labelled/senticomments-movies.tsv", **columns))
    assert round(report["six"]["nominal"], 3) == 0.713
    assert round(report["sarcasm"]["nominal"], 3) == 0.476


def test_a_page_with_too_many_groups_lists_the_largest_and_says_so(cast, client, tmp_path):
    rows = "".join(f"Sentence {number},P{min(number, 200):03},-1,+1\n" for number in range(203))
    study = import_study(write(tmp_path, "t.csv", f"text,country,annotator1,annotator2\n{rows}"), lead=cast.lead)
    client.force_login(cast.lead)
    page = text_of(client.get(f"/studies/{study.pk}/agreement/"))
    assert "Of 201 parliaments, only the 200" in page
    assert "P200" in page
    assert "P199" not in page
    assert len(agreement_report(study)["by_parliament"]) == 201
