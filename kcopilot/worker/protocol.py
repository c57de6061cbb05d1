"""JSON lines between processes, and the two ways in which a request can fail."""

import json
import os
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

CANDIDATE_FILE = "kernel.py"
TASK_FILE = "<task>"


class TaskError(Exception):
    """The task cannot be used. The arguments are the cause and the remedy."""


class Rejection(Exception):
    """Ends an evaluation with a verdict other than a match."""

    def __init__(
        self, verdict: str, message: str, line: int | None = None, log: str = "", out_of_bounds: bool = False
    ) -> None:
        """`out_of_bounds` marks a stray access, which is a fault at whatever sizes it happened."""
        super().__init__(message)
        self.verdict, self.message, self.line, self.log = verdict, message, line, log
        self.out_of_bounds = out_of_bounds

    def amended(self, sentence: str, verdict: str | None = None) -> "Rejection":
        message = f"{self.message.removesuffix('.')}. {sentence}"
        return Rejection(verdict or self.verdict, message, self.line, self.log, self.out_of_bounds)

    def as_json(self) -> Json:
        return {key: getattr(self, key) for key in ("verdict", "message", "line", "log", "out_of_bounds")}


def send(descriptor: int, message: Json) -> None:
    data = json.dumps(message).encode() + b"\n"
    while data:
        data = data[os.write(descriptor, data) :]


def messages(descriptor: int) -> Iterator[Json]:
    """Each message of a trusted sender, until it hangs up."""
    with open(descriptor, "rb", closefd=False) as stream:
        for line in stream:
            yield json.loads(line)
