"""How often terms occur from year to year."""

from functools import lru_cache

import polars as pl

from parlascope.corpus.filters import Filters
from parlascope.corpus.search import Search, words_by_year
from parlascope.corpus.store import Part, Store
from parlascope.errors import UserError

MAX_TERMS = 7  # as many as the charts have colours
PER_WORDS = 100_000


def frequencies(store: Store, terms: list[str], by_lemma: bool, filters: Filters) -> pl.DataFrame:
    """A row for each term and each year that has speech. The filters apply to the totals too.

    Every row says in `scope` what its numbers hold for, so that no download loses it.
    """
    terms = list(dict.fromkeys(filter(None, map(str.strip, terms))))
    if not 1 <= len(terms) <= MAX_TERMS:
        raise UserError(f"Give 1 to {MAX_TERMS} terms.")
    return _counted(tuple(store.parts), tuple(terms), by_lemma, filters)


@lru_cache(maxsize=16)  # a page, its chart and its download ask for the same table, and parts never change
def _counted(parts: tuple[Part, ...], terms: tuple[str, ...], by_lemma: bool, filters: Filters) -> pl.DataFrame:
    store = Store(list(parts))
    totals = words_by_year(store, filters)
    undated_words = totals.pop(None, 0)
    if not totals:
        raise UserError("There is no dated speech to count in.")
    rows = []
    for term in terms:
        hits = Search(store, term, by_lemma, filters).counts_by_year()
        rows += [(term, year, hits.get(year, 0), words) for year, words in totals.items()]
    table = pl.DataFrame(rows, ["term", "year", "hits", "words"], orient="row")
    scope = _scope(by_lemma, filters, undated_words)
    return table.with_columns(per_100000=pl.col("hits") * PER_WORDS / pl.col("words"), scope=pl.lit(scope))


def _scope(by_lemma: bool, filters: Filters, undated_words: int) -> str:
    terms = "Any form of each term" if by_lemma else "Each term as written"
    phrases = filters.phrases()
    scope = f"{terms}, in sentences {', '.join(phrases)}." if phrases else f"{terms}, in all sentences."
    if undated_words:
        return f"{scope} Undated speech is left out ({undated_words:,} words)."
    if filters.start or filters.end:
        return f"{scope} Any undated speech is left out."
    return scope
