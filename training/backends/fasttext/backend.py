"""The backend for fastText."""

import tempfile
from pathlib import Path

from training.backends.base import Backend, Preset
from training.backends.registry import register
from training.methods.task import Fit, Model, ProgressCallback, TrainingData

FASTTEXT = "fasttext"


@register
class FastText(Backend):
    title = "fastText"
    presets = {FASTTEXT: Preset(FASTTEXT, title, "the baseline, trains in seconds", is_baseline=True)}
    libraries = ("fasttext",)
    takes_vectors = True
    keeps_default_epochs = True  # an encoder's three epochs would be far too few

    def fit(self, base: str, data: TrainingData, work: Path, report: ProgressCallback) -> tuple[Model, Fit]:
        from training.backends.fasttext import model

        with tempfile.TemporaryDirectory(dir=work) as scratch:
            return model.fit(data, Path(scratch), report)

    def load(self, folder: Path) -> Model:
        from training.backends.fasttext.model import FastTextModel

        return FastTextModel.load(folder)

    def example(self, folder: Path) -> str:
        return Path(__file__).with_name("example.txt").read_text(encoding="utf-8")
