"""The JSON that the command line and the MCP server give for a session and for a prompt."""

from typing import Any

from kcopilot.agent.advice import advise
from kcopilot.agent.history import History
from kcopilot.core.memory import WorkingSet
from kcopilot.core.session import Attempt


def result_json(history: History) -> dict[str, Any]:
    session = history.session
    return {
        "session": session.id,
        "status": session.status,
        "reason": session.reason,
        "proposer": session.options.proposer,
        "attempts": len(history.attempts),
        "cost_usd": None if history.cost_usd is None else round(history.cost_usd, 8),
        "best": _timed(history.best),
        "no_kernel": _timed(history.best_without_kernel),
        "advice": advise(history),
    }


def prompt_json(prompt: int, packed: WorkingSet) -> dict[str, Any]:
    dropped = [decision for decision in packed.decisions if not decision.included]
    return packed.model_dump(include={"role", "text", "budget", "tokens", "calibrated"}) | {
        "id": prompt,
        "sections": [section.model_dump() for section in packed.sections],
        "included": packed.included,
        "dropped": [{"id": decision.id, "reason": decision.reason} for decision in dropped],
    }


def _timed(attempt: Attempt | None) -> dict[str, Any] | None:
    return {"attempt": attempt.number} | attempt.timing.as_json() if attempt and attempt.timing else None
