"""WEAT, ECT and CBT behind one interface, which scores many draws of the four lists at once.

A score, its bootstrap, the terms left out and the random targets are then all the same computation.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from biasapp.arrays import Floats, Integers, unit_rows
from biasapp.measures import cbt, ect, weat


class Draws(NamedTuple):
    """Each list as word indices, with a row for each draw. A list that is the same in all draws has one row."""

    T1: Integers
    T2: Integers
    A1: Integers
    A2: Integers


class Measure(Protocol):
    limit: float  # of its scale, on both sides of 0

    def scores(self, draws: Draws) -> Floats:
        """A row for each seed and a column for each draw. NaN where the measure is undefined."""

    def significance(self, lists: Draws) -> dict[str, Any]:
        """The p-value of a single draw, with details of how it was calculated."""

    def term_scores(self, lists: Draws) -> dict[str, Floats]:
        """Each term's own score in a single draw, for the lists whose terms have one."""


class _OnVectors:
    def __init__(self, seeds: Sequence[Floats]) -> None:
        self._seeds = seeds

    def _vectors(self, draws: Draws) -> Iterator[tuple[Floats, Floats, Draws]]:
        """For each seed: the targets' raw vectors, the attributes' unit vectors, and the draws as rows of those."""
        targets, attributes = np.union1d(draws.T1, draws.T2), np.union1d(draws.A1, draws.A2)
        places = Draws(*map(np.searchsorted, (targets, targets, attributes, attributes), draws))
        for matrix in self._seeds:
            yield matrix[targets].astype(np.float64), unit_rows(matrix[attributes].astype(np.float64)), places

    def _attribute_scores(self, lists: Draws) -> dict[str, Floats]:
        """How much nearer each attribute lies to T1 than to T2."""
        by_seed = [
            (attributes @ (self._centre(targets[places.T1[0]]) - self._centre(targets[places.T2[0]])), places)
            for targets, attributes, places in self._vectors(lists)
        ]
        mean, places = np.mean([scores for scores, _ in by_seed], axis=0), by_seed[0][1]
        return {"A1": mean[places.A1[0]], "A2": mean[places.A2[0]]}

    def _centre(self, targets: Floats) -> Floats:
        raise NotImplementedError


class Weat(_OnVectors):
    """Its p comes from the targets' associations averaged over the seeds."""

    limit = 2.0

    def scores(self, draws: Draws) -> Floats:
        return weat.effect_size(*self._associations(draws))

    def significance(self, lists: Draws) -> dict[str, Any]:
        first, second = (side.mean(axis=0)[0] for side in self._associations(lists))
        p, is_exact = weat.p_value(first, second)
        splits = math.comb(len(first) + len(second), len(first)) if is_exact else None
        return {"p": p, "is_p_exact": is_exact, "splits": splits}

    def term_scores(self, lists: Draws) -> dict[str, Floats]:
        first, second = (side.mean(axis=0)[0] for side in self._associations(lists))
        return {"T1": first, "T2": second} | self._attribute_scores(lists)

    def _centre(self, targets: Floats) -> Floats:
        return unit_rows(targets).mean(axis=0)

    def _associations(self, draws: Draws) -> tuple[Floats, Floats]:
        """Each target's mean cosine with A1 minus that with A2, by seed, draw and target."""
        first, second = [], []
        for targets, attributes, places in self._vectors(draws):
            cosines = attributes @ unit_rows(targets).T
            associations = _means(cosines, places.A1) - _means(cosines, places.A2)
            first.append(np.take_along_axis(associations, places.T1, axis=1))
            second.append(np.take_along_axis(associations, places.T2, axis=1))
        return _broadcast(np.array(first), np.array(second))


