"""Dropout for a processor, on which torch spends a tenth of training in drawing a random number for each value."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def _dropout(values: torch.Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> torch.Tensor:
    """Sixteen random bits decide each value, so one draw serves four."""
    if not (training and p):
        return values
    draws = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    dropped = round(p * 2**16)
    is_kept = draws.view(torch.int16)[: values.numel()].view(values.shape) >= dropped - 2**15
    return torch.where(is_kept, values, 0).mul_(2**16 / (2**16 - dropped))


class QuickDropout(TorchFunctionMode):
    def __torch_function__(self, function: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_ours = function is torch.nn.functional.dropout and args[0].is_cpu
        return (_dropout if is_ours else function)(*args, **kwargs or {})
