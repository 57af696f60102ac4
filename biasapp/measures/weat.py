"""The Word Embedding Association Test. Higher means that T1 lies nearer A1, and T2 nearer A2."""

import math

import numpy as np

from biasapp.arrays import ROUNDING, Floats, ratio

MAX_TARGETS_FOR_EXACT_P = 46
PERMUTATIONS = 100_000


def effect_size(first: Floats, second: Floats) -> Floats:
    """From the associations of T1 and of T2, along the last axis. NaN if all are equal."""
    return ratio(first.mean(axis=-1) - second.mean(axis=-1), np.concatenate([first, second], axis=-1).std(axis=-1))


def p_value(first: Floats, second: Floats) -> tuple[float, bool]:
    """The share of splits of the targets with a strictly greater statistic, and whether it is exact."""
    # With the total fixed, a split's statistic grows with the sum of its first part. The observed split
    # must not count as greater than itself.
    threshold = first.sum() + ROUNDING
    pooled = np.sort(np.concatenate([first, second]))
    if len(pooled) <= MAX_TARGETS_FOR_EXACT_P:
        return _count_greater(pooled, len(first), threshold) / math.comb(len(pooled), len(first)), True
    rng, batch = np.random.default_rng(0), PERMUTATIONS // 100
    shuffles = (rng.permuted(np.tile(pooled, (batch, 1)), axis=1) for _ in range(100))
    greater = sum(int((shuffle[:, : len(first)].sum(axis=1) > threshold).sum()) for shuffle in shuffles)
    return (greater + 1) / (PERMUTATIONS + 1), False  # a sample cannot show that p is 0


def _count_greater(values: Floats, size: int, threshold: float) -> int:
    """Meet in the middle: pair the subset sums of one half with those of the other."""
    left, right = _subset_sums(values[::2]), _subset_sums(values[1::2])
    count = 0
    for taken, sums in enumerate(left):
        if 0 <= size - taken < len(right):
            others = right[size - taken]
            count += len(sums) * len(others) - int(np.searchsorted(others, threshold - sums[::-1], side="right").sum())
    return count


def _subset_sums(values: Floats) -> list[Floats]:
    """For each size from 0, the sorted sums of all subsets of that size."""
    nothing = np.empty(0)
    sums = [np.zeros(1)]
    for value in values:
        sums = [
            np.concatenate([without, smaller + value])
            for without, smaller in zip([*sums, nothing], [nothing, *sums], strict=True)
        ]
    return [np.sort(of_size) for of_size in sums]
