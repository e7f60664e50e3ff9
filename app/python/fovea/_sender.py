"""A thread that sends the newest frame of each name, and drops those that the window had no time for."""
from __future__ import annotations

import logging
import os
import socket
import threading
import time
from collections import deque

from . import _window
from ._frames import Frame
from ._program import program

SECONDS_BETWEEN_STARTS = 10
# So many calls within so many seconds are a loop.
LOOP_CALLS, LOOP_SECONDS = 5, 3
log = logging.getLogger("fovea")


class Sender:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[tuple[str, ...], Frame] = {}
        self._calls: deque[float] = deque(maxlen=LOOP_CALLS)
        self._sending = False
        self._failed = False
        self._shown: dict[tuple[str, ...], object] = {}
        self._closed_by_user = False
        self._next_start = 0.0
        self._last_warning = ""
        # Here rather than on the thread, so that the first call raises what the user has to mend.
        self._channel = _window.connect()
        if not self._channel:
            program()

    def post(self, frame: Frame) -> None:
        with self._changed:
            self._waiting[tuple(frame.tensors)] = frame
            self._calls.append(time.monotonic())
            if not self._sending:
                # No daemon, so that the last frame goes out before the process ends. It stops when nothing waits.
                threading.Thread(target=self._run, name="fovea", daemon=False).start()
                self._sending = True

    def flush(self, timeout: float) -> bool:
        with self._changed:
            done = self._changed.wait_for(lambda: not self._sending, timeout)
            failed, self._failed = self._failed, False
        return done and not failed

    def _run(self) -> None:
        while True:
            with self._changed:
                if not self._waiting:
                    self._sending = False
                    self._changed.notify_all()
                    return
                frame = self._waiting.pop(next(iter(self._waiting)))
                in_loop = len(self._calls) == LOOP_CALLS and self._calls[-1] - self._calls[0] < LOOP_SECONDS
            try:
                answer = self._deliver(frame, in_loop)
            except OSError as error:
                answer = str(error)
            self._failed |= answer != "ok"
            if answer not in ("ok", "", self._last_warning):
                log.warning("fovea: %s", answer)
            self._last_warning = answer or self._last_warning

    def _deliver(self, frame: Frame, in_loop: bool) -> str:
        """The window's answer; empty if the frame is dropped for lack of a window."""
        if self._channel:
            answer = self._send(self._channel, frame)
            if answer:
                return answer
            self._closed_by_user = in_loop
        self._closed_by_user &= in_loop
        self._channel = _window.connect()
        if not self._channel:
            # A window that sprang up again at the next frame could never be closed.
            if self._closed_by_user or time.monotonic() < self._next_start:
                return ""
            self._next_start = time.monotonic() + SECONDS_BETWEEN_STARTS
            self._channel = _window.connect_or_start()
            self._next_start = 0
        self._shown.clear()
        return self._send(self._channel, frame) or "the window closed before it had the tensor"

    def _send(self, channel: socket.socket, frame: Frame) -> str:
        names, look = tuple(frame.tensors), (frame.view, frame.parameters)
        try:
            answer = _exchange(channel, frame.message(self._shown.get(names) != look))
        except socket.timeout:
            answer = "the window does not answer"
        self._shown[names] = look if answer == "ok" else None
        if answer != "ok":
            channel.close()
            self._channel = None
        return answer


def _exchange(channel: socket.socket, parts: list[bytes | memoryview]) -> str:
    try:
        for part in parts:
            channel.sendall(part, socket.MSG_NOSIGNAL)
    except ConnectionError:
        pass  # A window that refuses a tensor stops reading it, and its answer says why.
    try:
        with channel.makefile("rb") as answers:
            return answers.readline().decode(errors="replace").strip()
    except ConnectionError:
        return ""


_senders: dict[int, Sender] = {}
_making = threading.Lock()


def sender() -> Sender:
    """One a process, since a forked child inherits no thread."""
    with _making:
        if os.getpid() not in _senders:
            _senders[os.getpid()] = Sender()
        return _senders[os.getpid()]
