"""From what detectors return to one array of boxes, with their labels and scores as text."""
from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._values import Values, snapshot


def detections(boxes: Any, labels: Any, scores: Any) -> tuple[Values, dict[str, list[str]]]:
    """`labels` may also be a mapping that names the classes of a detector's own result."""
    results = [boxes] if isinstance(boxes, Mapping) else boxes
    if isinstance(results, (list, tuple)) and results and all(isinstance(result, Mapping) for result in results):
        boxes, own_labels, own_scores = _joined(results)
        if isinstance(labels, Mapping):
            labels = [labels.get(label, label) for label in own_labels]
        labels = own_labels if labels is None else labels
        scores = own_scores if scores is None else scores
    values = snapshot(boxes)
    if not values.array.size and values.array.ndim == 1:
        values = Values(values.dtype, values.array.reshape(0, 4))
    count = int(np.prod(values.array.shape[:-1]))
    notes = {"labels": [str(label) for label in _entries(labels)], "scores": [repr(float(score)) for score in _entries(scores)]}
    for name, entries in notes.items():
        if entries and len(entries) != count:
            raise ValueError(f"there are {len(entries)} {name} for {count} boxes")
    return values, notes


def _joined(results: Any) -> tuple[Any, list[Any], list[Any]]:
    """One result an image. Those of several get their image's index first."""
    parts = [np.reshape(_entries(result["boxes"]), (-1, 4)) for result in results]
    boxes = np.concatenate([np.insert(part, 0, image, axis=1) for image, part in enumerate(parts)]) if len(parts) > 1 else parts[0]
    labels, scores = ([entry for result in results for entry in _entries(result.get(key))] for key in ("labels", "scores"))
    return boxes, labels, scores


def _entries(values: Any) -> list[Any]:
    if values is None or isinstance(values, str):
        return [values] if values else []
    if isinstance(values, Mapping):
        raise TypeError("a mapping of labels needs a detector's dictionary as boxes; otherwise give one label a box")
    if hasattr(values, "numpy") and not hasattr(values, "tolist"):
        values = values.numpy()
    values = values.tolist() if hasattr(values, "tolist") else values
    return [entry for part in values for entry in _entries(part)] if isinstance(values, (list, tuple)) else [values]
