"""The Parquet store. A corpus is a list of parts, and a part is two files that never change.

`PART.sentences.parquet` has a row for each sentence. Its `tokens` are row numbers in the part's
`PART.vocabulary.parquet`, so that work on words is done once for each distinct word.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

FORMAT = 1

SPEECH_SCHEMA = pl.Schema(
    {
        "source": pl.String(),
        "speech": pl.String(),
        "date": pl.Date(),
        "parliament": pl.String(),
        "name": pl.String(),
        "party": pl.String(),
        "party_status": pl.String(),
        "gender": pl.String(),
        "birth_year": pl.Int16(),
        "is_chair": pl.Boolean(),
    }
)
# With "source" and "speech", "position" (from 1) is a sentence's id.
PUBLIC_COLUMNS = ["sentence", *SPEECH_SCHEMA, "position", "words"]


@dataclass(frozen=True)
class Part:
    stem: Path

    @property
    def sentences_path(self) -> Path:
        return self.stem.with_suffix(".sentences.parquet")

    @property
    def vocabulary_path(self) -> Path:
        return self.stem.with_suffix(".vocabulary.parquet")

    def sentences(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.sentences_path, glob=False)

    def vocabulary(self) -> pl.DataFrame:
        """The columns are form, lemma, both again in their folded spelling, and count."""
        return pl.read_parquet(self.vocabulary_path, glob=False)


@dataclass(frozen=True)
class Store:
    parts: list[Part]

    def sentences(self) -> pl.LazyFrame:
        return pl.scan_parquet([part.sentences_path for part in self.parts], glob=False)

    def vocabulary(self) -> pl.LazyFrame:
        """The vocabularies of all parts, in which a word has a row for each part that has it."""
        return pl.scan_parquet([part.vocabulary_path for part in self.parts], glob=False)

    def frames(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        """All sentences in order, a part at a time."""
        for part in self.parts:
            yield part.sentences().select(columns).collect()


def flat_tokens(sentences: pl.DataFrame) -> NDArray[np.uint32]:
    """The tokens of all rows end to end. The `words` column says where each sentence stops."""
    return sentences["tokens"].explode().to_numpy() if sentences.height else np.empty(0, np.uint32)
