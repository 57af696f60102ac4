"""Find words, lemmas and phrases in a store, across letter case and scripts."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from parlascope.corpus.filters import Filters
from parlascope.corpus.store import PUBLIC_COLUMNS, Part, Store
from parlascope.errors import UserError
from parlascope.text.spelling import fold, fold_umlauts, tidy
from parlascope.text.words import words_of

MAX_WORDS_PER_PHRASE = 12
# Comparing with a few numbers is several times faster than looking each token up in a table.
MAX_TOKENS_COMPARED = 4
LINES_AT_ONCE = 2000
# Each hit repeats its sentence, so an unpunctuated speech is cut down to the text around the hit.
# The longest sentence that we have seen in edited proceedings has 4,400 characters.
MAX_WHOLE_SENTENCE_LENGTH, LONG_SENTENCE_CONTEXT = 5000, 200
_WILDCARD = "ᚠ"  # a letter that stands in for * while the query is cut into words
_UMLAUTS = {fold_umlauts(letter): letter for letter in "äöü"}


@dataclass
class Search:
    """A phrase lies within one sentence, and punctuation between its words is ignored."""

    store: Store
    query: str
    by_lemma: bool = False
    filters: Filters = field(default_factory=Filters)

    def __post_init__(self) -> None:
        self.terms = words_of(pl.Series([tidy(self.query).replace("*", _WILDCARD)]))[0].to_list()
        if not 1 <= len(self.terms) <= MAX_WORDS_PER_PHRASE:
            raise UserError(f"Search for a word, or a phrase of up to {MAX_WORDS_PER_PHRASE} words.")

    def count(self) -> int:
        return sum(hits.height for _, hits in self._hits())

    def counts_by_year(self) -> dict[int | None, int]:
        counts: Counter[int | None] = Counter()
        for _, hits in self._hits("date"):
            counts.update(dict(hits["date"].dt.year().value_counts().rows()))
        return counts

    def sentence_rows(self) -> dict[Part, NDArray[np.intp]]:
        """The rows of the sentences that have a hit, for each part that has any."""
        return {part: np.unique(hits["row"].to_numpy()) for part, hits in self._hits() if hits.height}

    def lines(self, skip: int = 0, limit: int | None = None) -> Iterator[pl.DataFrame]:
        """Each hit with its sentence cut into left, match and right. Only as much is read as is needed."""
        for part, all_hits in self._hits():
            hits = all_hits.slice(skip, limit)
            skip = max(0, skip - all_hits.height)
            if hits.height:
                yield from self._in_context(part, hits)
            if limit is not None and (limit := limit - hits.height) == 0:
                return

    def records(self, skip: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
        return [line for frame in self.lines(skip, limit) for line in frame.to_dicts()]

    def _hits(self, *columns: str) -> Iterator[tuple[Part, pl.DataFrame]]:
        """For each part that has any, the hits' rows and the place of their first word in the sentence."""
        for part in self.store.parts:
            matches = [by_part.get(str(part.vocabulary_path)) for by_part in self._matching_tokens]
            if any(match is None for match in matches):
                continue
            starts = _phrase_starts(part.tokens(), [match for match in matches if match is not None])
            if not len(starts):
                continue
            is_wanted = pl.all_horizontal(True, *self.filters.conditions()).alias("is_wanted")
            sentences = part.read("words", *columns, is_wanted)
            ends = sentences["words"].cast(pl.Int64).cum_sum().to_numpy()
            rows = np.searchsorted(ends, starts, side="right")
            hits = sentences[rows].with_columns(row=rows, word=pl.col("words") - (ends[rows] - starts))
            yield part, hits.filter("is_wanted", pl.col("word") + len(self.terms) <= pl.col("words"))

    @cached_property
    def _matching_tokens(self) -> list[dict[str, pl.DataFrame]]:
        """For each term and each part, the tokens that it matches, with their counts."""
        conditions = [self._condition(word) for word in self.terms]
        found = self._look_up(conditions, "path", "token", "count", "folded_form", "folded_lemma")
        return [{str(path): tokens for (path,), tokens in found.filter(each).group_by("path")} for each in conditions]

    def _condition(self, word: str) -> pl.Expr:
        as_written = _matches("folded_form", fold(word))
        return as_written | pl.col("folded_lemma").is_in(self._lemmas_of(word)) if self.by_lemma else as_written

    def _lemmas_of(self, word: str) -> list[str]:
        """The lemmatiser is too large to load for a page, but the corpus knows its own words' lemmas."""
        conditions = [_matches(column, fold(word)) for column in ("folded_form", "folded_lemma")]
        found = self._look_up(conditions, "form", "lemma", "folded_lemma")
        # German tells "Steuern", taxes, from "steuern", to steer, by the capital alone.
        as_typed = found.filter((pl.col("form") == word) | (pl.col("lemma") == word))
        lemmas = (as_typed if as_typed.height else found)["folded_lemma"].unique().to_list()
        # People type in lower case, so "frage" also means the noun "Frage".
        return [*lemmas, *_spellings(fold(word))] if word.islower() else lemmas

    def _look_up(self, conditions: list[pl.Expr], *columns: str) -> pl.DataFrame:
        return self.store.vocabulary().filter(pl.any_horizontal(conditions)).select(columns).collect()

    def _in_context(self, part: Part, hits: pl.DataFrame) -> Iterator[pl.DataFrame]:
        first, last = hits["row"][0], hits["row"][-1]
        sentences = part.sentences().slice(first, last - first + 1).select(PUBLIC_COLUMNS).collect()
        hits = hits.select(pl.col("row") - first, "word")
        pieces = _cut_sentences(sentences["sentence"], hits, len(self.terms))
        for batch in hits.iter_slices(LINES_AT_ONCE):
            lines = pl.DataFrame(list(itertools.islice(pieces, batch.height)), ["left", "match", "right"], orient="row")
            lines = lines.with_columns(sentence=pl.concat_str(pl.all()))
            yield lines.hstack(sentences.drop("sentence")[batch["row"]])


