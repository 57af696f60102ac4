"""The Embedding Coherence Test. Lower means more bias; it cannot say who is favoured."""

import math

import numpy as np
from scipy import stats

from biasapp.methods.weat import Floats, cosines


def similarities(first: Floats, second: Floats, attributes: Floats) -> Floats:
    """A row for the mean of T1's raw vectors and one for T2's: its cosine with each attribute."""
    return cosines(np.stack([first.mean(axis=0), second.mean(axis=0)]), attributes)


def coherence(rows: Floats) -> tuple[float, float]:
    """Spearman's correlation of the two rows, and its two-sided p. NaN if a row has no order."""
    if not np.ptp(rows, axis=1).all():
        return math.nan, math.nan
    result = stats.spearmanr(*rows)
    return float(result.statistic), float(result.pvalue)
