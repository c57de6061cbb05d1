"""The two ends of an external session: handing out its prompt and taking in the reply.

Neither needs the lease. Each is one transaction on a session whose driver, if it has one, is idle.
"""

from contextlib import closing
from pathlib import Path

from kcopilot.agent.asking import drop_call, open_call
from kcopilot.agent.history import History
from kcopilot.agent.planner import Planner
from kcopilot.agent.reading import read_reply
from kcopilot.core.errors import UserError
from kcopilot.core.memory import WorkingSet
from kcopilot.core.session import Call, Command
from kcopilot.memory.memory import Memory
from kcopilot.proposers.roster import assemble
from kcopilot.store.sessions import SessionStore


def current_prompt(database: Path, session: int) -> tuple[int, WorkingSet]:
    """The prompt's id and working set, packed as memory now stands.

    If a pin or an approval has changed it, it gets a new id. The old one stays open, as someone may be
    answering it.
    """
    with closing(SessionStore.open(database, session)) as store, store.transaction():
        history = History.load(store)
        call = _open_calls(history)[-1]
        memory = Memory(store.db)
        memory.sync()
        briefing = Planner(history, memory, assemble(history.session.options)).preview()
        if briefing.working_set is None:
            raise UserError(briefing.problem or "")
        stored = store.calls.briefing(call.id).working_set
        if stored is None or stored.text != briefing.working_set.text:
            call = open_call(store, briefing)
        return call.id, briefing.working_set


def accept_reply(
    database: Path, session: int, text: str, prompt: int | None = None, *, defer: bool = False
) -> int:
    """Stores the reply to a prompt, by default the latest, and returns the id of the last event before it.

    An unusable reply is refused, and costs no step. A usable one leaves a `resume` for the session's next
    driver, unless it is a candidate to `defer`.
    """
    with closing(SessionStore.open(database, session)) as store, store.transaction():
        history, memory, before = History.load(store), Memory(store.db), store.events.last_id()
        waiting = _open_calls(history)
        call = next((call for call in reversed(waiting) if prompt in (None, call.id)), None)
        if call is None:
            raise UserError(
                f"Session {session} waits on prompt {waiting[-1].id}, not {prompt}.",
                f"Read it with `kcopilot prompt {session}`.",
            )
        for other in waiting:
            if other is not call:
                drop_call(store, other, f"Prompt {call.id} was answered instead.")
        if working_set := store.calls.briefing(call.id).working_set:
            memory.mark_shown(working_set)
        attempt = read_reply(store, memory, history, store.calls.update(call, state="answered", reply=text))
        if attempt and defer:
            store.set_status("paused", f"Attempt #{attempt.number} awaits its evaluation.")
        else:
            store.set_status("running")
            store.commands.add(Command(kind="resume"))
        return before


def _open_calls(history: History) -> list[Call]:
    session = history.session
    if session.options.proposer != "external":
        raise UserError(
            f"Session {session.id} has the {session.options.proposer} proposer, so it waits on no prompt.",
            f"Hand it over with `kcopilot resume {session.id} --proposer external`.",
        )
    if session.status == "waiting" and history.open_calls:
        return history.open_calls
    more = " --steps N" if session.status == "finished" else ""
    raise UserError(
        f"Session {session.id} is {session.status}, and waits on no prompt. {session.reason or ''}".strip(),
        f"Carry on with `kcopilot resume {session.id}{more}`.",
    )
