"""A period's running text as numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from biasapp.arrays import Flags, Integers
from biasapp.text.normalised_corpus import NormalisedCorpus
from biasapp.text.vocabulary import Vocabulary


class Passage(NamedTuple):
    """The chosen sentences of one part."""

    part: int
    tokens: Integers  # of all the sentences, in the part's numbering
    words: Integers  # each token's word, in the corpus's numbering
    rows: Integers  # each sentence's row in the part
    lengths: Integers  # each sentence's number of words
    speeches: Integers  # each sentence's speech, numbered within the part


@dataclass
class Text:
    """Some of a corpus's speeches."""

    corpus: NormalisedCorpus
    is_chosen: Flags

    @cached_property
    def speeches(self) -> pl.DataFrame:
        return self.corpus.speeches.filter(self.is_chosen)

    @cached_property
    def tokens(self) -> int:
        return int(self.speeches["words"].sum())

    def count_words(self) -> Integers:
        counts = np.zeros(self.corpus.words.height, np.int64)
        for passage in self.passages():
            counts += np.bincount(passage.words, minlength=len(counts))
        return counts

    def chunks(self, vocabulary: Vocabulary) -> Iterator[tuple[Integers, Integers]]:
        """Tokens as rows of the vocabulary, or -1 if rarer, each with its sentence's number."""
        for passage in self.passages():
            yield vocabulary.row_of[passage.words], np.repeat(passage.rows.astype(np.int32), passage.lengths)

    def passages(self) -> Iterator[Passage]:
        parts, sentences = (self.corpus.speeches[name].to_numpy() for name in ("part", "sentences"))
        for place in np.unique(parts[self.is_chosen]).tolist():
            part, is_in_part = self.corpus.store.parts[place], parts == place
            speeches = np.repeat(np.arange(is_in_part.sum()), sentences[is_in_part])
            is_chosen = self.is_chosen[is_in_part][speeches]
            lengths = part.read("words")["words"].cast(pl.Int64).to_numpy()
            tokens = part.tokens()[np.repeat(is_chosen, lengths)]
            words = self.corpus.word_of_token[place][tokens]
            yield Passage(place, tokens, words, np.flatnonzero(is_chosen), lengths[is_chosen], speeches[is_chosen])
