"""The Co-occurrence Bias Test: labels propagate over a graph of words. Higher means that T1 lies nearer A1."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtr

from biasapp.arrays import Flags, Floats, Integers, ratio

TOLERANCE = 1e-13
# Relabelled scores are shown to two decimals, and 32-bit numbers halve their time.
RELABELLING_TOLERANCE = 1e-5
SYSTEMS_AT_ONCE = 64
MAX_STEPS = 20_000
NO_VARIATION = 1e-9


class Graph:
    def __init__(self, weights: sparse.csr_array) -> None:
        self._weights = weights
        self._degrees = weights.sum(axis=1)[:, None]
        self._components = connected_components(weights, connection="strong")[1]  # the same, as it is symmetric
        diagonal = self._degrees - weights.diagonal()[:, None]
        self._jacobi = np.nan_to_num(ratio(np.ones(1), diagonal))

    def __len__(self) -> int:
        return len(self._components)

    def reaches(self, labelled: list[int]) -> Flags:
        """For each word, whether a path leads to one of these."""
        return np.isin(self._components, self._components[labelled])

    def propagate(self, labellings: Sequence[tuple[list[int], list[int]]]) -> Floats:
        """For each A1 and A2, the harmonic function that is 1 on A1 and 0 on A2. A word with no path to them is NaN."""
        is_reached = np.column_stack([self.reaches(positive + negative) for positive, negative in labellings])
        # Solved about one half, so that swapping A1 and A2 negates every step exactly.
        fixed = np.zeros(is_reached.shape)
        for column, (positive, negative) in enumerate(labellings):
            fixed[positive, column], fixed[negative, column] = 0.5, -0.5
        is_free = is_reached & (fixed == 0)
        solution = _conjugate_gradients(
            lambda x: is_free * (self._degrees * x - self._weights @ x),
            is_free * (self._weights @ fixed),
            self._jacobi,
            TOLERANCE,
        )
        return np.where(is_reached, solution + fixed + 0.5, np.nan).T

    def kernel(self, words: Integers, labelled: Integers) -> Floats:
        """The Laplacian's inverse between `words` and `labelled`. `relabel` needs nothing else from the graph."""
        weights = sparse.csr_array(
            (self._weights.data.astype(np.float32), self._weights.indices, self._weights.indptr), self._weights.shape
        )
        degrees, jacobi = self._degrees.astype(np.float32), self._jacobi.astype(np.float32)
        blocks = []
        for start in range(0, len(labelled), SYSTEMS_AT_ONCE):
            sources = labelled[start : start + SYSTEMS_AT_ONCE]
            # A unit of current enters at a source, and leaves through its whole component.
            drain = degrees * (self._components[:, None] == self._components[sources])
            drain /= np.maximum(drain.sum(axis=0, dtype=np.float64), 1e-30).astype(np.float32)
            current = -drain
            current[sources, np.arange(len(sources))] += jacobi[sources, 0] > 0
            current[:, jacobi[sources, 0] == 0] = 0  # a word without neighbours passes nothing on
            voltage = _conjugate_gradients(lambda x: degrees * x - weights @ x, current, jacobi, RELABELLING_TOLERANCE)
            blocks.append(voltage[words] - (drain * voltage).sum(axis=0, dtype=np.float64))
        # The inverse is defined up to a constant on each component. A large one leaves that level to the labels.
        level = 1e4 * max(self._jacobi[labelled].max(), 1e-4)
        return (np.hstack(blocks) + level) * (self._components[words][:, None] == self._components[labelled])


def relabel(targets: Floats, labelled: Floats, labels: Floats) -> Floats:
    """The targets' scores with new labels: ±0.5, or 0 for none. `targets` and `labelled` are rows of a kernel."""
    kept = np.flatnonzero(labels)
    towards = targets[:, kept]
    scores = towards @ np.linalg.solve(labelled[np.ix_(kept, kept)], labels[kept]) + 0.5
    return np.where(towards.any(axis=1), scores, np.nan)


def _conjugate_gradients(apply: Callable[[Floats], Floats], wanted: Floats, jacobi: Floats, tolerance: float) -> Floats:
    """Solve for all columns at once. Each step reads the graph once, whereas SciPy reads it for each column."""

    def dot(first: Floats, second: Floats) -> Floats:
        return np.einsum("ij,ij->j", first, second)

    solution, residual = np.zeros_like(wanted), wanted.copy()
    direction = jacobi * residual
    size = dot(residual, direction)
    goal = tolerance**2 * size
    for _ in range(MAX_STEPS):
        if not (is_open := size > goal).any():
            return solution
        applied = apply(direction)
        step = np.divide(size, dot(direction, applied), out=np.zeros_like(size), where=is_open)
        solution += step * direction
        residual -= step * applied
        scaled = jacobi * residual
        earlier, size = size, dot(residual, scaled)
        direction = scaled + np.divide(size, earlier, out=np.zeros_like(size), where=is_open) * direction
    raise ArithmeticError("label propagation did not converge")


def t_statistic(first: Floats, second: Floats) -> Floats:
    """Student's t with pooled variance, along the last axis. NaN if neither list varies."""
    m, n = first.shape[-1], second.shape[-1]
    spread = np.sqrt((m * first.var(axis=-1) + n * second.var(axis=-1)) / (m + n - 2))
    error = np.where(spread > NO_VARIATION, spread, np.nan) * np.sqrt(1 / m + 1 / n)
    return (first.mean(axis=-1) - second.mean(axis=-1)) / error


def p_value(first: Floats, second: Floats) -> float:
    """Two-sided."""
    return float(2 * stdtr(len(first) + len(second) - 2, -abs(t_statistic(first, second))))
