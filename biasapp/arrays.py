"""Array types, and arithmetic that avoids dividing by zero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

# A smaller difference between two sums is rounding error.
ROUNDING = 1e-12


def unit_rows(vectors: Floats) -> Floats:
    """A vector of zeros has no direction, and stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """NaN where the denominator is zero or only rounding error."""
    return numerator / np.where(denominator > ROUNDING, denominator, np.nan)
