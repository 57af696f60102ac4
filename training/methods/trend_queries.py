"""Queries on a scored corpus: which sentences they select, and the mean for each group and period."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import polars as pl

from parlascope.corpus.filters import Filters
from parlascope.corpus.intervals import SPEECH, clustered_means, speech_totals
from parlascope.corpus.scores import SENTIMENT, Scores
from parlascope.corpus.search import Search
from parlascope.corpus.store import Store
from parlascope.errors import UserError


class Grouping(NamedTuple):
    title: str
    column: str | None


class PeriodLength(NamedTuple):
    title: str
    pattern: str | None


# The page, the API and the command offer whatever is listed here.
GROUPINGS = {
    "all": Grouping("No groups: all together", None),
    "party": Grouping("Parties", "party"),
    "speaker": Grouping("Speakers", "name"),
    "gender": Grouping("Genders", "gender"),
    "government": Grouping("Government and opposition", "party_status"),
}
PERIODS = {
    "year": PeriodLength("By year", "%Y"),
    "month": PeriodLength("By month", "%Y-%m"),
    "all": PeriodLength("All dates together", None),
}
EVERYBODY, ALL_TIME, UNKNOWN, UNDATED = "All", "All dates", "Unknown", "Undated"
MAX_NEIGHBOURS = 10


@dataclass(frozen=True)
class Selection:
    """Sentences that pass the filters and, given keywords, lie within `neighbours` of one that has any."""

    filters: Filters = field(default_factory=Filters)
    keywords: tuple[str, ...] = ()
    by_lemma: bool = False
    neighbours: int = 0

    @classmethod
    def of(cls, filters: Filters, keywords: Iterable[str], by_lemma: bool, neighbours: int) -> "Selection":
        """Without a keyword its options mean nothing, and must not make two equal selections differ."""
        distinct = tuple(dict.fromkeys(filter(None, keywords)))
        return cls(filters, distinct, by_lemma, neighbours) if distinct else cls(filters)

    def rows(self, store: Store, *columns: str) -> Iterator[tuple[int, pl.DataFrame]]:
        """Each part's number, and the `row` and these columns of its selected sentences."""
        hits = [Search(store, keyword, self.by_lemma).sentence_rows() for keyword in self.keywords]
        for number, part in enumerate(store.parts):
            rows = [row for by_part in hits if part in by_part for row in by_part[part].tolist()]
            if self.keywords and not rows:
                continue
            conditions = self.filters.conditions()
            if self.keywords:
                is_hit = pl.col("row").is_in(rows)
                window = is_hit.cast(pl.Int8).rolling_max(2 * self.neighbours + 1, min_samples=1, center=True)
                conditions.append((window.over(SPEECH) > 0) if self.neighbours else is_hit)
            wanted = part.sentences().with_row_index("row").filter(pl.all_horizontal(True, *conditions))
            yield number, wanted.select("row", *columns).collect()

    def undated_left_out(self, scores: Scores) -> int:
        """How many scored sentences are left out only because a span of days is asked for, and they have no date."""
        if not (self.filters.start or self.filters.end):
            return 0
        any_day = TrendQuery(replace(self, filters=replace(self.filters, start=None, end=None)))
        return sum(part["date"].null_count() for part in any_day.sentences(scores))

    def __str__(self) -> str:
        phrases = self.filters.phrases()
        if self.keywords:
            keywords = " or ".join(f"“{keyword}”" for keyword in self.keywords)
            near = f"within {self.neighbours} of one " if self.neighbours else ""
            phrases.insert(0, f"{near}with {keywords}{' in any form' if self.by_lemma else ''}")
        return f"sentences {', '.join(phrases)}" if phrases else "all sentences"


@dataclass(frozen=True)
class TrendQuery:
    selection: Selection = field(default_factory=Selection)
    by: str = "all"
    period: str = "year"
    share_of: str | None = None  # a class. Without one, the mean sentiment is asked for

    def sentences(self, scores: Scores, *columns: str) -> Iterator[pl.DataFrame]:
        """The selected sentences that have scores, with their `group` and `period`, a part at a time."""
        grouping, pattern = GROUPINGS[self.by].column, PERIODS[self.period].pattern
        group = pl.col(grouping).fill_null(UNKNOWN) if grouping else pl.lit(EVERYBODY)
        period = pl.col("date").dt.strftime(pattern).fill_null(UNDATED) if pattern else pl.lit(ALL_TIME)
        by_part = scores.by_part()
        needed = dict.fromkeys([*columns, *SPEECH, "date", grouping or "date"])
        for number, selected in self.selection.rows(scores.store, *needed):
            if number in by_part:
                scored = selected.join(by_part[number], on="row", maintain_order="left")
                yield scored.with_columns(group=group, period=period)

    def means(self, scores: Scores, classes: list[str]) -> pl.DataFrame:
        """group, period, mean, low, high, sentences and speeches. The largest group comes first."""
        value = pl.col("label") == classes.index(self.share_of) if self.share_of else pl.col(SENTIMENT)
        totals = [speech_totals(part, value, ["group", "period"]) for part in self.sentences(scores) if part.height]
        if not totals:
            raise UserError(f"None of the scored sentences is among the {self.selection}.")
        means = clustered_means(pl.concat(totals), ["group", "period"])
        means = means.with_columns(pl.col("low", "high").clip(0 if self.share_of else -1, 1))
        return means.sort(-pl.col("sentences").cast(pl.Int64).sum().over("group"), "group", "period")
