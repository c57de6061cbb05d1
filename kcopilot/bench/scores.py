"""The figures of a task and of a level. A task is scored by what would be shipped: its win, or else eager."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kcopilot.bench.results import Results, TaskResult
from kcopilot.core.record import Record
from kcopilot.core.task import TimeSource

ALL = "all"
COPY_TARGET = 0.85


class Score(Record):
    win: bool
    """A verified kernel of its own beats eager beyond noise."""
    library_win: bool
    """Library calls alone beat both eager and that kernel."""
    over_eager: float
    over_compile: float | None
    over_faster: float | None
    roofline_share: float | None
    copy_share: float | None


class Means(Record):
    geometric: float
    arithmetic: float
    tasks: int


class Level(Record):
    level: str
    tasks: int
    """Those that are scored: neither degenerate nor unfinished."""
    verified: float
    fast_1: float
    fast_2: float
    over_eager: Means
    over_compile: Means | None
    over_faster: Means | None
    over_eager_with_library: Means
    roofline_share: Means | None
    copy_share: Means | None
    near_copy: int
    """Memory-bound tasks at COPY_TARGET or more."""
    evaluations: int
    tokens: int
    cost_usd: float | None


@dataclass(frozen=True)
class Section:
    """One arm on one kind of machine. Nothing is averaged across sections."""

    arm: str
    source: TimeSource | None
    gpu: str | None
    toolchain: str | None
    tasks: list[TaskResult]

    @property
    def scored(self) -> list[TaskResult]:
        return [task for task in self.tasks if task.status != "unfinished" and not task.degenerate]

    @property
    def levels(self) -> list[Level]:
        groups = defaultdict(list)
        for task in self.scored:
            groups[task.level].append(task)
        whole = [_level(ALL, self.scored)] if len(groups) > 1 else []
        return [_level(name, tasks) for name, tasks in groups.items()] + whole


def score(task: TaskResult) -> Score:
    win = task.kernel if task.kernel and task.kernel.beats_eager else None
    over_eager = win.speedup if win else 1.0
    shipped_ms = win.candidate_ms if win else task.eager_ms
    over_compile = task.compile_ms / shipped_ms if task.compile_ms and shipped_ms else None
    copy_ms = task.bytes_to_move / task.copy_gbs / 1e6 if task.bytes_to_move and task.copy_gbs else None
    return Score(
        win=win is not None,
        library_win=bool(task.library and task.library.beats_eager and task.library.speedup > over_eager),
        over_eager=over_eager,
        over_compile=over_compile,
        over_faster=min(over_eager, over_compile) if over_compile else None,
        roofline_share=task.roofline_ms / shipped_ms if task.roofline_ms and shipped_ms else None,
        copy_share=copy_ms / shipped_ms if copy_ms and shipped_ms else None,
    )


def sections(results: Results) -> list[Section]:
    """A task that never opened has no machine. It counts against the first section of its arm."""
    first = {task.arm: task for task in reversed(results.tasks) if task.source}
    groups = defaultdict(list)
    for task in results.tasks:
        placed = task if task.source else first.get(task.arm, task)
        groups[task.arm, placed.source, placed.gpu, placed.toolchain].append(task)
    return [Section(*key, tasks) for key, tasks in groups.items()]


def as_json(results: Results) -> dict[str, Any]:
    """The stored results with their figures, which a later reading works out afresh."""
    levels = [
        {name: getattr(section, name) for name in ("arm", "source", "gpu", "toolchain")} | level.model_dump()
        for section in sections(results)
        for level in section.levels
    ]
    tasks = [
        task.model_dump(mode="json")
        | (dict.fromkeys(Score.model_fields) if task.status == "unfinished" else score(task).model_dump())
        for task in results.tasks
    ]
    complete = all(task.status != "unfinished" for task in results.tasks)
    head = results.model_dump(mode="json", exclude={"tasks"})
    return head | {"complete": complete, "levels": levels, "tasks": tasks}


def _level(name: str, tasks: list[TaskResult]) -> Level:
    scores = list(map(score, tasks))
    with_library = [
        task.library.speedup if task.library and each.library_win else each.over_eager
        for task, each in zip(tasks, scores, strict=True)
    ]
    costs = [task.cost_usd for task in tasks]
    return Level(
        level=name,
        tasks=len(tasks),
        verified=statistics.fmean(task.kernel is not None for task in tasks),
        fast_1=statistics.fmean(each.win for each in scores),
        fast_2=statistics.fmean(each.over_eager > 2 for each in scores),
        **{
            figure: _means(getattr(each, figure) for each in scores)
            for figure in ("over_eager", "over_compile", "over_faster", "roofline_share", "copy_share")
        },
        over_eager_with_library=_means(with_library),
        near_copy=sum((each.copy_share or 0) >= COPY_TARGET for each in scores),
        evaluations=sum(task.evaluations for task in tasks),
        tokens=sum(task.tokens for task in tasks),
        cost_usd=None if None in costs else round(sum(filter(None, costs)), 6),
    )


def _means(figures: Iterable[float | None]) -> Any:
    if known := [figure for figure in figures if figure is not None]:
        geometric = statistics.geometric_mean(known)
        return Means(geometric=geometric, arithmetic=statistics.fmean(known), tasks=len(known))
    return None
