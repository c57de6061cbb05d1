"""`kcopilot prompt` and `reply`: any person or agent as the proposer."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kcopilot.cli.options import MACHINES, SessionArgument, takes
from kcopilot.cli.shared import JsonOption, input_path, plain, print_json, stderr
from kcopilot.core.settings import Settings
from kcopilot.core.textfile import read_text


@takes()
def prompt(
    settings: Settings,
    session: SessionArgument,
    every: Annotated[bool, typer.Option("--all", help="Every open prompt: --width allows several.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the prompt that an external session waits on."""
    from kcopilot.agent.correspondence import open_prompts
    from kcopilot.agent.reports import prompt_json

    prompts = list(open_prompts(settings.db, session).items())
    if as_json:
        print_json([prompt_json(*each) for each in prompts] if every else prompt_json(*prompts[0]))
        return
    for prompt_id, packed in prompts if every else prompts[:1]:
        size = f"{'' if packed.calibrated else 'about '}{packed.tokens:,} of {packed.budget:,} tokens"
        heading = f"Prompt {prompt_id}, {packed.role}: {size}"
        if every:
            print(f"===== {heading} =====")
        else:
            stderr.print(heading + (f". {len(prompts) - 1} more with --all" if prompts[1:] else ""))
        print(plain(packed.text) if sys.stdout.isatty() else packed.text)


@takes(MACHINES)
def reply(
    settings: Settings,
    session: SessionArgument,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The answer or a bare candidate; - for stdin.")],
    prompt_id: Annotated[
        int | None,
        typer.Option("--prompt", metavar="ID", help="The prompt that it answers, if that still waits."),
    ] = None,
    defer: Annotated[bool, typer.Option("--defer", help="Leave the evaluation to a later `resume`.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Answer an external session's prompt, evaluate the candidate and go on to the next prompt."""
    from kcopilot.agent.correspondence import accept_reply
    from kcopilot.cli.headless import drive

    text = read_text(input_path(Path(file)), "reply file")
    since = accept_reply(settings.db, session, text, prompt_id, defer=defer)
    drive(settings.db, session, as_json=as_json, defer=defer, since=since, where=settings.site_options())
