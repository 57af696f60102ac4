"""The training job."""

import contextlib
import hashlib
from dataclasses import asdict
from pathlib import Path

import polars as pl

from annotation.models import Dataset
from parlascope.jobs.attempt import Attempt
from parlascope.names import new_name
from parlascope.provenance import library_versions
from training.methods.metrics import evaluate
from training.methods.task import FASTTEXT, Examples, Fit, Model, Task
from training.models import Classifier
from training.services import training_rows

FORMAT = 1


def run_training(attempt: Attempt) -> None:
    params = attempt.params
    dataset = Dataset.objects.get(pk=params["dataset"])
    rows, classes, warnings = training_rows(dataset)

    def examples(split: str) -> Examples:
        part = rows.filter(split=split)
        return Examples(part["sentence"].to_list(), [classes.index(label) for label in part["label"]])

    folder = attempt.scratch / "model"
    folder.mkdir()
    task = Task(classes, examples("train"), examples("dev"), params["seed"], params["epochs"])
    model, fit = _fit(attempt, task, folder)

    attempt.report(0.96, "Testing the model", now=True)
    scores = {}
    for split in ("dev", "test"):
        part = examples(split)
        scores[split] = evaluate(part.labels, model.probabilities(part.texts).argmax(axis=1).tolist(), classes)
    answered = {column for split in scores.values() for row in split["confusion"] for column, n in enumerate(row) if n}
    if len(answered) == 1:
        warnings.append(
            f"The run collapsed: the model answers {classes[answered.pop()]} to every sentence. "
            "Train again with another seed, more epochs or more labels."
        )
    _record_seen_texts(rows, folder)

    place = attempt.publish(folder, "models")
    libraries = ("fasttext",) if params["base"] == FASTTEXT else ("simpletransformers", "transformers", "torch")
    versions = library_versions(*libraries)
    with attempt.finishing() as outcome:
        classifier = Classifier.objects.create(
            name=new_name(Classifier.objects.all(), params["name"]),
            dataset=dataset,
            base=params["base"],
            level=dataset.study.scheme.main,
            classes=classes,
            seed=task.seed,
            format=FORMAT,
            folder=place,
            fit=asdict(fit),
            warnings=warnings,
            libraries=versions,
            created_by=attempt.owner,
            **scores,
        )
        outcome.url, outcome.result = classifier.get_absolute_url(), {"model": classifier.name}


def _fit(attempt: Attempt, task: Task, folder: Path) -> tuple[Model, Fit]:
    base = attempt.params["base"]

    def report(done: float, stage: str) -> None:
        attempt.report(0.03 + 0.92 * done, stage)

    if base == FASTTEXT:
        from training.methods import fasttext_model

        return fasttext_model.fit(task, folder, report)

    attempt.report(0.01, f"Loading {base}, which is downloaded the first time", now=True)
    from training.methods import fine_tuning

    # In an empty folder, a hub name cannot be mistaken for a path.
    empty = attempt.scratch / "work"
    empty.mkdir()
    with contextlib.chdir(empty):
        return fine_tuning.fit(base, task, folder, empty, report)


def _record_seen_texts(rows: pl.DataFrame, folder: Path) -> None:
    """So that any later evaluation can leave out what trained or tuned the model."""
    seen = rows.filter(pl.col("split") != "test")
    hashes = [hashlib.sha256(text.encode()).hexdigest() for text in seen["sentence"]]
    seen.select("split", sha256=pl.Series(hashes)).write_csv(folder / "seen-texts.csv")
