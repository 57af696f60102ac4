"""Batches of sentences of similar length, so that little of a batch is padding."""

import random
from collections.abc import Iterable, Iterator

# Sentences are sorted by length within this many batches: enough to save padding, few enough to stay random.
BATCHES_PER_POOL = 50


def length_grouped(lengths: list[int], size: int, rng: random.Random) -> list[list[int]]:
    """Each sentence's index once."""
    batches = []
    for pool in _pieces(rng.sample(range(len(lengths)), len(lengths)), size * BATCHES_PER_POOL):
        batches += _pieces(sorted(pool, key=lengths.__getitem__), size)
    rng.shuffle(batches)
    return batches


def within_tokens(indices: Iterable[int], lengths: list[int], max_tokens: int) -> Iterator[list[int]]:
    """The sentences in groups that have at most `max_tokens` once padded, the longest first."""
    waiting = sorted(indices, key=lengths.__getitem__)
    while waiting:
        size = max(1, max_tokens // lengths[waiting[-1]])
        yield waiting[-size:]
        del waiting[-size:]


def _pieces(indices: list[int], size: int) -> list[list[int]]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]
