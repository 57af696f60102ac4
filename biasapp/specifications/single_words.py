"""A term is one word. Anything else could never match, and is refused."""

import polars as pl

from biasapp.methods.terms import is_number
from biasapp.specifications.specification import Specification
from parlascope.errors import FileError, listing
from parlascope.text.words import words_of

NUMBER, WILDCARD, NOT_ONE_WORD = "a number", "a wildcard", "not a single word"
ADVICE = {
    NUMBER: "An analysis reads all numbers as the same word, so it cannot tell them apart.",
    WILDCARD: "Give each word that you mean. All forms of a word are found anyway.",
    NOT_ONE_WORD: "Give single words without punctuation, with commas between them.",
}


def unmatchable(terms: list[str], *, allow_underscores: bool = False) -> dict[str, str]:
    """Each such term, and what it is. A file of vectors may have a phrase as "New_York", but a corpus cannot."""
    written = [term.replace("_", "-") if allow_underscores else term for term in terms]
    found = {}
    for term, text, words in zip(terms, written, words_of(pl.Series(written, dtype=pl.String)).to_list(), strict=True):
        if words != [text]:
            found[term] = WILDCARD if "*" in term else NOT_ONE_WORD
        elif is_number(term):
            found[term] = NUMBER
    return found


def refusal(faults: dict[str, str]) -> str:
    named = listing(f"“{term}” is {fault}" for term, fault in faults.items())
    return " ".join([f"{named}.", *(ADVICE[fault] for fault in dict.fromkeys(faults.values()))])


def require_matchable(specification: Specification, file: str = "", *, allow_underscores: bool = False) -> None:
    """Specifications are not checked when they are opened, since some were saved before this rule."""
    faults = unmatchable(specification.terms, allow_underscores=allow_underscores)
    for name, view, entries in specification.all_lists():
        if own := {entry["term"]: faults[entry["term"]] for entry in entries if entry["term"] in faults}:
            place = f"view “{view}”, {name}" if view else name
            raise FileError(file or f"The specification “{specification.name}”", refusal(own), place)
