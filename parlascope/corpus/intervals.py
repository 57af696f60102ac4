"""Means of sentences with 95% intervals that allow for the sentences of one speech being alike.

The variance is the jackknife's, leaving out a speech at a time. The usual sandwich estimate is too small
when a few long speeches hold most of the sentences. For the same reason, the degrees of freedom count
speeches as Kish's effective sample size does.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

SPEECH = ["source", "speech"]
MIN_SPEECHES = 5  # with fewer, an interval would be a guess
_SIZE = pl.col("sentences").cast(pl.Float64)
_FREEDOM = (_SIZE.sum() ** 2 / (_SIZE**2).sum() - 1).clip(lower_bound=1)


@dataclass(frozen=True)
class Difference:
    value: float
    low: float
    high: float
    p: float


def speech_totals(sentences: pl.DataFrame, value: pl.Expr, by: list[str]) -> pl.DataFrame:
    """What `clustered_means` needs of some sentences. The totals of several frames can be stacked."""
    return sentences.group_by(*SPEECH, *by).agg(total=value.cast(pl.Float64).sum(), sentences=pl.len())


def clustered_means(totals: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """For each group: mean, low, high, sentences and speeches. Too few speeches, or all alike, give no interval."""
    speeches = totals.group_by(*SPEECH, *by).agg(pl.sum("total", "sentences"))
    groups = speeches.group_by(by).agg(
        mean=pl.sum("total") / pl.sum("sentences"),
        squares=(_influence(pl.col("total"), pl.col("sentences")) ** 2).sum(),
        freedom=_FREEDOM,
        sentences=pl.sum("sentences"),
        speeches=pl.len(),
    )
    count = pl.col("speeches")
    margin = (pl.col("squares") * (count - 1) / count).sqrt() * pl.Series(t_95(groups["freedom"]))
    margin = pl.when(count >= MIN_SPEECHES, pl.col("squares") > 0).then(margin)
    return groups.select(
        *by, "mean", (pl.col("mean") - margin).alias("low"), (pl.col("mean") + margin).alias("high"), "sentences", count
    ).sort(by, nulls_last=True)


def clustered_difference(first: pl.DataFrame, second: pl.DataFrame, value: str) -> Difference | None:
    """The first sentences' mean minus the second's. They may share speeches. None if either has too few."""
    from scipy.special import stdtr

    sides = [speech_totals(side, pl.col(value), []) for side in (first, second)]
    if min(side.height for side in sides) < MIN_SPEECHES:
        return None
    freedom = min(side.select(_FREEDOM).item() for side in sides)
    influence = _influence(pl.col("total"), pl.col("sentences"))
    signed = pl.concat(side.select(*SPEECH, shift=sign * influence) for sign, side in zip((1, -1), sides, strict=True))
    shifts = signed.group_by(SPEECH).agg(pl.sum("shift"))["shift"].to_numpy()
    error = float(np.sqrt((shifts**2).sum() * (len(shifts) - 1) / len(shifts)))
    means = [side.select(pl.sum("total") / pl.sum("sentences")).item() for side in sides]
    difference, margin = means[0] - means[1], error * float(t_95(freedom))
    p = float(2 * stdtr(freedom, -abs(difference) / error)) if error else float(difference == 0)
    return Difference(difference, difference - margin, difference + margin, p)


def t_95(degrees_of_freedom: ArrayLike) -> NDArray[np.float64]:
    from scipy.special import stdtrit  # scipy.stats would take a page a second to import

    return stdtrit(np.asarray(degrees_of_freedom, float), 0.975)


def _influence(total: pl.Expr, sentences: pl.Expr) -> pl.Expr:
    """How far the mean moves when a speech is left out."""
    return (total - sentences * total.sum() / sentences.sum()) / (sentences.sum() - sentences)
