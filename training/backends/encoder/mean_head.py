"""A second classifier on the mean of a sentence's tokens, which helps training and is then discarded.

Standard heads read the first token, which in an encoder such as XLM-R carries almost no information at first, so that
training can stall for epochs or collapse. The mean is informative from the first step.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


@contextmanager
def with_mean_head(network: Any) -> Iterator[None]:
    network.mean_head = torch.nn.Linear(network.config.hidden_size, network.config.num_labels, device=network.device)
    torch.nn.init.zeros_(network.mean_head.weight)
    yield
    del network.mean_head


def mean_logits(network: Any, tokens: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
    is_token = attention_mask[..., None]
    return network.mean_head((tokens.float() * is_token).sum(dim=1) / is_token.sum(dim=1))
