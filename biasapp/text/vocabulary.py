"""The words of a period that are common enough for a method."""

from collections.abc import Mapping

import numpy as np

from biasapp.arrays import Integers


class Vocabulary:
    """The commonest come first. Vectors and graphs have a row for each."""

    def __init__(self, counts: Integers, min_count: int, also: list[int] | None = None) -> None:
        """`counts` has an entry for every word of the corpus. The words in `also` need only occur."""
        is_kept = counts >= min_count
        is_kept[also or []] = counts[also or []] > 0
        kept = np.flatnonzero(is_kept)
        self.numbers = kept[np.argsort(-counts[kept], kind="stable")]
        self.counts = counts[self.numbers]
        self.row_of = np.full(len(counts), -1, np.int32)
        self.row_of[self.numbers] = np.arange(len(kept))

    def __len__(self) -> int:
        return len(self.numbers)

    def rows(self, numbers: Mapping[str, int]) -> dict[str, int]:
        """The row of each of these words that is in the vocabulary."""
        return {word: int(self.row_of[number]) for word, number in numbers.items() if self.row_of[number] >= 0}
