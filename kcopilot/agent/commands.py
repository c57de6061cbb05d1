"""The engineer's commands: checking them, and what they do to a session's options."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from kcopilot.agent.history import History
from kcopilot.core.errors import UserError
from kcopilot.core.session import Command, Session, SessionOptions
from kcopilot.core.settings import MAX_BUDGET, MAX_STEPS
from kcopilot.core.textfile import MAX_BYTES

if TYPE_CHECKING:
    from kcopilot.memory.memory import Memory

MAX_WORDS_LENGTH = 2_000
"""Characters of a hint or a question."""
LIMITS = ("steps", "budget")
_RANGES = {"budget": (1, MAX_BUDGET), "more_steps": (1, MAX_STEPS), "confirm_calls": (0, 1)}


def check_command(command: Command, history: History, memory: "Memory") -> None:
    kind, value, text = command.kind, command.value, command.text
    if kind in _RANGES:
        least, most = _RANGES[kind]
        if value is None or not least <= value <= most:
            name = kind.replace("_", " ")
            raise UserError(f"{value} is out of range for {name}.", f"Give {least} to {most:,}.")
    optional = kind in ("branch", "submit") and value is not None
    if (optional or kind in ("profile", "explain", "assembly")) and not history.attempt(value):
        count = len(history.attempts)
        raise UserError(f"There is no attempt #{value}.", f"The session has {count or 'none yet'}.")
    if kind == "submit":
        check_candidate(text)
    elif len(text) > MAX_WORDS_LENGTH:
        remedy = "Shorten it, or add it to memory as a note."
        raise UserError(f"The text is over {MAX_WORDS_LENGTH:,} characters.", remedy)
    check_text(text, "text")
    if kind == "force_skill" and text and memory.get(text).kind != "skill":
        raise UserError(f"{text} is not a skill.", "Pin it instead, to have it in every prompt.")


def check_candidate(source: str) -> str:
    """Whatever else is wrong with it is for the evaluator to say."""
    if not source.strip():
        raise UserError("The candidate is empty.", "Give a Python file that defines ModelNew.")
    return check_text(source, "candidate")


def check_text(text: str, what: str) -> str:
    """What reading a file would have checked, for text that came another way."""
    if len(text) > MAX_BYTES:
        raise UserError(f"The {what} is over the limit of {MAX_BYTES // 1024} KiB.", "Shorten it.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UserError(f"The {what} holds bytes that are not characters.", "Give it as UTF-8.") from None
    return text


def limits_of(options: SessionOptions) -> dict[str, int]:
    """A command's event keeps them as they were before it, for a replay."""
    return {name: getattr(options, name) for name in LIMITS}


def after_commands(session: Session, commands: Iterable[Command]) -> Session:
    """The session with the options that these commands leave it with."""
    options = session.options
    for command in commands:
        options = options.model_copy(update=_changes(options, command))
    return session.model_copy(update={"options": options})


def _changes(options: SessionOptions, command: Command) -> dict[str, Any]:
    match command.kind:
        case "budget":
            return {"budget": command.value}
        case "more_steps":
            return {"steps": options.steps + (command.value or 0), "stop_early": False}
        case "confirm_calls":
            return {"confirm": bool(command.value)}
        case "hint" | "force_skill" | "branch":
            return {"wishes": [*options.wishes, command]}
    return {}
