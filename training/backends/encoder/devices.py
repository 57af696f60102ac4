"""Which processor does the work, and the fastest way to use it."""

import platform
from typing import Any

import torch


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def training_precision(device: str) -> str:
    """Mixed precision where the processor has instructions for it. Without them it is slower, not faster."""
    if device == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)  # torch has no public check
    return "bfloat16" if device == "cpu" and has_bfloat16() else "float32"


class _PackedLinear(torch.nn.Module):
    """A linear layer in full precision through oneDNN. On AMD's processors torch's default, MKL, is half as fast."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.packed, self.bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach()), layer.bias

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(values, self.packed, self.bias, "none", [], "")


# Other architectures may read a layer's weight themselves.
_PACKABLE = {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}


def pack_for_prediction(network: Any, inputs: dict[str, Any]) -> bool:
    """Speed the network up. It can then be neither trained nor saved.

    This relies on internals of torch and transformers, so the result is checked on `inputs`. If that fails, False is
    returned and the network must be loaded again.
    """
    with torch.no_grad():
        expected = network.eval()(**inputs).logits
        try:
            _pack(network)
            return torch.allclose(network(**inputs).logits, expected, atol=1e-3)
        except Exception:  # another version of a library may fail in any way
            return False


def _pack(network: Any) -> None:
    if network.config.model_type in _PACKABLE - {"distilbert"}:
        # The classifier reads only the first token, so after the last attention the others need no more work.
        last_attention = network.base_model.encoder.layer[-1].attention.output
        last_attention.register_forward_pre_hook(lambda _, inputs: tuple(tokens[:, :1] for tokens in inputs))
    is_x86 = network.device.type == "cpu" and platform.machine().lower() in ("x86_64", "amd64")
    if is_x86 and torch.backends.mkldnn.is_available() and network.config.model_type in _PACKABLE:
        for name, layer in list(network.base_model.named_modules()):
            if type(layer) is torch.nn.Linear:
                network.base_model.set_submodule(name, _PackedLinear(layer))
