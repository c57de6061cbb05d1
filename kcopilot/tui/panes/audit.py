"""Why an attempt used its skill, and whether the gain came as predicted."""

from collections.abc import Iterable, Iterator

from textual.content import Content

from kcopilot.agent import History
from kcopilot.core.evaluation import SMALLEST_GAIN
from kcopilot.core.memory import SkillChoice
from kcopilot.core.session import Attempt, Event
from kcopilot.tui import figures
from kcopilot.tui.answers import answer_blocks
from kcopilot.tui.live.snapshot import Subject
from kcopilot.tui.text import (
    BAD,
    GOOD,
    LONGEST_TEXT,
    MUTED,
    Block,
    Part,
    blank,
    heading,
    joined,
    line,
    note,
    paragraph,
    shorten,
)


def summary(history: History, subject: Subject, longest: int = 400) -> Iterator[Block]:
    attempt, choices = subject.attempt, subject.briefing.choices
    chosen = next((choice for choice in choices if choice.id == attempt.skill), None)
    yield _field("gain", _gain(history, attempt))
    yield _field("plan", shorten(attempt.idea, longest))
    if attempt.evidence:
        source = history.session.machine.source if history.session.machine else "measured"
        yield _field("reason", figures.marked(shorten(attempt.evidence, longest), source))
    if attempt.prepares:
        yield _field("then", shorten(attempt.prepares, longest))
    if subject.briefing.plan.forced:
        yield _field("skill", f"You forced {subject.briefing.plan.skill}.")
    if chosen:
        yield _field("gates", _gate(chosen) or line(("none to pass", MUTED)))
        yield _field("memory", chosen.reason)
    elif attempt.proposer not in ("engineer", "sweep"):
        yield _field("skill", ("The proposer named none that memory knows.", MUTED))
    if vetoed := [choice for choice in choices if choice.gate.vetoes and not choice.gate.failed]:
        yield _field("vetoed", "\n".join(f"{choice.id}: {choice.gate.vetoes[0]}" for choice in vetoed))


def in_full(history: History, subject: Subject, answers: Iterable[Event]) -> Iterator[Block]:
    attempt, briefing = subject.attempt, subject.briefing
    role = (
        ""
        if attempt.proposer in ("engineer", "sweep")
        else f", as the {briefing.plan.role.replace('_', ' ')}"
    )
    yield _field("by", attempt.proposer + role)
    lineage = history.lineage(attempt.number)
    yield _field("from", joined(["eager", *(f"#{a.number} {a.skill or ''}".strip() for a in lineage)], " → "))
    yield _field("facing", briefing.diagnosis.summary)
    yield from summary(history, subject, LONGEST_TEXT)
    if attempt.cited:
        yield _field("used", joined(attempt.cited))
    for answer in answers:
        if answer.attempt == attempt.number:
            yield from (blank, heading("You asked"), *answer_blocks(answer))
    for title, eligible in (("Skills that were open, best first", True), ("Skills ruled out", False)):
        choices = [choice for choice in briefing.choices if choice.eligible == eligible]
        yield from (blank, heading(title))
        yield from (_choice(choice, attempt) for choice in choices) if choices else [note("None.")]


def _field(name: str, value: Part) -> Block:
    return paragraph(value, lead=(f"{name:<7}", MUTED))


def _gain(history: History, attempt: Attempt) -> Content:
    who = "" if attempt.proposer == "builtin" else "the model "
    predicted = f"{who}predicted {attempt.predicted_gain:.2f}x" if attempt.predicted_gain else "no prediction"
    gain, timing = history.gain(attempt), attempt.timing
    if gain is None or timing is None:
        return joined([predicted, ("not timed" if attempt.evaluation else "not timed yet", MUTED)])
    parent = history.attempt(attempt.parent)
    won = timing.beats(parent.timing if parent else None)
    colour = GOOD if won else BAD if gain < 1 / SMALLEST_GAIN else ""
    outcome = line(
        f"{timing.source} ",
        (figures.ratio(gain, timing.source), colour),
        f" over #{parent.number}" if parent else " over eager",
        ("" if won else ": no gain", MUTED),
    )
    return joined([predicted, outcome])


def _gate(choice: SkillChoice) -> Content:
    gate = choice.gate
    passed = [line(("✓ ", GOOD), condition) for condition in gate.passed]
    failed = [line(("✗ ", BAD), condition) for condition in gate.failed]
    return joined([*passed, *failed, *(line(("veto ", BAD), veto) for veto in gate.vetoes)], "  ")


def _choice(choice: SkillChoice, attempt: Attempt) -> Block:
    used = choice.id == attempt.skill
    lead = line("▸ " if used else "  ", (f"{choice.id:<26}", "bold" if used else ""))
    return paragraph(joined([choice.reason, _gate(choice) if choice.eligible else None], "  "), lead=lead)
