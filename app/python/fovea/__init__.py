"""Sends tensors to the Fovea window, and starts it if none is open.

    import fovea
    fovea.show(x, name="conv1")
"""
from __future__ import annotations

from typing import Any

from ._boxes import detections
from ._sender import Frame, sender
from ._values import Values, snapshot

__all__ = ["compare", "flush", "show"]


def show(x: Any, name: str = "tensor", glimpses: Any = None, *, boxes: Any = None, labels: Any = None, scores: Any = None,
         theta: Any = None, attention: Any = None, overlay: Any = None, **parameters: Any) -> None:
    """Shows a NumPy array or a PyTorch, TensorFlow or JAX tensor, and returns at once.

    The same name replaces the tensor in place. Each of these shows x as images, with something on them:

    glimpses   Locations shaped [T,2], [N,T,2] or [T,N,2], or a list of one [N,2] a step. axes="N,T,2", "T,N,2" or "T,2"
               and pairs="y,x" or "x,y" say how to read them.
    boxes      [K,4], [N,K,4] or [K,5], with their `labels` and `scores`; or a detector's dictionary of the three.
    theta      [N,2,3], as affine_grid takes it.
    attention  A transformer's weights, or the tuple of its layers' weights.
    overlay    A map of any size, such as saliency or a mask.

    `parameters` are those of the op behind the view, such as size=(8, 8), box_format="cxcywh" or rollout=True.
    """
    given = dict(glimpses=glimpses, boxes=boxes, theta=theta, attention=attention, overlay=overlay)
    views = {view: value for view, value in given.items() if value is not None}
    if parameters and len(views.keys() - {"overlay"}) != 1:
        raise TypeError(f"{', '.join(parameters)}: parameters apply only with glimpses=, boxes=, theta= or attention=, and with one of them")
    if boxes is None and (labels is not None or scores is not None):
        raise TypeError("labels and scores apply only with boxes=")
    texts = {key: _text(key, value) for key, value in parameters.items()}
    image = {str(name): snapshot(x)}
    frames = [_frame(view, image, str(name), value, labels, scores, texts) for view, value in views.items()]
    for frame in frames or [Frame("tensor", image, {})]:
        sender().post(frame)


def compare(a: Any, b: Any, names: tuple[str, str] = ("a", "b")) -> None:
    """Shows two tensors beside their error map, and returns at once. `b` counts as right."""
    if len(set(names)) != 2:
        raise ValueError("names takes two different names")
    sender().post(Frame("comparison", {str(names[0]): snapshot(a), str(names[1]): snapshot(b)}, {}))


def flush(timeout: float = 30) -> bool:
    """Waits until the window has all that was shown. False if it refused some, or the time ran out."""
    return sender().flush(timeout)


def _frame(view: str, image: dict[str, Values], name: str, value: Any, labels: Any, scores: Any, parameters: dict[str, str]) -> Frame:
    values, notes = detections(value, labels, scores) if view == "boxes" else (snapshot(value), None)
    shape = values.array.shape
    # With as many steps as images, only the list tells which axis is which.
    if view == "glimpses" and isinstance(value, (list, tuple)) and len(shape) == 3 and shape[0] == shape[1] and hasattr(value[0], "shape"):
        parameters = {"axes": "T,N,2", **parameters}
    title = f"{name} {'locations' if view == 'glimpses' else view}"
    return Frame(view, {**image, title: values}, {} if view == "overlay" else parameters, notes)


def _text(key: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if hasattr(value, "shape"):
        value = snapshot(value).array.tolist()
    numbers = list(value) if hasattr(value, "__len__") else [value] * (2 if key == "size" else 1)
    return ",".join(str(number).lower() for number in numbers)
