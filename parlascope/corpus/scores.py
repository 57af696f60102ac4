"""A model's scores, in files beside the sentences of a corpus version.

`chosen.parquet` lists the sentences to score by `part` (its place in the store) and `row`. Each run of
`shard` in it gets a file of its own, with those two columns, the `label`'s number, the classes'
probabilities `p0`, `p1`, ... and, if the classes have a polarity, the `sentiment` from -1 to +1.
A shard's file appears whole or not at all.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from parlascope.corpus.store import Store

FORMAT = 1
SENTIMENT = "sentiment"


@dataclass(frozen=True)
class Scores:
    folder: Path
    store: Store
    has_sentiment: bool

    @property
    def chosen_path(self) -> Path:
        return self.folder / "chosen.parquet"

    def chosen(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.chosen_path, glob=False)

    def shard_path(self, shard: int) -> Path:
        return self.folder / f"shard-{shard:06}.parquet"

    def missing_shards(self) -> list[int]:
        shards = self.chosen().select(pl.col("shard").unique().sort()).collect()["shard"]
        return [shard for shard in shards if not self.shard_path(shard).exists()]

    def scan(self) -> pl.LazyFrame:
        """All scores, in the corpus's order."""
        # Version 0.1.0 stored a sentiment for any classes, and may have made only some of the shards.
        shards = sorted(self.folder.glob("shard-*.parquet"))
        scores = pl.scan_parquet(shards, glob=False, missing_columns="insert", extra_columns="ignore")
        return scores if self.has_sentiment else scores.drop(SENTIMENT, strict=False)

    def by_part(self) -> dict[int, pl.DataFrame]:
        return {scored["part"][0]: scored for scored in self.scan().collect().partition_by("part")}

    def frames(self, *columns: str) -> Iterator[pl.DataFrame]:
        """The scores with these columns of their sentences, a part at a time."""
        for number, scored in self.by_part().items():
            sentences = self.store.parts[number].read(*columns)
            yield scored.hstack(sentences[scored["row"]])
