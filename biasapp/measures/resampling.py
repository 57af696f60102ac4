"""Variants of the term lists for intervals and controls: resampled, without one term, or with random targets."""

import zlib
from collections.abc import Collection

import numpy as np

from biasapp.arrays import Flags, Floats, Integers
from biasapp.measures.interface import Draws
from biasapp.parameters import CANDIDATES_PER_TARGET, DRAWS, RESAMPLING_SEED

# A random word that is this many times commoner or rarer than its target is used only when no other is free.
FAR_IN_FREQUENCY = 2


def bootstrap(lists: Draws) -> Draws:
    """Each list drawn from itself with replacement. Its draws depend on neither its order nor its role."""
    sorted_lists = (np.sort(rows[0]).astype(np.int64) for rows in lists)
    return Draws(
        *(
            np.random.default_rng([RESAMPLING_SEED, zlib.crc32(rows.tobytes())]).choice(rows, (DRAWS, len(rows)))
            for rows in sorted_lists
        )
    )


def without_each(lists: Draws, name: str) -> Draws:
    """A draw for each term of the named list, which lacks that term."""
    rows = getattr(lists, name)[0]
    return lists._replace(**{name: np.array([np.delete(rows, place) for place in range(len(rows))])})


def random_targets(targets: Collection[int], counts: Integers, is_candidate: Flags) -> dict[int, Integers] | None:
    """For each target, a word of about its frequency in each draw. No draw has a word twice.

    None if the vocabulary is too small to draw from.
    """
    rng = np.random.default_rng(RESAMPLING_SEED)
    candidates = rng.permutation(np.flatnonzero(is_candidate))  # so that ties are not broken alphabetically
    if len(candidates) < 2 * len(targets):
        return None
    levels = np.log(counts[candidates])
    # With more words than there are targets, one is always still free.
    size = max(CANDIDATES_PER_TARGET, len(targets))
    distances = {target: np.abs(levels - np.log(counts[target])) for target in sorted(targets)}
    pools = {target: np.argsort(distance, kind="stable")[:size] for target, distance in distances.items()}
    pooled = np.unique(np.concatenate(list(pools.values())))
    is_taken = np.zeros((DRAWS, len(pooled)), bool)
    drawn = {}
    for target, pool in pools.items():
        places = np.searchsorted(pooled, pool)
        is_far = distances[target][pool] > np.log(FAR_IN_FREQUENCY)
        choice = (rng.random((DRAWS, len(pool))) + is_far + 2 * is_taken[:, places]).argmin(axis=1)
        is_taken[np.arange(DRAWS), places[choice]] = True
        drawn[target] = candidates[pool[choice]]
    return drawn


def with_random_targets(lists: Draws, drawn: dict[int, Integers]) -> Draws:
    first, second = (np.column_stack([drawn[row] for row in rows[0]]) for rows in (lists.T1, lists.T2))
    return lists._replace(T1=first, T2=second)


def tail_share(scores: Floats, value: float) -> float:
    """The two-sided p of a value among the draws' scores. A sample cannot show that it is 0."""
    defined = scores[~np.isnan(scores)]
    return min(1, 2 * (int(min((defined <= value).sum(), (defined >= value).sum())) + 1) / (len(defined) + 1))


def central_range(scores: Floats) -> list[float] | None:
    """The range that a further draw falls into 95 times in 100, or with under 40 draws the whole range.

    None if half of the draws have no score.
    """
    defined = scores[~np.isnan(scores)]
    return np.quantile(defined, [0.025, 0.975], method="weibull").tolist() if 2 * len(defined) > len(scores) else None
