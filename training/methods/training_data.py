"""A dataset's rows as a task's labelled examples, checked before anything is trained on them."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from annotation.methods.random_order import seeded_keys
from annotation.methods.schemes import Scheme
from annotation.methods.splits import split_items
from parlascope.errors import UserError, listing
from parlascope.text.spelling import fold, tidy
from training.methods.task import SCORE, Examples, Task

FEWEST_A_CLASS = 2
FEWEST_TO_TRAIN = 10
FEW_TO_TEST = 100
SEEN_TEXTS_FILE = "seen-texts.csv"
ANNOTATORS = pl.selectors.matches(r"^annotator\d+$")


def task_names(scheme: Scheme) -> list[str]:
    return list(dict.fromkeys([scheme.main, *scheme.levels, SCORE]))


def whole_task(scheme: Scheme, name: str | None) -> Task:
    """By default, the scheme's main classes."""
    name = name or scheme.main
    if name not in task_names(scheme):
        raise UserError(f"The scheme “{scheme.name}” has no task “{name}”. It has: {listing(task_names(scheme))}.")
    return Task(name, scheme.names if name == SCORE else scheme.classes(name))


def text_digest(text: str) -> str:
    """Texts that differ only in spacing, letter case or Serbian's script count as the same."""
    return hashlib.sha256(fold(tidy(text)).encode()).hexdigest()


@dataclass(frozen=True)
class Material:
    """`rows` has `truth` and each annotator's own label as numbers, `votes`, and the text's `digest`."""

    task: Task
    rows: pl.DataFrame
    warnings: list[str] = field(default_factory=list)

    def part(self, split: str) -> pl.DataFrame:
        return self.rows.filter(split=split)

    def examples(self, split: str) -> Examples:
        part = self.part(split)
        return Examples(part["sentence"].to_list(), part["truth"].to_numpy(), part["votes"].to_numpy())

    def changed(self, rows: pl.DataFrame, warning: str = "") -> "Material":
        """The warning is added only if the rows differ."""
        return replace(
            self, rows=rows, warnings=self.warnings + [warning] * bool(warning and not rows.equals(self.rows))
        )


def material_for(rows: pl.DataFrame, scheme: Scheme, task: Task, *, keeps_classes: bool = False) -> Material:
    """Unless the task `keeps_classes`, those that no sentence has are dropped from it."""
    level = scheme.finest if task.is_score else task.name
    reduction = scheme.reduction(level)

    @cache
    def judged(reconciled: str | None, main: str, *labels: str | None) -> tuple[str | float | None, Counter[str]]:
        given = tuple(filter(None, labels))
        final = scheme.settle_row(given, reconciled, main)
        if task.is_score:
            return final.score, Counter([reconciled] if reconciled else given)
        # The final label weighs as much as the annotators together.
        votes = Counter(reduction[label] for label in given) + Counter({final.classes[level] or "": len(given) or 1})
        return final.classes[level], votes

    outcomes = [judged(*row) for row in rows.select("reconciliation", "label", ANNOTATORS).rows()]
    if not (task.is_score or keeps_classes):
        found = {truth for truth, _ in outcomes}
        task = replace(task, classes=[name for name in task.classes if name in found])
    number = {name: place for place, name in enumerate(task.classes)}
    truth = [final if task.is_score else number.get(str(final)) for final, _ in outcomes]
    votes = np.array([[counts[name] for name in task.classes] for _, counts in outcomes], float)
    numbered = rows.select(
        *("item", "sentence", "split", "country", "party", "corpus", "purpose", "label"),
        ANNOTATORS.replace_strict(
            {label: number.get(reduction[label], -1) for label in reduction}, return_dtype=pl.Int64
        ),
        truth=pl.Series(truth, dtype=pl.Float64 if task.is_score else pl.Int64),
        votes=pl.Series(votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)),
        digest=pl.Series([text_digest(text) for text in rows["sentence"]]),
    )
    warning = (
        f"{truth.count(None):,} sentences have no final label for this task and are left out. "
        "Where that is because the annotators differed softly, the rest are easier than the whole."
    )
    return Material(task, numbered).changed(numbered.drop_nulls("truth"), warning)


