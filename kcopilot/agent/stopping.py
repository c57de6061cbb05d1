"""When a session is over, and why."""

from kcopilot.agent.history import MAX_REPAIRS, History
from kcopilot.analysis.roofline import share_of_floor
from kcopilot.core.evaluation import Verdict
from kcopilot.core.session import Call
from kcopilot.proposers.builtin import why_nothing

NEAR_ROOFLINE = 0.89
"""Peaks are datasheet figures, and a plain copy reaches little more than this share of them."""
PATIENCE = 6
"""Gains have flattened when this many ideas in a row add up to less than `FLAT`."""
BUILTIN_PATIENCE = 30
"""Its ideas are small and cost nothing."""
FLAT = 1.02


def limit_reached(history: History) -> str | None:
    options, latest = history.session.options, history.latest
    if len(history.steps) >= options.steps:
        return f"The step limit of {options.steps} was reached."
    if history.wishes or not options.stop_early:
        return None
    is_blind = latest and latest.verdict == Verdict.UNVERIFIED and not history.leader
    # The built-in proposer costs nothing, and may have another kernel that can be run.
    if latest and is_blind and "builtin" not in (latest.proposer, options.proposer):
        if latest.evaluation and (machine := history.session.machine) and machine.source == "measured":
            why = latest.evaluation.message
            return f"Attempt #{latest.number} cannot be verified, so there is nothing to improve on. {why}"
        return (
            f"Attempt #{latest.number} builds but cannot be run here, so there is nothing to improve on."
            " Resume the session on a machine with a GPU."
        )
    # A seed alone does not end a session: the engineer asked for a model's attempt.
    if not history.steps:
        return None
    if is_near_roofline(history):
        return (
            f"The best kernel is near the roofline, at {_share_of_roofline(history):.0%} of the card's peak."
        )
    patience = BUILTIN_PATIENCE if options.proposer == "builtin" else PATIENCE
    if _has_flattened(history, patience):
        return (
            f"Gains have flattened: the last {patience} ideas added less than {FLAT - 1:.0%}."
            " Resume with --steps to go on."
        )
    return None


def is_near_roofline(history: History) -> bool:
    return _share_of_roofline(history) >= NEAR_ROOFLINE


def is_out_of_time(history: History, seconds_run: float) -> bool:
    minutes = history.session.options.max_minutes
    return minutes is not None and seconds_run >= 60 * minutes


def time_limit_reason(history: History) -> str:
    minutes = history.session.options.max_minutes
    return f"The time limit of {minutes:g} minute{'s' * (minutes != 1)} was reached."


def waiting_reason(prompts: list[Call]) -> str:
    roles = ", ".join(call.plan.role for call in prompts)
    return (
        f"{len(prompts)} prompts await replies: {roles}."
        if prompts[1:]
        else f"The {roles} prompt awaits a reply."
    )


def cost_limit_reason(history: History) -> str:
    model = history.session.options.model
    assert model
    return (
        f"The cost limit of ${model.max_cost:g} would not cover another call,"
        f" with ${history.known_cost_usd:.3f} spent. Resume with a higher --max-cost to go on."
    )


def nothing_left_reason(history: History, has_drafts: bool) -> str:
    """`has_drafts` says that the built-in proposer has first drafts, which memory has ruled out."""
    assert history.session.spec
    if history.attempts:
        return "The built-in proposer has nothing left to try with the skills that memory allows."
    if has_drafts:
        return "Every skill that could write a first kernel is evicted, rejected or ruled out by its gate."
    return why_nothing(history.session.spec, history.session.task)


def _share_of_roofline(history: History) -> float:
    """Zero unless it is measured."""
    best = history.best
    profile = best.evaluation.profile if best and best.evaluation else None
    if best and best.timing and best.timing.source == "measured" and profile:
        return share_of_floor(profile, best.timing.candidate_ms) or 0.0
    return 0.0


def _has_flattened(history: History, patience: int) -> bool:
    """An idea that failed is given its repairs first."""
    leader, latest = history.leader, history.latest
    steps = {call.id for call in history.steps}
    ideas = [a.number for a in history.attempts if a.call in steps and a.evaluation and not a.repairs]
    if len(ideas) < patience or not (leader and leader.timing and latest):
        return False
    chain = history.repair_chain(latest.number)
    if latest.failed and latest.proposer != "builtin" and len(chain) <= MAX_REPAIRS:
        return False
    before = [a.timing.speedup for a in history.attempts[: ideas[-patience] - 1] if a.timing and a.promoted]
    return bool(before) and leader.timing.speedup < FLAT * max(before)
