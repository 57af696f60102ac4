"""Train only the embedding rows that the data uses.

A multilingual encoder has most of its weights in a table of 250,000 word pieces, and a study uses a few
thousand. Without weight decay Adam never moves the others, so leaving them out changes no result.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch


class _UsedRows(torch.nn.Embedding):
    """Takes the original ids, since RoBERTa also derives positions from them."""

    def __init__(self, full: torch.nn.Embedding, used: torch.Tensor) -> None:
        row_of = torch.full((full.num_embeddings,), -1, device=used.device)
        row_of[used] = torch.arange(len(used), device=used.device)
        padding = None if full.padding_idx is None else int(row_of[full.padding_idx])
        super().__init__(len(used), full.embedding_dim, padding, _weight=full.weight.detach()[used])
        self.register_buffer("row_of", row_of, persistent=False)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return super().forward(self.row_of[ids])


@contextmanager
def only_used_rows(network: Any, ids: Iterable[int]) -> Iterator[None]:
    full = network.get_input_embeddings()
    if type(full) is not torch.nn.Embedding:  # a subclass may scale or otherwise change its rows
        yield
        return
    used = torch.tensor(sorted({*ids, full.padding_idx or 0}), device=full.weight.device)
    part = _UsedRows(full, used)
    network.set_input_embeddings(part)
    yield
    with torch.no_grad():
        full.weight[used] = part.weight
    network.set_input_embeddings(full)
