"""A session's best kernel, proposed as an example for later tasks."""

import itertools

from kcopilot.core.memory import Entry, Step
from kcopilot.memory.catalogue import fenced, make_id, new_entry, one_line, slug
from kcopilot.memory.details import Details, signature
from kcopilot.memory.insights import LEARNED
from kcopilot.memory.outcome import cite, scope_of
from kcopilot.memory.proposals import Inbox


def propose_winner(inbox: Inbox, step: Step) -> Entry:
    """A session has one open proposal. Approved code is never swapped, so a later best follows as another."""
    situation = step.situation
    stem = make_id("kernel", slug(situation.task.name, 24), str(situation.session))
    for version in itertools.count(1):
        draft = _draft(stem if version == 1 else f"{stem}-v{version}", step)
        old = inbox.store.entries.get(draft.id)
        if old is None or _can_merge(old, draft, inbox):
            break
    return inbox.propose(draft) or old or draft


def _can_merge(old: Entry, draft: Entry, inbox: Inbox) -> bool:
    """An imported entry may bear the same id, from a session of the same number elsewhere."""
    settled = old.status == "active" and not inbox.auto_approve and old.text != draft.text
    return old.origin == LEARNED and not settled


def _draft(entry_id: str, step: Step) -> Entry:
    situation, timing = step.situation, step.evaluation.timing
    if timing is None or not step.evaluation.verdict.matches_reference:
        raise ValueError("Only a verified, timed attempt can be a winner.")
    skills = list(dict.fromkeys(filter(None, [*step.previous_skills, step.skill])))
    operators = signature(situation.spec)
    inputs = ", ".join(f"{tensor.dtype}{tensor.shape}" for tensor in situation.spec.inputs if tensor)
    result = f"{timing.speedup:.2f}x over eager, {timing.source}"
    lines = [
        f"For {', '.join(operators) or 'a task with no graph'} on {inputs}, precision {timing.precision}.",
        f"{result} for {timing.gpu}; checked on {step.evaluation.checked_on}.",
        *([f"Skills, in order: {', '.join(skills)}."] if skills else []),
        fenced(step.source, "python"),
    ]
    return new_entry(
        entry_id,
        "kernel",
        f"Best kernel for {one_line(situation.task.name, 60)} ({result})",
        "\n".join(lines),
        origin=LEARNED,
        scope=scope_of(step),
        evidence=[cite(step, result)],
        details=Details(source=timing.source, operators=operators, favours=skills),
    )
