"""`kcopilot prompt` and `reply`: any person or agent as the proposer."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kcopilot.agent.correspondence import accept_reply, current_prompt
from kcopilot.cli.headless import drive
from kcopilot.cli.options import SessionArgument
from kcopilot.cli.shared import DbOption, JsonOption, input_path, plain, print_json, stderr
from kcopilot.core.settings import load_settings
from kcopilot.core.textfile import read_text


def prompt(session: SessionArgument, db: DbOption = None, as_json: JsonOption = False) -> None:
    """Print the prompt that an external session waits on."""
    prompt_id, packed = current_prompt(load_settings(db=db).db, session)
    if as_json:
        dropped = [decision for decision in packed.decisions if not decision.included]
        print_json(
            packed.model_dump(include={"role", "text", "budget", "tokens", "calibrated"})
            | {
                "id": prompt_id,
                "sections": [section.model_dump() for section in packed.sections],
                "included": packed.included,
                "dropped": [{"id": decision.id, "reason": decision.reason} for decision in dropped],
            }
        )
        return
    about = "" if packed.calibrated else "about "
    stderr.print(f"Prompt {prompt_id}, {packed.role}: {about}{packed.tokens:,} of {packed.budget:,} tokens")
    print(plain(packed.text) if sys.stdout.isatty() else packed.text)


def reply(
    session: SessionArgument,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The answer or a bare candidate; - for stdin.")],
    prompt_id: Annotated[
        int | None, typer.Option("--prompt", metavar="ID", help="Refuse unless this prompt still waits.")
    ] = None,
    defer: Annotated[bool, typer.Option("--defer", help="Leave the evaluation to a later `resume`.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer an external session's prompt, evaluate the candidate and go on to the next prompt."""
    database = load_settings(db=db).db
    text = read_text(input_path(Path(file)), "reply file")
    since = accept_reply(database, session, text, prompt_id, defer=defer)
    drive(database, session, as_json=as_json, defer=defer, since=since)
