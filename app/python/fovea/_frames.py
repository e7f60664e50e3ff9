"""The messages that ask the program for a view, whether in the window or as a figure."""
from __future__ import annotations

import json
import struct
from typing import Any, NamedTuple

from ._boxes import detections
from ._parameters import parameter_text
from ._values import Values, snapshot

PROTOCOL = 1
VIEWS = ("glimpses", "boxes", "theta", "attention", "overlay")


class Frame(NamedTuple):
    view: str
    tensors: dict[str, Values]
    parameters: dict[str, str]
    boxes: dict[str, list[str]] | None = None  # The labels and scores of the last tensor.

    def message(self, is_first: bool) -> list[bytes | memoryview]:
        header = json.dumps({
            "fovea": PROTOCOL, "view": self.view, "first": is_first, "parameters": self.parameters,
            **({"boxes": self.boxes} if self.boxes else {}),
            "tensors": [{"name": name, "dtype": values.dtype, "shape": ",".join(map(str, values.array.shape))}
                        for name, values in self.tensors.items()]}).encode()
        return [struct.pack("<I", len(header)) + header, *(values.array.reshape(-1).view("u1").data for values in self.tensors.values())]


def frames_of(x: Any, name: str, given: dict[str, Any], labels: Any, scores: Any, parameters: dict[str, Any]) -> list[Frame]:
    views = {view: value for view, value in given.items() if value is not None}
    if parameters and len(views.keys() - {"overlay"}) != 1:
        raise TypeError(f"{', '.join(parameters)}: parameters apply only with glimpses=, boxes=, theta= or attention=, and with one of them")
    if "boxes" not in views and (labels is not None or scores is not None):
        raise TypeError("labels and scores apply only with boxes=")
    texts = {key: parameter_text(value, key == "size") for key, value in parameters.items()}
    image = {str(name): snapshot(x)}
    frames = [_frame(view, image, str(name), value, labels, scores, texts) for view, value in views.items()]
    return frames or [Frame("tensor", image, {})]


def comparison_of(a: Any, b: Any, names: tuple[str, str]) -> Frame:
    return Frame("comparison", {str(names[0]): snapshot(a), str(names[1]): snapshot(b)}, {})


def _frame(view: str, image: dict[str, Values], name: str, value: Any, labels: Any, scores: Any, parameters: dict[str, str]) -> Frame:
    values, notes = detections(value, labels, scores) if view == "boxes" else (snapshot(value), None)
    shape = values.array.shape
    # With as many steps as images, only the list tells which axis is which.
    if view == "glimpses" and isinstance(value, (list, tuple)) and len(shape) == 3 and shape[0] == shape[1] and hasattr(value[0], "shape"):
        parameters = {"axes": "T,N,2", **parameters}
    title = f"{name} {'locations' if view == 'glimpses' else view}"
    return Frame(view, {**image, title: values}, {} if view == "overlay" else parameters, notes)
