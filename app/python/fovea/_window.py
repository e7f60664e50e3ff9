"""Finds the window's socket, and starts the window when there is none."""
from __future__ import annotations

import fcntl
import json
import os
import shutil
import socket
import stat
import struct
import subprocess
import tempfile
import time
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlparse

SECONDS_TO_START = 30
SECONDS_TO_ANSWER = 60


def folder() -> Path:
    """Refuses a folder that someone else could have put a socket in."""
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    path = Path(runtime, "fovea") if runtime else Path(f"/tmp/fovea-{os.geteuid()}")
    path.mkdir(mode=0o700, exist_ok=True)
    status = path.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{path} must be a folder that you own and that no one else can open")
    return path


def connect() -> socket.socket | None:
    path = folder() / "socket"
    channel = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    channel.settimeout(SECONDS_TO_ANSWER)
    if channel.connect_ex(str(path)) == 0:
        _, user, _ = struct.unpack("iII", channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        if user == os.geteuid():
            return channel
    channel.close()
    return None


def _package_sources() -> list[Path]:
    """Where this package is, and the folder that pip installed it from."""
    sources = [Path(__file__).resolve().parent.parent]
    try:
        url = urlparse(json.loads(metadata.distribution("fovea").read_text("direct_url.json") or "{}").get("url", ""))
    except metadata.PackageNotFoundError:
        return sources
    return sources + [Path(unquote(url.path))] if url.scheme == "file" else sources


def program() -> str:
    """FOVEA_PROGRAM; or else fovea on the path; or else the build in the checkout that this package came from."""
    named = os.environ.get("FOVEA_PROGRAM")
    built = [str(source.parent.parent / "build/release/bin/fovea") for source in _package_sources()
             if source.parts[-2:] == ("app", "python")]
    for candidate in [named] if named else ["fovea", *built]:
        found = shutil.which(candidate)
        if found:
            return found
    raise FileNotFoundError(f"no Fovea window is open, and the program {named or 'fovea'} was not found; "
                            "install it, or set FOVEA_PROGRAM to its path")


def connect_or_start() -> socket.socket:
    # The lock keeps processes that show at the same moment from starting a window each.
    with open(folder() / "starting", "w") as lock, tempfile.TemporaryFile() as errors:
        fcntl.flock(lock, fcntl.LOCK_EX)
        channel = connect()
        if channel:
            return channel
        # In a session of its own, so that Ctrl+C and the end of the script leave it open.
        window = subprocess.Popen([program(), "--empty"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                  stderr=errors, env=_window_environment(), start_new_session=True)
        deadline = time.monotonic() + SECONDS_TO_START
        while window.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
            channel = connect()
            if channel:
                return channel
        errors.seek(0)
        said = errors.read().decode(errors="replace").replace("fovea: ", "", 1).strip()
        raise ConnectionError(f"the window did not open: {said or 'it gave no reason'}")


def _window_environment() -> dict[str, str]:
    # Importing OpenCV points these at its own Qt 5, which would stop the window.
    return {name: value for name, value in os.environ.items()
            if name not in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR")}
