"""The normaliser: one spelling for all forms of a word."""

from parlascope.text.spelling import fold, fold_umlauts
from parlascope.text.words import lemma_of

# Recorded with every analysis, and part of the name of cached files. Change it when `normalise` changes.
NORMALISER = "simplemma on the word as written; case, ß, apostrophes and German umlauts folded; numbers are 0"
NUMBER = "0"
# Names that a lemmatiser may take for inflected nouns: Engels is not an angel.
NEVER_LEMMATISED = {"de": {"Engels"}}


def normalise(word: str, language: str) -> str:
    """The one normaliser, for terms and for running text alike."""
    return folded(lemmatised(word, language), language)


def lemmatised(word: str, language: str, known_lemma: str | None = None) -> str:
    """The first half of `normalise`. A known lemma must be the one that `lemma_of` gives."""
    if is_number(word):
        return NUMBER
    return word if word in NEVER_LEMMATISED.get(language, ()) else known_lemma or lemma_of(word, language)


def is_number(word: str) -> bool:
    return not any(map(str.isalpha, word))


def folded(lemma: str, language: str) -> str:
    joined = "_".join(fold(lemma).split())
    return fold_umlauts(joined) if language == "de" else joined
