"""Match written terms to the words that a period or a vector file has."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass

from biasapp.specifications.specification import ATTRIBUTES, TARGETS

ENOUGH_TERMS, MIN_TERMS = 4, 2


@dataclass
class MatchedTerms:
    """One view's four lists after matching."""

    used: dict[str, list[str]]
    left_out: dict[str, dict[str, str]]  # for each list, why each of these terms is not used

    def leave_out(self, name: str, words: Collection[str], why: str) -> None:
        self.left_out[name] |= {word: why for word in self.used[name] if word in words}
        self.used[name] = [word for word in self.used[name] if word not in words]

    def listed(self, name: str) -> int:
        return len(self.used[name]) + len(self.left_out[name])

    def needed(self, name: str) -> int:
        """Four terms or half of the list, whichever is fewer, but at least two."""
        return max(MIN_TERMS, min(ENOUGH_TERMS, math.ceil(self.listed(name) / 2)))

    def shortage(self) -> str | None:
        """Why the view cannot be scored, or None if every list has enough terms."""
        short = [
            f"{name} has {len(words)} of its {self.listed(name)} and needs {self.needed(name)}"
            for name, words in self.used.items()
            if len(words) < self.needed(name)
        ]
        return f"Too few known terms: {'; '.join(short)}." if short else None


def match(
    lists: dict[str, list[str]], word_for: Callable[[str], str], is_known: Callable[[str], bool], why: str = "too rare"
) -> MatchedTerms:
    """Lists are never cut to equal length, which can flip a score's sign."""
    matched = MatchedTerms(
        {name: list(dict.fromkeys(map(word_for, terms))) for name, terms in lists.items()}, {name: {} for name in lists}
    )
    for first, second in (TARGETS, ATTRIBUTES):
        both = set(matched.used[first]) & set(matched.used[second])
        for name in (first, second):
            matched.leave_out(name, both, f"in both {first} and {second}")
            matched.leave_out(name, {word for word in matched.used[name] if not is_known(word)}, why)
    return matched


def without_labelled_targets(matched: MatchedTerms) -> MatchedTerms:
    """For CBT. A target that is also an attribute would just get its own label as its score."""
    for name in TARGETS:
        matched.leave_out(name, {*matched.used["A1"], *matched.used["A2"]}, "also an attribute")
    return matched
