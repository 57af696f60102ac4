"""What the measures are called, and what an analysis's numbers say, in the same words everywhere."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from biasapp.models import Analysis
from parlascope.corpus.models import Scoring
from parlascope.errors import UserError, listing

ALPHA, FEW_SPLITS = 0.05, 100


@dataclass(frozen=True)
class Measure:
    title: str
    unit: str
    reading: str
    term_score: str  # what the column of each term's own score holds
    is_lower_more_biased: bool = False
    uses_vectors: bool = False
    least_axis: tuple[float, float] = (-1, 1)  # a chart shows at least this part of the scale

    @property
    def axis(self) -> str:
        return f"{self.unit} ({'lower' if self.is_lower_more_biased else 'higher'}: more bias)"


_WEAT = Measure(
    "WEAT",
    "Effect size",
    "Higher means more bias. Above 0, {T1} lies nearer the favourable attributes (A1) than {T2} does, and below 0 it "
    "is the other way round. The p-value is one-sided.",
    "For a target, how much nearer it lies to A1 than to A2. For an attribute, how much nearer to T1 than to T2.",
    uses_vectors=True,
)
_ECT = Measure(
    "ECT",
    "Correlation",
    "Lower means more bias. At 1, {T1} and {T2} rank the attributes alike. ECT has no sign, so it cannot say who is "
    "favoured. A small p-value only shows that the two rankings are related, and is no evidence of bias.",
    "How much nearer an attribute lies to T1 than to T2.",
    is_lower_more_biased=True,
    least_axis=(0, 1),
    uses_vectors=True,
)
MEASURES = {
    "weat": _WEAT,
    "ect": _ECT,
    "cbt": Measure(
        "CBT",
        "t",
        "Higher means more bias. Above 0, {T1} occurs more with the favourable attributes (A1) than {T2} does. "
        "The t value also grows with the number of known targets. The p-value is two-sided.",
        "Where a target lies between A2, at 0, and A1, at 1.",
        least_axis=(-2, 2),
    ),
    "weat_counts": replace(_WEAT, title="WEAT, count-based"),
    "ect_counts": replace(_ECT, title="ECT, count-based"),
    "sentiment": Measure(
        "Sentiment",
        "Difference",
        "Higher means more bias. It is the mean sentiment, from −1 to +1, of the sentences that mention {T1}, less "
        "that of those that mention {T2}. A sentence's tone need not be aimed at the group that it mentions.",
        "The mean sentiment of a target's scored sentences.",
        least_axis=(-0.25, 0.25),
    ),
}


def measure_of(analysis: Analysis, key: str) -> Measure:
    """With its reading in the specification's own labels."""
    if key not in analysis.measures:
        raise UserError(f"The analysis has no measure “{key}”. Its measures are: {listing(analysis.measures)}.")
    labels = {name: f"“{label}”" for name, label in analysis.specification.labels.items()}
    return replace(MEASURES[key], reading=MEASURES[key].reading.format(**labels))


def score(value: float | None, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:z.{decimals}f}".replace("-", "−")


def span(values: Sequence[float] | None) -> str:
    return f"{score(min(values))} to {score(max(values))}" if values else "–"


def significance(cell: dict[str, Any]) -> str:
    corrected = cell["p_corrected"]
    return (p_in_words(cell) or "") + ("" if corrected is None else f", corrected {p_relation(corrected)}")


def p_in_words(cell: dict[str, Any]) -> str | None:
    """Few targets allow few splits, and then even a p of 0 shows little."""
    if cell["p"] is None:
        return None
    splits = cell["splits"] or math.inf
    remark = " (sampled)" if cell["is_p_exact"] is False else f" (only {splits} splits)" * (splits < FEW_SPLITS)
    return f"p {p_relation(cell['p'], max(0.001, 1 / splits))}{remark}"


def p_relation(p: float, floor: float = 0.001) -> str:
    """A bound is rounded up, so that it stays true."""
    return f"< {math.ceil(floor * 1000 - 1e-9) / 1000:.3f}" if p < floor - 1e-12 else f"= {p:.3f}"


def band_side(record: dict[str, Any], band: str) -> str | None:
    """Whether a score lies above, below or within a control's band."""
    if record["value"] is None or not record[band]:
        return None
    low, high = record[band]
    return "above" if record["value"] > high else "below" if record["value"] < low else "within"


