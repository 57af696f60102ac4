"""A whole backend in one module: naive Bayes on word counts."""

import json
from collections import Counter
from dataclasses import asdict, dataclass

import numpy as np

from training.backends.base import Backend, Preset
from training.backends.registry import register
from training.methods.calibration import with_temperature
from training.methods.task import Fit


@dataclass
class WordCountModel:
    counts: list[dict[str, int]]  # for each class
    temperature: float = 1

    def probabilities(self, texts):
        def likelihood(text, counts):
            return np.prod([(counts.get(word, 0) + 0.1) / sum(counts.values()) for word in text.split()])

        return with_temperature(
            np.array([[likelihood(text, each) for each in self.counts] for text in texts]), self.temperature
        )

    def calibrate(self, temperature):
        self.temperature *= temperature

    def save(self, folder):
        (folder / "counts.json").write_text(json.dumps(asdict(self)))


@register
class WordCounts(Backend):
    title = "Word counts"
    presets = {"counts": Preset("counts", title, "naive Bayes")}
    libraries = ("numpy",)

    def fit(self, base, data, work, report):
        counts = [Counter() for _ in data.task.classes]
        for text, label in zip(data.train.texts, data.train.truth, strict=True):
            counts[label].update(text.split())
        model = WordCountModel(list(map(dict, counts)))
        history = [{"epochs": 1, "dev": float(data.on_dev(model.probabilities(data.dev.texts)))}]
        return model, Fit({}, [], history, 1, 1000)

    def load(self, folder):
        return WordCountModel(**json.loads((folder / "counts.json").read_text()))

    def example(self, folder):
        return "def probabilities(text): ...  # from counts.json"
