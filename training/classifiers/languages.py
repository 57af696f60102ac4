"""Which languages a dataset's sentences are in, as far as their corpus or parliament tells."""

from collections import Counter

import polars as pl

from annotation.models import Study
from parlascope.corpus.models import Corpus
from parlascope.text.languages import dictionary_of

MIN_TEST_SENTENCES = 20
# ParlaMint's and ParlaSent's codes, for the parliaments that speak one language.
PARLIAMENTS = {
    "AT": "de", "BA": "bs", "BG": "bg", "BIH": "bs", "CZ": "cs", "DE": "de", "DK": "da", "EE": "et", "ES": "es",
    "FR": "fr", "GB": "en", "GR": "el", "HR": "hr", "HU": "hu", "IL": "he", "IS": "is", "IT": "it", "LT": "lt",
    "LV": "lv", "NL": "nl", "NO": "no", "PL": "pl", "PT": "pt", "RO": "ro", "RS": "sr", "SE": "sv", "SI": "sl",
    "SK": "sk", "SRB": "sr", "TR": "tr", "UK": "en",
}  # fmt: skip


def language_counts(rows: pl.DataFrame, otherwise: str | None = None) -> Counter[str]:
    """`rows` has corpus and country. `otherwise` is the language that the user names for those of no corpus here."""
    of_corpus = dict(Corpus.objects.values_list("name", "language"))
    counts: Counter[str] = Counter()
    for corpus, parliament, sentences in rows.group_by("corpus", "country").len().rows():
        if language := of_corpus.get(corpus) or otherwise or PARLIAMENTS.get(str(parliament).upper()):
            counts[language] += sentences
    return counts


def study_languages(study: Study) -> list[str]:
    origins = study.items.values_list("corpus", "parliament").distinct()
    return list(language_counts(pl.DataFrame(list(origins), {"corpus": pl.String, "country": pl.String}, orient="row")))


def tested_languages(test: pl.DataFrame, otherwise: str | None) -> list[str]:
    counts = language_counts(test, otherwise)

    def with_relatives(language: str) -> int:
        return sum(count for other, count in counts.items() if dictionary_of(other) == dictionary_of(language))

    return sorted(language for language in counts if with_relatives(language) >= MIN_TEST_SENTENCES)
