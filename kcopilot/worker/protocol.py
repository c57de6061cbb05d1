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

    def __init__(self, verdict: str, message: str, line: int | None = None, log: str = "") -> None:
        super().__init__(message)
        self.verdict, self.message, self.line, self.log = verdict, message, line, log

    def as_json(self) -> Json:
        return {"verdict": self.verdict, "message": self.message, "line": self.line, "log": self.log}


def send(descriptor: int, message: Json) -> None:
    data = json.dumps(message).encode() + b"\n"
    while data:
        data = data[os.write(descriptor, data) :]


def messages(descriptor: int) -> Iterator[Json]:
    """Each message of a trusted sender, until it hangs up."""
    with open(descriptor, "rb", closefd=False) as stream:
        for line in stream:
            yield json.loads(line)
