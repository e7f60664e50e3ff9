"""See and test what tensor ops really do.

    fovea.show(x, name="conv1")
    y = fovea.ops.resize(x, size=(224, 224), convention="pillow")
    print(fovea.identify(y, input=x))
"""
from __future__ import annotations

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import ops
    from ._diff import Diff, assert_close, diff
    from ._explain import Explanation, explain
    from ._figure import Figure, figure
    from ._identify import Match, Verdict, identify
    from ._record import Dump, record
    from ._show import compare, flush, show
    from ._values import load

__all__ = ["Diff", "Dump", "Error", "Explanation", "Figure", "Match", "Verdict", "assert_close", "compare", "diff", "explain", "figure",
           "flush", "identify", "load", "ops", "record", "show"]
__version__ = "0.3.0"

# Each is imported when it is first used, so that the fovea command starts without NumPy.
_HOMES = {"_diff": "Diff assert_close diff", "_explain": "Explanation explain", "_figure": "Figure figure",
          "_identify": "Match Verdict identify", "_record": "Dump record", "_show": "compare flush show", "_values": "load"}


class Error(ValueError):
    """Bad input. The message names the cause."""


def __getattr__(name: str) -> object:
    if name == "ops":
        return importlib.import_module(".ops", __name__)
    for home, names in _HOMES.items():
        if name in names.split():
            return globals().setdefault(name, getattr(importlib.import_module("." + home, __name__), name))
    raise AttributeError(f"module 'fovea' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
