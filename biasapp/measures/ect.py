"""The Embedding Coherence Test. Lower means more bias; it cannot say who is favoured.

scipy.stats would do this too, but importing it adds most of a second to each of an analysis's jobs.
"""

import numpy as np
from scipy.special import betainc

from biasapp.arrays import Floats, ratio


def coherence(first: Floats, second: Floats) -> Floats:
    """Spearman's correlation, along the last axis, of the attributes' similarities to T1 and to T2."""
    x, y = _centred_ranks(first), _centred_ranks(second)
    return ratio((x * y).sum(axis=-1), np.sqrt((x**2).sum(axis=-1) * (y**2).sum(axis=-1)))


def p_value(first: Floats, second: Floats) -> float:
    """Student's, two-sided, against no correlation at all. A small p thus shows coherence, and not bias."""
    return float(betainc((len(first) - 2) / 2, 0.5, np.maximum(1 - coherence(first, second) ** 2, 0)))


def _centred_ranks(values: Floats) -> Floats:
    """Tied values are ranked once from each end, which gives them their average rank."""
    forward, backward = (each.argsort(kind="stable").argsort() for each in (values, values[..., ::-1]))
    return (forward + backward[..., ::-1] - (values.shape[-1] - 1)) / 2
