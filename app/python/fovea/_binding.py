"""The compiled core, which only the wheel holds."""
from __future__ import annotations

import functools
import importlib
import importlib.util
from typing import Any


def has_core() -> bool:
    return importlib.util.find_spec("fovea._core") is not None


@functools.lru_cache(maxsize=None)
def core() -> Any:
    if not has_core():
        raise ImportError("this call needs Fovea's compiled core, and this is the pure Python package. "
                          "In a checkout, run ./dev wheel and then: pip install --force-reinstall --no-deps "
                          "--no-index --find-links build/wheels fovea")
    return importlib.import_module("fovea._core")
