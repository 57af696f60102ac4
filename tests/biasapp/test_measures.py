import json
from datetime import date, timedelta
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasapp.methods import cbt, weat
from biasapp.methods.periods import DEUPARL
from biasapp.methods.scoring import aggregate, score_vector_file, vector_cells
from biasapp.methods.specification import Specification, load_specification
from biasapp.methods.terms import match, normalise
from biasapp.presenting import p_in_words
from parlascope.errors import UserError
from tests.support import write

seeds = st.integers(0, 10**6)
LISTS = {name: [f"{name}-{n}" for n in range(size)] for name, size in [("T1", 4), ("T2", 6), ("A1", 5), ("A2", 4)]}


def scores(vectors, **changed):
    return vector_cells(match(LISTS | changed, str, vectors.__contains__), [vectors])


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=6), st.lists(st.integers(-3, 3), min_size=1, max_size=6))
def test_the_exact_p_counts_what_enumeration_counts_even_with_ties(first, second):
    sums = [sum(split) for split in combinations(first + second, len(first))]
    p, is_exact = weat.p_value(np.array(first) / 10, np.array(second) / 10)
    assert (p, is_exact) == (pytest.approx(sum(total > sum(first) for total in sums) / len(sums)), True)


def test_a_sampled_p_is_never_zero():
    assert weat.p_value(np.ones(30), np.zeros(30)) == (1 / (weat.PERMUTATIONS + 1), False)


@given(seeds)
def test_swapping_lists_negates_weat_and_their_order_changes_nothing(seed):
    chance = np.random.default_rng(seed)
    vectors = {word: chance.normal(size=8) for words in LISTS.values() for word in words}
    plain = scores(vectors)
    for swapped in (scores(vectors, T1=LISTS["T2"], T2=LISTS["T1"]), scores(vectors, A1=LISTS["A2"], A2=LISTS["A1"])):
        assert (swapped["weat"].value, swapped["ect"].value) == pytest.approx(
            (-plain["weat"].value, plain["ect"].value)
        )
    reversed_lists = scores(vectors, **{name: words[::-1] for name, words in LISTS.items()})
    assert (reversed_lists["weat"].value, reversed_lists["weat"].p) == pytest.approx(
        (plain["weat"].value, plain["weat"].p)
    )


@given(seeds)
def test_propagated_scores_lie_between_the_labels_and_mirror_when_they_swap(seed):
    tokens = np.random.default_rng(seed).integers(-1, 40, 300)
    graph = cbt.Graph(cbt.ppmi(cbt.count_pairs([(tokens, np.arange(300) // 6)], 41)))
    forward, backward = graph.propagate([0, 1], [2, 3]), graph.propagate([2, 3], [0, 1])
    assert np.isnan(forward[40])
    assert -1e-9 <= np.nanmin(forward) <= np.nanmax(forward) <= 1 + 1e-9
    assert backward == pytest.approx(1 - forward, nan_ok=True)


def test_too_few_terms_or_no_variation_is_a_reason_and_not_a_number():
    same = {word: np.ones(3) for words in LISTS.values() for word in words}
    assert [(cell.value, "undefined" in cell.reason) for cell in scores(same).values()] == [(None, True)] * 2
    cell = scores(same, T2=["T2-0", "T2-1", "T2-2", *"abcdefg"])["weat"]
    assert (cell.value, cell.reason) == (None, "Too few known terms: T2 has 3 of its 10 and needs 4.")


def test_a_term_on_both_sides_is_left_out_of_both():
    matched = match(LISTS | {"A1": ["Gut", "gut", "x"], "A2": ["GUT", "y"]}, str.lower, bool)
    assert (matched.used["A1"], matched.left_out["A2"]) == (["x"], {"gut": "in both A1 and A2"})


def test_the_interval_over_views():
    assert aggregate([1, 2, 3])["ci"] == pytest.approx([2 - 2.484138, 2 + 2.484138])
    assert aggregate([1])["ci"] is None


def test_the_normaliser_lemmatises_before_it_folds():
    written = ["Ehre", "Juden", "Haß", "jüdischen", "Engels", "Engel", "1.949"]
    assert [normalise(word, "de") for word in written] == ["ehre", "jude", "hass", "juedisch", "engels", "engel", "0"]


def test_a_period_uses_the_terms_in_force_at_its_midpoint():
    specification = load_specification("anticommunism")
    monarchy = [
        period.name for period in DEUPARL if "Monarchie" in specification.lists("politics", period.middle_year)["T1"]
    ]
    assert monarchy == ["KR1", "KR2", "WR", "NS"]
    gaps = [later.start for earlier, later in pairwise(DEUPARL) if earlier.end + timedelta(days=1) != later.start]
    assert gaps == [date(1949, 1, 1)]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('{"T1": ["a"],\n "T2": ["b"] "views": {}}', "s.json, line 2: this is not valid JSON"),
        (json.dumps({"T1": ["a"], "views": {}}), "s.json, T2: expected a list"),
        (
            json.dumps({"T1": ["a"], "T2": ["b"], "views": {"v": {"A1": ["c"], "A2": [{"term": "d", "to": 1}]}}}),
            "view “v”, A2, term 1",
        ),
    ],
)
def test_a_faulty_specification_is_named_with_its_place(tmp_path, document, message):
    with pytest.raises(UserError, match=message):
        load_specification(write(tmp_path, "s.json", document))


def test_a_vector_file_is_matched_as_written_first_and_its_faults_are_named(tmp_path):
    specification = Specification(
        {"name": "s", "T1": ["Ehre", "Haß"], "T2": ["x"], "views": {"v": {"A1": ["x"], "A2": ["y"]}}}
    )
    path = write(tmp_path, "v.txt", "ehre 1 0\r\nEhre 0 1\r\nhass 1 1\r\n")
    assert score_vector_file(path, specification)["views"]["v"]["used"]["T1"] == ["Ehre", "hass"]
    for content, message in [
        ("2 2\na 1 2\nb 1\n", "line 3: expected a word and 2"),
        ("3 2\na 1 2\n", "cut short"),
        ("x 1 nan\n", "finite"),
    ]:
        with pytest.raises(UserError, match=message):
            score_vector_file(write(tmp_path, "v.txt", content), specification)


def test_term_lists_from_a_table(tmp_path):
    table = "List;View;Term;From\nT1;;Kirche;\nt2;;Räte;1949\nA1;tone;gut;\nA2;tone;böse;\n"
    specification = load_specification(write(tmp_path, "s.csv", table, "utf-16"))
    assert specification.lists("tone", 1950) == {"T1": ["Kirche"], "T2": ["Räte"], "A1": ["gut"], "A2": ["böse"]}
    assert specification.lists("tone", 1948)["T2"] == []
    with pytest.raises(UserError, match=r"s\.csv, line 6: a row needs a term and its list"):
        load_specification(write(tmp_path, "s.csv", table + "B1;tone;x;\n"))


def test_a_p_of_zero_from_few_splits_does_not_read_as_significant():
    vectors = {
        word: np.array([1, number / 100])
        for number, word in enumerate([*LISTS["T2"], *LISTS["A2"], *LISTS["T1"], *LISTS["A1"]])
    }
    cell = scores(vectors, T1=LISTS["T1"][:3], T2=LISTS["T2"][:3])["weat"]
    assert (cell.p, p_in_words(vars(cell))) == (0, "p < 0.050 (only 20 splits)")
