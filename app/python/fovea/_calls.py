"""From the arguments of a Python call to those of an op."""
from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ._binding import core
from ._card import Lent, can_lend, new_result, stays_on_card
from ._values import dtype_of, is_torch, like, operand


class Caller:
    def __init__(self, name: str) -> None:
        self.op = core().op_named(name)
        self.names = [given.name for given in self.op.inputs]
        self.parameters = ["backend", "threads", *(param.name for param in self.op.params)]

    def __call__(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        inputs, arguments = self.bind(given, keywords)
        for x in inputs:
            if is_torch(x) and x.requires_grad:
                from ._autograd import run_tracked

                return run_tracked(self, inputs, arguments)
        return self.run_on(inputs, arguments)

    def run_on(self, inputs: list[Any], arguments: dict[str, str]) -> Any:
        model = inputs[0] if inputs else None
        return self.run(model, operands(inputs, lends=stays_on_card(model, arguments)), arguments)

    def run(self, model: Any, converted: list[Any], arguments: dict[str, str]) -> Any:
        """The result is in the framework and on the device of `model`."""
        if stays_on_card(model, arguments):
            return core().run_on_card(self.op, converted, arguments, new_result, "", None)
        return like(model, self.op.run(converted, arguments))

    def bind(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[list[Any], dict[str, str]]:
        inputs = [*given, *[None] * (len(self.names) - len(given))]
        if len(inputs) > len(self.names):
            raise TypeError(f"{self.op.name} takes {len(self.names)} inputs, not {len(inputs)}; its parameters are keywords")
        parameters = {}
        for name, value in keywords.items():
            if name in self.parameters:
                parameters[name] = value
            elif name in self.names[len(given):]:
                inputs[self.names.index(name)] = value
            elif name in self.names:
                raise TypeError(f"{name}: is given twice")
            else:
                raise TypeError(f"{name}: {self.op.name} has no such parameter; it takes {', '.join(self.parameters)}")
        return inputs, self.op.arguments(parameters)


def operands(inputs: list[Any], lends: bool = False) -> list[Any]:
    """Numbers that are written out beside a tensor do not widen its result to float64."""
    converted = [None if x is None else Lent(x) if lends and can_lend(x) else operand(x) for x in inputs]
    for i in range(1, len(inputs)):
        if type(inputs[i]) is list and converted[0] and dtype_of(converted[0]) != "float64" == dtype_of(converted[i]):
            converted[i] = operand(np.asarray(inputs[i], np.float32))
    return converted


caller = functools.lru_cache(maxsize=None)(Caller)
