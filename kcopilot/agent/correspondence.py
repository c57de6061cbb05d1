"""The two ends of an external session: handing out its prompts and taking in the replies.

Neither needs the lease or a worker, so both work on any machine. Each is one transaction.
"""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from kcopilot.agent import stopping
from kcopilot.agent.agenda import chores, next_question
from kcopilot.agent.asking import drop_call, open_call
from kcopilot.agent.commands import after_commands, check_text
from kcopilot.agent.history import History
from kcopilot.agent.planner import Planner
from kcopilot.agent.reading import read_reply
from kcopilot.core.errors import UserError
from kcopilot.core.memory import WorkingSet
from kcopilot.core.session import Call, Command
from kcopilot.memory.memory import Memory
from kcopilot.proposers.roster import assemble
from kcopilot.store.lease import Lease
from kcopilot.store.sessions import SessionStore


def open_prompts(database: Path, session: int) -> dict[int, WorkingSet]:
    """By id, the longest waiting first, packed as memory now stands. There are as many as the width allows.

    One that a pin, an approval or a hint has changed gets a new id. The old id stays open, as someone may
    be answering it.
    """
    with closing(SessionStore.open(database, session)) as store, store.transaction():
        memory, prompts = Memory(store.db), {}
        count = len(_waiting(_steered(store)))
        memory.sync()
        for index in range(count):
            history = _steered(store)
            call = history.open_prompts[index]
            briefing = Planner(history, memory, assemble(history.session.options)).again(call).briefing
            if briefing.working_set is None:
                raise UserError(briefing.problem or "")
            stored = store.calls.briefing(call.id).working_set
            if stored is None or stored.text != briefing.working_set.text:
                call = open_call(store, briefing)
            prompts[call.id] = briefing.working_set
        return prompts


def current_prompt(database: Path, session: int) -> tuple[int, WorkingSet]:
    """The one that has waited longest, with its id."""
    return next(iter(open_prompts(database, session).items()))


def accept_reply(
    database: Path, session: int, text: str, prompt: int | None = None, *, defer: bool = False
) -> int:
    """Stores the reply to a prompt, by default the current one, and returns the id of the last event before.

    An unusable reply is refused, and costs no step. A plan, a diagnosis or a critique opens the next prompt
    at once. A candidate leaves a `resume` for the session's next driver, unless it is to `defer`.
    """
    check_text(text, "reply")
    with closing(SessionStore.open(database, session)) as store, store.transaction():
        history, memory, before = History.load(store), Memory(store.db), store.events.last_id()
        waiting = _waiting(history)
        wanted = waiting[0].id if prompt is None else prompt
        call = next((call for call in history.open_calls if call.id == wanted), None)
        if call is None or call.plan.proposer != "external":
            ids = ", ".join(str(call.id) for call in waiting)
            raise UserError(
                f"Session {session} waits on prompt{'s' * (len(waiting) > 1)} {ids}, not {prompt}.",
                f"Read it with `kcopilot prompt {session}`.",
            )
        for other in history.open_calls:
            if other is not call and other.place == call.place:
                drop_call(store, other, f"Prompt {call.id} was answered instead.")
        if working_set := store.calls.briefing(call.id).working_set:
            memory.mark_shown(working_set)
        read_reply(store, memory, history, store.calls.update(call, state="answered", reply=text))
        _go_on(store, memory, defer, Lease(database, session))
        return before


def _go_on(store: SessionStore, memory: Memory, defer: bool, lease: Lease) -> None:
    history = _steered(store)
    options = history.session.options
    while not stopping.is_out_of_time(history, store.seconds_run()):
        planner = Planner(history, memory, assemble(options), store.is_reviewed_elsewhere())
        move = next_question(history, planner, options.width)
        # Whatever else comes next, even a prompt that cannot be packed, is for a driver to deal with.
        if move is None or move.briefing.plan.proposer != "external" or move.briefing.problem:
            break
        open_call(store, move.briefing)
        history = _steered(store)
    due = chores(history)
    is_driven = history.session.status == "running" and lease.is_held()
    if is_driven or (due and not defer) or not (due or history.open_prompts):
        store.set_status("running")
        store.commands.add(Command(kind="resume"))
    elif history.open_prompts:
        store.set_status("waiting", stopping.waiting_reason(history.open_prompts))
    else:
        numbers = ", ".join(f"#{chore.attempt.number}" for chore in due)
        several = f"Attempts {numbers} await their evaluation."
        store.set_status("paused", several if len(due) > 1 else f"Attempt {numbers} awaits its evaluation.")


def _steered(store: SessionStore) -> History:
    """With the hints and the budget that no driver has taken up yet."""
    history = History.load(store)
    return replace(history, session=after_commands(history.session, store.commands.pending().values()))


def _waiting(history: History) -> list[Call]:
    session = history.session
    if session.options.proposer != "external":
        raise UserError(
            f"Session {session.id} has the {session.options.proposer} proposer, so it waits on no prompt.",
            f"Hand it over with `kcopilot resume {session.id} --proposer external`.",
        )
    if history.open_prompts:
        return history.open_prompts
    more = " --steps N" if session.status == "finished" else ""
    raise UserError(
        f"Session {session.id} is {session.status}, and waits on no prompt. {session.reason or ''}".strip(),
        f"Carry on with `kcopilot resume {session.id}{more}`.",
    )
