"""Class shares corrected for a model's errors: the prediction-powered estimate. docs/methods.md derives it."""

from dataclasses import dataclass

import numpy as np

from parlascope.corpus.intervals import t_95
from training.methods.metrics import Array


@dataclass(frozen=True)
class LabelledSample:
    """Labelled sentences with the model's answers, as class numbers."""

    labels: Array
    answers: Array
    weights: Array
    # The split picks test sentences evenly within `strata`, from a sample of which they are this share.
    strata: Array | None = None
    share_of_candidates: float = 1


@dataclass(frozen=True)
class Share:
    raw: float
    corrected: float
    low: float
    high: float


def class_shares(answer_counts: Array, frame_size: int, sample: LabelledSample) -> list[Share]:
    """`answer_counts` are over the frame's scored sentences: all of them, or a random share."""
    scored = answer_counts.sum()
    weights = sample.weights / sample.weights.sum()
    effective_size = 1 / (weights**2).sum()
    shares = []
    for number, raw in enumerate(answer_counts / scored):
        errors = (sample.labels == number).astype(float) - (sample.answers == number)
        correction = weights @ errors
        raw_variance = raw * (1 - raw) / scored
        variance = _variance(weights * (errors - correction), sample) + raw_variance * (1 - scored / frame_size)
        # Half an error each way (Agresti and Min 2005), or a sample without errors would claim certainty.
        margin = t_95(max(effective_size - 1, 1)) * np.sqrt(variance + 1 / effective_size**2)
        corrected = raw + correction
        values = (raw, corrected, corrected - margin, corrected + margin)
        shares.append(Share(*np.clip(values, 0, 1).tolist()))
    return shares


def _variance(shifts: Array, sample: LabelledSample) -> float:
    """The variance of the sum. What lies between strata is as uncertain only as the larger first sample is."""
    strata = np.zeros(len(shifts)) if sample.strata is None else sample.strata
    variance = 0.0
    for inside in strata == np.unique(strata)[:, None]:
        own = shifts[inside]
        if len(own) == 1:
            variance += own[0] ** 2
        else:
            variance += len(own) * (own.var(ddof=1) + sample.share_of_candidates * own.mean() ** 2)
    return variance
