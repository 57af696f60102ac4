"""The store. A corpus is a list of parts, and a part is three files that never change.

`PART.sentences.parquet` has a row for each sentence, with its number of `words`. `PART.tokens.npy` has all
those words end to end, as row numbers of `PART.vocabulary.parquet`. Work on words is thus done once for each
distinct word, and a search runs over plain numbers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
SPEECH_COUNTS = (
    "speeches",
    "chair_speeches",
    "speeches_without_text",
    "speeches_without_date",
    "speeches_without_party",
    "speeches_without_role",
)
# With "source" and "speech", "position" (from 1) is a sentence's id.
PUBLIC_COLUMNS = ["sentence", *SPEECH_SCHEMA, "position", "words"]
# A speaker whose role is unknown counts as an ordinary member.
NOT_CHAIR = ~pl.col("is_chair").fill_null(False)


@dataclass(frozen=True)
class Part:
    stem: Path

    @property
    def sentences_path(self) -> Path:
        return self.stem.with_suffix(".sentences.parquet")

    @property
    def vocabulary_path(self) -> Path:
        return self.stem.with_suffix(".vocabulary.parquet")

    @property
    def tokens_path(self) -> Path:
        return self.stem.with_suffix(".tokens.npy")

    def sentences(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.sentences_path, glob=False)

    def read(self, *columns: str | pl.Expr) -> pl.DataFrame:
        return self.sentences().select(*columns).collect()

    def tokens(self) -> NDArray[np.uint32]:
        return np.asarray(np.load(self.tokens_path, mmap_mode="r"))

    def vocabulary(self) -> pl.DataFrame:
        """Its columns: token, form, full_form (see text/compounds.py), lemma, folded_form, folded_lemma, count."""
        return pl.read_parquet(self.vocabulary_path, glob=False)


@dataclass(frozen=True)
class Store:
    parts: list[Part]

    def sentences(self) -> pl.LazyFrame:
        return pl.scan_parquet([part.sentences_path for part in self.parts], glob=False)

    def vocabulary(self) -> pl.LazyFrame:
        """The vocabularies of all parts, in which a word has a row for each part that has it."""
        return pl.scan_parquet([part.vocabulary_path for part in self.parts], glob=False, include_file_paths="path")

    def frames(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        """All sentences in order, a part at a time."""
        for part in self.parts:
            yield part.read(*columns)

    def speech(self, source: str, speech: str) -> list[dict[str, Any]]:
        return self.sentences().filter(source=source, speech=speech).select(PUBLIC_COLUMNS).collect().to_dicts()

    def at(self, places: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """The sentences at each `part`, by its number, and `row`, in that order."""
        found = [self.parts[0].sentences().head(0).select(*columns, place=pl.lit(0, pl.UInt32)).collect().clear()]
        for own in places.select("part", "row").with_row_index("place").partition_by("part"):
            first, last = own.select(first=pl.min("row"), last=pl.max("row")).row(0)
            span = self.parts[own["part"][0]].sentences().slice(first, last - first + 1).select(columns).collect()
            found.append(span[own["row"] - first].with_columns(own["place"]))
        return pl.concat(found).sort("place").drop("place")
