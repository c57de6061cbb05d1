"""The top of the screen: the task and its best result, who proposes, and what is happening now."""

import time
from collections.abc import Iterator

from textual.content import Content

from kcopilot.agent import History, advise
from kcopilot.core.session import CRITICS, Session
from kcopilot.tui import figures
from kcopilot.tui.live.snapshot import Phase, Snapshot
from kcopilot.tui.panes.compiler import REASON_LENGTH
from kcopilot.tui.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    WARN,
    Block,
    Part,
    badge,
    first_that_fits,
    joined,
    line,
    note,
    paragraph,
    shorten,
    spread,
)
from kcopilot.tui.widgets.page import Page

_SPINNER = "◐◓◑◒"
_FRAME_SECONDS = 0.25
_PIPELINE = ("write", "build", "check", "time", "profile")
_OTHER_STAGES = {
    "open": "starting the worker, which loads torch and traces the task",
    "remeasure": "timing #{} again, as it may be the best",
    "ncu": "running Nsight Compute on #{}",
    "baseline": "comparing #{} with the baselines once more",
}
_COLOURS: dict[Phase, str] = {"running": ACCENT, "finished": GOOD, "failed": BAD}
_SHORT_DTYPES = {"float32": "fp32", "float16": "fp16", "bfloat16": "bf16", "float64": "fp64"}


class Header(Page):
    def __init__(self) -> None:
        super().__init__(focusable=False)
        self._snapshot: Snapshot | None = None
        self.show([paragraph(("kcopilot", f"bold {ACCENT}")), note("Opening the session…")])

    def on_mount(self) -> None:
        self.set_interval(_FRAME_SECONDS, self._spin)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.show([_headline(snapshot.history), _proposer(snapshot.session.options.why), _status(snapshot)])

    def _spin(self) -> None:
        if self._snapshot and (self._snapshot.busy or self._snapshot.stage):
            self.show_snapshot(self._snapshot)


def _headline(history: History) -> Block:
    session = history.session

    def rows(width: int) -> Iterator[Content]:
        name, machine = line((shorten(session.task.name, width // 4), "bold")), _machine(session)
        brand = line(("kcopilot  ", f"bold {ACCENT}"))
        lefts = [
            brand + joined([name, _inputs(session), machine]),
            brand + joined([name, machine]),
            joined([name, machine]),
        ]
        best = first_that_fits(width - lefts[-1].cell_length - 2, *_best(history))
        yield from spread(first_that_fits(width - best.cell_length - 2, *lefts), best)(width)

    return rows


def _inputs(session: Session) -> Part | None:
    first = next(filter(None, session.spec.inputs), None) if session.spec else None
    if first is None:
        return None
    return f"{'×'.join(map(str, first.shape))} {_SHORT_DTYPES.get(first.dtype, first.dtype)}".strip()


def _machine(session: Session) -> Part | None:
    machine = session.machine
    if machine and machine.source == "estimated":
        return f"no GPU: ~times are {machine.gpu.name} estimates", WARN
    return machine.gpu.name if machine else None


def _best(history: History) -> list[Content]:
    """Wordiest first."""
    best = history.best
    if best is None or best.timing is None:
        return [line(("no verified kernel yet", MUTED)), line(("no best yet", MUTED))]
    timing = best.timing
    name = line(("★ ", GOOD), f"#{best.number} ")
    eager = line((figures.ratio(timing.speedup, timing.source), f"bold {GOOD if timing.beats() else WARN}"))
    rivals = [eager + " eager"]
    if timing.compile_ms:
        rivals.append(line(figures.ratio(timing.compile_ms / timing.candidate_ms, timing.source), " compile"))
    time_taken = figures.duration(timing.candidate_ms, timing.source)
    return [name + joined([time_taken, *rivals]), name + joined(rivals), name + rivals[0], name + eager]


def _proposer(why: str) -> Block:
    """It drops its article where that saves a row."""
    terse = why.removeprefix("The ")
    return lambda width: note(why if len(why) <= width else terse[:1].upper() + terse[1:])(width)


def _status(snapshot: Snapshot) -> Block:
    history, phase = snapshot.history, snapshot.phase
    label = badge(phase.upper(), _COLOURS.get(phase, WARN))
    steps = f"step {len(history.steps)}/{history.session.options.steps}"
    elsewhere = ("run by another process", MUTED) if snapshot.driven_elsewhere else None
    doing = _activity(snapshot) if snapshot.busy or snapshot.stage else _outcome(snapshot)
    return paragraph(joined([steps, figures.cost(history), elsewhere, doing]), lead=label + " ")


def _activity(snapshot: Snapshot) -> Content:
    stage, draft = snapshot.stage, snapshot.draft
    spinner = _SPINNER[int(time.monotonic() / _FRAME_SECONDS) % len(_SPINNER)]
    seconds = int(time.time() - stage.at) if stage else 0
    elapsed = (f"  {seconds} s" if seconds > 1 else "", MUTED)
    if stage and stage.text not in _PIPELINE:
        doing = _OTHER_STAGES[stage.text].format(stage.attempt) if stage.text in _OTHER_STAGES else stage.text
        return line((f"{spinner} ", ACCENT), doing, elapsed)
    if draft and draft.call.plan.role in CRITICS:
        return line((f"{spinner} ", ACCENT), "reviewing the last steps")
    now = _PIPELINE.index(stage.text) if stage else int(snapshot.history.unjudged is not None)
    done = [line(("✓ ", GOOD), name) for name in _PIPELINE[:now]]
    ahead = [(name, MUTED) for name in _PIPELINE[now + 1 :]]
    return line(joined([*done, (f"{spinner} {_PIPELINE[now]}", f"bold {ACCENT}"), *ahead], " › "), elapsed)


def _outcome(snapshot: Snapshot) -> Content:
    session = snapshot.session
    reason = session.reason or ""
    match snapshot.phase:
        case "finished":
            source = session.machine.source if session.machine else "measured"
            advice, colon, grounds = figures.marked(advise(snapshot.history), source).partition(":")
            return line((advice + colon, "bold"), grounds, " ", (reason, MUTED))
        case "failed":
            rest = "The Compiler pane has it all." if len(reason) > REASON_LENGTH else None
            return joined([(shorten(reason, REASON_LENGTH), BAD), rest, "Space tries again."])
        case "waiting":
            return line(f"{reason} Answer it with `kcopilot reply {session.id} FILE`.")
        case _:
            return line("Space resumes, and n takes one step.")
