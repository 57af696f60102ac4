"""How well answers match labels. Given `counts`, a row for each resample of the items, a measure gives an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000

Array = NDArray[Any]


def macro_f1(truth: Array, answers: Array, counts: Array | None = None) -> Any:
    """The mean F1 of the classes that occur among the labels or the answers."""
    weights = np.ones(len(truth)) if counts is None else counts
    classes = np.union1d(truth, answers)
    is_true, is_answered = truth[:, None] == classes, answers[:, None] == classes
    occurrences = weights @ is_true + weights @ is_answered
    scores = 2 * (weights @ (is_true & is_answered)) / np.maximum(occurrences, 1)
    return (scores.sum(axis=-1) / (occurrences > 0).sum(axis=-1))[()]


def r_squared(truth: Array, answers: Array, counts: Array | None = None) -> Any:
    """The share of the scores' variance that the answers account for. Scores that do not vary give 0."""
    weights = np.ones(len(truth)) if counts is None else counts
    variation = weights @ truth**2 - (weights @ truth) ** 2 / weights.sum(axis=-1)
    varies = variation > 1e-9
    return np.where(varies, 1 - weights @ (truth - answers) ** 2 / np.where(varies, variation, 1), 0)[()]


def resamples(items: int) -> Array:
    """How often each item is in each bootstrap resample. They are always the same, so that models are paired."""
    return np.random.default_rng(0).multinomial(items, np.full(items, 1 / items), RESAMPLES).astype(np.float32)


def interval(resampled: Array) -> tuple[float, float]:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return float(low), float(high)


def confusion(truth: Array, answers: Array, classes: int) -> Array:
    """Rows are the annotators' labels, and columns the model's."""
    return np.bincount(truth * classes + answers, minlength=classes**2).reshape(classes, classes)


def class_scores(matrix: Array, classes: list[str]) -> list[dict[str, Any]]:
    """A score with nothing to divide by is None."""

    def share(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    counts = zip(classes, *(sums.tolist() for sums in (matrix.diagonal(), matrix.sum(0), matrix.sum(1))), strict=True)
    return [
        {
            "name": name,
            "precision": share(hits, answered),
            "recall": share(hits, labelled),
            "f1": share(2 * hits, answered + labelled),
            "items": labelled,
        }
        for name, hits, answered, labelled in counts
    ]


def classification_summary(truth: Array, answers: Array, classes: list[str]) -> dict[str, Any]:
    matrix = confusion(truth, answers, len(classes))
    return {
        "macro_f1": float(macro_f1(truth, answers)),
        "accuracy": float((truth == answers).mean()),
        "items": len(truth),
        "classes": class_scores(matrix, classes),
        "confusion": matrix.tolist(),
    }


def score_summary(truth: Array, answers: Array) -> dict[str, Any]:
    return {
        "r2": float(r_squared(truth, answers)),
        "mae": float(np.abs(truth - answers).mean()),
        "rmse": float(np.sqrt(((truth - answers) ** 2).mean())),
        "items": len(truth),
    }
