"""Seed words, and the words of a corpus that they match."""

from collections import Counter
from collections.abc import Iterable

import polars as pl

from parlascope.corpus.store import Store


def matching(store: Store, words: Iterable[str]) -> pl.LazyFrame:
    """The rows of the vocabulary that match one of the folded `words`, as `seed`: by their form, else their lemma."""
    form, lemma = pl.col("folded_form"), pl.col("folded_lemma")
    listed = pl.Series(list(words), dtype=pl.String).implode()
    found = store.vocabulary().filter(form.is_in(listed) | lemma.is_in(listed))
    return found.with_columns(seed=pl.when(form.is_in(listed)).then(form).otherwise(lemma))


def seed_counts(seeds: dict[str, int]) -> dict[str, int]:
    signs = Counter(seeds.values())
    return {"negative": signs[-1], "positive": signs[1]}
