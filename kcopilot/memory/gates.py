"""Whether a skill is allowed: every condition of its gate holds, and none of its vetoes."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from kcopilot.analysis.conditions import Clause, holds, parse
from kcopilot.analysis.vocabulary import FACTS, WORDS
from kcopilot.core.facts import FactValue, GateResult


def check_gate(gate: Sequence[str], vetoes: Sequence[str], facts: Mapping[str, FactValue]) -> GateResult:
    """Tests every condition, so that the audit is whole. One that cannot be read shuts the gate."""
    passed = [condition for condition in gate if _holds(condition, facts, unreadable=False)]
    return GateResult(
        passed=passed,
        failed=[condition for condition in gate if condition not in passed],
        vetoes=[condition for condition in vetoes if _holds(condition, facts, unreadable=True)],
    )


def validate_condition(text: str) -> None:
    """Raises ValueError for a condition that cannot be read, or that a slip would keep from ever holding."""
    if not isinstance(text, str):  # YAML and JSON deliver whatever was written.
        raise ValueError(f"A condition is text, such as `registers >= 96`, not {text!r}.")
    for clause in parse(text):
        _validate_clause(clause)


def _holds(condition: str, facts: Mapping[str, FactValue], *, unreadable: bool) -> bool:
    try:
        return holds(condition, facts)
    except ValueError:
        return unreadable


def _validate_clause(clause: Clause) -> None:
    fact, literal = clause.fact, clause.literal
    if fact not in FACTS:
        close = get_close_matches(fact, FACTS, n=1)
        remedy = f"Did you mean `{close[0]}`?" if close else "docs/skills.md lists the facts."
        raise ValueError(f"There is no fact `{fact}`. {remedy}")
    if fact not in WORDS:
        if isinstance(literal, str):
            raise ValueError(f"`{fact}` is a flag or a number, so it cannot be compared with {literal!r}.")
    elif not isinstance(literal, str):
        raise ValueError(f"`{fact}` is a word. Compare it with == or !=.")
    elif WORDS[fact] and literal not in WORDS[fact]:
        raise ValueError(f"`{fact}` is never {literal!r}. It is one of: {', '.join(WORDS[fact])}.")
