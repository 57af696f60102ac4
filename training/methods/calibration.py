"""Make a probability of 0.8 mean right four times in five, by temperature scaling (Guo et al. 2017)."""

import numpy as np

from training.methods.metrics import Array
from training.methods.task import Probabilities

# A dev split without one error would ask for certainty, which a few dozen sentences cannot justify.
TEMPERATURES = np.geomspace(1 / 3, 30, 400)
BINS = 10
TINY = 1e-12


def with_temperature(probabilities: Probabilities, temperature: float) -> Probabilities:
    """No class changes its rank."""
    powers = (probabilities / probabilities.max(axis=1, keepdims=True)) ** (1 / temperature)
    return powers / powers.sum(axis=1, keepdims=True)


def best_temperature(probabilities: Probabilities, targets: Probabilities) -> float:
    losses = [-(targets * np.log(with_temperature(probabilities, each) + TINY)).sum() for each in TEMPERATURES]
    return float(TEMPERATURES[np.argmin(losses)])


def reliability(truth: Array, probabilities: Probabilities) -> list[dict[str, float]]:
    """For each tenth of the range of confidence that has answers: their mean confidence, accuracy and number."""
    confidence, is_right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return [
        {"confidence": confidence[inside].mean(), "accuracy": is_right[inside].mean(), "answers": int(inside.sum())}
        for inside in bins == np.unique(bins)[:, None]
    ]


def calibration_error(truth: Array, probabilities: Probabilities) -> float:
    gaps = [abs(each["confidence"] - each["accuracy"]) * each["answers"] for each in reliability(truth, probabilities)]
    return sum(gaps) / len(truth)


def brier_score(truth: Array, probabilities: Probabilities) -> float:
    return float(((probabilities - np.eye(probabilities.shape[1])[truth]) ** 2).sum(axis=1).mean())
