"""Makes one call to a proposer, storing the prompt before it and the reply as it arrives."""

import time
from collections.abc import Callable
from typing import Literal

from kcopilot.agent.errors import CancelledError, StoppedError
from kcopilot.agent.history import History
from kcopilot.core.prices import Usage
from kcopilot.core.session import Briefing, Call, CallState, SessionOptions
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Proposer, ProposerError, RefusedError, Reply, Request
from kcopilot.proposers.replies import read_proposal
from kcopilot.store.sessions import SessionStore

_FLUSH_SECONDS = 0.1
# On the low side, so that the cost of a cut reply is rather overstated.
_CHARACTERS_PER_TOKEN = 3
CUT_OFF = "The reply reached its length limit."


def open_call(store: SessionStore, briefing: Briefing) -> Call:
    with store.transaction():
        call = store.calls.open(briefing)
        store.events.add("call", call=call.id, role=briefing.plan.role, proposer=briefing.plan.proposer)
    return call


def close_call(store: SessionStore, call: Call, state: CallState, note: str | None = None) -> None:
    with store.transaction():
        store.calls.update(call, state=state, note=note or call.note)
        store.events.add("reply", call=call.id, state=state)


def drop_call(store: SessionStore, call: Call, why: str) -> None:
    close_call(store, call, "dropped", why)


def recover_calls(store: SessionStore, history: History) -> None:
    """Closes the calls that a killed process left open, keeping any candidate that had arrived."""
    with store.transaction():
        for call in history.open_calls:
            proposer = call.plan.proposer
            if proposer == "sweep" or proposer == history.session.options.proposer == "external":
                continue
            if holds_a_candidate(call.reply):
                close_call(store, call, "answered")
            else:
                drop_call(store, call, "Interrupted.")


def holds_a_candidate(partial_reply: str) -> bool:
    """Whether a reply that broke off had already closed the code block of its candidate."""
    proposal = read_proposal(partial_reply)
    return proposal is not None and proposal.source != partial_reply


class Exchange:
    """One call, from the stored prompt to the stored reply. It is the proposer's listener."""

    def __init__(
        self,
        store: SessionStore,
        memory: Memory,
        options: SessionOptions,
        briefing: Briefing,
        call: Call,
        check: Callable[[], None] | None = None,
    ) -> None:
        """`check` raises to abandon the call."""
        self._store = store
        self._memory = memory
        self._model = options.model.for_role(call.plan.role) if options.model else None
        self._working_set = briefing.working_set
        self._check = check
        self._unsaved: dict[Literal["thinking", "text"], str] = {"thinking": "", "text": ""}
        self._characters = 0
        self._usage: Usage | None = None
        self._saved_at = time.monotonic()
        self._call = call

    def conduct(self, proposer: Proposer, request: Request) -> None:
        try:
            reply = proposer.answer(request, self)
        except (ProposerError, StoppedError, CancelledError) as error:
            self._save()
            if isinstance(error, RefusedError) or not holds_a_candidate(self._call.reply):
                drop_call(self._store, self._call, error.cause)
                raise
            reply = Reply(text=self._call.reply, usage=self._call.usage)
        if reply:
            self._keep(reply)

    def hear(self, kind: Literal["text", "thinking"], piece: str) -> None:
        self._unsaved[kind] += piece.encode(errors="replace").decode()
        self._characters += len(piece)

    def count(self, usage: Usage) -> None:
        is_first, self._usage = self._usage is None, usage
        with self._store.transaction():
            self._save()
            # The server has taken the prompt, so it is paid for whatever happens next.
            if is_first and self._working_set:
                self._memory.mark_shown(self._working_set)

    def tick(self) -> None:
        if self._check:
            self._check()
        if any(self._unsaved.values()) and time.monotonic() - self._saved_at >= _FLUSH_SECONDS:
            self._save()

    def _save(self) -> None:
        usage = self._usage
        if usage and not usage.complete:
            streamed = self._characters // _CHARACTERS_PER_TOKEN
            usage = usage.model_copy(update={"output": max(usage.output, streamed)})
        price = self._model.price if self._model else None
        with self._store.transaction():
            self._call = self._store.calls.update(
                self._call,
                reply=self._call.reply + self._unsaved["text"],
                usage=usage,
                cost_usd=price.cost(usage) if price and usage else None,
            )
            for kind, text in self._unsaved.items():
                if text:
                    self._store.events.add(kind, text, call=self._call.id)
        self._unsaved = dict.fromkeys(self._unsaved, "")
        self._saved_at = time.monotonic()

    def _keep(self, reply: Reply) -> None:
        """Commits the reply before anything reads it, so that it is never paid for twice."""
        with self._store.transaction():
            self._save()
            call = self._store.calls.update(
                self._call,
                state="answered",
                reply=reply.text.encode(errors="replace").decode(),
                recipe=reply.recipe,
                note=CUT_OFF if reply.cut_off else None,
            )
            self._store.events.add("reply", _describe(call), call=call.id, state=call.state)
        if self._model and self._working_set and call.usage and call.usage.prompt:
            self._memory.calibrate(self._model.name, self._working_set.text, call.usage.prompt)


def _describe(call: Call) -> str:
    if call.usage is None:
        return ""
    about = "" if call.usage.complete else "about "
    cost = "price unknown" if call.cost_usd is None else f"{about}${call.cost_usd:.3f}"
    return f"{call.usage.prompt:,} tokens in, {about}{call.usage.output:,} out, {cost}"
