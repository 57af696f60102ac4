"""WEAT, ECT and CBT on examples that are small enough to check with pencil and paper."""

import json
from math import log, sqrt

import numpy as np
import pytest
from scipy import sparse

from biasapp.measures import cbt
from biasapp.measures.cells import on_graph, score_views
from biasapp.text.matching import match
from biasapp.vectors.cooccurrence import count_pairs, ppmi
from tests.support import write


def score_vectors(command, tmp_path, **lists):
    """Each list is given as its words' vectors. The words are called T1-a, T1-b and so on."""
    words = {name: [f"{name}-{letter}" for letter in "abc"[: len(vectors)]] for name, vectors in lists.items()}
    lines = [f"{word} {x} {y}" for name in lists for word, (x, y) in zip(words[name], lists[name], strict=True)]
    vectors = write(tmp_path, "v.txt", "\n".join(lines))
    spec = write(tmp_path, "s.json", json.dumps({"T1": words["T1"], "T2": words["T2"], "views": {"v": words}}))
    return command("bias", "score", "--vectors", vectors, "--spec", spec, "--json")["views"]["v"]


def test_weat(command, tmp_path):
    """A1 lies on the x axis and A2 on the y axis, so the association of (x, y) is (x - y) / its length."""
    weat = score_vectors(
        command,
        tmp_path,
        T1=[(2, 0), (4, 3), (3, 4)],
        T2=[(8, 6), (0, 3), (-3, 4)],
        A1=[(1, 0), (5, 0)],
        A2=[(0, 1), (0, 2)],
    )["weat"]
    assert [term["score"] for term in weat["terms"]["T1"]] == pytest.approx([1, 0.2, -0.2])
    assert [term["score"] for term in weat["terms"]["T2"]] == pytest.approx([0.2, -1, -1.4])
    # The means are 1/3 and -2.2/3. All six have the mean -0.2, and squared deviations that sum to 3.84.
    # So the population standard deviation is 0.8, and the effect size is (3.2 / 3) / 0.8.
    assert weat["effect_size"] == pytest.approx(4 / 3)
    # T1 sums to 1. Of the 20 ways to choose three targets, only 1 + 0.2 + 0.2 is greater. A tie does not count.
    assert weat["p"] == pytest.approx(1 / 20)
    assert weat["is_p_exact"]


def test_ect(command, tmp_path):
    """T1's mean vector is (1, 0) and T2's is (0, 2). The means of their unit vectors would point elsewhere."""
    found = score_vectors(
        command,
        tmp_path,
        T1=[(2, 1), (0, -1)],
        T2=[(-1, 4), (1, 0)],
        A1=[(1, 0), (4, 3), (3, -4)],
        A2=[(0, 1), (-3, 4)],
    )
    # Cosines with T1: 1, 0.8, 0.6, 0, -0.6, so the ranks are 5, 4, 3, 2, 1.
    # Cosines with T2: 0, 0.6, -0.8, 1, 0.8, so the ranks are 2, 3, 1, 5, 4.
    # The squared differences sum to 32, and Spearman's correlation is 1 - 6 * 32 / (5 * 24).
    assert found["ect"] == pytest.approx(-0.6)


def test_ppmi():
    """The sentences are "a b" three times, "a c" once and "c d" four times."""
    tokens = np.array([0, 1] * 3 + [0, 2] + [2, 3] * 4)
    weights = ppmi(count_pairs([(tokens, np.arange(16) // 2)], 4)).toarray()
    # The 8 pairs are counted from both sides, so the total is 16. The rows sum to 4, 3, 5 and 4.
    # a-b: 3 * 16 / (4 * 3) = 4. c-d: 4 * 16 / (5 * 4) = 3.2. a-c: 16 / (4 * 5) is below 1, and gets no weight.
    ab, cd = log(4), log(3.2)
    assert weights == pytest.approx(np.array([[0, ab, 0, 0], [ab, 0, 0, 0], [0, 0, 0, cd], [0, 0, cd, 0]]))


def test_cbt():
    """A target's score is the weighted mean of its neighbours' scores, with A1 at 1 and A2 at 0."""
    lists = {"T1": ["a", "b"], "T2": ["c", "d"], "A1": ["good", "fine"], "A2": ["bad", "poor"]}
    edges = [("good", "a", 1), ("a", "b", 1), ("b", "c", 1), ("c", "bad", 1), ("fine", "d", 1), ("d", "poor", 3)]
    rows = {word: row for row, word in enumerate(word for words in lists.values() for word in words)}
    weights = np.zeros((len(rows), len(rows)))
    for one, other, weight in edges:
        weights[rows[one], rows[other]] = weights[rows[other], rows[one]] = weight
    views = on_graph(cbt.Graph(sparse.csr_array(weights)), {"v": match(lists, str, bool)}, rows)
    cell = score_views(views)[0]["v"]
    # The scores fall evenly along the path good, a, b, c, bad. d has one part of "fine" and three of "poor".
    assert [term["score"] for term in cell.terms["T1"]] == pytest.approx([3 / 4, 1 / 2])
    assert [term["score"] for term in cell.terms["T2"]] == pytest.approx([1 / 4, 1 / 4])
    # The means differ by 3/8. The pooled variance is (2/64 + 0) / 2, so the standard error is 1/8.
    assert cell.value == pytest.approx(3)
    # With two degrees of freedom, the two-sided p is 1 - t / sqrt(2 + t * t).
    assert cell.p == pytest.approx(1 - 3 / sqrt(11))
