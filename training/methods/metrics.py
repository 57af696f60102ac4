"""How well predictions match labels."""

from collections.abc import Sequence
from typing import Any

from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, precision_recall_fscore_support


def macro_f1(truth: Sequence[int], predicted: Sequence[int]) -> float:
    """The mean F1 of the classes that occur among the labels or the predictions."""
    return float(f1_score(truth, predicted, average="macro", zero_division=0))


def evaluate(truth: Sequence[int], predicted: Sequence[int], classes: list[str]) -> dict[str, Any]:
    numbers = range(len(classes))
    by_class = zip(*precision_recall_fscore_support(truth, predicted, labels=numbers, zero_division=0), strict=True)
    return {
        "macro_f1": macro_f1(truth, predicted),
        "accuracy": float(accuracy_score(truth, predicted)),
        "items": len(truth),
        "classes": [
            {"name": name, "precision": float(precision), "recall": float(recall), "f1": float(f1), "items": int(items)}
            for name, (precision, recall, f1, items) in zip(classes, by_class, strict=True)
        ],
        # Rows are the annotators' labels, and columns the model's.
        "confusion": confusion_matrix(truth, predicted, labels=numbers).tolist(),
    }
