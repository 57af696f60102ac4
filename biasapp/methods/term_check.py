"""The check of a specification's terms against a corpus. It needs only word counts, and no training."""

from collections.abc import Iterator
from itertools import combinations
from statistics import median
from typing import Any

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from biasapp.methods.divided_corpus import GRAPH, VECTORS, DividedCorpus
from biasapp.methods.phrases import dominant_phrases
from biasapp.parameters import VECTOR_MIN_COUNT
from biasapp.specifications.files import typed_term
from biasapp.specifications.specification import ATTRIBUTES, TARGETS, Entry, applies_in
from biasapp.text.normaliser import folded

MAX_SUGGESTIONS = 3
MIN_LETTERS_FOR_TWO_TYPOS = 8
MIN_IMBALANCE = 3  # the ratio of two lists' median frequencies


def check(divided: DividedCorpus) -> dict[str, Any]:
    speller, phrases = _Speller(divided), dominant_phrases(divided)
    lists = [
        {"list": name, "view": view, "terms": [_term(divided, speller, phrases, entry) for entry in entries]}
        for name, view, entries in divided.design.specification.all_lists()
    ]
    coverage = list(_coverage(divided, divided.design.common_terms))
    return {
        "coverage": coverage,
        "cells": len(coverage),
        "scorable_cells": {
            choice: sum(not cell["reason"] for cell in _coverage(divided, is_common))
            for choice, is_common in (("own_terms", False), ("common_terms", True))
        },
        "lists_differ": _lists_differ(divided),
        "lists": lists,
        "overlaps": list(dict.fromkeys(_overlaps(lists))),
        "imbalances": list(_imbalances(divided)),
    }


def _coverage(divided: DividedCorpus, common_terms: bool) -> Iterator[dict[str, Any]]:
    for each in divided.periods:
        for basis in each.bases:
            for view, matched in divided.matches(each, basis, common_terms).items():
                known = [
                    {"list": name, "known": len(words), "listed": matched.listed(name), "needed": matched.needed(name)}
                    for name, words in matched.used.items()
                ]
                yield {"period": each.name, "basis": basis, "view": view, "reason": matched.shortage(), "lists": known}


def _lists_differ(divided: DividedCorpus) -> bool:
    return any(
        own.used != common.used
        for each in divided.periods
        for basis in each.bases
        for own, common in zip(*(divided.matches(each, basis, flag).values() for flag in (False, True)), strict=True)
    )


class _Speller:
    """The words that are common enough to be worth suggesting."""

    def __init__(self, divided: DividedCorpus) -> None:
        counts = sum(each.counts() for each in divided.periods)
        words = divided.corpus.words.with_columns(count=counts).filter(pl.col("count") >= VECTOR_MIN_COUNT)
        self._words = words["word"].to_list()
        self._details = dict(zip(self._words, words.select("shown", "count").rows(), strict=True))

    def near(self, spellings: set[str], other_than: str) -> list[dict[str, Any]]:
        distances: dict[str, int] = {}
        for spelling in spellings:
            typos = 2 if len(spelling) >= MIN_LETTERS_FOR_TWO_TYPOS else 1
            found = process.extract(spelling, self._words, scorer=OSA.distance, score_cutoff=typos, limit=None)
            # A typo is seldom in the first letter, whereas a word's opposite often differs only at its start.
            alike = ((word, distance) for word, distance, _ in found if word[0] == spelling[0])
            distances |= {word: min(distance, distances.get(word, typos)) for word, distance in alike}
        nearest = sorted(set(distances) - {other_than}, key=lambda w: (distances[w], -self._details[w][1], w))
        return [suggestion for word in nearest[:MAX_SUGGESTIONS] for suggestion in self.exactly(word)]

    def exactly(self, word: str) -> list[dict[str, Any]]:
        return [{"term": shown, "count": count} for shown, count in filter(None, [self._details.get(word)])]


def _term(divided: DividedCorpus, speller: _Speller, phrases: dict[str, Any], entry: Entry) -> dict[str, Any]:
    word, as_written = divided.word_of[entry["term"]], folded(entry["term"], divided.corpus.language)
    counts = [divided.term_counts(each)[word] if applies_in(entry, each.year) else None for each in divided.periods]
    is_known = [
        count >= min(each.min_count(VECTORS), each.min_count(GRAPH))
        for count, each in zip(counts, divided.periods, strict=True)
        if count is not None
    ]
    is_missing = bool(is_known) and not any(is_known)
    # "ehre" becomes the verb "ehren", though the corpus knows the noun.
    its_own_word = speller.exactly(as_written) if as_written != word else []
    return {
        "term": typed_term(entry),
        "word": word,
        "counts": counts,  # None where the term does not apply
        "is_changed": as_written != word,
        "is_missing": is_missing,
        "dominant_phrase": phrases.get(word),
        "suggestions": speller.near({word, as_written}, word) if is_missing else its_own_word,
    }


def _overlaps(lists: list[dict[str, Any]]) -> Iterator[str]:
    """Pairs of terms that are normalised to the same word, and are used in the same view and period."""
    places: dict[str, list[tuple[dict[str, Any], dict[str, Any]]]] = {}
    for term_list in lists:
        for term in term_list["terms"]:
            places.setdefault(term["word"], []).append((term_list, term))
    for word, found in places.items():
        for (first, one), (second, other) in combinations(found, 2):
            coincide = any(None not in counts for counts in zip(one["counts"], other["counts"], strict=True))
            if coincide and first["view"] in (None, second["view"]):
                yield _overlap(word, first, second, f"“{one['term']}” and “{other['term']}”")


def _overlap(word: str, first: dict[str, Any], second: dict[str, Any], written: str) -> str:
    where = second["list"] + (f" of {second['view']}" if second["view"] else "")
    if first is second:
        return f"In {where}, {written} are both “{word}”, which counts once."
    if first["view"] == second["view"]:
        return f"“{word}” is in both {first['list']} and {where}, so it is left out of both."
    return (
        f"“{word}” is in both {first['list']} and {where}. WEAT and ECT compare it with itself; CBT drops the target."
    )


def _imbalances(divided: DividedCorpus) -> Iterator[dict[str, Any]]:
    """Vectors partly encode frequency, so lists that differ in it can differ for that reason alone.

    Each pair of lists is reported once, for the period in which their median frequencies differ most.
    """
    found: dict[str | None, list[dict[str, Any]]] = {}
    for each in divided.periods:
        counts = divided.term_counts(each)
        for view, matched in divided.matches(each, VECTORS if each.has_vectors else GRAPH).items():
            for names, owner in ((TARGETS, None), (ATTRIBUTES, view)):
                if all(matched.used[name] for name in names):
                    medians = {name: median(counts[word] for word in matched.used[name]) for name in names}
                    rarer, commoner = sorted(names, key=medians.__getitem__)
                    pair = {"view": owner, "period": each.name, "commoner": commoner, "rarer": rarer}
                    found.setdefault(owner, []).append(pair | {"ratio": medians[commoner] / medians[rarer]})
    worst = (max(periods, key=lambda pair: pair["ratio"]) for periods in found.values())
    yield from (pair for pair in worst if pair["ratio"] >= MIN_IMBALANCE)
