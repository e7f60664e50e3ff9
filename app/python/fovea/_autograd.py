"""PyTorch's autograd through any op that has a gradient op. Imported only once a tensor of PyTorch has come."""
from __future__ import annotations

import functools
from typing import Any

import torch

from . import Error
from ._binding import core
from ._calls import Caller, operands
from ._card import new_result, stays_on_card
from ._values import copied, is_torch, like


class FoveaOp(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, caller: Caller, arguments: dict[str, str], *inputs: Any) -> Any:
        model = next(x for x in inputs if is_torch(x))
        converted = operands(list(inputs), lends=stays_on_card(model, arguments))
        context.caller, context.arguments = caller, arguments
        # PyTorch notices when one of its own changes before the backward pass; the others are copied.
        context.save_for_backward(*(x if is_torch(x) else None for x in inputs))
        context.others = [None if is_torch(x) else copied(values) if isinstance(values, tuple) else values for x, values in zip(inputs, converted)]
        return caller.run(model, converted, arguments)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, upstream: Any) -> tuple[Any, ...]:
        saved, caller = context.saved_tensors, context.caller

        @functools.lru_cache(maxsize=None)
        def converted(lends: bool) -> tuple[list[Any], Any]:
            *own, grad = operands([*saved, upstream], lends)
            return [other if values is None else values for values, other in zip(own, context.others)], grad

        def gradient(x: Any, name: str) -> Any:
            lends = stays_on_card(x, context.arguments)
            inputs, grad = converted(lends)
            if lends:
                return core().run_on_card(caller.op, inputs, context.arguments, new_result, name, grad)
            return like(x, caller.op.gradient(inputs, context.arguments, name, grad))

        gradients = [gradient(x, name).reshape(x.shape).to(x.dtype) if is_needed else None
                     for x, name, is_needed in zip(saved, caller.names, context.needs_input_grad[2:])]
        return (None, None, *gradients)


def run_tracked(caller: Caller, inputs: list[Any], arguments: dict[str, str]) -> Any:
    if not torch.is_grad_enabled():
        return caller.run_on(inputs, arguments)
    for name, x in zip(caller.names, inputs):
        if is_torch(x) and x.requires_grad and name not in caller.op.differentiable:
            raise Error(f"{name}: requires a gradient, and {caller.op.name} has none for it; pass {name}.detach()")
    return FoveaOp.apply(caller, arguments, *inputs)