def verdicts(analysis: Analysis, key: str) -> list[str]:
    """What the controls say about a measure's mean over views."""
    if key == "sentiment":
        return _sentiment_verdicts(analysis)
    means = [mean for mean in analysis.findings["aggregates"] if mean["measure"] == key]
    if not means:
        if MEASURES[key].uses_vectors and not analysis.explorer.periods_with_vectors:
            return [f"No {analysis.design.unit.one} has enough text for word vectors."]
        return ["No view has a score. Each says why."]
    draws = analysis.settings["resampling"]["draws"]
    sentences = [_against_random_targets(means, MEASURES[key], draws), _against_shuffles(analysis, key)]
    scored = defaultdict(set)
    for result in analysis.findings["results"]:
        if result["measure"] == key and result["value"] is not None:
            scored[result["period"]].add(result["view"])
    if len(set(map(frozenset, scored.values()))) > 1:
        sentences.append("The means are not all over the same views, so compare the views one by one.")
    return list(filter(None, sentences))


def _against_random_targets(means: list[dict[str, Any]], measure: Measure, draws: int) -> str | None:
    """Among many periods some leave the band by chance, so a finding must allow for their number."""
    if not (tested := [mean for mean in means if mean["random_band"]]):
        return None
    needed = max(ALPHA / len(tested), 2 / draws)  # the draws can show no less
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


def _reading(value: float, is_above_band: bool, measure: Measure) -> str:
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


def scoring_fault(scoring: Scoring) -> str | None:
    """Why a finished scoring gives no sentiment, and what to do about it."""
    if not scoring.has_sentiment:
        return (
            f"The scores “{scoring}” are not a sentiment, since their labels have no declared polarity. "
            "If they have one, declare it in their study and rerun the scoring. Otherwise do without these scores."
        )
    if scoring.needs_rerun:
        return f"The scores “{scoring}” are out of date. Rerun that scoring first, and use the new scores."
    if scoring.is_collapsed:
        return f"The scores “{scoring}” come from a model that gives the same answer to everything. Use other scores."
    return None


def repeat_in_words(repeats: dict[str, Any]) -> str:
    opening = f"This run repeats “{repeats['name']}”"
    if repeats["same"] == repeats["scores"]:
        return f"{opening}, and all {repeats['scores']:,} of its scores came out the same."
    return (
        f"{opening}, but only {repeats['same']:,} of {repeats['scores']:,} scores came out the same. "
        f"{repeats['missing']:,} are in only one of the runs, "
        f"and the largest difference is {repeats['largest_difference']:.3f}. "
        f"Libraries in other versions: {listing(repeats['other_libraries'])}."
    )


def vectors_in_words(period: dict[str, Any]) -> str:
    return "None: only CBT" if not period["has_vectors"] else "Unstable" if period["is_unstable"] else "Enough text"


def left_out_in_words(findings: dict[str, Any]) -> list[str]:
    """The speech that no period has, and the periods that have no speech."""
    speeches, outside = findings["undated_speeches"], findings["tokens_outside_periods"]
    sentences = [
        (findings["empty_periods"], f"The corpus has no speech in {listing(findings['empty_periods'], 30)}."),
        (speeches, f"Undated speeches are left out: {speeches:,}, with {findings['undated_tokens']:,} words."),
        (outside, f"{outside:,} words lie outside what is compared, and are left out."),
    ]
    return [sentence for applies, sentence in sentences if applies]


def phrase_in_words(term: dict[str, Any]) -> str:
    phrase = term["dominant_phrase"]
    opening = f", and {phrase['opening_share']:.0%} begin a sentence" if phrase["opening_share"] > 0.5 else ""
    return f"{term['term']}: {phrase['share']:.0%} of its {phrase['uses']:,} uses are in “{phrase['text']}”{opening}."


def imbalance_in_words(pair: dict[str, Any]) -> str:
    owner = f" of {pair['view']}" if pair["view"] else ""
    return (
        f"The typical term in {pair['commoner']}{owner} is up to {pair['ratio']:.0f} times as common as that in "
        f"{pair['rarer']} (in {pair['period']})."
    )
