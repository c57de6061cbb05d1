"""Parses Python from any thread.

Early releases of Python 3.11 count a tree's depth in one variable for all threads, so a parse that another
interrupts fails with a SystemError (https://github.com/python/cpython/issues/106905). A lock would not keep
out the parses that libraries make, so the spoiled one is repeated.
"""

import ast
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

_Tree = TypeVar("_Tree")
_RETRIES = 20


def parse_module(source: str | bytes) -> ast.Module:
    return _undisturbed(lambda: ast.parse(source))  # noqa: TID251


def parse_expression(source: str) -> ast.expr:
    return _undisturbed(lambda: ast.parse(source, mode="eval")).body  # noqa: TID251


def _undisturbed(parse: Callable[[], _Tree]) -> _Tree:
    # A parse's own warnings, such as for an invalid escape, would be printed over the screen. The filter is
    # left in place because `catch_warnings` is not safe between threads.
    warnings.filterwarnings("ignore", module="<unknown>")
    for _ in range(_RETRIES):
        with suppress(SystemError):
            return parse()
    return parse()
