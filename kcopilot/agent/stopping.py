"""When a session is over, and why."""

from kcopilot.agent.history import History
from kcopilot.core.evaluation import Verdict
from kcopilot.core.memory import WorkingSet
from kcopilot.proposers.builtin import why_nothing

NEAR_ROOFLINE = 0.92
"""Peaks are datasheet figures, and a plain copy reaches little more than this share of them."""
SHORTEST_REPLY = 2_000
"""Tokens. A call that can afford fewer would be cut off before its kernel is whole."""
_ESTIMATE_MARGIN = {True: 1.1, False: 1.4}


def limit_reached(history: History) -> str | None:
    options, latest = history.session.options, history.latest
    if len(history.steps) >= options.steps:
        return f"The step limit of {options.steps} was reached."
    if latest and latest.verdict == Verdict.UNVERIFIED and not history.leader and latest.recipe is None:
        return (
            f"Attempt #{latest.number} builds but cannot be run here, so there is nothing to improve on."
            " Resume the session on a machine with a GPU."
        )
    # A seed alone does not end a session: the engineer asked for a model's attempt.
    share = _share_of_roofline(history) if options.stop_early and history.steps else None
    if share and share >= NEAR_ROOFLINE:
        return f"The best kernel is near the roofline, at {share:.0%} of the card's peak."
    return None


def reply_allowance(history: History, working_set: WorkingSet) -> int | None:
    """The longest reply that keeps the session under its cost limit. None when no call is affordable."""
    model = history.session.options.model
    if model is None:
        return 0
    if model.price is None or model.max_cost is None:
        return model.max_tokens
    prompt_tokens = round(working_set.tokens * _ESTIMATE_MARGIN[working_set.calibrated])
    dollars = model.max_cost - history.known_cost_usd
    tokens = model.price.affordable_output(dollars, prompt_tokens, model.max_tokens)
    return tokens if tokens >= min(SHORTEST_REPLY, model.max_tokens) else None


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


def _share_of_roofline(history: History) -> float | None:
    best = history.best
    profile = best.evaluation.profile if best and best.evaluation else None
    if best and best.timing and best.timing.source == "measured" and profile and profile.roofline_ms:
        return profile.roofline_ms / best.timing.candidate_ms
    return None
