"""Where one element of an op's result came from."""
from __future__ import annotations

import operator
from typing import Any

from ._calls import caller, operands
from ._report import Record, Report


class Explanation(Report):
    value: float
    sources: list[Record]  # Each with `input`, `start` and `stop`.
    steps: list[str]


def explain(op: Any, /, *inputs: Any, at: Any = (), **parameters: Any) -> Explanation:
    """The arithmetic behind the output element at the index `at`. `op` is a name, or a function of fovea.ops."""
    called = caller(getattr(op, "__name__", op))
    given, arguments = called.bind(inputs, parameters)
    index = [operator.index(entry) for entry in (at if hasattr(at, "__len__") else [at])]
    return Explanation(called.op.explain(operands(given), arguments, index))
