"""Align the vectors of several periods, to see how words move between them."""

from dataclasses import dataclass

import numpy as np

from biasapp.arrays import Flags, Floats, Integers, unit_rows
from biasapp.text.vocabulary import Vocabulary
from parlascope.errors import UserError

NEIGHBOURS = 15
# Rare words' vectors are mostly noise, which would look like change.
MIN_OCCURRENCES_TO_COMPARE = 100
MIN_OCCURRENCES_OF_A_NEIGHBOUR = 20
MAX_ANCHORS, MIN_ANCHORS = 5000, 20


@dataclass
class VectorSpace:
    """One period's vectors, for each seed."""

    name: str
    vocabulary: Vocabulary
    seeds: list[Floats]

    def vectors(self, numbers: Integers, seed: int = 0) -> Floats:
        return unit_rows(self.seeds[seed][self.vocabulary.row_of[numbers]].astype(np.float64))

    def neighbours(self, number: int) -> list[tuple[int, float]]:
        """The nearest words by their cosine averaged over the seeds, which needs no alignment."""
        row = self.vocabulary.row_of[number]
        candidates = int((self.vocabulary.counts >= MIN_OCCURRENCES_OF_A_NEIGHBOUR).sum())
        cosines = np.mean([unit_rows(matrix[:candidates]) @ unit_rows(matrix[row]) for matrix in self.seeds], axis=0)
        nearest = [other for other in np.argsort(-cosines, kind="stable")[: NEIGHBOURS + 1] if other != row]
        return [(int(self.vocabulary.numbers[other]), float(cosines[other])) for other in nearest[:NEIGHBOURS]]


def rotation(moving: Floats, fixed: Floats) -> Floats:
    """Orthogonal Procrustes: the rotation that brings the rows of `moving` nearest to those of `fixed`."""
    left, _, right = np.linalg.svd(moving.T @ fixed)
    return left @ right


def shared_words(first: VectorSpace, second: VectorSpace, min_count: int = 0) -> Integers:
    """The words that occur at least `min_count` times in both periods, the commonest first."""
    ours, theirs = (space.vocabulary.numbers[space.vocabulary.counts >= min_count] for space in (first, second))
    shared = ours[np.isin(ours, theirs)]
    if len(shared) < MIN_ANCHORS:
        raise UserError(f"{first.name} and {second.name} have too few words in common to be aligned.")
    return shared


def changes(first: VectorSpace, second: VectorSpace, is_wanted: Flags) -> list[tuple[int, float, float | None]]:
    """Words with their cosine distance between the periods, the largest first.

    Where there are several seeds, each also has its distance between two seeds of one period: the noise.
    """
    anchors = shared_words(first, second)[:MAX_ANCHORS]
    words = shared_words(first, second, MIN_OCCURRENCES_TO_COMPARE)
    words = words[is_wanted[words]]

    def distances(one: VectorSpace, its_seed: int, other: VectorSpace, other_seed: int) -> Floats:
        matrix = rotation(one.vectors(anchors, its_seed), other.vectors(anchors, other_seed))
        return 1 - ((one.vectors(words, its_seed) @ matrix) * other.vectors(words, other_seed)).sum(axis=1)

    # word2vec models with one seed start alike, so each is compared with the next seed's.
    seeds = len(first.seeds)
    moved = np.mean([distances(first, seed, second, (seed + 1) % seeds) for seed in range(seeds)], axis=0)
    noise = np.mean([distances(space, 0, space, 1) for space in (first, second)], axis=0) if seeds > 1 else None
    return [
        (int(words[place]), float(moved[place]), None if noise is None else float(noise[place]))
        for place in np.argsort(-moved, kind="stable")
    ]


def flat_map(spaces: list[VectorSpace], words: list[list[int]]) -> tuple[list[Floats], float]:
    """Each period's words on one plane, and the share of their variance that the plane keeps.

    The periods are aligned with the last. The plane is that of the first two principal components.
    """
    aligned = []
    for space, numbers in zip(spaces, words, strict=True):
        anchors = shared_words(space, spaces[-1])[:MAX_ANCHORS]
        aligned.append(space.vectors(np.array(numbers)) @ rotation(space.vectors(anchors), spaces[-1].vectors(anchors)))
    centre = np.vstack(aligned).mean(axis=0)
    _, lengths, axes = np.linalg.svd(np.vstack(aligned) - centre, full_matrices=False)
    return [(points - centre) @ axes[:2].T for points in aligned], float((lengths[:2] ** 2).sum() / (lengths**2).sum())
