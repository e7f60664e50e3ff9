"""Python values as the text that the core's parameters take."""
from __future__ import annotations

import os
from typing import Any


def parameter_text(value: Any, is_size: bool = False) -> str:
    """One number stands for both sides of a size."""
    kind = type(value)
    if kind is str:
        return value
    if kind is int or kind is float:
        return f"{value},{value}" if is_size else repr(value)
    if kind is bool:
        return "true" if value else "false"
    if isinstance(value, (tuple, list, range)):
        return ",".join([parameter_text(entry) for entry in value])
    if isinstance(value, type):
        return value.__name__.rstrip("_")  # As np.float32 and np.bool_.
    if kind.__name__.lower().endswith("dtype"):
        return getattr(value, "name", None) or str(value).replace("torch.", "")
    if isinstance(value, slice):
        return ":".join("" if end is None else parameter_text(end) for end in (value.start, value.stop, value.step))
    if value is Ellipsis:
        return "..."
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist") or hasattr(value, "numpy"):
        return parameter_text((value if hasattr(value, "tolist") else value.numpy()).tolist(), is_size)
    return str(value)
