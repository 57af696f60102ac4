"""Agreement between a study's annotators, always on their independent labels."""

from dataclasses import asdict
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotation.bulk import frame_of
from annotation.labels.blindness import comparable_items
from annotation.labels.requests import AgreementCellRequest
from annotation.methods.alpha import Agreement, headline, measure
from annotation.methods.schemes import HARD, SOFT
from annotation.models import Assignment, Item, Study
from parlascope.accounts.models import User
from parlascope.errors import UserError, listing

SARCASM = "sarcasm"
GROUPINGS = ("round", "parliament", "stratum")
MISSING = -1
# An imported column can have a new value in every row, and each group costs a bootstrap.
MAX_GROUPS = 200
MAX_STRETCHES, MIN_ITEMS_PER_STRETCH = 10, 20


class LabelMatrix:
    """The labels of some items, as an array of items by annotators."""

    def __init__(self, study: Study, items: QuerySet[Item]) -> None:
        self.scheme = study.scheme
        self.coders = list(study.coders.select_related("user"))
        self._columns = {coder.number: column for column, coder in enumerate(self.coders)}
        rounds = dict(study.main_rounds().values_list("pk", "name"))
        self.rounds = list(rounds.values())  # in the order of work
        self.items = (
            frame_of(
                items, id=pl.Int64, round=pl.Int64, parliament=pl.String, stratum=pl.String, disagreement=pl.String
            )
            .sort("id")
            .with_columns(pl.col("round").replace_strict(rounds, return_dtype=pl.String))
        )
        answers = frame_of(
            Assignment.objects.filter(coder__in=self.coders, label__isnull=False),
            item=pl.Int64,
            coder=pl.Int64,
            label=pl.String,
            sarcasm=pl.Boolean,
            seconds=pl.Float64,
            labelled_at=pl.String,
        )
        self._answers = answers.join(self.items.select(item="id").with_row_index("row"), on="item").with_columns(
            column=pl.col("coder").replace_strict({c.pk: i for i, c in enumerate(self.coders)}, return_dtype=pl.Int64)
        )
        self._labels = self._as_matrix(self._answers["label"].cast(pl.Enum(self.scheme.names)).to_physical())
        self._sarcasm = self._as_matrix(self._answers["sarcasm"].cast(pl.Int8).fill_null(MISSING))

    @property
    def levels(self) -> list[str]:
        return [*self.scheme.levels, *([SARCASM] if self.scheme.has_sarcasm else [])]

    def classes(self, level: str) -> list[str]:
        return ["Not sarcastic", "Sarcastic"] if level == SARCASM else self.scheme.classes(level)

    def codes(self, level: str) -> NDArray[np.int8]:
        """Each label as the number of its class at this level."""
        if level == SARCASM:
            return self._sarcasm
        lookup = [self.classes(level).index(name) for name in self.scheme.levels[level]]
        return np.array([*lookup, MISSING], np.int8)[self._labels]

    def overall(self) -> dict[str, Agreement]:
        found = {level: headline(self._counts(self.codes(level), level)) for level in self.levels}
        if SARCASM in found and not found[SARCASM].items:
            found[SARCASM] = Agreement(0, reason="No sentence has sarcasm flags from two annotators.")
        return found

    def keys(self, grouping: str) -> pl.Series:
        """Each item's group."""
        return self.stretches if grouping == "stretch" else self.items[grouping]

    def by_group(self, grouping: str, level: str, limit: int | None = None) -> dict[Any, Agreement]:
        """For every group, or for the largest ones up to `limit`."""
        counts = self._counts(self.codes(level), level)
        groups = self.keys(grouping).to_frame("key").with_row_index().drop_nulls().group_by("key").agg("index")
        groups = groups.sort(pl.col("index").list.len(), "key", descending=[True, False])[:limit].sort("key")
        return {key: measure(counts[rows.to_numpy()]) for key, rows in zip(groups["key"], groups["index"], strict=True)}

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The annotators who share sentences, by their numbers. Those who share most come first."""
        given = (self._labels != MISSING).astype(np.float32)
        shared = given.T @ given
        columns = sorted(combinations(range(len(self.coders)), 2), key=lambda pair: -shared[pair])
        return [(self.coders[a].number, self.coders[b].number) for a, b in columns if shared[a, b]]

    def by_pair(self, level: str, limit: int | None = None) -> dict[tuple[int, int], Agreement]:
        codes = self.codes(level)
        return {
            pair: measure(self._counts(codes[:, [self._columns[number] for number in pair]], level))
            for pair in sorted(self.pairs[:limit])
        }

    def confusion(self, pair: tuple[int, int], level: str) -> list[list[int]]:
        first, second = self.codes(level)[:, [self._columns[number] for number in pair]].T.astype(int)
        size = len(self.classes(level))
        both = (first != MISSING) & (second != MISSING)
        return np.bincount(first[both] * size + second[both], minlength=size**2).reshape(size, size).tolist()

    def habits(self, level: str) -> list[dict[str, Any]]:
        """Each annotator's pace, and how often they chose each class."""
        paces = dict(self._answers.group_by("column").agg(pl.median("seconds")).rows())
        habits = []
        for column, (coder, codes) in enumerate(zip(self.coders, self.codes(level).T, strict=True)):
            counts = np.bincount(codes[codes != MISSING], minlength=len(self.classes(level)))
            shares = dict(zip(self.classes(level), (counts / max(counts.sum(), 1)).tolist(), strict=True))
            habits.append({"coder": coder, "labels": int(counts.sum()), "seconds": paces.get(column), "shares": shares})
        return habits

    def label_counts(self) -> dict[int, int]:
        """How many items have each number of labels, from the most down to one."""
        counts = np.bincount(np.count_nonzero(self._labels != MISSING, axis=1))
        return {labels: int(counts[labels]) for labels in range(len(counts) - 1, 0, -1) if counts[labels]}

    def disagreements(self) -> dict[str, int]:
        return {kind: int((self.items["disagreement"] == kind).sum()) for kind in (HARD, SOFT)}

    @cached_property
    def stretches(self) -> pl.Series:
        """Items in equal stretches, from 1, by when their last label came. Imported labels have no time."""
        timed = (
            self._answers.group_by("row").agg(pl.max("labelled_at"), pl.len()).filter(pl.col("len") > 1).drop_nulls()
        )
        count = min(MAX_STRETCHES, timed.height // MIN_ITEMS_PER_STRETCH)
        stretches = pl.repeat(None, self.items.height, dtype=pl.Int64, eager=True)
        if count < 2:
            return stretches
        return stretches.scatter(
            timed.sort("labelled_at", "row")["row"], np.arange(timed.height) * count // timed.height + 1
        )

    def level_or_main(self, level: str | None) -> str:
        return level if level and level in self.levels else self.scheme.main

    def select(self, wanted: AgreementCellRequest) -> list[int]:
        """The ids of the items behind a cell."""
        level = wanted.level or self.scheme.main
        if level not in self.levels:
            raise UserError(f"There is no level “{level}”. The levels are: {listing(self.levels)}.")
        keep = np.ones(self.items.height, bool)
        for grouping in (*GROUPINGS, "stretch"):
            if value := getattr(wanted, grouping):
                keep &= self.keys(grouping).eq_missing(value).to_numpy()
        codes, classes = self.codes(level), self.classes(level)
        for number, chose in ((wanted.first, wanted.first_chose), (wanted.second, wanted.second_chose)):
            if chose and chose not in classes:
                raise UserError(f"There is no class “{chose}” at this level. The classes are: {listing(classes)}.")
            if number in self._columns:
                own = codes[:, self._columns[number]]
                keep &= own == classes.index(chose) if chose else own != MISSING
            elif number is not None or chose:
                raise UserError(f"Name the annotator by a number from 1 to {len(self.coders)}.")
        if wanted.first and wanted.second:
            codes = codes[:, [self._columns[wanted.first], self._columns[wanted.second]]]
        counts = self._counts(codes, level)
        if wanted.shared:
            keep &= counts.sum(axis=1) > 1
        if wanted.differing:
            keep &= np.count_nonzero(counts, axis=1) > 1
        return self.items["id"].filter(keep).to_list()

    def _as_matrix(self, values: pl.Series) -> NDArray[np.int8]:
        matrix = np.full((self.items.height, len(self.coders)), MISSING, np.int8)
        matrix[self._answers["row"].to_numpy(), self._answers["column"].to_numpy()] = values.to_numpy()
        return matrix

    def _counts(self, codes: NDArray[np.int8], level: str) -> NDArray[np.int64]:
        size = len(self.classes(level))
        # Class by class and annotator by annotator, since NumPy is slow along a short last axis.
        by_coder = np.ascontiguousarray(codes.T)
        return np.array([(by_coder == code).sum(axis=0) for code in range(size)]).T


def agreement_report(study: Study, viewer: User | None = None, limit: int | None = None) -> dict[str, Any]:
    """Everything on the agreement page that is an alpha, for every level, of all groups or the `limit` largest."""
    matrix = LabelMatrix(study, comparable_items(study, viewer))
    report: dict[str, Any] = {level: asdict(found) for level, found in matrix.overall().items()}
    for level in matrix.levels:
        breakdowns = {grouping: matrix.by_group(grouping, level, limit) for grouping in (*GROUPINGS, "stretch")}
        breakdowns["pair"] = {
            f"{first}-{second}": found for (first, second), found in matrix.by_pair(level, limit).items()
        }
        for grouping, groups in breakdowns.items():
            for key, found in groups.items():
                report.setdefault(f"by_{grouping}", {}).setdefault(key, {})[level] = asdict(found)
    counts = matrix.disagreements()
    return report | {
        "hard_disagreements": counts[HARD],
        "soft_disagreements": counts[SOFT],
        "open_disagreements": study.open_disagreements().count(),
    }
