"""Shows how far long work has come, where somebody is looking."""
from __future__ import annotations

import sys


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def show(share: float) -> None:
    _write(f"\rfovea: {share:4.0%}")


def clear() -> None:
    _write("\r" + " " * 11 + "\r")


def _write(text: str) -> None:
    if sys.stderr and (sys.stderr.isatty() or in_notebook()):
        print(text, end="", file=sys.stderr, flush=True)
