"""What a training job saves after each epoch, so that it can resume after an interruption."""

from pathlib import Path
from typing import Any

import torch

from parlascope.safe_files import atomic_write


class Checkpoints:
    """Two files that are each replaced whole: the last epoch with its optimiser, and the best epoch's weights."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, name: str, state: dict[str, Any]) -> None:
        with atomic_write(self._folder / f"{name}.pt") as file:
            torch.save(state, file)

    def load(self, name: str) -> dict[str, Any] | None:
        path = self._folder / f"{name}.pt"
        return torch.load(path, map_location="cpu", weights_only=True, mmap=True) if path.exists() else None
