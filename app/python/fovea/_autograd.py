"""PyTorch's autograd through any op that has a gradient op. Imported only once a tensor of PyTorch has come."""
from __future__ import annotations

from typing import Any

import torch

from . import Error
from ._calls import Caller, operands
from ._values import copied, is_torch, like, operand


class FoveaOp(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, caller: Caller, arguments: dict[str, str], *inputs: Any) -> Any:
        converted = operands(list(inputs))
        context.caller, context.arguments = caller, arguments
        # PyTorch notices when one of its own changes before the backward pass; the others are copied.
        context.save_for_backward(*(x if is_torch(x) else None for x in inputs))
        context.others = [None if is_torch(x) else copied(values) if isinstance(values, tuple) else values for x, values in zip(inputs, converted)]
        return like(next(x for x in inputs if is_torch(x)), caller.op.run(converted, arguments))

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, upstream: Any) -> tuple[Any, ...]:
        saved, caller = context.saved_tensors, context.caller
        inputs = [other if x is None else operand(x) for x, other in zip(saved, context.others)]
        grad = operand(upstream)
        gradients = [like(x, caller.op.gradient(inputs, context.arguments, name, grad)).reshape(x.shape).to(x.dtype) if is_needed else None
                     for x, name, is_needed in zip(saved, caller.names, context.needs_input_grad[2:])]
        return (None, None, *gradients)


def run_tracked(caller: Caller, inputs: list[Any], arguments: dict[str, str]) -> Any:
    if not torch.is_grad_enabled():
        return like(inputs[0], caller.op.run(operands(inputs), arguments))
    for name, x in zip(caller.names, inputs):
        if is_torch(x) and x.requires_grad and name not in caller.op.differentiable:
            raise Error(f"{name}: requires a gradient, and {caller.op.name} has none for it; pass {name}.detach()")
    return FoveaOp.apply(caller, arguments, *inputs)
