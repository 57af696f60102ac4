"""Read sentiment lexicons: tables of words with a polarity, SentiWS, and plain word lists."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from parlascope.errors import FileError
from parlascope.tables.readers import read_table
from parlascope.tables.table import Table
from parlascope.tables.values import plain_minus
from parlascope.text.spelling import fold, tidy
from parlascope.text.words import words_of

WORD_COLUMNS = ("word", "lemma", "term", "token", "entry", "wort", "riječ", "reč")
POLARITY_COLUMNS = ("polarity", "sentiment", "score", "value", "valence", "label", "weight")
POLARITY_WORDS = {"+": 1, "pos": 1, "positive": 1, "-": -1, "neg": -1, "negative": -1, "neu": 0, "neutral": 0}
SENTIWS_TAG = re.compile(r"\|[A-Z]+$")


@dataclass
class Entries:
    """Folded words under each polarity that some file gave them."""

    negative: set[str] = field(default_factory=set)
    neutral: set[str] = field(default_factory=set)
    positive: set[str] = field(default_factory=set)
    encoding: str | None = None  # of the one file that they were read from

    def add(self, word: str, polarity: int) -> None:
        (self.negative, self.neutral, self.positive)[polarity + 1].add(fold(tidy(word)))

    @classmethod
    def merged(cls, lexicons: Iterable["Entries"]) -> "Entries":
        merged = cls()
        for lexicon in lexicons:
            merged = cls(
                merged.negative | lexicon.negative, merged.neutral | lexicon.neutral, merged.positive | lexicon.positive
            )
        return merged

    @cached_property
    def conflicts(self) -> set[str]:
        return (self.negative & self.positive) | ((self.negative | self.positive) & self.neutral)

    @cached_property
    def unusable(self) -> set[str]:
        """Phrases and emoticons, which no single word of a corpus can match."""
        entries = pl.Series(list(self.negative | self.positive), dtype=pl.String)
        return set(entries.filter(words_of(entries).list.first().ne_missing(entries)))

    @cached_property
    def seeds(self) -> dict[str, int]:
        usable = (self.negative | self.positive) - self.conflicts - self.unusable
        return {word: 1 if word in self.positive else -1 for word in sorted(usable)}


def read_lexicon(path: Path, polarity: int | None = None) -> Entries:
    """`polarity` is for a plain word list, all of whose entries get it."""
    # In an English lexicon "word" could be an entry, but hardly one of the first few.
    table = read_table(path, WORD_COLUMNS, header_within=4)
    entries = Entries(encoding=table.encoding)
    if table.width == 1:
        table = _split_at_last_space(table)
    words = table.find(WORD_COLUMNS) or 0
    signs = _polarities(table, words, polarity)
    for row, (cells, sign) in enumerate(zip(table.rows, signs, strict=True)):
        if not cells[words] or sign is None:
            raise table.error(row, "an entry needs both a word and a polarity.")
        entries.add(SENTIWS_TAG.sub("", cells[words]), sign)
        if SENTIWS_TAG.search(cells[words]):  # its word forms follow the score
            for form in filter(None, ",".join(cells[words + 2 :]).split(",")):
                entries.add(form, sign)
    return entries


def parse_polarity(cell: str) -> int:
    spelling = plain_minus(cell).lstrip("'").casefold()
    if spelling in POLARITY_WORDS:
        return POLARITY_WORDS[spelling]
    try:
        number = float(spelling.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"“{cell[:40]}” is not a polarity. Use a signed number, + or -, or positive or negative.")
    return (number > 0) - (number < 0)


def _polarities(table: Table, words: int, given: int | None) -> list[int | None]:
    if table.width == 1:
        if given is None:
            advice = "Give it as a list of positive words or a list of negative words."
            raise FileError(table.file, f"this is a plain word list, with no polarities. {advice}")
        return [given] * len(table.rows)
    column = table.find(POLARITY_COLUMNS)
    signs = table.parse((words + 1) % table.width if column is None else column, parse_polarity)
    if given is not None and -given in signs:
        raise table.error(signs.index(-given), "the file has polarities of its own, and this one is the opposite.")
    return signs


def _split_at_last_space(table: Table) -> Table:
    """Lines such as "dobar +" become two columns, if most lines are like that."""
    rows = [row[0].rsplit(maxsplit=1) for row in table.rows]
    marked = sum(len(row) == 2 and bool(re.fullmatch(r"[-+−–\d.,]+|(?i:pos|neg|neu)\w*", row[1])) for row in rows)
    if marked * 2 <= len(rows):
        return table
    return Table(table.file, [], [[*row, ""][:2] for row in rows], table.places, table.place_noun)
