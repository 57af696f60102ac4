"""The Co-occurrence Bias Test: labels spread over a graph of words. Higher means that T1 lies nearer A1."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from biasapp.methods.weat import Floats

WINDOW = 5
TOLERANCE = 1e-13
Tokens = NDArray[np.int32]


def count_pairs(chunks: Iterable[tuple[Tokens, Tokens]], size: int) -> sparse.csr_array:
    """How often two words stand within the window in one sentence, counted from both sides.

    A chunk is tokens and their sentences' numbers. A negative token is too rare, and its gap is closed.
    """
    forward = sparse.csr_array((size, size), dtype=np.int32)
    for all_tokens, all_sentences in chunks:
        tokens, sentences = all_tokens[all_tokens >= 0], all_sentences[all_tokens >= 0].astype(np.int32)
        pairs = []
        for distance in range(1, WINDOW + 1):
            together = sentences[:-distance] == sentences[distance:]
            pairs.append(tokens[:-distance][together].astype(np.int64) * size + tokens[distance:][together])
        codes, counts = np.unique(np.concatenate(pairs), return_counts=True)
        forward += sparse.csr_array((counts.astype(np.int32), np.divmod(codes, size)), shape=(size, size))
    return (forward + forward.T).tocsr()


def ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    totals = counts.sum(axis=1, dtype=np.float64)
    weights = counts.astype(np.float64)
    weights.data *= totals.sum()
    weights.data /= np.repeat(totals, np.diff(weights.indptr))
    weights.data /= totals[weights.indices]
    np.log(np.maximum(weights.data, 1, out=weights.data), out=weights.data)
    weights.eliminate_zeros()
    return weights


class Graph:
    def __init__(self, weights: sparse.csr_array) -> None:
        self._weights = weights
        self._degrees = weights.sum(axis=1)
        self._components = connected_components(weights, connection="strong")[1]  # the same, as it is symmetric

    def propagate(self, positive: list[int], negative: list[int]) -> Floats:
        """The harmonic function that is 1 on A1 and 0 on A2. A word with no path to either is NaN."""
        labelled = positive + negative
        free = np.isin(self._components, self._components[labelled])
        free[labelled] = False
        # Solved about one half, so that swapping A1 and A2 negates every step exactly.
        fixed = np.zeros(len(free))
        fixed[positive], fixed[negative] = 0.5, -0.5
        laplacian = LinearOperator(
            self._weights.shape, lambda x: free * (self._degrees * x - self._weights @ x), dtype=float
        )
        jacobi = sparse.diags_array(
            np.divide(1, self._degrees - self._weights.diagonal(), where=free, out=np.zeros(len(free)))
        )
        solution, unconverged = cg(laplacian, free * (self._weights @ fixed), rtol=TOLERANCE, M=jacobi)
        if unconverged:
            raise ArithmeticError("label propagation did not converge")
        scores = np.where(free, solution, np.nan)
        scores[labelled] = fixed[labelled]
        return scores + 0.5


def t_test(first: Floats, second: Floats) -> tuple[float, float]:
    """Student's t with pooled variance and its two-tailed p. NaN if neither list varies."""
    if max(np.ptp(first), np.ptp(second)) < 1e-9:
        return math.nan, math.nan
    result = stats.ttest_ind(first, second)
    return float(result.statistic), float(result.pvalue)
