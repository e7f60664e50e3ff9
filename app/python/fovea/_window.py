"""Finds the window's socket, and starts the window when there is none."""
from __future__ import annotations

import fcntl
import os
import socket
import stat
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from ._program import environment, program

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


def has_display() -> bool:
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def is_open() -> bool:
    channel = connect()
    if channel:
        channel.close()
    return channel is not None


def connect_or_start() -> socket.socket:
    # The lock keeps processes that show at the same moment from starting a window each.
    with open(folder() / "starting", "w") as lock, tempfile.TemporaryFile() as errors:
        fcntl.flock(lock, fcntl.LOCK_EX)
        channel = connect()
        if channel:
            return channel
        # In a session of its own, so that Ctrl+C and the end of the script leave it open.
        window = subprocess.Popen([program(), "--empty"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                  stderr=errors, env=environment(), start_new_session=True)
        deadline = time.monotonic() + SECONDS_TO_START
        while window.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
            channel = connect()
            if channel:
                return channel
        errors.seek(0)
        said = errors.read().decode(errors="replace").replace("fovea: ", "", 1).strip()
        advice = "" if has_display() else '. Nor does fovea.figure(x).save("x.png"), which draws the same'
        raise ConnectionError(f"the window did not open: {said or 'it gave no reason'}{advice}")
