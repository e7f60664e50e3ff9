"""How two tensors differ, or two dumps name by name."""
from __future__ import annotations

import base64
import functools
import math
import os
from collections.abc import Mapping
from typing import Any

from . import Error
from ._binding import core
from ._frames import Frame
from ._report import Record, Report
from ._values import copied, dtype_of, is_path, operand

# As torch.testing has them. Integers must be equal.
TOLERANCES = {"bfloat16": (1.6e-2, 1e-5), "float16": (1e-3, 1e-5), "float32": (1.3e-6, 1e-5), "float64": (1e-7, 1e-7)}
MOST_PICTURED_ELEMENTS = 1 << 22


class Diff(Report):
    """Its attributes are the keys of `fovea diff --json`."""

    equal: bool
    message: str
    mismatches: int | None
    max_abs_error: float | None
    worst_index: list[int] | None
    relative_error: float | None
    dtypes: list[str]
    shapes: list[list[int]]
    pairs: list[Record]
    unpaired: list[str]
    first_divergence: str | None
    _pictured: Any = None

    def _repr_png_(self) -> bytes | None:
        from ._figure import Figure

        return Figure([self._pictured], {"scale": 1})._repr_png_() if self._pictured else None

    def _repr_html_(self) -> str:
        png = self._repr_png_()
        return super()._repr_html_() + (f'<img alt="A, B and their error" src="data:image/png;base64,{base64.b64encode(png).decode()}">' if png else "")


def diff(a: Any, b: Any, input: Any = None, rtol: float = 0, atol: float = 0) -> Diff:
    """Tests abs(a - b) <= atol + rtol * abs(b), where NaN equals NaN. With `input`, says in which step the two part."""
    if _are_dumps(a, b):
        return _diff_dumps(a, b, input, rtol, atol)
    a, b = operand(a), operand(b)
    result = Diff(core().diff(a, b, None if input is None else operand(input), *_checked(rtol, atol)))
    if result.mismatches and result.shapes[0] == result.shapes[1] and math.prod(result.shapes[1]) <= MOST_PICTURED_ELEMENTS:
        result._pictured = Frame("comparison", {"a": copied(a), "b": copied(b)}, {})
    return result


def assert_close(a: Any, b: Any, input: Any = None, rtol: float | None = None, atol: float | None = None) -> None:
    """Raises AssertionError with the diff and its cause. The tolerances default to those of the rougher type."""
    __tracebackhide__ = True  # noqa: F841
    if _are_dumps(a, b):
        failure = _failure_of_dumps(a, b, input, rtol, atol)
    else:
        failure = _failure_of_tensors(operand(a), operand(b), input, rtol, atol)
    if failure:
        raise AssertionError(failure)


def _failure_of_tensors(a: Any, b: Any, input: Any, rtol: float | None, atol: float | None) -> str:
    tolerance = _tolerance([dtype_of(a), dtype_of(b)], rtol, atol)
    result = Diff(core().diff(a, b, None, *tolerance))
    if result.equal:
        return ""
    cause = core().cause(a, b, *tolerance)
    if input is not None:
        result = Diff(core().diff(a, b, operand(input), *tolerance))
    advice = "Pass input= to find the steps that made each." if input is None else ""
    return "\n".join(filter(None, [_headline(*tolerance), repr(result), cause, advice]))


def _failure_of_dumps(a: Any, b: Any, input: Any, rtol: float | None, atol: float | None) -> str:
    """Each pair is held to the tolerance of its own types."""
    compared = functools.lru_cache(maxsize=None)(functools.partial(_diff_dumps, a, b, input))
    exact = compared(*_tolerance([], rtol, atol))
    for i, pair in enumerate(exact.pairs):
        tolerance = _tolerance(pair.dtypes, rtol, atol)
        if not pair.equal and not compared(*tolerance).pairs[i].equal:
            return f"{pair.name}: {_headline(*tolerance)}\n{compared(*tolerance)!r}"
    return f"The names differ.\n{exact!r}" if exact.unpaired else ""


def _headline(rtol: float, atol: float) -> str:
    return f"A is not close to B, with rtol={rtol:g} and atol={atol:g}."


def _tolerance(dtypes: list[str], rtol: float | None, atol: float | None) -> tuple[float, float]:
    usual = max([(0.0, 0.0), *(TOLERANCES[dtype] for dtype in dtypes if dtype in TOLERANCES)])
    return _checked(usual[0] if rtol is None else rtol, usual[1] if atol is None else atol)


def _checked(rtol: float, atol: float) -> tuple[float, float]:
    for name, value in (("rtol", rtol), ("atol", atol)):
        if not 0 <= value < math.inf:
            raise Error(f"{name}: got {value}; it takes a finite number of at least 0")
    return float(rtol), float(atol)


def _are_dumps(a: Any, b: Any) -> bool:
    return isinstance(a, Mapping) or isinstance(b, Mapping) or is_path(a) and is_path(b) and core().are_dumps([os.fsencode(a), os.fsencode(b)])


def _diff_dumps(a: Any, b: Any, input: Any, rtol: float, atol: float) -> Diff:
    if input is not None:
        raise Error("input: applies to one pair of tensors, not to two dumps")
    if not all(is_path(side) or isinstance(side, Mapping) for side in (a, b)):
        raise TypeError("a mapping is compared with another mapping, or with a file")
    return Diff(core().diff_dumps(*(os.fsencode(side) if is_path(side) else _loaders(side) for side in (a, b)), *_checked(rtol, atol)))


def _loaders(mapping: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    loaders = {}
    for key in mapping:
        # Only a dictionary is looked into now, since other mappings may read a file for each value.
        if isinstance(mapping, dict) and isinstance(mapping[key], Mapping):
            loaders.update(_loaders(mapping[key], f"{prefix}{key}."))
        else:
            loaders[f"{prefix}{key}"] = functools.partial(lambda key: operand(mapping[key]), key)
    return loaders
