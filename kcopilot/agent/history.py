"""Short-term memory: all that a session has done, and what follows from it.

The loop keeps no state of its own. Its next move is a function of this, read afresh from the store.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from kcopilot.core.evaluation import Verdict
from kcopilot.core.prices import Usage
from kcopilot.core.session import CRITICS, Attempt, Call, Command, Session
from kcopilot.store.sessions import SessionStore

CONFIRMATION = "Confirm the call:"
"""How the reason begins while a paid call waits for `step`."""
MOST_HINTS = 8
MAX_REPAIRS = 3


@dataclass(frozen=True)
class History:
    session: Session
    attempts: list[Attempt]
    calls: list[Call]

    @classmethod
    def load(cls, store: SessionStore) -> Self:
        with store.reading():
            session = store.session()
            return cls(session, store.attempts.all(session.machine), store.calls.all())

    def attempt(self, number: int | None) -> Attempt | None:
        return self.attempts[number - 1] if number and 0 < number <= len(self.attempts) else None

    @property
    def latest(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None

    @cached_property
    def unjudged(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.evaluation is None), None)

    @property
    def open_calls(self) -> list[Call]:
        return [call for call in self.calls if call.state == "open"]

    def call(self, number: int | None) -> Call | None:
        return (
            next((call for call in reversed(self.calls) if call.number == number), None) if number else None
        )

    @cached_property
    def in_flight(self) -> list[Call]:
        """The search's calls that await a reply or its reading, oldest first, each in its latest version."""
        return [call for call in self._asked if call.state in ("open", "answered")]

    @property
    def open_prompts(self) -> list[Call]:
        """Those that an outside agent is to answer."""
        return [call for call in self.in_flight if call.plan.proposer == "external"]

    @cached_property
    def ideas(self) -> list[Call]:
        """The call that began each idea, however many more it took to write and repair it."""
        return [call for call in self._asked if call.plan.starts_an_idea]

    @cached_property
    def sweeps(self) -> dict[int | None, list[Call]]:
        """By the attempt that was swept, one for each machine."""
        found: dict[int | None, list[Call]] = {}
        for call in self.calls:
            if call.plan.proposer == "sweep" and call.state != "dropped":
                found.setdefault(call.plan.parent, []).append(call)
        return found

    def untuned(self, attempt: Attempt) -> Attempt:
        """The attempt that a sweep's winner was tuned from. Any other is itself."""
        return (
            self.attempts[attempt.parent - 1] if attempt.proposer == "sweep" and attempt.parent else attempt
        )

    def sweep_of(self, number: int) -> Call | None:
        """The finished sweep that this attempt was the start or the winner of."""
        sweeps = self.sweeps.get(self.untuned(self.attempts[number - 1]).number, [])
        return next((call for call in reversed(sweeps) if call.state == "used"), None)

    def champion(self, verdict: Verdict) -> Attempt | None:
        """The last to have beaten, beyond noise, the one before it with this verdict."""
        return next((a for a in reversed(self.attempts) if a.promoted and a.verdict == verdict), None)

    @cached_property
    def best(self) -> Attempt | None:
        """The best kernel. A candidate made of library calls alone is never this."""
        return self.champion(Verdict.CORRECT)

    @cached_property
    def best_without_kernel(self) -> Attempt | None:
        return self.champion(Verdict.NO_KERNEL)

    @cached_property
    def leader(self) -> Attempt | None:
        """The best to build on: the best kernel, unless library calls alone clearly beat it."""
        kernel, library = self.best, self.best_without_kernel
        if kernel and library and library.timing and library.timing.beats(kernel.timing):
            return library
        return kernel or library

    def lineage(self, number: int | None) -> list[Attempt]:
        """An attempt and its ancestors, oldest first."""
        return self._follow(number, "parent")

    def repair_chain(self, number: int | None) -> list[Attempt]:
        """The failure that began a chain of repairs, and each repair up to this attempt."""
        return self._follow(number, "repairs")

    def children(self, parent: int | None) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.parent == parent]

    def gain(self, attempt: Attempt) -> float | None:
        """Its speed-up over its parent, or over eager if it has none."""
        parent = self.attempt(attempt.parent)
        if attempt.timing is None or (parent and parent.timing is None):
            return None
        return attempt.timing.speedup / (parent.timing.speedup if parent and parent.timing else 1.0)

    @cached_property
    def tried(self) -> dict[str, int]:
        """Each candidate's number by its fingerprint."""
        return {attempt.fingerprint: attempt.number for attempt in self.attempts}

    @cached_property
    def steps(self) -> list[Call]:
        """The calls that used up a step: each that gave a candidate, or was in vain.

        A plan or a diagnosis is part of the step that follows it. Seeds, sweeps, critics and the engineer's
        own kernels are free.
        """
        fruitful = {attempt.call for attempt in self.attempts}
        return [
            call
            for call in self._asked
            if not call.plan.seed
            and (call.id in fruitful or (call.state == "wasted" and call.plan.role not in CRITICS))
        ]

    @cached_property
    def usage(self) -> Usage:
        counted = [call.usage for call in self.calls if call.usage]
        fields = ("input", "output", "cache_write", "cache_read")
        totals = {name: sum(getattr(usage, name) for usage in counted) for name in fields}
        return Usage(**totals, complete=all(usage.complete for usage in counted))

    @cached_property
    def known_cost_usd(self) -> float:
        return sum((call.cost_usd or 0.0 for call in self.calls), 0.0)

    @cached_property
    def cost_usd(self) -> float | None:
        """None when a model's price is unknown, or when an outside agent did the spending."""
        is_outside = self.session.options.proposer == "external" or any(
            call.plan.proposer == "external" for call in self._asked
        )
        is_unpriced = any(call.usage and call.cost_usd is None for call in self.calls)
        return None if is_outside or is_unpriced else self.known_cost_usd

    @property
    def awaits_confirmation(self) -> bool:
        return self.session.status == "paused" and (self.session.reason or "").startswith(CONFIRMATION)

    @property
    def hints(self) -> list[str]:
        """The latest since they were last withdrawn, oldest first."""
        hints: list[str] = []
        for wish in self.session.options.wishes:
            if wish.kind == "hint":
                hints = [*hints, wish.text] if wish.text.strip() else []
        return hints[-MOST_HINTS:]

    @property
    def forced_skill(self) -> str | None:
        """Until a step has taken it up."""
        return next((wish.text for wish in self.wishes.values() if wish.kind == "force_skill"), None)

    @property
    def branch(self) -> int | None:
        """The attempt that the engineer wants built on, until a step has done so."""
        return next((wish.value for wish in self.wishes.values() if wish.kind == "branch"), None)

    @cached_property
    def wishes(self) -> dict[int, Command]:
        """The forced skill and the branch that are still to be granted, by position."""
        granted = {index for call in self.calls if call.state != "dropped" for index in call.plan.wishes}
        latest = {wish.kind: (index, wish) for index, wish in enumerate(self.session.options.wishes)}
        return {
            index: wish
            for index, wish in latest.values()
            if wish.kind != "hint" and (wish.value or wish.text) and index not in granted
        }

    @cached_property
    def _asked(self) -> list[Call]:
        latest = {
            call.place: call for call in self.calls if call.state != "dropped" and call.plan.is_of_the_search
        }
        return [latest[place] for place in sorted(latest)]

    def _follow(self, number: int | None, link: str) -> list[Attempt]:
        found = []
        while attempt := self.attempt(number):
            found.append(attempt)
            number = getattr(attempt, link)
        return found[::-1]
