"""A check set against the goal, and its figures beside the starter's, the solution's and recorded ones."""

from collections.abc import Iterator, Mapping

from textual.content import Content

from kcopilot.core.evaluation import Evaluation, KernelProfile, Verdict
from kcopilot.learn.goal import FIGURES, Figure
from kcopilot.learn.recorded import Recording
from kcopilot.store.progress import Check
from kcopilot.tui import figures
from kcopilot.tui.course.desk import Desk
from kcopilot.tui.text import (
    BAD,
    GOOD,
    MUTED,
    WARN,
    Block,
    Part,
    badge,
    cell,
    joined,
    line,
    note,
    paragraph,
    shorten,
)

_NAMES = {"starter": "the starter", "yours": "your kernel", "solution": "the solution"}
_STAGES = {
    "open": "starting the evaluator",
    "build": "compiling",
    "check": "comparing with PyTorch",
    "time": "timing",
    "profile": "profiling",
}
_OUTCOMES = {
    Verdict.CORRECT: "is correct",
    Verdict.NO_KERNEL: "leaves the work to PyTorch",
    Verdict.WRONG: "is wrong",
    Verdict.INVALID: "interferes with the measurement",
    Verdict.BUILD_ERROR: "does not compile",
    Verdict.CRASHED: "crashed",
    Verdict.TIMEOUT: "ran out of time",
    Verdict.OUT_OF_MEMORY: "ran out of memory",
    Verdict.UNVERIFIED: "cannot be run here",
}
_EAGER = "PyTorch"
_MESSAGE_LENGTH = 1200
_KERNELS_SHOWN = 4
_GAP = Content("  ")


def headline(desk: Desk, *, reviewing: bool) -> Content | None:
    """For the pane's title, where it stays in sight."""
    if desk.running:
        kernel, stage = desk.running
        return line((f"checking {_NAMES[kernel]}: {_STAGES.get(stage, stage)}…", WARN))
    if desk.latest and desk.latest.source != desk.draft and not reviewing:
        return line(("from before your last edit", WARN))
    return None


def result(desk: Desk, *, reviewing: bool) -> Iterator[Block]:
    check = None if reviewing else desk.latest
    if desk.failure:
        yield paragraph((shorten(desk.failure, _MESSAGE_LENGTH), BAD), lead=("No verdict. ", f"bold {BAD}"))
    if check:
        yield from _verdict(desk, check)
    elif not desk.checks and not desk.failure:
        yield note(
            "The first check takes longest, while PyTorch loads."
            if desk.running
            else "Nothing is checked yet."
        )
    yield from _comparison(desk)
    if check:
        kernels = check.evaluation.profile.kernels if check.evaluation.profile else []
        yield from (_resources(kernel) for kernel in kernels[:_KERNELS_SHOWN] if kernel.own)
        yield from (paragraph((shorten(text, _MESSAGE_LENGTH), WARN)) for text in check.evaluation.warnings)


def _verdict(desk: Desk, check: Check) -> Iterator[Block]:
    evaluation, goal = check.evaluation, desk.lesson.goal
    whose = _NAMES["starter" if check.source == desk.lesson.starter else "yours"].capitalize()
    if goal.met_by(evaluation):
        yield paragraph(badge("GOAL MET", GOOD), f" {whose} passes. The review is in step 4.")
    else:
        outcome = (_OUTCOMES[evaluation.verdict], figures.verdict_colour(evaluation.verdict))
        rest = ", but misses the goal." if evaluation.verdict is Verdict.CORRECT else "."
        yield paragraph(badge("NOT YET", WARN), f" {whose} ", outcome, rest)
    if evaluation.verdict is not Verdict.CORRECT:
        place = f"Line {evaluation.line}: " if evaluation.line else ""
        yield paragraph((place, "bold"), shorten(figures.cause(evaluation), _MESSAGE_LENGTH))
        return
    for bound in goal.bounds:
        figure, sign = FIGURES[bound.figure], ("✓ ", GOOD) if bound.holds(evaluation) else ("✗ ", BAD)
        value = figure.written(evaluation) or "not known on this machine"
        yield paragraph(f"{figure.label} ", (value, "bold"), (f"  (goal: {bound.range})", MUTED), lead=sign)


