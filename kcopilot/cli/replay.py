"""`kcopilot replay`: step through a stored session, or save it to a file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from kcopilot.cli.options import MACHINES, takes
from kcopilot.cli.shared import JsonOption, has_terminal, plain, print_json
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings


@takes(MACHINES)
def replay(
    settings: Settings,
    source: Annotated[
        str, typer.Argument(metavar="SESSION", help="Its number, a saved file, or a recording's name.")
    ] = "",
    save: Annotated[
        Path | None, typer.Option("--save", metavar="FILE", help="Write the session to a new file instead.")
    ] = None,
    note: Annotated[
        str, typer.Option("--note", metavar="TEXT", help="Shown to whoever opens that file.")
    ] = "",
    as_json: JsonOption = False,
) -> None:
    """Step back and forth through a session, and fork a live one from any step. None of its code is run.

    When piped or given `--json`, it lists the steps.
    """
    from kcopilot.agent.replay import Replay, save_session

    if note and not save:
        raise UserError("--note goes into a saved file.", "Add --save FILE.")
    session = _find(settings.db, source)
    if save:
        save_session(settings.db, session, save, note)
        if as_json:
            print_json({"session": session, "file": str(save)})
        else:
            print(
                plain(f"Session {session} is saved in {save}, with its task, kernels, prompts and replies.")
            )
    elif has_terminal() and not as_json:
        from kcopilot.tui import launch

        launch.replay(settings, session)
    else:
        with Replay(settings.db, session) as past:
            moments = past.moments()
        if as_json:
            steps = [moment.model_dump(include={"at", "label", "attempt"}) for moment in moments]
            print_json({"session": session, "steps": steps})
        else:
            print(plain("\n".join(f"{each.at - moments[0].at:7.1f} s  {each.label}" for each in moments)))


def _find(database: Path, source: str) -> int:
    from kcopilot.agent.replay import open_session_file, recordings

    shipped = recordings()
    if source.isascii() and source.isdigit() and len(source) < 20:
        return int(source)
    if source in shipped and not os.path.isfile(source):
        return open_session_file(database, shipped[source])
    if source and os.path.exists(source):
        return open_session_file(database, Path(source))
    also = f", or one of: {', '.join(shipped)}" if shipped else ""
    raise UserError(
        f"There is no session, file or recording named {source}." if source else "No session was named.",
        f"Give a number from `kcopilot sessions` or a saved file{also}.",
    )
