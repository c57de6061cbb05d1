"""The two ends of an external session: handing out its prompt and taking in the reply.

Neither needs the lease. Each is one transaction on a session whose driver, if it has one, is idle.
"""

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


def current_prompt(store: SessionStore) -> tuple[int, WorkingSet]:
    """The prompt's id and working set, packed as memory now stands.

    If a pin or an approval has changed it, it gets a new id. The old one stays open, as someone may be
    answering it.
    """
    memory = Memory(store.db)
    memory.sync()
    with store.transaction():
        history = History.load(store)
        call = _open_calls(history)[-1]
        briefing = Planner(history, memory, assemble(history.session.options)).preview()
        if briefing.working_set is None:
            raise UserError(briefing.problem or "")
        stored = store.calls.briefing(call.id).working_set
        if stored is None or stored.text != briefing.working_set.text:
            call = open_call(store, briefing)
        return call.id, briefing.working_set


def accept_reply(store: SessionStore, text: str, prompt: int | None = None, *, resume: bool = True) -> None:
    """Stores the reply to a prompt, by default the latest. An unusable one is refused and costs no step.

    With `resume`, a driver that lingers on the session is told to go on.
    """
    memory = Memory(store.db)
    with store.transaction():
        history = History.load(store)
        waiting = _open_calls(history)
        call = next((call for call in reversed(waiting) if prompt in (None, call.id)), None)
        if call is None:
            raise UserError(
                f"Session {store.id} waits on prompt {waiting[-1].id}, not {prompt}.",
                f"Read it with `kcopilot prompt {store.id}`.",
            )
        for other in waiting:
            if other is not call:
                drop_call(store, other, f"Prompt {call.id} was answered instead.")
        if working_set := store.calls.briefing(call.id).working_set:
            memory.mark_shown(working_set)
        read_reply(store, memory, history, store.calls.update(call, state="answered", reply=text))
        store.set_status("paused", "The reply is stored until the session is resumed.")
        if resume:
            store.commands.add(Command(kind="resume"))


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
