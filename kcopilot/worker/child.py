"""The judge's hold on one runner: requests under a time limit, capped output, and how it died."""

import json
import os
import select
import signal
import socket
import time
from typing import Any

from .locking import stepping_aside
from .nursery import Nursery
from .protocol import Json, Rejection

OUTPUT_LIMIT = 32 * 1024
REPLY_LIMIT = 16 * 2**20
STARTUP_SECONDS = 600.0
_FAILURES = ("wrong", "invalid", "build_error", "crashed", "out_of_memory", "unverified")
_COMPILING, _COMPILED = (json.dumps({"compiling": state}).encode() for state in (True, False))


class Child:
    """Its replies may be forged by the candidate, so they are parsed as data and never unpickled."""

    def __init__(self, nursery: Nursery) -> None:
        self._nursery = nursery
        self._socket, far_end = socket.socketpair()
        self._output, output = os.pipe()
        self._status, status = os.pipe()
        self._ticket: int | None = nursery.spawn(far_end.fileno(), output, status)
        for descriptor in (far_end.detach(), output, status):
            os.close(descriptor)
        self._head = self._tail = self._inbox = b""
        self._output_open = True
        self.limit(STARTUP_SECONDS)

    def limit(self, seconds: float, left: float | None = None) -> None:
        """Only time spent waiting for this child counts, not the judge's own work or its wait for the GPU."""
        self._limit, self.seconds_left = seconds, seconds if left is None else left

    def post(self, op: str, **arguments: Any) -> None:
        try:
            self._socket.settimeout(max(self.seconds_left, 0.1))
            self._socket.sendall(json.dumps({"op": op, **arguments}).encode() + b"\n")
        except OSError:
            raise self._death() from None

    def ask(self, op: str, **arguments: Any) -> Json:
        self.post(op, **arguments)
        return self.reply()

    def replied(self) -> bool:
        """Whether `reply` would return at once."""
        return b"\n" in self._inbox or self._wait(0)

    def reply(self) -> Json:
        while (line := self._line()) == _COMPILING:
            with stepping_aside():
                if self._line() != _COMPILED:
                    raise forgery()
            self.post("go on")
        return _parse(line)

    def output(self) -> str:
        """What the child printed: the start and the end of it."""
        for _ in range(16):
            if not self._output_open or not select.select([self._output], [], [], 0)[0]:
                break
            self._drain()
        gap = b"\n[output cut]\n" if len(self._tail) == OUTPUT_LIMIT else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def close(self) -> None:
        self.stop()
        self._socket.close()
        os.close(self._output)
        os.close(self._status)

    def stop(self) -> None:
        if self._ticket is not None:
            self._nursery.stop(self._ticket)
            self._ticket = None

    def _line(self) -> bytes:
        while b"\n" not in self._inbox:
            if self.seconds_left <= 0:
                raise Rejection(
                    "timeout",
                    f"It did not finish within {self._limit:g} s and was stopped. Look for a loop that never "
                    "ends or a tile too large to compile, or raise --timeout.",
                )
            if self._wait(self.seconds_left):
                self._receive()
        line, _, self._inbox = self._inbox.partition(b"\n")
        return line

    def _wait(self, seconds: float) -> bool:
        started = time.monotonic()
        watched = [self._socket.fileno()] + [self._output] * self._output_open
        ready = select.select(watched, [], [], seconds)[0]
        if self._output in ready:
            self._drain()
        self.seconds_left -= time.monotonic() - started
        return self._socket.fileno() in ready

    def _receive(self) -> None:
        try:
            data = self._socket.recv(2**20)
        except ConnectionResetError:
            data = b""
        if not data:
            raise self._death()
        self._inbox += data
        if len(self._inbox) > REPLY_LIMIT:
            raise forgery()

    def _drain(self) -> None:
        data = os.read(self._output, 2**20)
        self._output_open = bool(data)
        room = OUTPUT_LIMIT - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-OUTPUT_LIMIT:]

    def _death(self) -> Rejection:
        self.stop()
        code = int(os.read(self._status, 16) or -signal.SIGKILL)
        if code >= 0:
            return Rejection("crashed", f"Its process exited with status {code} before it gave a result.")
        cause = signal.strsignal(-code) or f"signal {-code}"
        hint = " The system does that when memory runs out." if code == -signal.SIGKILL else ""
        return Rejection("crashed", f"Its process died: {cause}.{hint}")


def forgery() -> Rejection:
    return Rejection("invalid", "It wrote to the channel between its runner and the judge.")


class _Reply(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        raise forgery()


def _parse(line: bytes) -> Json:
    try:
        reply = json.loads(line)
        if "result" in reply:
            return _Reply(reply["result"])
        failure = reply["rejection"]
        if failure["verdict"] not in _FAILURES:
            raise ValueError(failure["verdict"])
        number = None if failure["line"] is None else int(failure["line"])
        rejection = Rejection(failure["verdict"], str(failure["message"]), number, str(failure["log"]))
        rejection.out_of_bounds = failure.get("out_of_bounds") is True
    except (ValueError, TypeError, KeyError, RecursionError):
        raise forgery() from None
    raise rejection
