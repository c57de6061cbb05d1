"""Hands a text to the engineer's own editor, and takes back what they saved."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from textual.app import App

from kcopilot.core.errors import UserError
from kcopilot.core.textfile import read_text

_USUAL_EDITORS = ("editor", "nano", "vim", "vi")
_REMEDY = "Set EDITOR to one, such as `vim` or `code --wait`."


def edit(app: App[Any], text: str, name: str = "kernel.py") -> str | None:
    """None if nothing was changed, or the editor left with a failure, as vim's `:cq` does.

    The screen stands still until the editor has ended. A running session goes on meanwhile.
    """
    command = _command()
    folder = Path(tempfile.mkdtemp(prefix="kcopilot-"))
    path = folder / name
    path.write_text(text, encoding="utf-8", errors="replace")
    # Textual would not take the terminal back after an exception.
    with nullcontext() if app.is_headless else app.suspend():
        outcome = _run([*command, str(path)])
    # A file that cannot be read stays where the error says that it is.
    edited = read_text(path, "edited file") if outcome == 0 else text
    shutil.rmtree(folder, ignore_errors=True)
    if isinstance(outcome, OSError):
        raise UserError(f"The editor {command[0]} cannot be started: {outcome.strerror}.", _REMEDY)
    return None if edited.rstrip() == text.rstrip() else edited


def _command() -> list[str]:
    named = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    try:
        command = shlex.split(named) or [editor for editor in _USUAL_EDITORS if shutil.which(editor)][:1]
    except ValueError as error:
        raise UserError(f"The editor command `{named}` cannot be read: {error}.", _REMEDY) from None
    if not command:
        raise UserError("No editor was found.", _REMEDY)
    return command


def _run(command: list[str]) -> int | OSError:
    try:
        editor = subprocess.Popen(command)
    except OSError as error:
        return error
    # Ctrl-C is the editor's now. It is ignored only after the start, or the editor would ignore it too.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return editor.wait()
    finally:
        signal.signal(signal.SIGINT, handler)
