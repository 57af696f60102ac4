"""Krippendorff's alpha, with a bootstrap interval over items."""

from dataclasses import dataclass, replace

import krippendorff
import numpy as np
import polars as pl
from numpy.typing import NDArray

RESAMPLES = 1000
SEED = 0  # fixed, so that the same labels always show the same interval

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Agreement:
    items: int  # with at least two labels
    nominal: float | None = None
    ordinal: float | None = None
    ci: tuple[float, float] | None = None
    ordinal_ci: tuple[float, float] | None = None
    reason: str | None = None  # why alpha is undefined


def headline(counts: NDArray[np.int64]) -> Agreement:
    """As `measure`, with the alphas from the `krippendorff` package: these are the figures that a paper quotes."""
    found = measure(counts)
    if found.reason:
        return found
    shared = counts[counts.sum(axis=1) >= 2]
    nominal = float(krippendorff.alpha(value_counts=shared, level_of_measurement="nominal"))
    if counts.shape[1] == 2:  # two classes have only one distance
        return replace(found, nominal=nominal, ordinal=nominal)
    ordinal = float(krippendorff.alpha(value_counts=shared, level_of_measurement="ordinal"))
    return replace(found, nominal=nominal, ordinal=ordinal)


def measure(counts: NDArray[np.int64]) -> Agreement:
    """`counts` has a row for each item and a column for each class, in order: how many annotators chose it."""
    counts = counts[counts.sum(axis=1) >= 2]
    items = len(counts)
    if items == 0:
        return Agreement(0, reason="No sentence has labels from two annotators.")
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return Agreement(items, reason="All labels are the same, so chance alone would agree as well.")
    if items == 1:
        return Agreement(1, reason="Only one sentence has labels from two annotators.")

    # Items with the same counts are interchangeable, so a resample is a multinomial draw over few patterns.
    tally = pl.from_numpy(counts, orient="row").group_by(pl.all()).len().sort(pl.all()).to_numpy()
    patterns, frequencies = tally[:, :-1], tally[:, -1]
    resamples = np.random.default_rng(SEED).multinomial(items, frequencies / items, RESAMPLES)
    ci, ordinal_ci = map(_interval, weighted_alphas(patterns, resamples))
    nominal, ordinal = (alphas.item() for alphas in weighted_alphas(patterns, frequencies[None]))
    return Agreement(items, nominal, ordinal, ci, ordinal_ci)


def weighted_alphas(patterns: NDArray[np.int64], weights: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Nominal and ordinal alpha for each row of `weights`, which says how often each pattern occurs.

    The package has no weights and takes one sample a call, which for a thousand resamples is too slow.
    """
    classes = patterns.shape[1]
    pairs = patterns[:, :, None] * patterns[:, None, :] / (patterns.sum(axis=1) - 1)[:, None, None]
    # The diagonal is left uncorrected because its distance is zero.
    observed = (weights @ pairs.reshape(len(patterns), -1)).reshape(-1, classes, classes)
    totals = (weights @ patterns).astype(float)
    expected = totals[:, :, None] * totals[:, None, :] / (totals.sum(axis=1) - 1)[:, None, None]
    midranks = totals.cumsum(axis=1) - totals / 2

    def alpha(distances: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return 1 - (observed * distances).sum(axis=(1, 2)) / (expected * distances).sum(axis=(1, 2))

    return alpha(1 - np.eye(classes)), alpha((midranks[:, :, None] - midranks[:, None, :]) ** 2)


def _interval(alphas: Floats) -> tuple[float, float]:
    low, high = np.quantile(alphas[~np.isnan(alphas)], [0.025, 0.975])  # a resample of one class has no alpha
    return float(low), float(high)
