"""fastText on words and character n-grams."""

import random
import re
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import fasttext
import numpy as np

from parlascope.text.spelling import fold
from training.methods.task import Fit, Probabilities, Report, Task

FILE = "model.bin"
LABEL = "__label__"
# Chosen by cross-validation on ParlaSent's train split. One thread makes a seed give the same model.
SETTINGS = {"lr": 0.5, "dim": 16, "minn": 3, "maxn": 5, "wordNgrams": 1, "bucket": 200_000, "thread": 1}
EPOCHS = (25, 50, 100)
# An underscore stands alone, so no word of a sentence can pass for a label.
_TOKEN = re.compile(r"[^\W_]+|[^\s\0]")


class FastTextModel:
    def __init__(self, model: Any) -> None:
        self._model = model

    @classmethod
    def load(cls, folder: Path) -> "FastTextModel":
        return cls(fasttext.FastText._FastText(str(folder / FILE)))  # load_model prints a warning

    def probabilities(self, texts: list[str]) -> Probabilities:
        classes = len(self._model.labels)
        rows = np.zeros((len(texts), classes))
        for row, text in zip(rows, texts, strict=True):
            # On NumPy 2, the wrapper's own predict raises for one text and is silently wrong for a list.
            for probability, label in self._model.f.predict(_line(text) + "\n", classes, 0.0, "strict"):
                row[int(label.removeprefix(LABEL))] = probability
        return rows / rows.sum(axis=1, keepdims=True)  # fastText adds a little to each


def fit(task: Task, folder: Path, report: Report) -> tuple[FastTextModel, Fit]:
    from training.methods.metrics import macro_f1

    lines = _training_lines(task)
    training_file = folder / "train.txt"
    training_file.write_text("".join(lines), encoding="utf-8")

    candidates = (task.epochs,) if task.epochs else EPOCHS
    history, best = [], None
    started = time.perf_counter()
    for tried, epochs in enumerate(candidates):
        report(sum(candidates[:tried]) / sum(candidates), f"Training for {epochs} epochs")
        model = fasttext.train_supervised(str(training_file), epoch=epochs, seed=task.seed, verbose=0, **SETTINGS)
        score = macro_f1(task.dev.labels, FastTextModel(model).probabilities(task.dev.texts).argmax(axis=1).tolist())
        history.append({"epochs": epochs, "dev_macro_f1": score})
        if best is None or score > best[0]:
            best = (score, epochs, model)
    rate = len(lines) * sum(candidates) / (time.perf_counter() - started)
    assert best is not None
    training_file.unlink()
    best[2].save_model(str(folder / FILE))
    return FastTextModel(best[2]), Fit(SETTINGS, history, best[1], rate)


def _training_lines(task: Task) -> list[str]:
    """Smaller classes are repeated to the size of the largest, since macro-F1 weighs all classes alike."""
    by_class = defaultdict(list)
    for text, label in zip(task.train.texts, task.train.labels, strict=True):
        by_class[label].append(f"{LABEL}{label} {_line(text)}\n")
    largest = max(map(len, by_class.values()))
    lines = [line for of_class in by_class.values() for line in islice(cycle(of_class), largest)]
    random.Random(task.seed).shuffle(lines)  # fastText reads its file in order
    return lines


def _line(text: str) -> str:
    return " ".join(_TOKEN.findall(fold(text)))
