"""A corpus divided into a design's periods, and which terms each period can use."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from biasapp import parameters
from biasapp.arrays import Flags, Integers
from biasapp.cache import CachedFile
from biasapp.methods.design import Design
from biasapp.periods.period import Period
from biasapp.specifications.single_words import unmatchable
from biasapp.specifications.specification import LISTS
from biasapp.text.matching import MatchedTerms, match, without_labelled_targets
from biasapp.text.normalised_corpus import NormalisedCorpus
from biasapp.text.passages import Text
from parlascope.errors import UserError

# What a measure is built on, which decides how often a word must occur.
VECTORS, GRAPH, SENTENCES = "vectors", "graph", "sentences"
NOT_COMMON = "not in every period"


@dataclass
class CorpusPeriod:
    """A period that has speech."""

    definition: Period
    text: Text
    cached_counts: CachedFile

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def has_vectors(self) -> bool:
        return self.text.tokens >= parameters.MIN_TOKENS_FOR_VECTORS

    @property
    def bases(self) -> list[str]:
        return [VECTORS, GRAPH] if self.has_vectors else [GRAPH]

    @property
    def too_small(self) -> str:
        return f"Too little text for vectors: {self.text.tokens:,} of {parameters.MIN_TOKENS_FOR_VECTORS:,} words."

    @cached_property
    def dates(self) -> tuple[Any, Any]:
        return self.text.speeches["date"].min(), self.text.speeches["date"].max()

    @property
    def year(self) -> int | None:
        return self.definition.middle_year(*self.dates)

    def counts(self) -> Integers:
        """How often the period has each word of the corpus."""
        path = self.cached_counts.get_or_create(lambda file: np.save(file, self.text.count_words()))
        return np.asarray(np.load(path, mmap_mode="r"))

    def min_count(self, basis: str) -> int:
        for_graph = parameters.GRAPH_MIN_COUNT if self.has_vectors else parameters.TINY_GRAPH_MIN_COUNT
        return {VECTORS: parameters.VECTOR_MIN_COUNT, GRAPH: for_graph, SENTENCES: 1}[basis]


class DividedCorpus:
    def __init__(self, corpus: NormalisedCorpus, design: Design) -> None:
        self.corpus, self.design = corpus, design
        all_periods = [self._corpus_period(period) for period in design.periods]
        self.periods = [each for each in all_periods if each.text.tokens]
        if not self.periods:
            raise UserError("None of the periods has any of the corpus's speech.")
        # Only an older analysis that is run again can have such terms. They stay as written, and match nothing.
        self._unmatchable = unmatchable(design.specification.terms)
        self.word_of = corpus.words_for(design.specification.terms) | {term: term for term in self._unmatchable}
        self.number_of = corpus.numbers_of(set(self.word_of.values()) - self._unmatchable.keys())
        self._term_counts: dict[str, dict[str, int]] = {}
        self._common: dict[tuple[str, str], dict[str, set[str]]] = {}

    def term_counts(self, period: CorpusPeriod) -> Mapping[str, int]:
        """How often the period has each term's word."""
        if period.name not in self._term_counts:
            found = dict(zip(self.number_of, period.counts()[list(self.number_of.values())].tolist(), strict=True))
            self._term_counts[period.name] = dict.fromkeys(self.word_of.values(), 0) | found
        return self._term_counts[period.name]

    def matches(self, period: CorpusPeriod, basis: str, common_terms: bool | None = None) -> dict[str, MatchedTerms]:
        """The matched terms of each view. By default, `common_terms` is the design's."""
        matches = {view: self._match(period, basis, view) for view in self.design.specification.views}
        if self.design.common_terms if common_terms is None else common_terms:
            for view, matched in matches.items():
                for name, common in self._common_words(basis, view).items():
                    matched.leave_out(name, set(matched.used[name]) - common, NOT_COMMON)
        return matches

    def described(self) -> dict[str, Any]:
        """The periods' sizes, and the amount of speech outside all periods."""
        speeches = self.corpus.speeches
        is_counted = self._chosen(Period(""))
        outside = speeches.filter(is_counted & ~np.any([each.text.is_chosen for each in self.periods], axis=0))
        undated = outside.filter(pl.col("date").is_null(), any(period.start for period in self.design.periods))
        filled = {each.name for each in self.periods}
        return {
            "periods": [_period_summary(each) for each in self.periods],
            "empty_periods": [period.name for period in self.design.periods if period.name not in filled],
            "undated_speeches": undated.height,
            "undated_tokens": undated["words"].sum(),
            "tokens_outside_periods": int(outside["words"].sum()) - int(undated["words"].sum()),
        }

    def _match(self, period: CorpusPeriod, basis: str, view: str) -> MatchedTerms:
        counts, needed = self.term_counts(period), period.min_count(basis)
        lists = self.design.specification.lists(view, period.year)
        matched = match(lists, self.word_of.__getitem__, lambda word: counts[word] >= needed)
        for reasons in matched.left_out.values():
            reasons |= {term: fault.description for term, fault in self._unmatchable.items() if term in reasons}
        return without_labelled_targets(matched) if basis == GRAPH else matched

    def _common_words(self, basis: str, view: str) -> dict[str, set[str]]:
        """The words that apply and are common enough in every period that gets the measure."""
        if (basis, view) not in self._common:
            used = [
                self._match(each, basis, view).used for each in self.periods if each.has_vectors or basis != VECTORS
            ]
            self._common[basis, view] = {name: set.intersection(*(set(u[name]) for u in used)) for name in LISTS}
        return self._common[basis, view]

    def _chosen(self, period: Period) -> Flags:
        is_chosen = pl.all_horizontal(pl.col("words") >= 0, *period.conditions(self.design.with_chair))
        return self.corpus.speeches.select(is_chosen.fill_null(False)).to_series().to_numpy()

    def _corpus_period(self, period: Period) -> CorpusPeriod:
        recipe = {"period": period.to_json() | {"name": None}, "with_chair": self.design.with_chair}
        text = Text(self.corpus, self._chosen(period))
        return CorpusPeriod(period, text, self.corpus.cached_tokens.derived("counts.npy", **recipe))


def _period_summary(each: CorpusPeriod) -> dict[str, Any]:
    first, last = (day and day.isoformat() for day in each.dates)
    return each.definition.to_json() | {
        "first_speech": first,
        "last_speech": last,
        "terms_of": each.year,
        "speeches": each.text.speeches.height,
        "sentences": each.text.speeches["sentences"].sum(),
        "tokens": each.text.tokens,
        "has_vectors": each.has_vectors,
        "is_unstable": each.text.tokens < parameters.MIN_TOKENS_FOR_STABLE_VECTORS,
    }
