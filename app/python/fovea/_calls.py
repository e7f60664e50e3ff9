"""From the arguments of a Python call to those of an op."""
from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ._binding import core
from ._parameters import parameter_text
from ._values import dtype_of, is_torch, like, operand


class Caller:
    def __init__(self, name: str) -> None:
        self.op = core().op_named(name)
        self.names = [given.name for given in self.op.inputs]
        self.kinds = {"backend": "choice", "threads": "integer", **{param.name: param.kind for param in self.op.params}}

    def __call__(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        inputs, arguments = self.bind(given, keywords)
        for x in inputs:
            if type(x) is not np.ndarray and is_torch(x) and x.requires_grad:
                from ._autograd import run_tracked

                return run_tracked(self, inputs, arguments)
        result = self.op.run(operands(inputs), arguments)
        if inputs and type(inputs[0]) is np.ndarray and result.dtype != "bfloat16":
            return np.asarray(result)
        return like(inputs[0] if inputs else None, result)

    def bind(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[list[Any], dict[str, str]]:
        inputs = [*given, *[None] * (len(self.names) - len(given))]
        if len(inputs) > len(self.names):
            raise TypeError(f"{self.op.name} takes {len(self.names)} inputs, not {len(inputs)}; its parameters are keywords")
        arguments = {}
        for name, value in keywords.items():
            kind = self.kinds.get(name)
            if kind == "free_dims" and isinstance(value, (list, tuple)):
                value = [-1 if entry is None else entry for entry in value]
            if kind == "reals" and type(value) in (list, tuple) and set(map(type, value)) == {float}:
                arguments[name] = core().numbers_text(value)  # Ten times as fast as repr, for one a channel.
            elif kind:
                if value is not None:
                    arguments[name] = parameter_text(value, kind == "size")
            elif name in self.names[len(given):]:
                inputs[self.names.index(name)] = value
            elif name in self.names:
                raise TypeError(f"{name}: is given twice")
            else:
                raise TypeError(f"{name}: {self.op.name} has no such parameter; it takes {', '.join(self.kinds)}")
        return inputs, arguments


def operands(inputs: list[Any]) -> list[Any]:
    """Numbers that are written out beside a tensor do not widen its result to float64."""
    converted = [None if x is None else operand(x) for x in inputs]
    for i in range(1, len(inputs)):
        if type(inputs[i]) is list and converted[0] and dtype_of(converted[0]) != "float64" == dtype_of(converted[i]):
            converted[i] = operand(np.asarray(inputs[i], np.float32))
    return converted


caller = functools.lru_cache(maxsize=None)(Caller)
