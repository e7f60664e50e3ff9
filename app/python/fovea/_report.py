"""What the core answers, as an object that prints as the command's text does."""
from __future__ import annotations

import html
import json
from typing import Any

NUMBERS = {"value", "max_abs_error", "relative_error", "allowed"}


class Record(dict):
    """A JSON object whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _record(pairs: list[tuple[str, Any]]) -> Record:
    # JSON holds NaN and the infinities as text.
    return Record((key, float(value) if key in NUMBERS and isinstance(value, str) else value) for key, value in pairs)


class Report:
    def __init__(self, answer: tuple[str, str]) -> None:
        self.__dict__.update(json.loads(answer[0], object_pairs_hook=_record))
        self._text = answer[1]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"
