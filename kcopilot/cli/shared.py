"""Input and output that the commands share."""

import ast
import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from rich.console import Console
from typer import Option

from kcopilot.core.errors import UserError

DASH = Path("-")
"""Stands for stdin or stdout where a file is named."""

DbOption = Annotated[Path | None, Option("--db", metavar="FILE", help="The database to use.")]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON value; progress goes to stderr.")]

# Text is never parsed as markup: code and compiler output are full of brackets.
stdout = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
stderr = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    """Text from a user, model or compiler with its control characters made visible, for a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def input_path(path: Path) -> Path:
    return Path("/dev/stdin") if path == DASH else path


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False), flush=True)


def parse_role_models(assignments: list[str] | None) -> dict[str, str] | None:
    """The `role_models` setting from `--role-model ROLE=ID` flags."""
    if wrong := next((assignment for assignment in assignments or [] if "=" not in assignment), None):
        raise UserError(f"--role-model {wrong[:80]} names no role.", "Write it as --role-model planner=ID.")
    return dict(assignment.split("=", 1) for assignment in assignments) if assignments else None


def parse_sizes(assignments: list[str] | None) -> dict[str, Any] | None:
    """The `sizes` setting from `--set NAME=VALUE` flags, whose values are Python literals."""
    return dict(map(_parse_size, assignments)) if assignments else None


def _parse_size(assignment: str) -> tuple[str, Any]:
    name, _, literal = (part.strip() for part in assignment.partition("="))
    try:
        value = json.loads(json.dumps(ast.literal_eval(literal), allow_nan=False))
        if name.isidentifier():
            return name, value
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        pass
    raise UserError(
        f"--set {assignment[:80]} is not a name and a plain value.",
        "Write it as --set batch_size=16 or --set 'shape=(8, 128)'.",
    )
