"""What counts as a word, and its lemma."""

from functools import cache

import polars as pl

from parlascope.text.languages import dictionary_of
from parlascope.text.spelling import to_latin

# A number with its separators, or letters and digits joined by hyphens and apostrophes. Never punctuation.
_RUN = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*"
_WORD = rf"[0-9]+(?:[.,][0-9]+)+|{_RUN}(?:['’\-]{_RUN})*"
# French, Italian and Catalan join short words to the next, as in "l'Europe".
_ELIDED = "[cdjlmnst]|(?:jus|lors|puis)?qu|un|(?:a|da|de|ne|su|que)ll|quest"
_ELISION = rf"(?i)((?:^|[^\p{{L}}'’])(?:{_ELIDED}))['’]([aeiouhyàâèéêíîïòóôœú])"
_NO_DICTIONARY = {"eu"}
# simplemma's search for compounds and affixes slows down steeply with length.
_LONGEST_WORD = 60


def words_of(texts: pl.Series) -> pl.Series:
    """A list of words for each text."""
    return texts.str.replace_all(_ELISION, "$1 $2").str.extract_all(_WORD)


@cache
def lemma_of(word: str, language: str) -> str:
    """The lemma of a word as it is written. Lower-casing first would turn German "Ehre" into "ehren"."""
    import simplemma

    dictionary = dictionary_of(language)
    if dictionary == "hbs":
        word = to_latin(word)
    if language in _NO_DICTIONARY or len(word) > _LONGEST_WORD:
        return word
    return simplemma.lemmatize(word, dictionary)