def seen_digests(*folders: str | Path) -> pl.Series:
    """Of the texts that trained or tuned the models in these folders, as far as Parlascope made them."""
    files = filter(Path.exists, (Path(folder, SEEN_TEXTS_FILE) for folder in folders))
    found = [pl.read_csv(file, infer_schema=False, glob=False)["sha256"] for file in files]
    return pl.concat([pl.Series(dtype=pl.String), *found])


def without_seen(material: Material, seen: pl.Series) -> Material:
    is_seen = (pl.col("split") == "test") & pl.col("digest").is_in(seen.implode())
    left_out = material.rows.filter(is_seen).height
    warning = f"Test sentences that trained or tuned the model are left out: {left_out:,}."
    return material.changed(material.rows.filter(~is_seen), warning)


def of_parliament(material: Material, parliament: str) -> Material:
    """Only its sentences train and tune. The test split stays whole."""
    return material.changed(material.rows.filter((pl.col("country") == parliament) | (pl.col("split") == "test")))


def split_again(material: Material, number: int) -> Material:
    """A new split of about the same sizes, by the rules of the first."""
    rows = material.rows
    may_be_held_out = pl.col("purpose") == "sample"
    held_out = [material.part(split).height for split in ("dev", "test")]
    is_candidate = may_be_held_out & (pl.sum_horizontal(ANNOTATORS.is_not_null()) > 1)
    if rows.filter(is_candidate).height <= sum(held_out):
        is_candidate = may_be_held_out
    unsplit = rows.with_columns(is_candidate=is_candidate, split=pl.lit(None, pl.String), sentence="digest")
    dev, test = (size / unsplit.filter("is_candidate").height for size in held_out)
    # The study's own split has a seed from 0 up.
    return material.changed(rows.with_columns(split=split_items(unsplit, (dev, test), -number)))


def checked_for_training(material: Material, every_class: list[str], source: str) -> Material:
    """Raises if no model can be trained and tested. What can be put right is, with a warning."""
    if material.part("test").is_empty():
        advice = "Label more sentences, or import a file whose split has a test part."
        raise UserError(f"{source} has no test sentences among its {material.rows.height:,}. {advice}")
    material = _with_dev(_without_leaks(material))
    task, train = material.task, material.part("train")
    counts = Counter(task.classes[round(truth)] for truth in train["truth"])
    rarest = min(counts[name] for name in task.classes or [""])
    if train.height < FEWEST_TO_TRAIN or len(counts) < 2 or (rarest < FEWEST_A_CLASS and not task.is_score):
        found = ", ".join(f"{counts[name]:,} {name}" for name in every_class)
        need = f"Training needs {FEWEST_TO_TRAIN} sentences, and two classes or more with {FEWEST_A_CLASS} each."
        raise UserError(f"The train split of {source} has {found}. {need} Label more sentences first.")
    return with_test_warnings(material, every_class)


def with_test_warnings(material: Material, every_class: list[str]) -> Material:
    task, test, warnings = material.task, material.part("test"), list(material.warnings)
    tested = {task.classes[round(truth)] for truth in test["truth"]}
    for name in [] if task.is_score else every_class:
        if name not in tested:
            where = "the test split" if name in task.classes else "the dataset"
            warnings.append(f"No sentence of {where} is {name}, so the scores say nothing about that class.")
    if test.height < FEW_TO_TEST:
        warnings.append(f"The test split has only {test.height} sentences, so its scores are rough.")
    return replace(material, warnings=warnings)


def _without_leaks(material: Material) -> Material:
    """Of a text's copies, only those in the latest split stay: test before dev, and dev before train."""
    lateness = pl.col("split").replace_strict({"train": 0, "dev": 1, "test": 2})
    rows = material.rows.filter(lateness == lateness.max().over("digest"))
    leaks = material.rows.height - rows.height
    return material.changed(rows, f"Sentences whose text is also in dev or test were not learnt from: {leaks:,}.")


def _with_dev(material: Material) -> Material:
    if material.part("dev").height:
        return material
    train = material.part("train").filter(purpose="sample")
    shuffled = train["digest"].gather(seeded_keys(train["item"], "dev").argsort())
    is_held_out = pl.col("digest").is_in(shuffled.head(max(1, train.height // 10)).implode())
    rows = material.rows.with_columns(split=pl.when(is_held_out).then(pl.lit("dev")).otherwise("split"))
    return material.changed(
        rows, "The dataset has no dev split, so a tenth of train was held out to choose the epochs."
    )
