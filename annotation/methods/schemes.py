"""A scheme is data: ordered labels, and named reductions of them to fewer classes."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from parlascope.errors import UserError
from parlascope.tables.values import plain_minus

HARD, SOFT = "hard", "soft"
MAX_LABEL_LENGTH = 40
LABEL_KEYS = "1234567890"


@dataclass(frozen=True)
class Label:
    name: str
    key: str
    description: str
    short: str = ""  # a second notation, accepted in files


@dataclass(frozen=True)
class Final:
    """What an item's labels come to."""

    classes: dict[str, str | None]  # for each level
    score: float | None


@dataclass
class Scheme:
    name: str
    labels: list[Label]
    # For each level, the class of each label in order. The first level is the labels themselves.
    levels: dict[str, list[str]]
    # The level that defines a hard disagreement, stratifies the split and is trained on.
    main: str
    has_sarcasm: bool = True

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Scheme":
        labels = [Label(**label) for label in stored["labels"]]
        return cls(stored["name"], labels, dict(stored["levels"]), stored["main"], stored["has_sarcasm"])

    def to_json(self) -> dict[str, Any]:
        # As pairs, because PostgreSQL does not keep the order of an object's keys.
        return asdict(self) | {"levels": list(self.levels.items())}

    def described(self) -> dict[str, Any]:
        return asdict(self)

    @cached_property
    def names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def finest(self) -> str:
        return next(iter(self.levels))

    @property
    def headline_levels(self) -> list[str]:
        """Six, three and two classes: the levels that the ParlaSent paper reports."""
        return list(self.levels)[:3]

    @property
    def main_classes(self) -> list[str]:
        return self.classes(self.main)

    def require(self, label: str) -> None:
        if label not in self.names:
            raise UserError(f"“{label}” is not a label of this study's scheme.")

    def classes(self, level: str) -> list[str]:
        return list(dict.fromkeys(self.levels[level]))

    def reduction(self, level: str) -> dict[str, str]:
        return dict(zip(self.names, self.levels[level], strict=True))

    def disagreement(self, labels: tuple[str | None, ...]) -> str:
        """HARD, SOFT or neither. None stands for an annotator who has yet to answer, and so is neither."""
        given = {label for label in labels if label}
        if None in labels or len(given) < 2:
            return ""
        reduction = self.reduction(self.main)
        return HARD if len({reduction[label] for label in given}) > 1 else SOFT

    def settle(self, labels: tuple[str | None, ...], reconciled: str | None, imported: str | None = None) -> Final:
        """The reconciled label, else the unanimous one, for each level on its own.

        `imported` is a class of the main level that a file gave as final, against or without its labels.
        """
        deciding = [reconciled] if reconciled else [] if None in labels else [label for label in labels if label]
        if imported and not reconciled:
            deciding = [name for name, main in self.reduction(self.main).items() if main == imported]
        classes = {}
        for level in self.levels:
            reduction = self.reduction(level)
            found = {reduction[label] for label in deciding}
            classes[level] = found.pop() if len(found) == 1 else None
        if classes[self.main] is None:  # an open hard disagreement is settled at no level
            return Final(dict.fromkeys(self.levels), None)
        has_score = reconciled or not imported
        return Final(classes, fmean(self.names.index(label) for label in deciding) if has_score else None)

    def settle_row(self, labels: Iterable[str | None], reconciled: str | None, main: str) -> Final:
        """For a row of an export. Only an imported final class can differ from what its labels come to."""
        final = self.settle(tuple(filter(None, labels)), reconciled)
        return final if final.classes[self.main] == main else self.settle((), None, main)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {
            _spelling_key(spelling): label.name
            for label in self.labels
            # A spreadsheet turns +1 into 1.
            for spelling in (label.name, label.short, "1" if label.short == "+1" else "")
            if spelling
        }

    def recognise(self, cell: str) -> tuple[str, bool] | None:
        """The label that a cell names in either notation, and whether it has the sarcasm suffix."""
        key = _spelling_key(cell)
        if key in self._spellings:
            return self._spellings[key], False
        if self.has_sarcasm and key.endswith("s") and key[0] in "+-1" and key[:-1] in self._spellings:
            return self._spellings[key[:-1]], True
        return None

    def parse(self, cell: str) -> tuple[str, bool]:
        if found := self.recognise(cell):
            return found
        nearest = self._spellings[difflib.get_close_matches(_spelling_key(cell), self._spellings, 1, 0)[0]]
        known = ", ".join(f"{label.name} ({label.short})" if label.short else label.name for label in self.labels)
        raise ValueError(f"“{cell[:60]}” is not a label. The nearest is “{nearest}”. The labels are: {known}.")


def _spelling_key(spelling: str) -> str:
    # An apostrophe keeps a spreadsheet from reading +M as a formula.
    return re.sub(r"^'|[.,]0+$|[\s_]|(?<=\w)-", "", plain_minus(spelling)).casefold()


def settle_sarcasm(flags: tuple[bool | None, ...], reconciled: bool | None) -> bool | None:
    if reconciled is not None:
        return reconciled
    return flags[0] if len(set(flags)) == 1 else None


def scheme_of_labels(name: str, labels: list[Label], groups: list[str], has_sarcasm: bool) -> Scheme:
    """A lead's own scheme. Labels of one group differ only softly."""
    names = [label.name for label in labels]
    if len(labels) < 2:
        raise UserError("A scheme needs at least two labels.")
    if len({_spelling_key(name) for name in names}) < len(names):
        raise UserError("Two labels have the same name.")
    if not any(groups):
        return Scheme(name, labels, {"labels": names}, "labels", has_sarcasm)
    if not all(groups) or len(set(groups)) < 2:
        raise UserError("Give every label a group, with at least two groups in all, or leave all groups empty.")
    return Scheme(name, labels, {"labels": names, "groups": groups}, "groups", has_sarcasm)


# The scheme of Batanović, Cvetanović and Nikolić (2020), under the names that ParlaSent gives its labels.
_SIX = [
    Label("Negative", "1", "Wholly or mostly negative", "-1"),
    Label("M_Negative", "2", "Mixed or unclear, leaning negative", "-M"),
    Label("N_Neutral", "3", "No sentiment, leaning negative", "-NS"),
    Label("P_Neutral", "4", "No sentiment, leaning positive", "+NS"),
    Label("M_Positive", "5", "Mixed or unclear, leaning positive", "+M"),
    Label("Positive", "6", "Wholly or mostly positive", "+1"),
]
SIX_LEVEL = Scheme(
    "six-level",
    _SIX,
    {
        "six": [label.name for label in _SIX],
        "three": ["Negative"] * 2 + ["Neutral"] * 2 + ["Positive"] * 2,
        "two": ["Negative"] * 2 + ["Other"] * 4,
        "polarity": ["Negative"] * 3 + ["Positive"] * 3,
        "subjectivity": ["Subjective"] * 2 + ["Objective"] * 2 + ["Subjective"] * 2,
    },
    main="three",
)
THREE_LEVEL = Scheme(
    "three-level",
    [
        Label("Negative", "1", "Negative, or mixed and leaning negative", "-1"),
        Label("Neutral", "2", "No sentiment", "0"),
        Label("Positive", "3", "Positive, or mixed and leaning positive", "+1"),
    ],
    {"three": ["Negative", "Neutral", "Positive"], "two": ["Negative", "Other", "Other"]},
    main="three",
)
BUILT_IN = {scheme.name: scheme for scheme in (SIX_LEVEL, THREE_LEVEL)}
