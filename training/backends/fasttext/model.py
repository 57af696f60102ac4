"""fastText on words and character n-grams, from scratch or from pretrained word vectors."""

import json
import random
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import fasttext
import numpy as np

from training.backends.word_vectors import as_line, dimensions_of
from training.methods.calibration import with_temperature
from training.methods.task import DivergedError, Fit, Probabilities, Progress, ProgressCallback, TrainingData

WEIGHTS_FILE, SETTINGS_FILE = "model.bin", "fasttext.json"
LABEL = "__label__"
# Chosen by cross-validation on ParlaSent's train split. One thread makes a seed give the same model.
SETTINGS = {"lr": 0.5, "dim": 16, "minn": 3, "maxn": 5, "wordNgrams": 1, "bucket": 200_000, "thread": 1}
EPOCHS = (25, 50, 100)
WITH_VECTORS, EPOCHS_WITH_VECTORS = {"lr": 0.2, "wordNgrams": 2}, (8, 10, 15)


class FastTextModel:
    def __init__(self, model: Any, classes: list[str], temperature: float = 1) -> None:
        self._model, self.classes, self.temperature = model, classes, temperature

    @classmethod
    def load(cls, folder: Path) -> "FastTextModel":
        model = fasttext.FastText._FastText(str(folder / WEIGHTS_FILE))  # load_model prints a warning
        return cls(model, **json.loads((folder / SETTINGS_FILE).read_bytes()))

    def probabilities(self, texts: list[str]) -> Probabilities:
        rows = np.zeros((len(texts), len(self.classes)))
        for row, text in zip(rows, texts, strict=True):
            # On NumPy 2, the wrapper's own predict raises for one text and is silently wrong for a list.
            for probability, label in self._model.f.predict(as_line(text) + "\n", len(row), 0.0, "strict"):
                row[int(label.removeprefix(LABEL))] = probability
        return with_temperature(rows, self.temperature)

    def calibrate(self, temperature: float) -> None:
        self.temperature *= temperature

    def save(self, folder: Path) -> None:
        self._model.save_model(str(folder / WEIGHTS_FILE))
        (folder / SETTINGS_FILE).write_text(json.dumps({"classes": self.classes, "temperature": self.temperature}))


def fit(data: TrainingData, work: Path, report: ProgressCallback) -> tuple[FastTextModel, Fit]:
    vectors = data.vectors
    lines, training_file = _training_lines(data), work / "train.txt"
    training_file.write_text("".join(lines), encoding="utf-8")
    settings = SETTINGS | (WITH_VECTORS | {"dim": dimensions_of(vectors)} if vectors else {})
    options = settings | {"seed": data.seed, "verbose": 0, "pretrainedVectors": str(vectors or "")}
    candidates = (data.epochs,) if data.epochs else EPOCHS_WITH_VECTORS if vectors else EPOCHS

    history: list[dict[str, float]] = []
    started = time.perf_counter()
    for tried, epochs in enumerate(candidates):
        report(Progress(sum(candidates[:tried]) / sum(candidates), f"Training for {epochs} epochs", [], history))
        try:
            trained = fasttext.train_supervised(str(training_file), epoch=epochs, **options)
        except RuntimeError as error:  # its only one is "Encountered NaN"
            raise DivergedError(f"Training diverged ({error}) Try another seed.") from error
        model = FastTextModel(trained, data.task.classes)
        score = float(data.on_dev(model.probabilities(data.dev.texts)))
        if all(score > earlier["dev"] for earlier in history):
            best, chosen_epochs = model, epochs
        history.append({"epochs": epochs, "dev": score})
    rate = len(lines) * sum(candidates) / (time.perf_counter() - started)
    return best, Fit(settings, [], history, chosen_epochs, rate)


def _training_lines(data: TrainingData) -> list[str]:
    texts = [as_line(text) for text in data.train.texts]
    if data.task.is_score:
        # Of a line's several labels, fastText takes one at random each time.
        labels = (" ".join(f"{LABEL}{label}" for label in np.flatnonzero(votes)) for votes in data.train.votes)
        lines = [f"{own} {text}\n" for own, text in zip(labels, texts, strict=True)]
    else:
        by_class = defaultdict(list)
        for text, label in zip(texts, data.train.truth, strict=True):
            by_class[label].append(f"{LABEL}{label} {text}\n")
        # Smaller classes are repeated to the size of the largest, since macro-F1 weighs all classes alike.
        largest = max(map(len, by_class.values()))
        lines = [line for of_class in by_class.values() for line in islice(cycle(of_class), largest)]
    random.Random(data.seed).shuffle(lines)  # fastText reads its file in order
    return lines
