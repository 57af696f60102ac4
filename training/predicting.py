"""Ask a trained model about sentences. The model lives in a process of its own, so this one stays small."""

import json
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from parlascope.errors import UserError
from parlascope.jobs.lifeline import start_child
from parlascope.tables.reading import TABLE_SUFFIXES, read_table, read_text
from parlascope.tables.table import TEXT_COLUMNS
from parlascope.text.spelling import tidy
from training.models import Classifier


class Predictor:
    """One resident process, holding the model that was last asked for."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._folder: Path | None = None

    def ask(self, classifier: Classifier, texts: list[str]) -> list[list[float]]:
        if not classifier.path.is_dir():
            raise UserError(f"The files of the model “{classifier}” are missing from {classifier.path}.")
        with self._lock:
            if self._folder != classifier.path:
                self.stop()
            for _ in range(2):  # the first may have gone idle and left
                if self._process is None:
                    self._folder = classifier.path
                    self._process = start_child(
                        "training.predictor_process", classifier.base, self._folder, answers=True
                    )
                if answer := self._exchange(self._process, texts):
                    return json.loads(answer)
                self.stop()
        raise UserError(f"The model “{classifier}” could not be run. The machine may be short of memory.")

    def stop(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process as process:
                process.kill()
            self._process = None

    @staticmethod
    def _exchange(process: subprocess.Popen[bytes], texts: list[str]) -> bytes:
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(json.dumps(texts).encode() + b"\n")
            process.stdin.flush()
        except BrokenPipeError:
            return b""
        return process.stdout.readline()


predictor = Predictor()


def predict(classifier: Classifier, sentences: list[str]) -> list[dict[str, Any]]:
    """A row for each sentence, in order. An empty sentence gets no label."""
    texts = list(dict.fromkeys(filter(None, map(tidy, sentences))))
    answers = dict(zip(texts, predictor.ask(classifier, texts) if texts else [], strict=True))
    rows = []
    for sentence in sentences:
        answer = answers.get(tidy(sentence))
        probabilities = dict(zip(classifier.classes, answer, strict=True)) if answer else None
        label = max(probabilities, key=probabilities.__getitem__) if probabilities else None
        rows.append({"sentence": sentence, "label": label, "probabilities": probabilities})
    return rows


def read_sentences(path: Path, text_column: str | None) -> list[str]:
    """A table's text column, or the lines of a text file."""
    if text_column or path.suffix.lower() in TABLE_SUFFIXES:
        table = read_table(path, [text_column] if text_column and not text_column.isdecimal() else TEXT_COLUMNS)
        return table.cells(table.text_column(text_column))
    return lines_of(read_text(path, path.name)[0])


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.replace("\r", "\n").split("\n") if line.strip()]
