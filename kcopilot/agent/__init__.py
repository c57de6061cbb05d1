"""The search loop, a stored state machine.

A front end needs little of it:

    session = start_session(settings, load_task("softmax"))        # at once: no worker yet
    with Driver(settings.db, session, linger=True), View(settings.db, session) as view:
        view.events(after=0)    # poll; on news, `view.history()` has the attempts, calls, best and cost
        view.preview()          # the next working set; again whenever `view.memory.revision()` changes
        view.send("pause")
"""

from typing import TYPE_CHECKING, Any

from kcopilot.agent.advice import advise
from kcopilot.agent.history import History
from kcopilot.agent.sessions import list_sessions, reopen_session, start_session
from kcopilot.agent.view import View
from kcopilot.store.lease import LeaseHeldError

if TYPE_CHECKING:
    from kcopilot.agent.driver import Driver

__all__ = [
    "Driver",
    "History",
    "LeaseHeldError",
    "View",
    "advise",
    "list_sessions",
    "reopen_session",
    "start_session",
]


def __getattr__(name: str) -> Any:
    """The loop is imported when a driver is first wanted, which is after a screen's first frame."""
    if name != "Driver":
        raise AttributeError(name)
    from kcopilot.agent.driver import Driver

    return Driver
