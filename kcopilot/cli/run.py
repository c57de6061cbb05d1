"""`kcopilot [TASK]`, `run` and `resume`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kcopilot.agent import LeaseHeldError, reopen_session, start_session
from kcopilot.agent.sessions import CHANGEABLE
from kcopilot.cli.options import (
    CLAUDE,
    JUDGING,
    MACHINES,
    ON_SCREEN,
    SEARCH,
    OutOption,
    SessionArgument,
    takes,
)
from kcopilot.cli.shared import JsonOption, has_terminal
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings
from kcopilot.evaluation.tasks import load_task

_TASK_HELP = "A KernelBench-style file, or the name of a bundled example."
_CHANGEABLE = SEARCH.only("proposer", "steps", *CHANGEABLE)

StartOption = Annotated[
    Path | None, typer.Option("--start", metavar="FILE", help="Begin from this candidate of your own.")
]


@takes(SEARCH, CLAUDE, JUDGING, MACHINES)
def run(
    settings: Settings,
    task: Annotated[str, typer.Argument(metavar="TASK", help=_TASK_HELP)],
    out: OutOption = None,
    start: StartOption = None,
    as_json: JsonOption = False,
) -> None:
    """Optimise a task without the live screen."""
    _drive(settings, start_session(settings, load_task(task), out, start), as_json)


@takes(SEARCH, CLAUDE, ON_SCREEN, JUDGING, MACHINES)
def open_screen(
    settings: Settings,
    task: Annotated[str | None, typer.Argument(metavar="TASK", help=_TASK_HELP)] = None,
    out: OutOption = None,
    start: StartOption = None,
    as_json: JsonOption = False,
) -> None:
    """Open the live screen on a task, or on a picker."""
    loaded = None if task is None else load_task(task)
    if as_json or not has_terminal():
        cause = "The live screen prints no JSON." if as_json else "The live screen needs a terminal."
        raise UserError(cause, "Use `kcopilot run TASK`; `kcopilot --help` lists the commands.")
    if (out or start) and not loaded:
        flag = "--out" if out else "--start"
        raise UserError(f"{flag} needs a task.", f"Name one: `kcopilot softmax {flag} kernel.py`.")
    _launch(settings, start_session(settings, loaded, out, start) if loaded else None)


@takes(_CHANGEABLE, CLAUDE, MACHINES)
def resume(
    settings: Settings,
    given: dict[str, Any],
    session: SessionArgument,
    out: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Carry on with a session: on the live screen, or without it when piped or given `--json`.

    It keeps its own options, but for those given here. `--steps` and `--max-minutes` count from where
    it stands.
    """
    on_screen = has_terminal() and not as_json
    of_the_session = [flag.setting for flag in (*_CHANGEABLE.flags, *CLAUDE.flags)]
    changes = {name: given[name] for name in of_the_session if name in given}
    try:
        on_screen &= reopen_session(settings.db, session, out=out, **changes)
    except LeaseHeldError:
        # The screen can watch and steer a session that another process drives.
        if not on_screen or changes or out:
            raise
    if on_screen:
        _launch(settings, session)
    else:
        _drive(settings, session, as_json)


def _drive(settings: Settings, session: int, as_json: bool) -> None:
    from kcopilot.cli.headless import drive

    drive(settings.db, session, as_json=as_json, where=settings.site_options())


def _launch(settings: Settings, session: int | None) -> None:
    from kcopilot.tui.launch import launch

    launch(settings, session=session)
