"""A run's figures as Markdown, whose aligned tables read as well in a terminal."""

from collections.abc import Callable, Iterator, Sequence

from kcopilot.bench.results import Results, TaskResult
from kcopilot.bench.scores import COPY_TARGET, Level, Means, Section, score, sections
from kcopilot.memory.catalogue import one_line

_NAME_WIDTH, _REASON_WIDTH, _MOST_NAMED = 34, 240, 8
_UNKNOWN = "-"


def report(results: Results) -> str:
    found = sections(results)
    blocks = [block for section in found for block in _section(section, results)]
    if len({section.arm for section in found}) > 1:
        blocks += ["## Arms", _arms(found)]
    return "\n\n".join(blocks or ["There are no tasks in this run."]) + "\n"


def heading(section: Section, results: Results) -> str:
    conditions = results.conditions
    arm = "" if section.arm == "default" else f"{section.arm}: "
    who = f"{conditions.get('model') or conditions.get('proposer')}, {conditions.get('precision')}"
    return one_line(f"{arm}{who}, {_machine(section)}", 200)


def table(rows: Sequence[Sequence[str]], text_columns: Sequence[int] = (0,)) -> str:
    """The first row is the header."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i in text_columns else ":") for i, width in enumerate(widths)]

    def line(row: Sequence[str]) -> str:
        padded = ((cell.ljust if i in text_columns else cell.rjust)(widths[i]) for i, cell in enumerate(row))
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [cells[0], rule, *cells[1:]]))


def outcome(task: TaskResult) -> str:
    if task.degenerate:
        return "degenerate"
    if task.kernel:
        return "win" if task.kernel.beats_eager else "no gain"
    return "no kernel" if task.status == "finished" else task.status


def _machine(section: Section) -> str:
    if section.source is None:
        return "no task has been opened"
    how = "measured on" if section.source == "measured" else "ESTIMATED, not measured, for"
    return f"{how} {section.gpu} ({section.toolchain})"


def _section(section: Section, results: Results) -> Iterator[str]:
    yield f"## {heading(section, results)}"
    if section.scored:
        header = ["Task", "Result", "Evals", "ms", "Eager", "Compile", "Roofline", "Copy"]
        yield table([header, *map(_task_row, section.scored)], (0, 1))
        yield _levels(section.levels)
    ended = [task for task in section.tasks if task.status != "unfinished"]
    yield from _listed(
        "Degenerate, so left out of the figures", ended, lambda t: t.degenerate and "its output is constant"
    )
    yield from _listed("Wins by library calls alone, which the figures leave out", ended, _library_win)
    yield from _listed("Failed", ended, lambda task: task.status == "failed" and task.reason)
    yield from _listed("Warnings", ended, lambda task: " ".join(task.warnings))
    if seen := [task for task in ended if task.trained_on]:
        yield f"Not held out, as memory was trained on them: {_names(seen)}."
    if left := [task for task in section.tasks if task.status == "unfinished"]:
        yield f"Unfinished, so not in the figures: {len(left)} of {len(section.tasks)} ({_names(left)})."


def _task_row(task: TaskResult) -> list[str]:
    figures = score(task)
    shipped_ms = task.kernel.candidate_ms if task.kernel and figures.win else task.eager_ms
    return [
        one_line(task.task, _NAME_WIDTH),
        outcome(task),
        str(task.evaluations),
        _figure(shipped_ms, "{:.3g}"),
        _figure(figures.over_eager, "{:.2f}x"),
        _figure(figures.over_compile, "{:.2f}x"),
        _figure(figures.roofline_share, "{:.0%}"),
        _figure(figures.copy_share, "{:.0%}"),
    ]


_ROWS: dict[str, Callable[[Level], str]] = {
    "Tasks": lambda level: str(level.tasks),
    "Verified": lambda level: f"{level.verified:.0%}",
    "fast_1": lambda level: f"{level.fast_1:.0%}",
    "fast_2": lambda level: f"{level.fast_2:.0%}",
    "Over eager": lambda level: _both(level.over_eager, level),
    "Over torch.compile": lambda level: _both(level.over_compile, level),
    "Over the faster": lambda level: _both(level.over_faster, level),
    "Over eager, with library wins": lambda level: _both(level.over_eager_with_library, level),
    "Share of roofline": lambda level: _both(level.roofline_share, level, "{:.0%}"),
    "Share of copy bandwidth": lambda level: _both(level.copy_share, level, "{:.0%}"),
    f"At {COPY_TARGET:.0%} of it or more": lambda level: (
        f"{level.near_copy} of {level.copy_share.tasks}" if level.copy_share else _UNKNOWN
    ),
    "Evaluations": lambda level: f"{level.evaluations:,}",
    "Tokens": lambda level: f"{level.tokens:,}",
    "Dollars": lambda level: _figure(level.cost_usd, "{:.2f}"),
}


def _levels(levels: list[Level]) -> str:
    header = ["Means: geometric, arithmetic", *(one_line(level.level, _NAME_WIDTH) for level in levels)]
    return table([header, *([name, *map(cell, levels)] for name, cell in _ROWS.items())])


def _arms(found: list[Section]) -> str:
    shown = ["Tasks", "Verified", "Over eager", "Over the faster", "Evaluations", "Tokens", "Dollars"]
    rows = [
        [one_line(section.arm, 40), one_line(f"{section.source}, {section.gpu}", 60)]
        + [_ROWS[name](section.levels[-1]) for name in shown]
        for section in found
        if section.scored
    ]
    return table([["Arm", "Times", *shown], *rows], (0, 1))


def _both(means: Means | None, level: Level, form: str = "{:.2f}") -> str:
    if means is None:
        return _UNKNOWN
    some = "" if means.tasks == level.tasks else f" (of {means.tasks})"
    return f"{form.format(means.geometric)}, {form.format(means.arithmetic)}{some}"


def _figure(value: float | None, form: str) -> str:
    return _UNKNOWN if value is None else form.format(value)


def _library_win(task: TaskResult) -> str | None:
    return f"{task.library.speedup:.2f}x eager" if task.library and score(task).library_win else None


def _listed(title: str, tasks: list[TaskResult], why: Callable[[TaskResult], object]) -> Iterator[str]:
    if lines := [f"- {one_line(f'{task.task}: {why(task)}', _REASON_WIDTH)}" for task in tasks if why(task)]:
        yield "\n".join([f"{title}:", *lines])


def _names(tasks: list[TaskResult]) -> str:
    names = [one_line(task.task, _NAME_WIDTH) for task in tasks[:_MOST_NAMED]]
    return ", ".join(names + ["…"] * (len(tasks) > _MOST_NAMED))
