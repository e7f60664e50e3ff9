"""Sends tensors to the Fovea window, and starts it if none is open.

    import fovea
    fovea.show(x, name="conv1")
"""
from __future__ import annotations

from typing import Any

from ._sender import Frame, sender
from ._values import snapshot

__all__ = ["compare", "flush", "show"]


def show(x: Any, name: str = "tensor", glimpses: Any = None, **parameters: Any) -> None:
    """Shows a NumPy array or a PyTorch, TensorFlow or JAX tensor, and returns at once.

    The same name replaces the tensor in place. With `glimpses`, which are locations shaped [T,2], [N,T,2] or
    [T,N,2] or a list of one [N,2] a step, it shows their paths over the images. `parameters` are then those of
    extract_glimpse or retina, such as size=(8, 8), convention="ram" or scales=3, and may say how to read the locations:
    axes="N,T,2", "T,N,2" or "T,2", and pairs="y,x" or "x,y".
    """
    if glimpses is None:
        if parameters:
            raise TypeError(f"{', '.join(parameters)}: parameters apply only with glimpses=")
        sender().post(Frame("tensor", {str(name): snapshot(x)}, {}))
        return
    locations = snapshot(glimpses)
    shape = locations.array.shape
    # With as many steps as images, only the list tells which axis is which.
    if isinstance(glimpses, (list, tuple)) and len(shape) == 3 and shape[0] == shape[1]:
        if hasattr(glimpses[0], "shape"):
            parameters.setdefault("axes", "T,N,2")
    tensors = {str(name): snapshot(x), f"{name} locations": locations}
    sender().post(Frame("glimpses", tensors, {key: _text(key, value) for key, value in parameters.items()}))


def compare(a: Any, b: Any, names: tuple[str, str] = ("a", "b")) -> None:
    """Shows two tensors beside their error map, and returns at once. `b` counts as right."""
    if len(set(names)) != 2:
        raise ValueError("names takes two different names")
    sender().post(Frame("comparison", {str(names[0]): snapshot(a), str(names[1]): snapshot(b)}, {}))


def flush(timeout: float = 30) -> bool:
    """Waits until the window has all that was shown. False if it refused some, or the time ran out."""
    return sender().flush(timeout)


def _text(key: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if hasattr(value, "shape"):
        value = snapshot(value).array.tolist()
    numbers = list(value) if hasattr(value, "__len__") else [value] * (2 if key == "size" else 1)
    return ",".join(str(number).lower() for number in numbers)
