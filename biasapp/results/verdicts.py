"""What the controls say about a measure, in sentences."""

from collections import defaultdict
from typing import Any

from biasapp.models import Analysis
from biasapp.results.descriptions import MEASURES, MeasureDescription
from biasapp.results.wording import band_side, p_relation
from parlascope.errors import listing

ALPHA = 0.05


def verdicts(analysis: Analysis, key: str) -> list[str]:
    """What the controls say about a measure's mean over views."""
    if key == "sentiment":
        return _sentiment_verdicts(analysis)
    means = [mean for mean in analysis.findings["aggregates"] if mean["measure"] == key]
    if not means:
        if MEASURES[key].uses_vectors and not analysis.explorer.periods_with_vectors:
            return [f"No {analysis.design.unit.one} has enough text for word vectors."]
        return ["No view has a score. The table of scores gives the reasons."]
    draws = analysis.settings["resampling"]["draws"]
    sentences = [_against_random_targets(means, MEASURES[key], draws), _against_shuffles(analysis, key)]
    scored = defaultdict(set)
    for result in analysis.findings["results"]:
        if result["measure"] == key and result["value"] is not None:
            scored[result["period"]].add(result["view"])
    if len(set(map(frozenset, scored.values()))) > 1:
        sentences.append("The means are not all over the same views, so compare the views one by one.")
    return list(filter(None, sentences))


def _against_random_targets(means: list[dict[str, Any]], measure: MeasureDescription, draws: int) -> str | None:
    """With many periods, some fall outside the band by chance. So the threshold is corrected for their number."""
    if not (tested := [mean for mean in means if mean["random_band"]]):
        return None
    needed = max(ALPHA / len(tested), 2 / draws)  # the smallest p that the draws can give
    beyond: dict[str, list[str]] = defaultdict(list)
    barely: list[str] = []
    for mean in tested:
        if (side := band_side(mean, "random_band")) == "within":
            continue
        if mean["random_p"] <= needed:
            beyond[_reading(mean["value"], side == "above", measure)].append(mean["period"])
        else:
            barely.append(mean["period"])
    sentences = [
        f"In {listing(periods)}, the mean shows {reading} than random targets get."
        for reading, periods in beyond.items()
    ] or ["Nowhere is the mean clearly beyond what random targets get."]
    if barely:
        sentences.append(f"In {listing(barely)} it is just outside their band, which can be chance.")
    return " ".join(sentences)


def _reading(value: float, is_above_band: bool, measure: MeasureDescription) -> str:
    """The band need not lie around 0, so a score can be below it and still favour T1."""
    if measure.is_lower_more_biased or value >= 0:
        return "more bias" if is_above_band != measure.is_lower_more_biased else "less bias"
    return "less of the opposite bias" if is_above_band else "more of the opposite bias"


def _against_shuffles(analysis: Analysis, key: str) -> str | None:
    tests = {test["measure"]: test for test in analysis.findings["changes"] if test["view"] is None}
    subject = analysis.design.unit.many
    if (other := f"{key}_counts") in tests:
        return f"Whether the {subject} differ is tested under “{MEASURES[other].title}”."
    if not (test := tests.get(key)):
        return None
    shuffled = f"when the speeches are shuffled among them (p {p_relation(test['p'])})"
    if test["p"] <= ALPHA:
        return f"The {subject} differ more than they do {shuffled}."
    return f"The {subject} do not differ clearly more than they do {shuffled}: no change is shown."


def is_change_untested(analysis: Analysis) -> bool:
    return not analysis.design.shuffles and len({mean["period"] for mean in analysis.findings["aggregates"]}) > 1


def _sentiment_verdicts(analysis: Analysis) -> list[str]:
    sentences = [*analysis.sentiment_notes, "The model's errors are not corrected for."]
    if analysis.design.shuffles:
        sentences.append("Shuffling does not test this measure, so judge a change by the intervals.")
    return sentences
