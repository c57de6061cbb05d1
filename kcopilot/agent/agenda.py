"""What a session's history leaves to be done: the workers' chores, and the next thing to ask."""

from typing import Literal, NamedTuple

from kcopilot.agent import stopping
from kcopilot.agent.history import History
from kcopilot.agent.planner import Move, Planner
from kcopilot.agent.population import population
from kcopilot.agent.sweeping import awaits_sweep
from kcopilot.core.evaluation import Profile
from kcopilot.core.session import Attempt

NO_COUNTERS = "No Nsight Compute data"


class Chore(NamedTuple):
    kind: Literal["judge", "sweep", "ncu"]
    attempt: Attempt


def chores(history: History) -> list[Chore]:
    """Most urgent first, and at most one for each attempt."""
    unjudged = [attempt for attempt in history.attempts if attempt.evaluation is None]
    at_its_best = history.session.options.stop_early and stopping.is_near_roofline(history)
    unswept = [] if at_its_best else [a for a in history.attempts if awaits_sweep(history, a)]
    changing = {a.number for a in unswept} | {a.parent for a in unjudged if a.proposer == "sweep"}
    return [
        *(Chore("judge", attempt) for attempt in unjudged),
        *(Chore("sweep", attempt) for attempt in unswept),
        *(Chore("ncu", attempt) for attempt in _unprofiled(history) if attempt.number not in changing),
    ]


def next_question(history: History, planner: Planner, width: int) -> Move | None:
    """A proposal holds one of `width` places from its first call until its last chore is done."""
    if len(history.in_flight) + len(chores(history)) >= width:
        return None
    # Any call may be answered with a candidate, even a critic's.
    promised = len(history.steps) + len(history.in_flight)
    if promised >= history.session.options.steps or stopping.limit_reached(history):
        # Its first stages are paid for, and only the last one changes memory.
        return planner.review_under_way()
    return planner.next_move()


def has_met_nsight(profile: Profile) -> bool:
    counted = any(kernel.counters for kernel in profile.kernels)
    return counted or any(note.startswith(NO_COUNTERS) for note in profile.notes)


def _unprofiled(history: History) -> list[Attempt]:
    """Any kernel that a model may be asked to improve, so that its plan can rest on counters."""
    options, machine = history.session.options, history.session.machine
    if not options.ncu or machine is None or machine.source != "measured":
        return []
    parents = [] if options.proposer == "builtin" else [member.attempt for member in population(history)]
    wanted = {attempt.number: attempt for attempt in [history.best, *parents] if attempt}
    return [
        attempt
        for attempt in wanted.values()
        if attempt.evaluation and attempt.evaluation.profile
        if not has_met_nsight(attempt.evaluation.profile)
    ]
