"""The measures against values that were computed independently."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest

from biasapp.measures import cbt
from biasapp.measures.cells import on_graph, score_views
from biasapp.specifications.files import BUILT_IN, built_in
from biasapp.text.matching import match, without_labelled_targets
from biasapp.vectors import cooccurrence
from tests.support import write


@pytest.fixture(scope="module")
def expected(data):
    return data / "bias/expected"


@pytest.fixture(scope="module")
def graph(expected):
    sentences = [line.split() for line in (expected / "corpus.txt").read_text().splitlines()]
    frequent = [word for word, count in Counter(word for words in sentences for word in words).items() if count >= 3]
    nodes = {word: node for node, word in enumerate(frequent)}
    chunks = [
        (
            np.array([nodes.get(word, -1) for words in part for word in words]),
            np.repeat(range(len(part)), list(map(len, part))),
        )
        for part in (sentences[:700], sentences[700:])
    ]
    counts = cooccurrence.count_pairs(chunks, len(nodes))
    return nodes, counts, cooccurrence.ppmi(counts)


@pytest.fixture(scope="module")
def cbt_lists(expected):
    return json.loads((expected / "cbt_spec.json").read_text())["tests"]


def cbt_views(graph, tests):
    nodes, _, weights = graph
    matches = {name: without_labelled_targets(match(lists, str, nodes.__contains__)) for name, lists in tests.items()}
    return on_graph(cbt.Graph(weights), matches, nodes)


def own_scores(terms, names=("T1", "T2")):
    return {term["word"]: term["score"] for name in names for term in terms[name]}


def test_weat_and_ect_through_the_command(command, expected, tmp_path):
    answers = json.loads((expected / "embedding_expected.json").read_text())
    for name, lists in json.loads((expected / "embedding_spec.json").read_text()).items():
        spec = write(tmp_path, "spec.json", json.dumps({"T1": lists["T1"], "T2": lists["T2"], "views": {name: lists}}))
        found = command("bias", "score", "--vectors", expected / "vectors.txt", "--spec", spec, "--json")["views"][name]
        answer = answers[name]
        assert found["used"] == answer["used"]
        assert {side: list(words) for side, words in found["left_out"].items()} == answer["oov"]
        assert own_scores(found["weat"]["terms"]) == pytest.approx(answer["weat"]["association"], abs=1e-9)
        assert found["weat"]["effect_size"] == pytest.approx(answer["weat"]["effect_size_ddof0"], abs=1e-9)
        assert found["ect"] == pytest.approx(answer["ect"], abs=1e-9)
        assert found["weat"]["p"] == pytest.approx(answer["weat"]["p_greater"], abs=1e-6)
        if answer["weat"]["partitions"] <= 4e7:
            assert round(found["weat"]["p"] * answer["weat"]["partitions"]) == answer["weat"]["n_greater"]


def test_the_ppmi_matrix(expected, graph):
    nodes, counts, weights = graph
    sums = json.loads((expected / "cbt_expected.json").read_text())["graph"]
    assert len(nodes) == sums["vocabulary"]
    assert counts.sum() == sums["N"]
    assert counts.trace() == sums["count_trace"]
    assert weights.nnz == sums["ppmi_nonzeros"]
    assert weights.sum() == pytest.approx(sums["ppmi_sum"], abs=1e-6)
    for row in pl.read_csv(expected / "ppmi_expected.tsv", separator="\t", infer_schema=False).to_dicts():
        assert weights[nodes[row["w1"]], nodes[row["w2"]]] == pytest.approx(float(row["ppmi"]), abs=1e-12)


def test_label_propagation_and_t(expected, graph, cbt_lists):
    nodes, _, weights = graph
    answers = json.loads((expected / "cbt_expected.json").read_text())["tests"]
    every_node = pl.read_csv(expected / "hflp_expected.tsv", separator="\t", infer_schema=False)
    views = cbt_views(graph, cbt_lists)
    cells = score_views(views)[0]
    for name, answer in answers.items():
        assert (cells[name].value, cells[name].p) == pytest.approx((answer["t"], answer["p"]), abs=1e-6)
        for side, scores in answer["target_scores"].items():
            assert own_scores(cells[name].terms, [side]) == pytest.approx(scores, abs=1e-9)
        if name in every_node.columns:
            lists = views.lists[name]
            (scores,) = cbt.Graph(weights).propagate([(lists.A1[0].tolist(), lists.A2[0].tolist())])
            ours = scores[[nodes[word] for word in every_node["word"]]]
            assert ours == pytest.approx(list(map(float, every_node[name])), abs=1e-9, nan_ok=True)


def test_cbt_without_an_attribute_is_what_solving_again_gives(graph, cbt_lists):
    views = cbt_views(graph, cbt_lists)
    for name, cell in score_views(views)[0].items():
        lists = views.lists[name]
        positive, negative = lists.A1[0].tolist(), lists.A2[0].tolist()
        labellings = [([row for row in positive if row != gone], negative) for gone in positive]
        labellings += [(positive, [row for row in negative if row != gone]) for gone in negative]
        scores = cbt.Graph(graph[2]).propagate(labellings)
        solved = cbt.t_statistic(scores[:, lists.T1[0]], scores[:, lists.T2[0]])
        assert [term["without"] for term in cell.terms["A1"] + cell.terms["A2"]] == pytest.approx(solved, abs=1e-3)


def test_the_built_in_lists_are_the_papers(data):
    for name in BUILT_IN:
        assert built_in(name).document == json.loads((data / "bias" / f"{name}.json").read_text())
