"""Ask a trained model about sentences. The model lives in a process of its own, so this one stays small."""

import json
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from parlascope.errors import UserError
from parlascope.jobs.lifeline import start_child
from parlascope.text.spelling import tidy
from training.models import Classifier

MODELS_KEPT_LOADED = 2  # so that two people do not keep unloading each other's


class _Resident:
    """A process that holds one model, started when it is first asked and again after it has left."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.RLock()
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, texts: list[str]) -> bytes:
        """Nothing, if the model cannot be run."""
        with self._lock:
            for _ in range(2):  # the first may have gone idle and left
                self.process = self.process or start_child(
                    "training.classifiers.predictor_process", self._folder, answers=True
                )
                assert self.process.stdin
                assert self.process.stdout
                with suppress(BrokenPipeError):
                    self.process.stdin.write(json.dumps(texts).encode() + b"\n")
                    self.process.stdin.flush()
                    if answer := self.process.stdout.readline():
                        return answer
                self.stop()
        return b""

    def stop(self) -> None:
        with self._lock:
            if self.process:
                with suppress(BrokenPipeError), self.process as process:
                    process.kill()
                self.process = None


class Predictor:
    """Keeps the models that were last asked for loaded."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.residents: dict[Path, _Resident] = {}

    def ask(self, classifier: Classifier, texts: list[str]) -> list[list[float]]:
        if not classifier.path.is_dir():
            raise UserError(f"The files of the model “{classifier}” are missing from {classifier.path}.")
        with self._lock:
            resident = self.residents.pop(classifier.path, None) or _Resident(classifier.path)
            if len(self.residents) == MODELS_KEPT_LOADED:
                self.residents.pop(next(iter(self.residents))).stop()
            self.residents[classifier.path] = resident
        if answer := resident.ask(texts):
            return json.loads(answer)
        raise UserError(f"The model “{classifier}” could not be run. The machine may be short of memory.")

    def stop(self) -> None:
        with self._lock:
            while self.residents:
                self.residents.popitem()[1].stop()


predictor = Predictor()


def predict(classifier: Classifier, sentences: list[str]) -> list[dict[str, Any]]:
    """A row for each sentence, in order. An empty sentence gets no label."""
    texts = list(dict.fromkeys(filter(None, map(tidy, sentences))))
    answers = dict(zip(texts, predictor.ask(classifier, texts) if texts else [], strict=True))
    task, rows = classifier.task, []
    for sentence in sentences:
        answer = answers.get(tidy(sentence))
        probabilities = dict(zip(task.classes, answer, strict=True)) if answer else None
        label = max(probabilities, key=probabilities.__getitem__) if probabilities else None
        score = {"score": answer and task.answers(np.array([answer])).item()} if task.is_score else {}
        rows.append({"sentence": sentence, "label": label, **score, "probabilities": probabilities})
    return rows
