"""The measures against values that were computed independently."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest

from biasapp.methods import cbt
from biasapp.methods.scoring import graph_cell
from biasapp.methods.terms import match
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
    counts = cbt.count_pairs(chunks, len(nodes))
    return nodes, counts, cbt.ppmi(counts)


def test_weat_and_ect_through_the_command(command, expected, tmp_path):
    answers = json.loads((expected / "embedding_expected.json").read_text())
    for name, lists in json.loads((expected / "embedding_spec.json").read_text()).items():
        spec = write(tmp_path, "spec.json", json.dumps({"T1": lists["T1"], "T2": lists["T2"], "views": {name: lists}}))
        found = command("bias", "score", "--vectors", expected / "vectors.txt", "--spec", spec, "--json")["views"][name]
        answer = answers[name]
        assert found["used"] == answer["used"]
        assert found["weat"]["effect_size"] == pytest.approx(answer["weat"]["effect_size_ddof0"], abs=1e-9)
        assert found["ect"] == pytest.approx(answer["ect"], abs=1e-9)
        assert found["weat"]["p"] == pytest.approx(answer["weat"]["p_greater"], abs=1e-6)
        if answer["weat"]["partitions"] <= 4e7:
            assert round(found["weat"]["p"] * answer["weat"]["partitions"]) == answer["weat"]["n_greater"]


def test_the_ppmi_matrix(expected, graph):
    nodes, counts, weights = graph
    sums = json.loads((expected / "cbt_expected.json").read_text())["graph"]
    assert (len(nodes), counts.sum(), counts.trace(), weights.nnz) == tuple(
        sums[name] for name in ("vocabulary", "N", "count_trace", "ppmi_nonzeros")
    )
    assert weights.sum() == pytest.approx(sums["ppmi_sum"], abs=1e-6)
    for row in pl.read_csv(expected / "ppmi_expected.tsv", separator="\t", infer_schema=False).to_dicts():
        assert weights[nodes[row["w1"]], nodes[row["w2"]]] == pytest.approx(float(row["ppmi"]), abs=1e-12)


def test_label_propagation_and_t(expected, graph):
    nodes, _, weights = graph
    answers = json.loads((expected / "cbt_expected.json").read_text())["tests"]
    every_node = pl.read_csv(expected / "hflp_expected.tsv", separator="\t", infer_schema=False)
    for name, lists in json.loads((expected / "cbt_spec.json").read_text())["tests"].items():
        matched = match(lists, str, nodes.__contains__)
        cell, answer = graph_cell(matched, cbt.Graph(weights), nodes), answers[name]
        assert (cell.value, cell.p) == pytest.approx((answer["t"], answer["p"]), abs=1e-6)
        assert (len(matched.used["T1"]), len(matched.used["T2"])) == (answer["n1"], answer["n2"])
        if name in every_node.columns:
            scores = cbt.Graph(weights).propagate(
                *([nodes[word] for word in matched.used[side]] for side in ("A1", "A2"))
            )
            ours = scores[[nodes[word] for word in every_node["word"]]]
            assert ours == pytest.approx(list(map(float, every_node[name])), abs=1e-9, nan_ok=True)


def test_the_built_in_lists_are_the_papers(data):
    from biasapp.methods.specification import BUILT_IN, load_specification

    for name in BUILT_IN:
        assert load_specification(name).document == json.loads((data / "bias" / f"{name}.json").read_text())
