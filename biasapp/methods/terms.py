"""From terms as they are written to the words that a period or a vector file knows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from parlascope.text.spelling import fold, fold_umlauts
from parlascope.text.words import lemma_of

# Recorded with every analysis, and part of the name of cached vectors. Change it when `normalise` changes.
NORMALISER = "simplemma on the word as written; case, ß and German umlauts folded; numbers are 0"
# Names that a lemmatiser may take for inflected nouns: Engels is not an angel.
NEVER_LEMMATISED = {"de": {"Engels"}}
ENOUGH_TERMS, FEWEST_TERMS = 4, 2


def normalise(word: str, language: str) -> str:
    """The one normaliser, for terms and for running text alike."""
    if not any(map(str.isalpha, word)):
        return "0"
    lemma = word if word in NEVER_LEMMATISED.get(language, ()) else lemma_of(word, language)
    folded = "_".join(fold(lemma).split())
    return fold_umlauts(folded) if language == "de" else folded


@dataclass
class Matched:
    """One view's four lists after matching."""

    used: dict[str, list[str]]
    left_out: dict[str, dict[str, str]]  # for each list, why each of these terms is not used

    def leave_out(self, name: str, words: set[str], why: str) -> None:
        self.left_out[name] |= {word: why for word in self.used[name] if word in words}
        self.used[name] = [word for word in self.used[name] if word not in words]

    def shortage(self) -> str | None:
        """Why no score can be given, if any list has neither four terms nor half of its own, and two at least."""
        short = []
        for name, words in self.used.items():
            listed = len(words) + len(self.left_out[name])
            needed = max(FEWEST_TERMS, min(ENOUGH_TERMS, math.ceil(listed / 2)))
            if len(words) < needed:
                short.append(f"{name} has {len(words)} of its {listed} and needs {needed}")
        return f"Too few known terms: {'; '.join(short)}." if short else None


def match(lists: dict[str, list[str]], word_for: Callable[[str], str], is_known: Callable[[str], bool]) -> Matched:
    """Lists are never cut to equal length, which can flip a score's sign."""
    matched = Matched(
        {name: list(dict.fromkeys(map(word_for, terms))) for name, terms in lists.items()}, {name: {} for name in lists}
    )
    for first, second in (("T1", "T2"), ("A1", "A2")):
        both = set(matched.used[first]) & set(matched.used[second])
        for name in (first, second):
            matched.leave_out(name, both, f"in both {first} and {second}")
            matched.leave_out(name, {word for word in matched.used[name] if not is_known(word)}, "too rare")
    return matched