def _comparison(desk: Desk) -> Iterator[Block]:
    here: dict[str, Evaluation] = {kernel: check.evaluation for kernel, check in desk.checks.items()}
    recording = desk.recording if isinstance(desk.recording, Recording) else None
    there = {"starter": recording.starter, "solution": recording.solution} if recording else {}
    shown = list({bound.figure: FIGURES[bound.figure] for bound in desk.lesson.goal.bounds}.values())
    has_times = any(evaluation.timing for evaluation in here.values())
    names = [name for name in _NAMES if name in there or (has_times and name in here)] + [_EAGER]
    machine = next((check.machine for check in desk.checks.values()), None)

    def table(width: int) -> Iterator[Content]:
        sides = [[cell(line(name), len("solution")) for name in ("", "", *names)]]
        if machine and has_times:
            how = "estimated for" if machine.source == "estimated" else "measured on"
            sides.append(_side(f"{how} {_short(machine.gpu.name)}", names, here, shown))
        if recording:
            room = width - sum(side[0].cell_length + 3 for side in sides)
            caption = f"recorded on {_short(recording.gpu)}"
            choices = [
                _side(caption, names, there, some) for some in (shown, [f for f in shown if f.timed], [])
            ]
            sides.append(next((side for side in choices if side[0].cell_length <= room), choices[-1]))
        return (line((" │ ", "$foreground 20%")).join(row) for row in zip(*sides, strict=True))

    if has_times or recording:
        yield table
    if recording:
        yield note(f"Recorded earlier on {recording.gpu}, with {recording.toolchain}.")
    elif has_times and machine and machine.source == "estimated":
        yield note(f"~ is not measured. {desk.recording}")


def _side(
    caption: str, names: list[str], evaluations: Mapping[str, Evaluation], shown: list[Figure]
) -> list[Content]:
    """A caption, the columns' titles and a row for each name, all of one width."""
    titles: list[Part] = [(title, MUTED) for title in ("time", *(figure.label for figure in shown))]
    grid = [list(map(line, row)) for row in (titles, *(_cells(name, evaluations, shown) for name in names))]
    widths = [max(item.cell_length for item in column) for column in zip(*grid, strict=True)]
    rows = [_GAP.join(cell(item, widths[i], right=True) for i, item in enumerate(row)) for row in grid]
    width = max(rows[0].cell_length, len(caption))
    return [cell(line((caption, "bold")), width), *(cell(row, width) for row in rows)]


def _cells(name: str, evaluations: Mapping[str, Evaluation], shown: list[Figure]) -> list[Part]:
    empty: list[Part] = [""] * len(shown)
    if name == _EAGER:
        timing = next((each.timing for each in evaluations.values() if each.timing), None)
        return [figures.duration(timing.eager_ms, timing.source) if timing else "", *empty]
    evaluation = evaluations.get(name)
    if evaluation is None:
        return ["", *empty]
    if evaluation.timing is None:
        return [figures.verdict_label(evaluation.verdict), *empty]
    time = figures.duration(evaluation.timing.candidate_ms, evaluation.timing.source)
    values = [time, *(figure.written(evaluation) or "-" for figure in shown)]
    return [(value, "bold" if name == "yours" else "") for value in values]


def _resources(kernel: KernelProfile) -> Block:
    facts = [
        kernel.blocks and figures.counted(kernel.blocks, "program"),
        kernel.registers and figures.counted(kernel.registers, "register"),
        kernel.spill_bytes and f"{kernel.spill_bytes:,} B spilled",
        kernel.shared_bytes and f"{figures.size(kernel.shared_bytes)} shared",
    ]
    return paragraph(joined(fact or None for fact in facts), lead=(f"{shorten(kernel.name, 24)}: ", MUTED))


def _short(gpu: str) -> str:
    """`NVIDIA H100 80GB HBM3` is `H100`: the words up to the first with a digit."""
    words = gpu.removeprefix("NVIDIA ").removeprefix("GeForce ").split()
    end = next((index for index, word in enumerate(words) if any(map(str.isdigit, word))), len(words))
    return shorten(" ".join(words[: end + 1]), 12)
