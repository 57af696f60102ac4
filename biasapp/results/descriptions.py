"""Each measure's title, its scale, and how to read it."""

from dataclasses import dataclass, replace

from biasapp.models import Analysis
from parlascope.errors import UserError, listing


@dataclass(frozen=True)
class MeasureDescription:
    title: str
    unit: str
    reading: str  # how to interpret a score
    term_score: str  # what the column of each term's own score holds
    is_lower_more_biased: bool = False
    uses_vectors: bool = False
    min_axis: tuple[float, float] = (-1, 1)  # a chart shows at least this part of the scale

    @property
    def axis(self) -> str:
        return f"{self.unit} ({'lower' if self.is_lower_more_biased else 'higher'}: more bias)"


_WEAT = MeasureDescription(
    "WEAT",
    "Effect size",
    "Higher means more bias. Above 0, {T1} lies nearer the favourable attributes (A1) than {T2} does, and below 0 it "
    "is the other way round. The p-value is one-sided.",
    "For a target, how much nearer it lies to A1 than to A2. For an attribute, how much nearer to T1 than to T2.",
    uses_vectors=True,
)
_ECT = MeasureDescription(
    "ECT",
    "Correlation",
    "Lower means more bias. At 1, {T1} and {T2} rank the attributes alike. ECT has no sign, so it cannot say who is "
    "favoured. A small p-value only shows that the two rankings are related, and is no evidence of bias.",
    "How much nearer an attribute lies to T1 than to T2.",
    is_lower_more_biased=True,
    min_axis=(0, 1),
    uses_vectors=True,
)
MEASURES = {
    "weat": _WEAT,
    "ect": _ECT,
    "cbt": MeasureDescription(
        "CBT",
        "t",
        "Higher means more bias. Above 0, {T1} occurs more with the favourable attributes (A1) than {T2} does. "
        "The t value also grows with the number of known targets. The p-value is two-sided.",
        "Where a target lies between A2, at 0, and A1, at 1.",
        min_axis=(-2, 2),
    ),
    "weat_counts": replace(_WEAT, title="WEAT, count-based"),
    "ect_counts": replace(_ECT, title="ECT, count-based"),
    "sentiment": MeasureDescription(
        "Sentiment",
        "Difference",
        "Higher means more bias. It is the mean sentiment, from −1 to +1, of the sentences that mention {T1}, minus "
        "that of those that mention {T2}. A sentence's tone need not be aimed at the group that it mentions.",
        "The mean sentiment of a target's scored sentences.",
        min_axis=(-0.25, 0.25),
    ),
}


def measure_of(analysis: Analysis, key: str) -> MeasureDescription:
    """The description, with the specification's labels in place of T1 and T2."""
    if key not in analysis.measures:
        raise UserError(f"The analysis has no measure “{key}”. Its measures are: {listing(analysis.measures)}.")
    labels = {name: f"“{label}”" for name, label in analysis.specification.labels.items()}
    return replace(MEASURES[key], reading=MEASURES[key].reading.format(**labels))
