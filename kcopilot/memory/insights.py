"""Distils insights from outcomes, with no model. An id names a claim, so repeats merge into one entry."""

import math
import re

from kcopilot.core.memory import Entry, Step
from kcopilot.memory.catalogue import digest, make_id, new_entry, one_line, slug
from kcopilot.memory.details import Details, signature
from kcopilot.memory.failures import Failure
from kcopilot.memory.outcome import Outcome, scope_of
from kcopilot.memory.proposals import Inbox
from kcopilot.memory.states import bottleneck_of, spoken
from kcopilot.memory.terms import terms

LEARNED = "learned"

_WORTH_SAYING = 1.03
_TIES_WORTH_SAYING = 2
_VARIABLE = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|\d[\d.e+-]*""")
_SHORTEST_FRAGMENT = 12
_FEWEST_IDEA_TERMS = 3


def from_trials(inbox: Inbox, outcome: Outcome) -> Entry | None:
    """A skill pays, or does not, against this bottleneck on this GPU."""
    step, machine = outcome.step, outcome.step.situation.machine
    skill, state = str(step.skill), step.situation.diagnosis.state
    tallies = [
        tally
        for tally in inbox.store.learning.tallies(machine.source, state)
        if (tally.gpu, tally.skill, tally.after) == (machine.gpu.name, skill, "")
    ]
    trials, wins = sum(tally.trials for tally in tallies), sum(tally.wins for tally in tallies)
    failures = sum(tally.failures for tally in tallies)
    mean = math.exp(sum(tally.log_gain for tally in tallies) / trials)
    pays = mean >= _WORTH_SAYING
    # One failure may be a slip in the code, and one measured tie may be noise. An estimate has none.
    clear = machine.source == "estimated" or mean <= 1 / _WORTH_SAYING
    telling = trials >= _TIES_WORTH_SAYING or (clear and not failures)
    fails = telling and mean <= 1 and 2 * wins < trials

    pays_id, fails_id = (_id(step, slug(skill), verb, about=(skill, state)) for verb in ("pays", "fails"))
    for entry_id, holds in ((pays_id, pays), (fails_id, fails)):
        if not holds:
            inbox.withdraw(entry_id)
    if not pays and not fails:
        return None
    where = (
        "as a first kernel" if step.parent_evaluation is None else f"when the diagnosis is {spoken(state)}"
    )
    text = (
        f"{_provenance(step)}, {skill} {where} gave {mean:.2f}x on average: faster in {wins} of {trials}"
        f"{f', failed in {failures}' if failures else ''}.\n"
        f"Latest, on a task of {_operators(step)}: {one_line(step.idea, 160)} ({_result(outcome)})."
    )
    details = _details(step, gain=mean, favours=[skill] * pays, opposes=[skill] * fails)
    title = f"{skill} {'pays' if pays else 'does not pay'} {where}"
    return inbox.propose(_insight(pays_id if pays else fails_id, title, text, outcome, details))


def from_sequence(inbox: Inbox, outcome: Outcome) -> Entry | None:
    """A step that gained nothing by itself prepared one that more than made up for it."""
    step = outcome.step
    first = inbox.store.learning.experience(step.situation.session, step.parent) if step.parent else None
    if not (first and first.skill and first.gain and outcome.gain) or first.skill == step.skill:
        return None
    together = first.gain * outcome.gain
    if (
        first.source != step.situation.machine.source
        or first.gain >= _WORTH_SAYING
        or together < _WORTH_SAYING
    ):
        return None
    text = (
        f"{_provenance(step)}, {first.skill} alone gave {first.gain:.2f}x, but with {step.skill} after it "
        f"the two gave {together:.2f}x, on a task of {_operators(step)}."
    )
    details = _details(step, gain=together, favours=[first.skill], states=[bottleneck_of(first.state)])
    entry_id = _id(step, slug(first.skill), "then", about=(first.skill, step.skill))
    return inbox.propose(_insight(entry_id, f"{first.skill} prepares {step.skill}", text, outcome, details))


def from_repair(inbox: Inbox, outcome: Outcome) -> Entry | None:
    """What mended an error that no entry in the prompt explained."""
    step = outcome.step
    if not (step.repaired and outcome.repaired and len(terms(step.idea)) >= _FEWEST_IDEA_TERMS):
        return None
    failure = Failure.read(step.repaired.message)
    shown = filter(None, map(inbox.store.entries.get, step.shown))
    if any(failure.quotes(quoted) for entry in shown for quoted in Details.of(entry).errors):
        return None
    constant_parts = [part.strip(" .,:;()") for line in failure.messages for part in _VARIABLE.split(line)]
    fragment = max(constant_parts, key=len, default="")[:100]
    if len(fragment) < _SHORTEST_FRAGMENT:
        return None
    text = f"Error: {one_line(' '.join(failure.messages), 300)}\nWhat mended it: {one_line(step.idea, 300)}"
    entry_id = make_id("insight-fix", slug(fragment, 24), digest(fragment, step.situation.language))
    draft = new_entry(
        entry_id,
        "insight",
        f"Fix for: {fragment}",
        text,
        origin=LEARNED,
        # It rests on a verdict, not on a time, so it holds on any GPU.
        scope=scope_of(step).model_copy(update={"gpu": None}),
        evidence=[outcome.citation],
        details=Details(errors=[fragment]),
    )
    return inbox.propose(draft)


def _id(step: Step, *words: str, about: object) -> str:
    machine = step.situation.machine
    return make_id(
        "insight", *words, digest(about, machine.source, machine.gpu.name, step.situation.language)
    )


def _details(
    step: Step,
    *,
    gain: float,
    favours: list[str],
    opposes: list[str] | None = None,
    states: list[str] | None = None,
) -> Details:
    situation = step.situation
    return Details(
        source=situation.machine.source,
        states=states or [situation.diagnosis.state],
        operators=signature(situation.spec),
        gain=round(gain, 3),
        favours=favours,
        opposes=opposes or [],
    )


def _insight(entry_id: str, title: str, text: str, outcome: Outcome, details: Details) -> Entry:
    return new_entry(
        entry_id,
        "insight",
        f"{title} ({details.source})",
        text,
        origin=LEARNED,
        scope=scope_of(outcome.step),
        evidence=[outcome.citation],
        details=details,
    )


def _provenance(step: Step) -> str:
    machine = step.situation.machine
    how = "Measured on" if machine.source == "measured" else "Estimated, not measured, for"
    return f"{how} {machine.gpu.name}"


def _operators(step: Step) -> str:
    return ", ".join(signature(step.situation.spec)[:8]) or "unknown operators"


def _result(outcome: Outcome) -> str:
    return f"{outcome.gain:.2f}x" if outcome.gain else outcome.step.evaluation.verdict
