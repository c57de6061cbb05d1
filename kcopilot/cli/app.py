"""The commands put together, and the parsing that comes before any of them."""

import difflib
import importlib
import io
import os
import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Annotated

import typer

from kcopilot import __version__
from kcopilot.cli.shared import plain, stderr
from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.resources import knowledge_files
from kcopilot.store.sessions import StoreError

# Each command's module, which is imported only when it is named, so that the screen opens sooner.
_COMMANDS = {
    "run": "run",
    "check": "check",
    "resume": "run",
    "sessions": "sessions",
    "replay": "replay",
    "export": "export",
    "learn": "learn",
    "bench": "bench",
    "prompt": "external",
    "reply": "external",
    "mcp": "mcp",
    "doctor": "doctor",
    "memory": "memory",
}


def _new_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _show_version(asked: bool) -> None:
    if asked:
        print(f"kcopilot {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A terminal copilot for GPU kernels.

    `kcopilot TASK` opens the live screen on a task file or a bundled example such as `softmax`, and takes
    the options of `run`. `kcopilot` alone lets you pick one. Every command takes `--db FILE` and `--json`.
    """


def execute(arguments: list[str]) -> int:
    """Runs one command line and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        chosen, arguments = route(arguments)
        chosen(args=arguments, prog_name="kcopilot")
    except SystemExit as stop:
        return int(stop.code or 0)
    except KcopilotError as error:
        _complain(error.cause, error.remedy)
        return 2 if isinstance(error, UserError) else 1
    except StoreError as error:
        _complain(f"The database failed: {error}.", "Check the disk's free space, or use another --db.")
        return 1
    return 0


def route(arguments: list[str]) -> tuple[typer.Typer, list[str]]:
    """The app to run, and its arguments with `--db` and `--json` moved behind the command."""
    moved, rest = _take_shared_options(arguments)
    first = rest[0] if rest else ""
    if first == "--version":
        return _app_of(["sessions"]), rest
    if first in ("-h", "--help"):
        return _app_of(_COMMANDS), rest
    if first == "help":
        return _app_of(_COMMANDS), [*rest[1:], "--help"]
    if first == "memory":
        more, tail = _take_shared_options(rest[1:])
        has_command = tail and not tail[0].startswith("-")
        return _app_of([first]), [first, tail[0], *moved, *more, *tail[1:]] if has_command else [first, *tail]
    if first in _COMMANDS:
        return _app_of([first]), [first, *moved, *rest[1:]]
    _refuse_mistyped_command(first)
    # It is an app of its own, as a group cannot also take a TASK.
    screen = _new_app()
    screen.command()(_module("run").open_screen)
    return screen, arguments


def _app_of(commands: Iterable[str]) -> typer.Typer:
    app = _new_app()
    app.callback()(_root)
    for name in commands:
        module = _module(_COMMANDS[name])
        if name == "memory":
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"kcopilot.cli.{name}")


def _refuse_mistyped_command(word: str) -> None:
    """It would otherwise be taken for a task."""
    close = difflib.get_close_matches(word, _COMMANDS, n=1, cutoff=0.65)
    is_task = os.path.exists(word) or os.path.exists(f"{word}.py")
    if close and word.isidentifier() and not is_task and word not in knowledge_files("examples", "*.py"):
        raise UserError(f"There is no command or task named {word}.", f"Did you mean `kcopilot {close[0]}`?")


def _take_shared_options(arguments: list[str]) -> tuple[list[str], list[str]]:
    end = 0
    while end < len(arguments) and (arguments[end] == "--json" or arguments[end].partition("=")[0] == "--db"):
        end += 2 if arguments[end] == "--db" else 1
    return arguments[:end], arguments[end:]


def _complain(cause: str, remedy: str) -> None:
    stderr.print(f"Error: {plain(cause)}", style="red")
    if remedy:
        stderr.print(plain(remedy))
