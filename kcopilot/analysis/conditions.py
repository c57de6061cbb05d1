"""Conditions on facts. They are parsed as data, never run as code.

    condition := test (" or " test)*
    test      := fact | "not" fact | fact OP literal
    OP        := < <= > >= == !=
    literal   := number | true | false | word | "quoted words"

A test on an unknown fact does not hold, negated or not.
"""

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from kcopilot.core.facts import FactValue

MAX_LENGTH = 400

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_NAME = r"(?!(?:not|or|and)\b)[a-z_][a-z0-9_]*"
_FLAG = re.compile(rf"(?P<negated>not )?(?P<fact>{_NAME})")
_COMPARISON = re.compile(
    rf"""(?P<fact>{_NAME}) ?(?P<op>[<>]=?|[=!]=) ?"""
    r"""(?:(?P<number>-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)|(?P<word>[A-Za-z_]\w*|"[\w -]*"|'[\w -]*'))""",
    re.ASCII,
)


class Clause(NamedTuple):
    fact: str
    op: str
    """A comparison, or `is` for a bare or negated fact, whose literal is then True or False."""
    literal: FactValue

    def holds(self, facts: Mapping[str, FactValue]) -> bool:
        value = facts.get(self.fact)
        if value is None:
            return False
        if self.op == "is":
            return bool(value) is self.literal
        if isinstance(value, str) != isinstance(self.literal, str):
            return False
        return _COMPARISONS[self.op](value, self.literal)


@lru_cache(maxsize=4096)
def parse(condition: str) -> tuple[Clause, ...]:
    """The alternatives of a condition. Raises ValueError for anything outside the grammar."""
    if len(condition) > MAX_LENGTH:
        raise ValueError(f"A condition has at most {MAX_LENGTH} characters; this has {len(condition)}.")
    return tuple(_clause(text) for text in " ".join(condition.split()).split(" or "))


def holds(condition: str, facts: Mapping[str, FactValue]) -> bool:
    return any(clause.holds(facts) for clause in parse(condition))


def _clause(text: str) -> Clause:
    if flag := _FLAG.fullmatch(text):
        return Clause(flag["fact"], "is", not flag["negated"])
    found = _COMPARISON.fullmatch(text)
    if not found:
        raise ValueError(
            f"Cannot read the condition {text!r}. Write `fact`, `not fact` or `fact OP value`, "
            "joined by `or`; for `and`, list two conditions."
        )
    if found["number"]:
        return Clause(found["fact"], found["op"], float(found["number"]))
    if found["op"] not in ("==", "!="):
        raise ValueError(f"In the condition {text!r}, {found['op']} needs a number.")
    word = found["word"]
    literal: FactValue = word.lower() == "true" if word.lower() in ("true", "false") else word.strip("\"'")
    return Clause(found["fact"], found["op"], literal)
