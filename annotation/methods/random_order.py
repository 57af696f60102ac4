"""Seeded order that depends on the data alone, not on its order or on a library's random generator."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike, NDArray


def seeded_keys(values: ArrayLike, *seed: object) -> NDArray[np.uint64]:
    """A random-looking key for each whole number. Sorting by it shuffles. This is SplitMix64's mixer."""
    salt = np.uint64(int.from_bytes(hashlib.blake2b(repr(seed).encode(), digest_size=8).digest()))
    keys = np.asarray(values).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + salt
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def systematic(total: int, wanted: int, *seed: object) -> NDArray[np.bool_]:
    """Mark `wanted` of `total` places at even steps from a random start.

    Every place has the same chance, and any run of neighbours gets its share to within one.
    """
    if total == 0:
        return np.zeros(0, bool)
    start = int(seeded_keys([0], *seed)[0]) % total
    return np.diff((np.arange(total + 1) * wanted + start) // total) > 0
