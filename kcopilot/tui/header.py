"""The top of the screen: the task and its best result, who proposes, and what is happening now."""

import time
from collections.abc import Iterator
from itertools import groupby

from textual.content import Content
from textual.style import Style

from kcopilot.agent import History, advise
from kcopilot.agent.history import CONFIRMATION
from kcopilot.core.session import CRITICS, Session
from kcopilot.tui import figures
from kcopilot.tui.live.snapshot import Phase, Position, Snapshot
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
_NARROW = 96
_WHY_LENGTH = 300
_PIPELINE = ("write", "build", "check", "time", "profile")
_OTHER_STAGES = {
    "open": "starting the worker, which loads torch and traces the task",
    "remeasure": "timing #{} again, as it may be the best",
    "sweep": "sweeping the launch parameters of #{}",
    "assembly": "compiling #{} to PTX and SASS",
    "reconnecting": "the connection dropped: reconnecting",
    "ncu": "running Nsight Compute on #{}",
    "baseline": "comparing #{} with the baselines once more",
}
_NOT_WRITING = {
    "planner": "planning the next step",
    "diagnoser": "diagnosing the failure",
    "explainer": "answering",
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
        history = snapshot.history
        second = _wishes(history) or _proposer(snapshot)
        status = _replay(snapshot, snapshot.position) if snapshot.position else [_status(snapshot)]
        self.show([_headline(history), second, *status])

    def _spin(self) -> None:
        if (now := self._snapshot) and now.busy and not now.position:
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
    assert session.spec
    count = len(session.spec.workloads)
    shape = figures.counted(count, "workload") if count > 1 else "×".join(map(str, first.shape))
    passes = " with backward" if session.options.judge.backward else ""
    return f"{shape} {_SHORT_DTYPES.get(first.dtype, first.dtype)}{passes}".strip()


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


def who_proposes(why: str) -> Block:
    """It drops its article where that saves a row."""
    why, terse = shorten(why, _WHY_LENGTH), shorten(why, _WHY_LENGTH).removeprefix("The ")
    return lambda width: note(why if len(why) <= width else terse[:1].upper() + terse[1:])(width)


def _proposer(snapshot: Snapshot) -> Block:
    """Where rows are dear it takes only one, and gives that up to the closing advice."""

    def rows(width: int) -> list[Content]:
        whole = list(who_proposes(snapshot.session.options.why)(width))
        if width >= _NARROW or snapshot.position:
            return whole
        return [] if snapshot.phase == "finished" else [first_that_fits(width, Content(" ").join(whole))]

    return rows


def _wishes(history: History) -> Block | None:
    """What the engineer has asked for and still stands."""
    hints, options = history.hints, history.session.options
    more = f" (+{len(hints) - 1})" if len(hints) > 1 else ""
    wishes = [
        line(("skill ", MUTED), history.forced_skill) if history.forced_skill else None,
        line(("branch from ", MUTED), f"#{history.branch}") if history.branch else None,
        "each paid call is confirmed" if options.confirm and options.model else None,
        line((f"hint{more} ", MUTED), (hints[-1], "italic")) if hints else None,
    ]
    row = line(("Steering: ", WARN), joined(wishes))
    return (lambda width: [first_that_fits(width, row)]) if any(wishes) else None


def _replay(snapshot: Snapshot, position: Position) -> list[Block]:
    place, moments, label, seconds = position
    clock = f"{int(seconds) // 60}:{int(seconds) % 60:02}"
    outcome = snapshot.session.reason if snapshot.phase in ("finished", "failed") else None
    told = joined(
        [f"{place + 1}/{moments}", clock, figures.cost(snapshot.history), (label.replace("_", " "), "bold")]
    )
    left = line(badge("REPLAY", "$accent"), " ", joined([told, (outcome, MUTED) if outcome else None]))

    def timeline(width: int) -> list[Content]:
        """A click goes to that part of the session."""
        here = round(place / max(moments - 1, 1) * (width - 1))
        track = line(("━" * here + "●", "$accent"), ("─" * (width - here - 1), "$foreground 25%"))
        for target, columns in groupby(range(width), lambda x: round(x / max(width - 1, 1) * (moments - 1))):
            span = list(columns)
            track = track.stylize(
                Style.from_meta({"@click": f"screen.seek({target})"}), span[0], span[-1] + 1
            )
        return [track]

    return [lambda width: [first_that_fits(width, left)], timeline]


def _status(snapshot: Snapshot) -> Block:
    history, phase = snapshot.history, snapshot.phase
    waits = phase == "paused" and history.awaits_confirmation
    label = badge("CONFIRM" if waits else phase.upper(), _COLOURS.get(phase, WARN))
    steps = f"step {len(history.steps)}/{history.session.options.steps}"
    elsewhere = ("run by another process", MUTED) if snapshot.driven_elsewhere else None
    facts = [steps, figures.cost(history), elsewhere]
    if not snapshot.busy:
        return paragraph(joined([*facts, _outcome(snapshot)]), lead=label + " ")
    # Always one row, or the panes would jump with every stage.
    choices = [line(label, " ", joined([*facts, _activity(snapshot, terse)])) for terse in (False, True)]
    return lambda width: [first_that_fits(width, *choices)]


def _activity(snapshot: Snapshot, terse: bool) -> Content:
    stage, draft = snapshot.stage, snapshot.draft
    spinner = _SPINNER[int(time.monotonic() / _FRAME_SECONDS) % len(_SPINNER)]
    seconds = int(time.time() - stage.at) if stage else 0
    elapsed = (f"  {seconds} s" if seconds > 1 else "", MUTED)
    if stage and stage.text not in _PIPELINE:
        doing = _OTHER_STAGES[stage.text].format(stage.attempt) if stage.text in _OTHER_STAGES else stage.text
        return line((f"{spinner} ", ACCENT), (doing, WARN if stage.text == "reconnecting" else ""), elapsed)
    if draft and not stage and draft.call.plan.role in _NOT_WRITING:
        return line((f"{spinner} ", ACCENT), _NOT_WRITING[draft.call.plan.role])
    if draft and draft.call.plan.role in CRITICS:
        return line((f"{spinner} ", ACCENT), "reviewing the last steps")
    now = _PIPELINE.index(stage.text) if stage else int(snapshot.history.unjudged is not None)
    done = [] if terse else [line(("✓ ", GOOD), name) for name in _PIPELINE[:now]]
    ahead = [] if terse else [(name, MUTED) for name in _PIPELINE[now + 1 :]]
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
        case _ if snapshot.history.awaits_confirmation:
            return line(_what_to_confirm(reason), (" Space allows it.", "bold"))
        case _:
            return line("Space resumes, and n takes one step.")


def _what_to_confirm(reason: str) -> str:
    """Without its last sentence, which names a command where the screen has a key."""
    call, stop, _ = reason.removeprefix(CONFIRMATION).strip().rpartition(". ")
    return call + stop.strip() if stop else reason
