"""Finds and runs the fovea program. Qt lives only there, so it cannot clash with a script's own."""
from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlparse

from . import Error

BUNDLED = Path(__file__).parent / "bin/fovea"


def _package_sources() -> list[Path]:
    """Where this package is, and the folder that pip installed it from."""
    from importlib import metadata  # Slow to import, and seldom needed.

    sources = [Path(__file__).resolve().parent.parent]
    try:
        url = urlparse(json.loads(metadata.distribution("fovea").read_text("direct_url.json") or "{}").get("url", ""))
    except metadata.PackageNotFoundError:
        return sources
    return sources + [Path(unquote(url.path))] if url.scheme == "file" else sources


def program() -> str:
    """FOVEA_PROGRAM; or else the wheel's own; or else fovea on the path; or else the build in the checkout that this package came from."""
    named = os.environ.get("FOVEA_PROGRAM")
    if not named and BUNDLED.exists():
        return str(BUNDLED)
    built = [str(source.parent.parent / "build/release/bin/fovea") for source in _package_sources()
             if source.parts[-2:] == ("app", "python")]
    for candidate in [named] if named else ["fovea", *built]:
        found = shutil.which(candidate)
        if found:
            return found
    raise FileNotFoundError(f"the program {named or 'fovea'} was not found; "
                            "install it, or set FOVEA_PROGRAM to its path")


def environment() -> dict[str, str]:
    # Importing OpenCV points these at its own Qt 5, which would stop the window.
    return {name: value for name, value in os.environ.items()
            if name not in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR")}


def run_program(*words: str) -> str:
    """Gives what it prints, or raises its refusal."""
    with subprocess.Popen([program(), *words], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          env=environment(), errors="surrogateescape", encoding="utf-8") as process:
        try:
            out, said = process.communicate()
        except BaseException:
            process.send_signal(signal.SIGTERM)  # It then takes its unfinished file away.
            raise
    if process.returncode != 0:
        raise Error(said.replace("fovea: ", "", 1).strip() or f"the program ended with status {process.returncode}")
    return out
