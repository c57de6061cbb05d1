"""Fills in the templates. Text from users and models enters them only as literals or escaped."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kcopilot.core.python_syntax import parse_module
from kcopilot.export.interface import literal

TEMPLATES = Path(__file__).parent / "templates"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.jinja").render(values)


def identifier(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:60] or "layer"


def top_level_literal(source: str, name: str) -> Any:
    for statement in reversed(parse_module(source).body):
        match statement:
            case ast.Assign([ast.Name(found)], value) | ast.AnnAssign(ast.Name(found), _, value):
                if found == name and value:
                    try:
                        return ast.literal_eval(value)
                    except (ValueError, TypeError):
                        return None
    return None


def _prose(text: str) -> str:
    """One line that Markdown shows as it is."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return re.sub(r"([\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w))", r"\\\1", line)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"literal": literal, "prose": _prose}
    return environment
