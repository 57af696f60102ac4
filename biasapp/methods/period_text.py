"""A period's running text as normalised integer tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biasapp.methods.cbt import Tokens
from biasapp.methods.periods import Period
from biasapp.methods.terms import normalise
from parlascope.corpus.store import NOT_CHAIR, Store


class NormalisedCorpus:
    """The corpus's own lemmas are ignored: they may come from its files, and terms could not match those."""

    def __init__(self, store: Store, language: str, with_chair: bool) -> None:
        self.store = store
        self.counted = pl.lit(True) if with_chair else NOT_CHAIR
        forms = [part.vocabulary()["full_form"] for part in store.parts]
        normalised = {form: normalise(form, language) for form in pl.concat(forms).unique()}
        self.words = pl.Series(sorted(set(normalised.values())))
        numbers = {word: number for number, word in enumerate(self.words)}
        self.word_of_token = [np.array([numbers[normalised[form]] for form in part], np.int32) for part in forms]

    def tokens_where(self, condition: pl.Expr) -> int:
        return (
            self.store.sentences()
            .filter(self.counted, condition)
            .select(pl.col("words").cast(pl.Int64).sum())
            .collect()
            .item()
        )


def within(period: Period) -> pl.Expr:
    return pl.col("date").is_between(period.start, period.end)


@dataclass
class PeriodText:
    corpus: NormalisedCorpus
    period: Period

    def __post_init__(self) -> None:
        self.counts = np.zeros(len(self.corpus.words), np.int64)
        self.sentences = 0
        for tokens, lengths in self._parts():
            self.counts += np.bincount(tokens, minlength=len(self.counts))
            self.sentences += len(lengths)
        self.tokens = int(self.counts.sum())

    def frequencies(self, min_count: int) -> dict[str, int]:
        kept = self.counts >= min_count
        return dict(zip(self.corpus.words.filter(kept), self.counts[kept].tolist(), strict=True))

    def chunks(self, min_count: int) -> Iterator[tuple[Tokens, Tokens]]:
        """Tokens numbered as in `frequencies`, or -1 if rarer, each with its sentence's number."""
        kept = self.counts >= min_count
        renumbered = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
        for tokens, lengths in self._parts():
            yield renumbered[tokens], np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    def write(self, path: Path) -> None:
        """A sentence to a line, as gensim reads fastest."""
        with path.open("wb") as file:
            for tokens, lengths in self._parts():
                ends = np.zeros(len(tokens), bool)
                ends[np.cumsum(lengths) - 1] = True
                spaced = self.corpus.words.gather(tokens) + pl.Series([" ", "\n"]).gather(ends.astype(np.uint8))
                file.write(spaced.str.join().item().encode())

    def _parts(self) -> Iterator[tuple[Tokens, NDArray[np.int64]]]:
        for part, word_of_token in zip(self.corpus.store.parts, self.corpus.word_of_token, strict=True):
            sentences = part.read("words", (self.corpus.counted & within(self.period)).fill_null(False).alias("counts"))
            lengths, counts = sentences["words"].cast(pl.Int64).to_numpy(), sentences["counts"].to_numpy()
            if counts.any():
                yield word_of_token[part.tokens()[np.repeat(counts, lengths)]], lengths[counts]
