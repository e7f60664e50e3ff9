"""The chain of ops behind a tensor."""
from __future__ import annotations

import html
import os
from typing import Any, NamedTuple

import numpy as np

from ._binding import core
from ._parameters import parameter_text
from ._report import Record, Report
from ._values import is_path, like, operand


class Step(NamedTuple):
    op: str
    parameters: dict[str, str]


class Match:
    """A chain that has been run and compared with the observed tensor."""

    def __init__(self, found: Record, chain: Any) -> None:
        self.op: str = found.op
        self.summary: str = found.summary
        self.max_abs_error: float = found.max_abs_error
        self.mismatches: int = found.mismatches
        self.argv: list[str] = found.argv
        self.steps = [Step(*link) for link in chain.links()]
        self._chain = chain

    def run(self, input: Any = None) -> Any:
        """The chain's result on another input, or on the same."""
        return like(input, self._chain.run(None if input is None else operand(input)))

    def code(self, library: str = "library") -> str:
        """A script for "pytorch", "tensorflow", "cpp", "command", or "library": the one that each step's convention names."""
        return self._chain.code({"torch": "pytorch", "tf": "tensorflow"}.get(library, library))

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        calls = [f"{step.op}({', '.join(f'{name}={value}' for name, value in step.parameters.items())})" for step in self.steps]
        return f"<p>{html.escape(self.summary)}</p><ol>{''.join(f'<li><code>{html.escape(call)}</code></li>' for call in calls)}</ol>"


class Verdict(Report):
    """True if there is a match."""

    matches: list[Any]
    nearest: list[Any]
    notes: list[str]
    advice: str

    def __init__(self, answer: tuple[str, str], chains: list[Any]) -> None:
        super().__init__(answer)
        findings = self.matches or self.nearest
        findings[:] = map(Match, findings, chains)

    def __bool__(self) -> bool:
        return bool(self.matches)


def identify(observed: Any, input: Any = None, **fixed: Any) -> Verdict:
    """Finds the steps that make `observed` from `input`, or without one the generator and seed that drew it.

    `fixed` holds what is known: `op`, `seeds=(lo, hi)`, further inputs such as `boxes`, and any parameter.
    """
    ops = core().all_ops()
    inputs = {given.name for op in ops for given in op.inputs} | {"observed"}
    kinds = {param.name: param.kind for op in ops for param in op.params}
    tensors, arguments = {}, {}
    for name, value in dict(fixed, observed=observed, input=input).items():
        if value is None:
            continue
        # `grid` is a tensor in one op, and a size in another.
        if name in inputs and (name not in kinds or is_path(value) or hasattr(value, "shape") or np.ndim(value) > 1):
            tensors[name] = (operand(value), os.fsencode(value if is_path(value) else name + ".npy"))
        else:
            arguments[name] = parameter_text(value, name == "size" and fixed.get("op") != "lrn")
    return Verdict(*core().identify(tensors, arguments))
