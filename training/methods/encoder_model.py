"""Predict with a fine-tuned Hugging Face encoder."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from training.methods.task import Probabilities

MAX_TOKENS = 128
PREDICTION_BATCH = 32


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


class EncoderModel:
    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network, self.tokenizer = network, tokenizer

    @classmethod
    def load(cls, folder: Path) -> "EncoderModel":
        network = AutoModelForSequenceClassification.from_pretrained(folder, trust_remote_code=False)
        return cls(network.to(best_device()), AutoTokenizer.from_pretrained(folder, trust_remote_code=False))

    def encode(self, texts: list[str]) -> list[list[int]]:
        limit = min(MAX_TOKENS, self.tokenizer.model_max_length)
        return self.tokenizer(texts, truncation=True, max_length=limit)["input_ids"]

    def pad(self, encoded: list[list[int]]) -> dict[str, Any]:
        """Pad only as far as the longest of these texts."""
        return dict(self.tokenizer.pad({"input_ids": encoded}, return_tensors="pt").to(self.network.device))

    def probabilities(self, texts: list[str]) -> Probabilities:
        encoded = self.encode(texts)
        by_length = np.argsort([len(ids) for ids in encoded], kind="stable")  # so that little is padding
        rows = np.empty((len(texts), self.network.config.num_labels))
        self.network.eval()
        with torch.inference_mode():
            for start in range(0, len(texts), PREDICTION_BATCH):
                batch = by_length[start : start + PREDICTION_BATCH]
                logits = self.network(**self.pad([encoded[index] for index in batch])).logits
                rows[batch] = logits.cpu().double().softmax(dim=-1).numpy()
        return rows
