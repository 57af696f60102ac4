"""The steps that a model's own training and an experiment's run have in common."""

import contextlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl
from django.conf import settings
from django.urls import reverse

from annotation.models import Dataset
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.models import rough_duration
from parlascope.provenance import library_versions
from training.classifiers.bases import VectorSource
from training.methods import calibration
from training.methods.runs import with_probabilities
from training.methods.task import FASTTEXT, Examples, Fit, Lesson, Model, Progress, Task
from training.methods.training_data import (
    Material,
    checked_for_training,
    material_for,
    of_parliament,
    seen_digests,
    split_again,
    whole_task,
    without_seen,
)
from training.models import PREDICTIONS_FILE

# Of a score's answers on dev. Less spread than this is one answer to everything.
LEAST_SPREAD = 0.05


@dataclass(frozen=True)
class Trained:
    model: Model
    fit: dict[str, Any]
    temperature: float
    is_collapsed: bool


def training_material(
    dataset: Dataset, task_name: str | None, bases: Sequence[str] = (), trained_on: str = "", split: int = 0
) -> Material:
    """Raises if the dataset cannot train a model for the task. What any of `bases` has learnt from is no test."""
    scheme = dataset.study.scheme
    task = whole_task(scheme, task_name)
    material = material_for(dataset.rows(), scheme, task)
    if split:
        material = split_again(material, split)
    if trained_on:
        material = of_parliament(material, trained_on)
    material = without_seen(material, seen_digests(*bases))
    return checked_for_training(material, task.classes, f"{dataset} ({trained_on})" if trained_on else str(dataset))


def train(
    attempt: Attempt, material: Material, base: str, seed: int, epochs: int | None, vectors: VectorSource | None
) -> Trained:
    lesson = Lesson(material.task, material.examples("train"), material.examples("dev"), seed, epochs)
    model, fit = _fit(attempt, lesson, base, vectors)
    attempt.report(0.96, "Testing the model", now=True)
    described = asdict(fit) | {"sentences": len(lesson.train.texts), "vectors": vectors and vectors["title"]}
    return Trained(model, described, *calibrate(model, material.task, lesson.dev))


def calibrate(model: Model, task: Task, dev: Examples) -> tuple[float, bool]:
    """Returns the temperature that the model now has, and whether it gives one answer to all of dev."""
    probabilities = model.probabilities(dev.texts)
    targets = dev.votes if task.is_score else np.eye(len(task.classes))[dev.truth]
    temperature = calibration.best_temperature(probabilities, targets)
    model.calibrate(temperature)
    return temperature, bool(task.answers(probabilities).std() < LEAST_SPREAD < dev.truth.std())


def keep_predictions(attempt: Attempt, test: pl.DataFrame, probabilities: Any) -> tuple[pl.DataFrame, str]:
    """Returns them, and the folder in which they will lie once the job has finished."""
    folder = attempt.scratch / "predictions"
    folder.mkdir()
    predictions = with_probabilities(test, probabilities)
    predictions.write_parquet(folder / PREDICTIONS_FILE)
    return predictions, attempt.publish(folder, "runs")


def libraries_of(base: str) -> dict[str, str]:
    return library_versions(*(("fasttext",) if base == FASTTEXT else ("simpletransformers", "transformers", "torch")))


def _fit(attempt: Attempt, lesson: Lesson, base: str, vectors: VectorSource | None) -> tuple[Model, Fit]:
    report = _Reporter(attempt, lesson.task)
    if base == FASTTEXT:
        from training.backends.fasttext import model as fasttext_model

        return fasttext_model.fit(lesson, settings.HOME / vectors["kept"] if vectors else None, attempt.scratch, report)

    attempt.report(0.01, f"Loading {base}, which is downloaded the first time", now=True)
    from training.backends.encoder import fine_tuning

    # This folder outlives the attempt. In it, a hub name cannot be mistaken for a path either.
    work = attempt.job.folder / "checkpoints"
    work.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(work):
        return fine_tuning.fit(base, lesson, work, report)


class _Reporter:
    """Shows training's progress on the job's page, with its curves whenever they have grown."""

    def __init__(self, attempt: Attempt, task: Task) -> None:
        self._attempt, self._task = attempt, task
        self._start = max(0.03, attempt.progress)
        self._points = 0

    def __call__(self, progress: Progress) -> None:
        left = "" if progress.seconds_left is None else f"; {rough_duration(progress.seconds_left)} left"
        self._attempt.report(self._start + (0.95 - self._start) * progress.done, progress.stage + left)
        if (points := len(progress.losses) + len(progress.history)) > self._points:
            self._points = points
            url = reverse("training:live-curves", args=[self._attempt.job.pk])
            self._attempt.show(
                curves={"losses": progress.losses, "history": progress.history, "measure": self._task.measure_name},
                picture={"url": f"{url}?points={points}", "description": "The loss and the dev score so far."},
            )
