from types import SimpleNamespace

import pytest

from biasapp.analyses.manifests import agreement
from biasapp.parameters import SETTINGS
from biasapp.periods.period import DEUPARL, unit_of
from biasapp.results.verdicts import verdicts
from biasapp.results.wording import describe_repeat


@pytest.mark.parametrize(
    ("measure", "value", "band", "reading"),
    [
        ("weat", 0.9, [-0.3, 0.3], "more bias"),
        ("weat", 0.2, [0.4, 1.1], "less bias"),
        ("weat", -0.2, [-1.1, -0.4], "less of the opposite bias"),
        ("weat", -0.9, [-0.3, 0.3], "more of the opposite bias"),
        ("ect", -0.2, [0.4, 0.9], "more bias"),
        ("ect", 0.99, [0.4, 0.9], "less bias"),
    ],
)
def test_a_verdict_names_the_side_that_the_score_favours(measure, value, band, reading):
    mean = {"measure": measure, "period": "P", "value": value, "random_band": band, "random_p": 0}
    findings = {"aggregates": [mean], "changes": [], "results": []}
    analysis = SimpleNamespace(findings=findings, settings=SETTINGS, design=SimpleNamespace(unit=unit_of(DEUPARL)))
    assert verdicts(analysis, measure) == [f"In P, the mean shows {reading} than random targets get."]


def test_a_score_that_only_the_repeat_has_is_a_difference():
    scores = [["P", view, "cbt", value] for view, value in {"a": 1.0, "b": None, "c": None}.items()]
    results = [{"period": "P", "view": view, "measure": "cbt", "value": 1.0} for view in "ab"]
    words = describe_repeat(agreement({"name": "A", "scores": scores, "libraries": {}}, results, {}))
    assert "only 1 of 2 scores came out the same. 1 are in only one of the runs" in words
