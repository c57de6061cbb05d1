"""What a run stores about each task, and how the results of several runs merge."""

import json
import os
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from kcopilot.bench.suite import natural
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import SMALLEST_GAIN
from kcopilot.core.record import Record
from kcopilot.core.task import TimeSource
from kcopilot.core.textfile import read_text
from kcopilot.memory.details import first_problem

FORMAT = 1
FILE_NAME = "results.json"
MAX_BYTES = 64 * 2**20

Positive = Annotated[float, Field(ge=1e-12, le=1e18)]


class Winner(Record):
    """A session's best, as timed again after the search, beside its baselines."""

    attempt: int
    candidate_ms: Positive
    eager_ms: Positive
    compile_ms: Positive | None = None
    interval: tuple[Positive, Positive] | None = None

    @property
    def speedup(self) -> float:
        return self.eager_ms / self.candidate_ms

    @property
    def beats_eager(self) -> bool:
        return (self.interval[0] if self.interval else self.speedup) > SMALLEST_GAIN


class TaskResult(Record):
    task: str
    level: str
    arm: str
    digest: str = ""
    """Of the task's source."""
    status: Literal["finished", "failed", "unfinished"] = "unfinished"
    reason: str | None = None
    database: str | None = None
    session: int | None = None
    site: str | None = None
    source: TimeSource | None = None
    gpu: str | None = None
    toolchain: str | None = None
    evaluations: int = 0
    tokens: int = 0
    cost_usd: Annotated[float, Field(allow_inf_nan=False)] | None = 0.0
    kernel: Winner | None = None
    library: Winner | None = None
    """The best candidate that is library calls alone."""
    eager_ms: Positive | None = None
    compile_ms: Positive | None = None
    roofline_ms: Positive | None = None
    bytes_to_move: Positive | None = None
    copy_gbs: Positive | None = None
    bottleneck: str | None = None
    degenerate: bool = False
    trained_on: bool = False
    """The gains that its memory began with were learned on it, among others."""
    warnings: list[str] = []
    ended_at: Annotated[float, Field(allow_inf_nan=False)] = 0.0


class Results(Record):
    kcopilot_bench: Literal[1] = 1
    conditions: dict[str, Any]
    """The settings that must be equal for results to be compared."""
    tasks: list[TaskResult]


def read_results(path: Path) -> Results:
    """`path` is a results file, or the folder of a run."""
    path = path / FILE_NAME if os.path.isdir(path) else path
    try:
        value = json.loads(read_text(path, "results file", MAX_BYTES), parse_constant=str)
    except (ValueError, RecursionError):
        value = None
    version = value.get("kcopilot_bench") if isinstance(value, dict) else None
    if version is None:
        raise UserError(
            f"{path} holds no results of `kcopilot bench`.", f"Name a folder of tasks, or a {FILE_NAME}."
        )
    if isinstance(version, int) and version > FORMAT:
        raise UserError(f"The results file {path} was written by a newer kcopilot.", "Upgrade kcopilot.")
    try:
        return Results.model_validate(value)
    except ValidationError as error:
        raise UserError(
            f"The results file {path} is not valid: {first_problem(error)}.", "Run it again."
        ) from None


def difference(one: dict[str, Any], other: dict[str, Any]) -> str | None:
    """For example `steps is 12 and 4`."""
    names = [name for name in one | other if one.get(name) != other.get(name)]
    return "; ".join(f"{name} is {one.get(name)} and {other.get(name)}" for name in names) or None


def merge(parts: Sequence[Results]) -> Results:
    """A task that was run twice on one kind of machine keeps its later result, never its better one."""
    for part in parts:
        if differs := difference(parts[0].conditions, part.conditions):
            raise UserError(f"The runs cannot be merged: {differs}.", "Report them one at a time.")
    everything = [task for part in parts for task in part.tasks]
    digests: dict[str, str] = {}
    for task in everything:
        if task.digest and digests.setdefault(task.task, task.digest) != task.digest:
            raise UserError(f"The runs have different versions of {task.task}.", "Report them one at a time.")
    finished = {(task.arm, task.task) for task in everything if task.status == "finished"}
    kept = {}
    for task in sorted(everything, key=lambda task: (task.status == "failed", task.ended_at)):
        if task.status == "finished":
            kept[task.arm, task.task, task.source, task.gpu, task.toolchain] = task
        elif (task.arm, task.task) not in finished:
            kept[task.arm, task.task, None, None, None] = task
    arms = list(dict.fromkeys(task.arm for task in everything))
    tasks = sorted(kept.values(), key=lambda task: (arms.index(task.arm), natural(task.task)))
    return Results(conditions=parts[0].conditions, tasks=tasks)


def write_whole(path: Path, content: str | bytes) -> None:
    """A kill or a full disk never leaves half a file."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"{path} cannot be written: {error.strerror}.", "Name another folder with --out."
        ) from None
