"""One supervisor and its worker, and the JSON lines to and from them."""

import contextlib
import json
import queue
import signal
import threading
import time
from typing import Any

from kcopilot.core.errors import KcopilotError, SiteLostError, UserError, WorkerError
from kcopilot.evaluation.connection import PASSED_VARIABLES, LinkDownError, OnStage, UnusableSiteError
from kcopilot.evaluation.sites.bundle import boot_line, bundle
from kcopilot.evaluation.sites.routes import Route, last_line

MARK = "@kcopilot@"
BEAT_SECONDS = 3.0
SILENCE_SECONDS = 30.0
"""After this the client takes a far link for dead. The far end waits twice as long, then ends the worker."""
STARTUP_SECONDS = 120.0
_EXIT_SECONDS = 5.0
_SHUTDOWN = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP)

_open: set["Link"] = set()


def open_links() -> list["Link"]:
    return list(_open)


class Link:
    """The far end leaves when its input closes, so it cannot outlive this process however that ends."""

    def __init__(
        self, name: str, route: Route, device: str | None = None, replaces: str | None = None
    ) -> None:
        """`replaces` is the `far_end` of an earlier link, which is ended first."""
        self.name, self.route = name, route
        self.far_end = replaces
        self._pipe = route.open()
        self._inbox: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._heard, self._greeted = time.monotonic(), False
        self._reading: dict[str, Any] | None = None
        self._outbox.put(boot_line())
        self._post(
            mark=MARK,
            passed=PASSED_VARIABLES,
            device=device,
            replaces=replaces,
            beat=BEAT_SECONDS,
            patience=2 * SILENCE_SECONDS if route.is_far else None,
            bundle=bundle(),
        )
        for job in (self._write, self._read):
            threading.Thread(target=job, name="kcopilot-link", daemon=True).start()
        _open.add(self)

    def request(self, op: str, on_stage: OnStage = None, **arguments: Any) -> Any:
        self._post(op=op, **arguments)
        while True:
            match self._receive():
                case {"result": result}:
                    return result
                case {"stage": stage} if on_stage is not None:
                    on_stage(stage)
                case {"task_error": words}:
                    raise UserError(*words)
                case {"unusable": [cause, remedy]}:
                    where = f"On {self.route.place}, " if self.route.is_far else ""
                    raise UnusableSiteError(where + cause, remedy)
                case {"gone": [cause, remedy]}:
                    raise SiteLostError(cause, remedy)
                case {"down": [cause, remedy]}:
                    raise LinkDownError(cause, remedy)
                case {"worker_error": trace}:
                    raise WorkerError(f"The worker failed: {_last_lines(trace)}")
                case {"exited": status, "log": log}:
                    kind = LinkDownError if self.route.is_far and status in _SHUTDOWN else WorkerError
                    raise kind(f"The worker stopped with status {status}. {_last_lines(log)}".strip())

    def gpu_reading(self) -> dict[str, Any] | None:
        """The answer to the previous call, so that it never waits."""
        if not self._greeted or time.monotonic() - self._heard > 2 * BEAT_SECONDS:
            return None
        self._post(op="gpu_reading")
        return self._reading

    def close(self) -> None:
        _open.discard(self)
        self._outbox.put(None)
        self._pipe.end(_EXIT_SECONDS if self._greeted else 0.5)

    def _post(self, **message: Any) -> None:
        self._outbox.put(json.dumps(message).encode() + b"\n")

    def _receive(self) -> dict[str, Any]:
        while True:
            try:
                message = self._inbox.get(timeout=BEAT_SECONDS)
            except queue.Empty:
                limit = SILENCE_SECONDS if self._greeted else STARTUP_SECONDS
                if self.route.is_far and time.monotonic() - self._heard > limit:
                    self._pipe.end(0)
                    raise LinkDownError(
                        f"{self.route.place} did not answer for {limit:g} s.",
                        "Check the machine and the network.",
                    ) from None
                continue
            if message is None:
                self._inbox.put(None)
                raise self._ending()
            return message

    def _ending(self) -> KcopilotError:
        words, status = self._pipe.end(_EXIT_SECONDS), self._pipe.status
        if self not in _open:
            return WorkerError("The worker was stopped.")
        if not self._greeted:
            return self.route.failure(status, words)
        if self.route.is_far:
            return LinkDownError(f"The link broke: {last_line(words, status)}")
        return WorkerError(f"The worker stopped with status {status}. {_last_lines(words)}".strip())

    def _write(self) -> None:
        with contextlib.suppress(OSError):  # A far end that is gone shows as the end of its output.
            while (data := self._next_to_send()) is not None:
                self._pipe.send(data)
        with contextlib.suppress(OSError):
            self._pipe.stop_sending()

    def _next_to_send(self) -> bytes | None:
        try:
            return self._outbox.get(timeout=BEAT_SECONDS)
        except queue.Empty:
            return b"\n"

    def _read(self) -> None:
        unfinished = bytearray()
        # A message that cannot be parsed was damaged on its way, and ends the link.
        with contextlib.suppress(OSError, ValueError):
            while data := self._pipe.receive():
                if self._greeted:
                    self._heard = time.monotonic()
                unfinished += data
                if b"\n" in data:
                    *lines, unfinished = unfinished.split(b"\n")
                    for _noise, mark, text in (line.partition(MARK.encode()) for line in lines):
                        if mark:
                            self._sort(json.loads(text))
        self._inbox.put(None)

    def _sort(self, message: dict[str, Any]) -> None:
        if "hello" in message:
            self._heard, self._greeted, self.far_end = time.monotonic(), True, message["hello"]
        elif "gpu_reading" in message:
            self._reading = message["gpu_reading"]
        elif "beat" not in message:
            self._inbox.put(message)


def _last_lines(text: str) -> str:
    return "\n".join(text.strip().splitlines()[-12:])
