"""Takes in one finished step: the replay buffer, the tallies of gains, the ledgers, and insights."""

from kcopilot.core.memory import Entry, Ledger, Step
from kcopilot.memory import insights
from kcopilot.memory.catalogue import one_line
from kcopilot.memory.details import Details
from kcopilot.memory.failures import Failure
from kcopilot.memory.gains import log_gain, sequences
from kcopilot.memory.kinds import kind_of
from kcopilot.memory.outcome import Outcome
from kcopilot.memory.proposals import Inbox
from kcopilot.memory.states import state_of
from kcopilot.memory.ways import way_tally
from kcopilot.store.learning import Experience, Tally
from kcopilot.store.memory import MemoryStore

_MAX_LINE = 200
_REPAIR = "a repair of the failed step with this parent and skill: "


def learn(store: MemoryStore, step: Step, inbox: Inbox) -> list[Entry]:
    """An attempt that has been learned from already, as after a resume, changes nothing."""
    outcome = Outcome.of(step)
    if outcome is None:
        return []
    experience = _experience(outcome, state_of(store, step.situation))
    if not store.learning.add_experience(experience):
        return []
    _credit_entries(store, outcome)
    proposals = [insights.from_repair(inbox, outcome)]
    # A plan fails once, however many repairs fail after it.
    if step.skill and (outcome.gain is not None or step.repaired is None):
        for after in ["", *sequences(step.previous_skills)]:
            store.learning.add_tally(_tally(outcome, experience.state, after, step.skill))
        if experience.way:
            store.learning.add_way(way_tally(experience, kind_of(step.situation)))
        proposals += [insights.from_trials(inbox, outcome), insights.from_sequence(inbox, outcome)]
    return [proposal for proposal in proposals if proposal]


def _experience(outcome: Outcome, state: str) -> Experience:
    step, machine = outcome.step, outcome.step.situation.machine
    return Experience(
        session=step.situation.session,
        attempt=step.attempt,
        parent=step.parent,
        task=one_line(step.situation.task.name, _MAX_LINE),
        source=machine.source,
        gpu=machine.gpu.name,
        toolchain=machine.toolchain,
        state=state,
        skill=step.skill,
        idea=one_line(f"{_REPAIR * bool(step.repaired)}{step.idea}", _MAX_LINE),
        verdict=step.evaluation.verdict,
        message=one_line(step.evaluation.message, _MAX_LINE),
        predicted=step.predicted_gain,
        gain=outcome.gain,
        reward=outcome.reward,
        way=step.offer.way if step.offer else "",
        share=step.offer.share if step.offer else 1.0,
    )


def _tally(outcome: Outcome, state: str, after: str, skill: str) -> Tally:
    machine = outcome.step.situation.machine
    return Tally(
        source=machine.source,
        gpu=machine.gpu.name,
        state=state,
        kind=kind_of(outcome.step.situation),
        after=after,
        skill=skill,
        trials=1,
        wins=outcome.won,
        failures=outcome.gain is None,
        foreseen=outcome.foreseen,
        log_gain=log_gain(outcome.gain),
        log_upside=max(log_gain(outcome.gain), 0.0),
    )


def _credit_entries(store: MemoryStore, outcome: Outcome) -> None:
    """An entry was used if it is the step's skill, or was shown and then cited or plainly followed."""
    step = outcome.step
    failure = Failure.read(f"{step.repaired.message}\n{step.repaired.log}") if step.repaired else None
    used = {step.skill} if step.skill and not step.repaired else set()
    for entry in filter(None, map(store.entries.get, step.shown)):
        details = Details.of(entry)
        explains = failure is not None and any(map(failure.quotes, details.errors))
        if entry.id in step.cited or explains or (not failure and step.skill in details.favours):
            used.add(entry.id)
    credit = dict.fromkeys(used, Ledger(used=1, helped=outcome.won or outcome.repaired))
    if step.skill and step.repaired and outcome.won:
        credit[step.skill] = Ledger(helped=1)
    store.entries.add_to_ledgers(credit)
