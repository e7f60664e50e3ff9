"""From any framework's tensor to plain values. No framework is imported."""
from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

MOST_AXES = 8
TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64".split()


class Values(NamedTuple):
    dtype: str
    array: Any  # In C order and little-endian. NumPy has no bfloat16, so that is held as its bits.


def snapshot(x: Any) -> Values:
    """A copy, since the caller may change its tensor before the window has it."""
    if isinstance(x, (list, tuple)) and x and all(hasattr(part, "shape") for part in x):
        parts = [snapshot(part) for part in x]
        if len({part.dtype for part in parts}) > 1:
            raise TypeError("the tensors of a list must have one type")
        values = Values(parts[0].dtype, np.stack([part.array for part in parts]))
    elif isinstance(x, tuple) and any(part is None for part in x) or isinstance(x, tuple) and not x:
        raise TypeError('the tuple holds no tensors; Transformers gives attention weights only with attn_implementation="eager"')
    else:
        values = _from_torch(x) if hasattr(x, "is_sparse") and hasattr(x, "detach") else _from_array(x)
    if values.array.ndim > MOST_AXES:
        raise ValueError(f"the tensor has rank {values.array.ndim}; the most is {MOST_AXES}")
    return values


def _from_torch(x: Any) -> Values:
    import torch  # Loaded already, since x is one of its tensors.

    x = x.detach()
    if x.is_quantized:
        x = x.dequantize()
    if x.layout != torch.strided:
        x = x.to_dense()
    x = x.cpu().resolve_conj().resolve_neg()
    if x.dtype == torch.bfloat16:
        return Values("bfloat16", _from_array(x.view(torch.int16)).array)
    return _from_array(x.float() if x.is_floating_point() and x.element_size() == 1 else x)


def _from_array(x: Any) -> Values:
    if hasattr(x, "dense_shape"):
        import tensorflow as tf  # Loaded already, since x is one of its sparse tensors or gradients.

        x = tf.sparse.to_dense(tf.sparse.reorder(x)) if isinstance(x, tf.SparseTensor) else tf.convert_to_tensor(x)
    if hasattr(x, "numpy"):
        x = x.numpy()
    elif hasattr(x, "__cuda_array_interface__") and hasattr(x, "get"):
        x = x.get()
    array = np.asarray(x)
    name = array.dtype.name
    if name == "bfloat16":
        return Values(name, np.array(array, order="C").view(np.uint16))
    if name.startswith(("float8", "float4")):
        name = "float32"
    if name == "object" and array.ndim == 0:
        raise TypeError(f"a {type(x).__name__} is not a tensor")
    if name not in TYPES:
        raise TypeError(f"the tensor has type {array.dtype}; Fovea takes bools, integers and floats of up to 64 bits")
    return Values(name, np.array(array, np.dtype(name).newbyteorder("<"), order="C"))
