"""How many tokens a pin from the command line may take."""

from kcopilot.agent.view import View
from kcopilot.core.settings import Settings
from kcopilot.memory.memory import Memory
from kcopilot.store.sessions import list_sessions

_EVIDENCE_SHARE = 0.25
"""Of the budget, held back for the rules, the task and its kernel while there is no prompt to measure."""


def room_for_pins(memory: Memory, settings: Settings, session: int | None) -> int:
    """In one session, or else under the configured budget and in every session that is being driven."""
    if session is not None:
        with View(settings.db, session) as view:
            return _room_in(view, session)
    rooms = [_room_before_any_prompt(memory, settings.budget, None)]
    for summary in list_sessions(memory.store.db):
        if summary.status not in ("finished", "failed"):
            with View(settings.db, summary.id) as view:
                if view.has_driver() and view.history().session.options.use_memory:
                    rooms.append(_room_in(view, summary.id))
    return min(rooms)


def _room_in(view: View, session: int) -> int:
    briefing = view.preview()
    if briefing is None:
        return _room_before_any_prompt(view.memory, view.history().session.options.budget, session)
    return (briefing.working_set and briefing.working_set.pin_room) or 0


def _room_before_any_prompt(memory: Memory, budget: int, session: int | None) -> int:
    return int(budget * (1 - _EVIDENCE_SHARE)) - memory.pinned_tokens(session)
