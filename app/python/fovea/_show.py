"""Sends tensors to the window, and starts it if none is open."""
from __future__ import annotations

import sys
from typing import Any

from . import _window
from ._figure import Figure
from ._frames import Frame, comparison_of, frames_of
from ._progress import in_notebook
from ._sender import sender


def show(x: Any, name: str = "tensor", glimpses: Any = None, *, boxes: Any = None, labels: Any = None, scores: Any = None,
         theta: Any = None, attention: Any = None, overlay: Any = None, **parameters: Any) -> None:
    """Shows a NumPy array or a PyTorch, TensorFlow or JAX tensor, and returns at once.

    In a notebook with no display it draws the figure instead.
    The same name replaces the tensor in place. Each of these shows x as images, with something on them:

    glimpses   Locations shaped [T,2], [N,T,2] or [T,N,2], or a list of one [N,2] a step. axes="N,T,2", "T,N,2" or "T,2"
               and pairs="y,x" or "x,y" say how to read them.
    boxes      [K,4], [N,K,4] or [K,5], with their `labels` and `scores`; or a detector's dictionary of the three.
    theta      [N,2,3], as affine_grid takes it.
    attention  A transformer's weights, or the tuple of its layers' weights.
    overlay    A map of any size, such as saliency or a mask.

    `parameters` are those of the op behind the view, such as size=(8, 8), box_format="cxcywh" or rollout=True.
    """
    _present(frames_of(x, name, dict(glimpses=glimpses, boxes=boxes, theta=theta, attention=attention, overlay=overlay),
                       labels, scores, parameters))


def compare(a: Any, b: Any, names: tuple[str, str] = ("a", "b")) -> None:
    """Shows two tensors beside their error map, and returns at once. `b` counts as right."""
    if len(set(names)) != 2:
        raise ValueError("names takes two different names")
    _present([comparison_of(a, b, names)])


def flush(timeout: float = 30) -> bool:
    """Waits until the window has all that was shown. False if it refused some, or the time ran out."""
    return _draws_inline() or sender().flush(timeout)


def _draws_inline() -> bool:
    return in_notebook() and not _window.has_display() and not _window.is_open()


def _present(frames: list[Frame]) -> None:
    if _draws_inline():
        sys.modules["IPython.display"].display(Figure(frames, {}))
        return
    for frame in frames:
        sender().post(frame)
