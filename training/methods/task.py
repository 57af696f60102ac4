"""What both kinds of model are given, and what they give back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

FASTTEXT = "fasttext"

Probabilities = NDArray[np.float64]
Report = Callable[[float, str], None]


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[int]


@dataclass(frozen=True)
class Task:
    """There is no test split here, so it cannot steer anything."""

    classes: list[str]
    train: Examples
    dev: Examples
    seed: int
    epochs: int | None = None


@dataclass(frozen=True)
class Fit:
    settings: dict[str, Any]
    history: list[dict[str, Any]]  # dev macro-F1 for each number of epochs that was tried
    chosen_epochs: int
    sentences_a_second: float


class Model(Protocol):
    def probabilities(self, texts: list[str]) -> Probabilities:
        """A row for each text and a column for each class."""
