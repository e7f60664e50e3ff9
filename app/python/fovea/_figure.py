"""Figures, which the program draws with no display."""
from __future__ import annotations

import functools
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from ._frames import VIEWS, Frame, frames_of
from ._parameters import parameter_text
from ._program import run_program
from ._values import is_path


class Figure:
    def __init__(self, shown: list[Frame] | Path, options: dict[str, Any]) -> None:
        self._shown = shown
        self._flags = [_flag(name, value) for name, value in options.items() if value is not None and (name != "numbered" or value)]
        self._png = b""

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .png, .svg or .pdf, or an animation as .gif."""
        self._render(self._flags, path)

    def _render(self, flags: list[str], path: str | os.PathLike[str]) -> None:
        words = ["render", *flags, f"--output={os.fspath(path)}"]
        if isinstance(self._shown, Path):
            run_program(*words, str(self._shown))
            return
        with tempfile.NamedTemporaryFile(prefix="fovea-") as messages:
            messages.writelines(part for frame in self._shown for part in frame.message(True))
            messages.flush()
            run_program(*words, "--shown", messages.name)

    def _repr_png_(self) -> bytes:
        if not self._png:
            with tempfile.TemporaryDirectory(prefix="fovea-") as folder:
                still = [flag for flag in self._flags if flag.split("=")[0] not in ("--sweep", "--from", "--to", "--frames", "--numbered")]
                self._render(still, folder + "/figure.png")
                self._png = Path(folder, "figure.png").read_bytes()
        return self._png

    def __repr__(self) -> str:
        return "<fovea.Figure: .save(path) writes it>"


def figure(x: Any, name: str = "tensor", glimpses: Any = None, **keywords: Any) -> Figure:
    """What `show` would open, or a saved workspace. It takes the keywords of `show` and the options of `fovea render`.

        fovea.figure(photo, attention=weights, width="85mm", columns=3).save("heads.pdf")
    """
    # Boxes have labels too, and `from` is a word of Python's.
    options = {key.rstrip("_"): keywords.pop(key) for key in list(keywords)
               if key.rstrip("_") in _render_options() and (key != "labels" or isinstance(keywords[key], bool))}
    if is_path(x) and Path(x).suffix == ".fovea" and glimpses is None and not keywords:
        made = Figure(Path(x).resolve(), options)
    else:
        views = {**{view: keywords.pop(view, None) for view in VIEWS}, "glimpses": glimpses}
        made = Figure(frames_of(x, name, views, keywords.pop("labels", None), keywords.pop("scores", None), keywords), options)
    made._repr_png_()  # So that a mistake is raised where it was made.
    return made


@functools.lru_cache(maxsize=None)
def _render_options() -> set[str]:
    return {name.replace("-", "_") for name in re.findall(r"^ +--([a-z-]+)", run_program("render", "--help"), re.MULTILINE)} - {"shown"}


def _flag(name: str, value: Any) -> str:
    if name == "numbered":
        return "--numbered"
    if name.endswith("_captions") and not is_path(value):
        value = ['"' + parameter_text(caption).replace('"', '""') + '"' for caption in value]
    return f"--{name.replace('_', '-')}={parameter_text(value)}"