class Ect(_OnVectors):
    """Its p comes from the attributes' similarities averaged over the seeds."""

    limit = 1.0

    def scores(self, draws: Draws) -> Floats:
        return ect.coherence(*self._similarities(draws))

    def significance(self, lists: Draws) -> dict[str, Any]:
        return {"p": ect.p_value(*(side.mean(axis=0)[0] for side in self._similarities(lists)))}

    def term_scores(self, lists: Draws) -> dict[str, Floats]:
        return self._attribute_scores(lists)

    def _centre(self, targets: Floats) -> Floats:
        return unit_rows(targets.mean(axis=0))

    def _similarities(self, draws: Draws) -> tuple[Floats, Floats]:
        """Each attribute's cosine with the mean of T1's raw vectors, and of T2's, by seed, draw and attribute."""
        first: list[Floats] = []
        second: list[Floats] = []
        for targets, attributes, places in self._vectors(draws):
            chosen = np.hstack(_broadcast(places.A1, places.A2))
            for side, rows in ((first, places.T1), (second, places.T2)):
                side.append(np.take_along_axis(unit_rows(_means(targets, rows)) @ attributes.T, chosen, axis=1))
        return np.array(first), np.array(second)


class Cbt:
    """It is created for all of a period's views at once, since they share their passes over the graph."""

    limit = math.inf

    def __init__(self, graph: cbt.Graph, views: Sequence[Draws]) -> None:
        self._graph, self._views = graph, views
        labellings = [(view.A1[0].tolist(), view.A2[0].tolist()) for view in views]
        self._propagated = dict(zip(map(_labelling, views), graph.propagate(labellings), strict=True))

    def scores(self, draws: Draws) -> Floats:
        return cbt.t_statistic(*self._target_scores(draws))[None]

    def significance(self, lists: Draws) -> dict[str, Any]:
        return {"p": cbt.p_value(*(side[0] for side in self._target_scores(lists)))}

    def term_scores(self, lists: Draws) -> dict[str, Floats]:
        first, second = self._target_scores(lists)
        return {"T1": first[0], "T2": second[0]}

    def _target_scores(self, draws: Draws) -> tuple[Floats, Floats]:
        if (scores := self._propagated.get(_labelling(draws))) is not None:
            return scores[draws.T1], scores[draws.T2]
        words, attributes, kernel = self._kernel
        among_attributes = kernel[np.searchsorted(words, attributes)]
        t1, t2, a1, a2 = _broadcast(*draws)
        labels = np.zeros((len(t1), len(attributes)))
        for side, label in ((a1, 0.5), (a2, -0.5)):
            np.put_along_axis(labels, np.searchsorted(attributes, side), label, axis=1)
        targets = np.searchsorted(words, np.hstack([t1, t2]))
        scores = np.array(
            [cbt.relabel(kernel[rows], among_attributes, each) for rows, each in zip(targets, labels, strict=True)]
        )
        return scores[:, : t1.shape[1]], scores[:, t1.shape[1] :]

    @cached_property
    def _kernel(self) -> tuple[Integers, Integers, Floats]:
        words = np.unique(np.hstack([rows for view in self._views for rows in view]))
        attributes = np.unique(np.hstack([rows for view in self._views for rows in (view.A1, view.A2)]))
        return words, attributes, self._graph.kernel(words, attributes)


def _labelling(draws: Draws) -> tuple[bytes, bytes]:
    return draws.A1.tobytes(), draws.A2.tobytes()


def _means(values: Floats, rows: Integers) -> Floats:
    """For each draw in `rows`, the mean of its `values`, without the memory that `values[rows]` would take."""
    draws, size = rows.shape
    shares = (np.full(rows.size, 1 / size), rows.ravel(), np.arange(draws + 1) * size)
    return sparse.csr_array(shares, shape=(draws, len(values))) @ values


def _broadcast(*sides: np.ndarray) -> tuple[Any, ...]:
    """Give all arrays the same number of draws. The lists may differ in length."""
    leading = np.broadcast_shapes(*(side.shape[:-1] for side in sides))
    return tuple(np.broadcast_to(side, (*leading, side.shape[-1])) for side in sides)
