"""From any framework's tensor to plain values, and back. No framework is imported."""
from __future__ import annotations

import os
import sys
from typing import Any, NamedTuple

import numpy as np

from . import Error
from ._binding import core, has_core

MOST_AXES = 8
TYPES = {np.dtype(name): name for name in "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64".split()}


class Values(NamedTuple):
    dtype: str
    array: Any  # Aligned, in C order and little-endian. NumPy has no bfloat16, so that is held as its bits.


def is_path(x: Any) -> bool:
    return isinstance(x, (str, os.PathLike))


def is_torch(x: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(x, torch.Tensor)


def load(path: str | os.PathLike[str]) -> Any:
    """The tensor in FILE or FILE:NAME as a NumPy array, in any format that the fovea command reads."""
    return like(None, _from_file(path))


def operand(x: Any) -> Any:
    """For the core, with no copy where the layout allows. A file's tensor keeps what the file says of it."""
    if hasattr(x, "getbands"):
        name, pixels = _values_of(x)
        return name, pixels.reshape(1, x.height, x.width, -1), "image"  # As its file would load.
    return _from_file(x) if is_path(x) else _values_of(x)


def snapshot(x: Any) -> Values:
    """A copy, since the caller may change its tensor afterwards."""
    return copied(_from_file(x) if is_path(x) else _values_of(x))


def copied(converted: Any) -> Values:
    return Values(dtype_of(converted), np.array(_array_of(converted)))


def dtype_of(converted: Any) -> str:
    return converted[0] if isinstance(converted, tuple) else converted.dtype


def like(model: Any, result: Any) -> Any:
    """The result in the framework and on the device of `model`."""
    array, is_bits = _array_of(result), result.dtype == "bfloat16"
    if is_torch(model):
        torch = sys.modules["torch"]
        tensor = torch.from_numpy(array.view(np.int16)).view(torch.bfloat16) if is_bits else torch.from_numpy(array)
        return tensor.to(model.device)
    if is_bits:
        ml_dtypes = sys.modules.get("ml_dtypes")
        array = array.view(ml_dtypes.bfloat16) if ml_dtypes else widened(array)
    if "jax" in sys.modules and isinstance(model, sys.modules["jax"].Array):
        return sys.modules["jax"].numpy.asarray(array)
    if type(model).__module__.startswith("tensorflow"):
        return sys.modules["tensorflow"].convert_to_tensor(array)
    return array


def widened(bfloat16_bits: Any) -> Any:
    return np.asarray(bfloat16_bits.astype(np.uint32) << np.uint32(16)).view(np.float32)


def _array_of(values: Any) -> Any:
    return values[1] if isinstance(values, tuple) else np.asarray(values)


def _from_file(path: Any) -> Any:
    """JPEG, WebP, GIF and BMP need Qt, so the program reads what the core cannot."""
    if has_core():
        try:
            return core().load(os.fsencode(path))
        except Error:
            pass
    import tempfile

    from ._program import run_program

    with tempfile.TemporaryDirectory(prefix="fovea-") as folder:
        run_program("convert", "-o", folder + "/values.npy", os.path.join(".", path) if os.fspath(path).startswith("-") else os.fspath(path))
        return _from_array(np.load(folder + "/values.npy"))


def _values_of(x: Any) -> Values:
    if is_torch(x):
        values = _from_torch(x)
    elif isinstance(x, (list, tuple)) and x and all(hasattr(part, "shape") for part in x):
        parts = [_values_of(part) for part in x]
        if len({part.dtype for part in parts}) > 1:
            raise TypeError("the tensors of a list must have one type")
        values = Values(parts[0].dtype, np.stack([part.array for part in parts]))
    elif isinstance(x, tuple) and any(part is None for part in x) or isinstance(x, tuple) and not x:
        raise TypeError('the tuple holds no tensors; Transformers gives attention weights only with attn_implementation="eager"')
    else:
        values = _from_array(_from_other(x))
    return _within_rank(values)


def _within_rank(values: Values) -> Values:
    if values.array.ndim > MOST_AXES:
        raise ValueError(f"the tensor has rank {values.array.ndim}; the most is {MOST_AXES}")
    return values


def _from_torch(x: Any) -> Values:
    torch = sys.modules["torch"]
    try:
        return _from_plain_torch(x.contiguous(), torch)
    except (TypeError, RuntimeError):
        x = x.detach()  # It has a gradient, or a device, layout or type that NumPy lacks.
    if x.is_quantized:
        x = x.dequantize()
    if x.layout != torch.strided:
        x = x.to_dense()
    x = x.cpu().resolve_conj().resolve_neg().contiguous()
    return _from_plain_torch(x.float() if x.is_floating_point() and x.element_size() == 1 else x, torch)


def _from_plain_torch(x: Any, torch: Any) -> Values:
    if x.dtype == torch.bfloat16:
        return Values("bfloat16", x.view(torch.int16).numpy().view(np.uint16))
    return _from_array(x.numpy())


def _from_other(x: Any) -> Any:
    if hasattr(x, "getbands") and x.mode in ("P", "PA", "CMYK", "YCbCr", "HSV"):
        return x.convert("RGBA" if x.mode == "PA" or "transparency" in x.info else "RGB")  # Pillow would give indices or inks.
    if hasattr(x, "dense_shape"):
        tf = sys.modules["tensorflow"]
        x = tf.sparse.to_dense(tf.sparse.reorder(x)) if isinstance(x, tf.SparseTensor) else tf.convert_to_tensor(x)
    if hasattr(x, "__cuda_array_interface__") and hasattr(x, "get"):
        return x.get()
    if hasattr(x, "getbands") and x.mode == "1":
        return np.asarray(x.convert("L")) > 0  # Its true bytes are 255.
    return x.numpy() if hasattr(x, "numpy") and not hasattr(x, "__array__") else x


def _from_array(x: Any) -> Values:
    array = np.asarray(x)
    name = TYPES.get(array.dtype)
    if name and array.flags.c_contiguous and array.flags.aligned:
        return Values(name, array)
    name = array.dtype.name
    if name == "bfloat16":
        return Values(name, np.require(array, requirements=["C", "A"]).view(np.uint16))
    if name.startswith(("float8", "float4")):
        name = "float32"
    if name == "object" and array.ndim == 0:
        raise TypeError(f"a {type(x).__name__} is not a tensor")
    if name not in TYPES.values():
        raise TypeError(f"the tensor has type {array.dtype}; Fovea takes bools, integers and floats of up to 64 bits")
    return Values(name, np.array(array, name, order="C"))
