"""Every op as a function: its inputs, then its parameters as keywords. The result is in the first input's framework."""
from __future__ import annotations

import functools
import inspect
from typing import Any, Callable

from . import _binding, _calls, _signatures, _values


def _function(name: str) -> Callable[..., Any]:
    op = _binding.core().op_named(name)
    call = _binding.core().direct_call(op, _calls.caller(name), functools.partial(_values.like, None))

    def function(*inputs: Any, **parameters: Any) -> Any:
        return call(inputs, parameters)

    def entry(name: str, kind: Any, required: bool) -> inspect.Parameter:
        return inspect.Parameter(name, kind, default=inspect.Parameter.empty if required else None)

    keywords = [(param.name, param.required) for param in op.params] + [("backend", False), ("threads", False)]
    setattr(function, "__signature__", inspect.Signature(
        [entry(given.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, not given.is_optional) for given in op.inputs] +
        [entry(keyword, inspect.Parameter.KEYWORD_ONLY, required) for keyword, required in keywords]))
    function.__name__ = function.__qualname__ = name
    function.__doc__ = _signatures.docstring(op)
    return function


def __dir__() -> list[str]:
    return [op.name for op in _binding.core().all_ops()]


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name.startswith("_") or name not in __dir__():
        raise AttributeError(f"there is no op {name!r}; dir(fovea.ops) lists them")
    return globals().setdefault(name, _function(name))