def words_by_year(store: Store, filters: Filters) -> dict[int | None, int]:
    """Undated speech is under None."""
    sentences = store.sentences().filter(True, *filters.conditions())
    totals = sentences.group_by(pl.col("date").dt.year()).agg(pl.col("words").cast(pl.Int64).sum())
    return dict(totals.sort("date").collect(engine="streaming").rows())


def _spellings(term: str) -> list[str]:
    """German typed without umlauts, as in "juedisch", finds the words with them too."""
    pieces = re.split("(ae|oe|ue)", term, maxsplit=4)
    return ["".join(choice) for choice in itertools.product(*({piece, _UMLAUTS.get(piece, piece)} for piece in pieces))]


def _matches(column: str, term: str) -> pl.Expr:
    spellings = _spellings(term)
    if _WILDCARD not in term:
        return pl.any_horizontal(pl.col(column) == spelling for spelling in spellings)
    pattern = "|".join(pl.escape_regex(spelling).replace(_WILDCARD, ".*") for spelling in spellings)
    return pl.col(column).str.contains(f"^(?:{pattern})$")


def _phrase_starts(tokens: NDArray[np.uint32], matches: list[pl.DataFrame]) -> NDArray[np.intp]:
    """Look for the rarest word everywhere, and for the others only beside it."""
    rarest, *others = sorted(range(len(matches)), key=lambda place: matches[place]["count"].sum())
    starts = np.flatnonzero(_is_among(tokens, matches[rarest])) - rarest
    starts = starts[(starts >= 0) & (starts + len(matches) <= len(tokens))]
    for place in others:
        starts = starts[_is_among(tokens[starts + place], matches[place])]
    return starts


def _is_among(tokens: NDArray[np.uint32], match: pl.DataFrame) -> NDArray[np.bool_]:
    wanted = match["token"].to_numpy()
    if len(wanted) <= MAX_TOKENS_COMPARED:
        return np.logical_or.reduce([tokens == token for token in wanted])
    table = np.zeros(wanted.max() + 2, bool)
    table[wanted] = True
    return table.take(tokens, mode="clip")


def _cut_sentences(texts: pl.Series, hits: pl.DataFrame, length: int) -> Iterator[tuple[str, str, str]]:
    """Left, match and right for each hit. A sentence's words are located once, however many hits it has."""
    first_words = iter(hits["word"])
    for batch in hits["row"].rle().struct.unnest().iter_slices(LINES_AT_ONCE):
        with_hits = texts.gather(batch["value"])
        for text, words, count in zip(with_hits, words_of(with_hits), batch["len"], strict=True):
            spans = list(_word_spans(text, words))
            for first in itertools.islice(first_words, count):
                yield _cut(text, spans[first][0], spans[first + length - 1][1])


def _word_spans(text: str, words: pl.Series) -> Iterator[tuple[int, int]]:
    end = 0
    for word in words.to_list():
        start = text.index(word, end)
        end = start + len(word)
        yield start, end


def _cut(text: str, start: int, end: int) -> tuple[str, str, str]:
    if len(text) <= MAX_WHOLE_SENTENCE_LENGTH:
        return text[:start], text[start:end], text[end:]
    before, after = start - LONG_SENTENCE_CONTEXT, end + LONG_SENTENCE_CONTEXT
    left = f"…{text[before:start]}" if before > 0 else text[:start]
    right = f"{text[end:after]}…" if after < len(text) else text[end:]
    return left, text[start:end], right
