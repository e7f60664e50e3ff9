"""A thread that sends the newest frame of each name, and drops those that the window had no time for."""
from __future__ import annotations

import atexit
import json
import logging
import os
import socket
import struct
import threading
import time
from typing import NamedTuple

from . import _window
from ._values import Values

PROTOCOL = 1
SECONDS_BETWEEN_STARTS = 10
log = logging.getLogger("fovea")


class Frame(NamedTuple):
    view: str
    tensors: dict[str, Values]
    parameters: dict[str, str]


class Sender:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[tuple[str, ...], Frame] = {}
        self._sending = False
        self._failed = False
        self._channel: socket.socket | None = None
        self._shown: dict[tuple[str, ...], object] = {}
        self._next_start = 0.0
        # Here rather than on the thread, so that the first call raises what the user has to mend.
        self._channel = _window.connect()
        if not self._channel:
            _window.program()
        threading.Thread(target=self._run, name="fovea", daemon=True).start()

    def post(self, frame: Frame) -> None:
        with self._changed:
            self._waiting[tuple(frame.tensors)] = frame
            self._changed.notify_all()

    def flush(self, timeout: float) -> bool:
        with self._changed:
            done = self._changed.wait_for(lambda: not self._waiting and not self._sending, timeout)
            failed, self._failed = self._failed, False
        return done and not failed

    def _run(self) -> None:
        while True:
            with self._changed:
                self._sending = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting)
                frame = self._waiting.pop(next(iter(self._waiting)))
                self._sending = True
            try:
                answer = self._deliver(frame)
            except OSError as error:
                answer = str(error)
            if answer != "ok":
                self._failed = True
                if answer:
                    log.warning("fovea: %s", answer)

    def _deliver(self, frame: Frame) -> str:
        """The window's answer; empty where an earlier failure has said it all."""
        answer = self._send(self._channel, frame) if self._channel else ""
        if answer or time.monotonic() < self._next_start:
            return answer
        self._shown.clear()
        self._next_start = time.monotonic() + SECONDS_BETWEEN_STARTS
        self._channel = _window.connect_or_start()
        self._next_start = 0
        return self._send(self._channel, frame) or "the window closed before it had the tensor"

    def _send(self, channel: socket.socket, frame: Frame) -> str:
        names, look = tuple(frame.tensors), (frame.view, frame.parameters)
        header = json.dumps({
            "fovea": PROTOCOL, "view": frame.view, "first": self._shown.get(names) != look, "parameters": frame.parameters,
            "tensors": [{"name": name, "dtype": values.dtype, "shape": ",".join(map(str, values.array.shape))}
                        for name, values in frame.tensors.items()]}).encode()
        self._shown[names] = look
        try:
            channel.sendall(struct.pack("<I", len(header)) + header, socket.MSG_NOSIGNAL)
            for values in frame.tensors.values():
                if values.array.size:
                    channel.sendall(values.array.reshape(-1).view("u1").data, socket.MSG_NOSIGNAL)
        except ConnectionError:
            pass  # A window that refuses a tensor stops reading it, and its answer says why.
        try:
            with channel.makefile("rb") as answers:
                answer = answers.readline().decode(errors="replace").strip()
        except ConnectionError:
            answer = ""
        if not answer:
            channel.close()
            self._channel = None
        return answer


_senders: dict[int, Sender] = {}
_making = threading.Lock()


def sender() -> Sender:
    """One a process, since a forked child inherits no thread."""
    with _making:
        if os.getpid() not in _senders:
            _senders[os.getpid()] = Sender()
        return _senders[os.getpid()]


@atexit.register
def _finish() -> None:
    if os.getpid() in _senders:
        _senders[os.getpid()].flush(_window.SECONDS_TO_START)
