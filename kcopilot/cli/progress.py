"""A session's events as plain lines on stderr, with a spinner for the stage when that is a terminal."""

from typing import Self

from rich.text import Text

from kcopilot.agent import View
from kcopilot.cli.shared import plain, stderr
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import Timing
from kcopilot.core.session import CRITICS, Attempt, Event

_INDENT = "    "
_MESSAGE_LENGTH = 300
_STAGES = {
    "open": "starting the worker",
    "build": "building",
    "check": "checking",
    "time": "timing",
    "profile": "profiling",
    "remeasure": "measuring again",
    "sweep": "trying other launch parameters",
    "ncu": "running Nsight Compute",
    "baseline": "waiting for torch.compile",
}


class Progress:
    def __init__(self, view: View, since: int | None) -> None:
        """Shows the events after `since`. By default a session that has started is shown from now on."""
        self._view = view
        history = view.history()
        session = history.session
        self._seen = since if since is not None else view.last_event() if session.spec else 0
        self._heading = f"Session {session.id}: {session.task.name}. {session.options.why}"
        self._spinner = stderr.status(Text(""))
        self._announced: set[str] = set()
        self._verdicts: dict[int, str] = {}
        self._current: int | None = None
        self._characters = 0

    def __enter__(self) -> Self:
        if stderr.is_terminal:
            self._spinner.start()
        return self

    def __exit__(self, *_: object) -> None:
        if stderr.is_terminal:
            self._spinner.stop()

    def update(self) -> None:
        for event in self._view.events(self._seen):
            self._seen = event.id
            self._show(event)

    def _show(self, event: Event) -> None:
        match event.kind:
            case "opened":
                self._say(event.text)
            case "stage" if event.text == "reconnecting":
                self._say("The connection to the worker was lost; reconnecting.", "yellow")
            case "stage":
                self._spinner.update(Text(_STAGES.get(event.text, event.text)))
            case "call" if event.data["proposer"] == "claude":
                role = event.data["role"]
                self._characters = 0
                self._say(f"{'Reviewing with' if role in CRITICS else 'Asking'} the {role.replace('_', ' ')}")
                self._spinner.update(Text("waiting for the model"))
            case "thinking" | "text":
                self._characters += len(event.text)
                self._spinner.update(Text(f"the model is writing: {self._characters:,} characters"))
            case "reply" if event.text:
                self._say(_INDENT + event.text, "dim")
            case "attempt" | "verdict":
                self._show_attempt(event)
            case "swept":
                self._say(f"{_INDENT}sweep of #{event.attempt}: {event.text}", "dim")
            case "best":
                apart = "" if event.data["verdict"] == "correct" else " without a kernel"
                self._say(f"{_INDENT}new best{apart}", "bold green")
            case "learned" if event.data["entry"] not in self._announced:
                self._announced.add(event.data["entry"])
                self._say(f"{_INDENT}memory, {event.data['status']}: {event.data['entry']}", "dim")
            case "notice":
                self._say(event.text, "yellow")

    def _show_attempt(self, event: Event) -> None:
        try:
            attempt = self._view.history().attempt(event.attempt)
        except UserError:
            return
        if attempt is None:
            return
        result = _result(attempt) if event.kind == "verdict" else None
        if result and self._verdicts.get(attempt.number) == result:
            return
        if self._current != attempt.number:
            self._current = attempt.number
            self._say(_title(attempt), "bold")
        if result:
            self._verdicts[attempt.number] = result
            self._say(_INDENT + result, "red" if attempt.failed else None)

    def _say(self, line: str, style: str | None = None) -> None:
        # The heading waits for the first line, so that a task that cannot be opened gets its error alone.
        if self._heading:
            stderr.print(plain(self._heading), style="bold")
            self._heading = ""
        stderr.print(plain(line), style=style)


def _title(attempt: Attempt) -> str:
    origin = (
        f" repairs #{attempt.repairs}"
        if attempt.repairs
        else f" from #{attempt.parent}" * bool(attempt.parent)
    )
    skill = f" [{attempt.skill}]" if attempt.skill else ""
    return f"#{attempt.number}{origin}{skill} {attempt.idea}"


def _result(attempt: Attempt) -> str | None:
    evaluation = attempt.evaluation
    if evaluation is None:
        return None
    message = " ".join(evaluation.message.split())
    cut = message if len(message) <= _MESSAGE_LENGTH else message[:_MESSAGE_LENGTH] + "..."
    lines = [f"{evaluation.verdict}: {_speed(attempt.timing) if attempt.timing else cut}"]
    return f"\n{_INDENT}".join(lines + [f"warning: {warning}" for warning in evaluation.warnings])


def _speed(timing: Timing) -> str:
    against_compile = (
        f", {timing.compile_ms / timing.candidate_ms:.2f}x torch.compile" if timing.compile_ms else ""
    )
    return f"{timing.candidate_ms:.4g} ms, {timing.speedup:.2f}x eager{against_compile} ({timing.source})"
