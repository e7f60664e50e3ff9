"""PyTorch's tensors on the first GPU, which the `cuda` backend reads and writes where they are."""
from __future__ import annotations

import sys
from typing import Any

from ._values import MOST_AXES, TYPES, is_torch

ALIGNMENT = 16


class Lent:
    """What the core needs to read one."""

    def __init__(self, x: Any) -> None:
        x = x.detach().resolve_neg().contiguous()
        self.tensor = x if x.data_ptr() % ALIGNMENT == 0 else x.clone()
        self.dtype, self.dims, self.address = _dtype_of(x), list(x.shape), self.tensor.data_ptr()


def can_lend(x: Any) -> bool:
    if not is_torch(x) or not x.is_cuda:
        return False
    torch = sys.modules["torch"]
    is_plain = type(x) in (torch.Tensor, torch.nn.Parameter) and x.layout == torch.strided and not x.is_nested
    return is_plain and x.device.index == 0 and x.ndim <= MOST_AXES and _dtype_of(x) in ("bfloat16", *TYPES.values())


def stays_on_card(model: Any, arguments: dict[str, str]) -> bool:
    """Whether a result like `model` is made there."""
    return arguments.get("backend") == "cuda" and can_lend(model)


def new_result(dtype: str, dims: list[int]) -> tuple[Any, int]:
    torch = sys.modules["torch"]
    result = torch.empty(dims, dtype=getattr(torch, dtype), device="cuda:0")
    # Fovea has a stream of its own, so PyTorch must be done with the inputs, and with this memory's last owner.
    torch.cuda.current_stream(0).synchronize()
    return result, result.data_ptr()


def _dtype_of(x: Any) -> str:
    return str(x.dtype).split(".")[-1]
