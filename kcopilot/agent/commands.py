"""The engineer's commands: checking them, and what they do to a session's options."""

from collections.abc import Iterable

from kcopilot.core.errors import UserError
from kcopilot.core.session import Command, Session
from kcopilot.core.settings import MAX_BUDGET, MAX_STEPS

_LARGEST = {"budget": MAX_BUDGET, "more_steps": MAX_STEPS, "profile": 2**31}


def check_command(command: Command) -> None:
    largest = _LARGEST.get(command.kind)
    if largest and not 1 <= (command.value or 0) <= largest:
        name = command.kind.replace("_", " ")
        raise UserError(f"{command.value} is out of range for {name}.", f"Give 1 to {largest:,}.")


def after_commands(session: Session, commands: Iterable[Command]) -> Session:
    """The session with the options that these commands leave it with."""
    options = session.options
    for command in commands:
        if command.kind == "budget":
            options = options.model_copy(update={"budget": command.value})
        elif command.kind == "more_steps":
            steps = options.steps + (command.value or 0)
            options = options.model_copy(update={"steps": steps, "stop_at_roofline": False})
    return session.model_copy(update={"options": options})
