"""The one door to memory, for the loop and the front ends. Use one `Memory` for each connection."""

import difflib
from collections.abc import Callable, Mapping, Sequence

from kcopilot.core.errors import UserError
from kcopilot.core.facts import Role
from kcopilot.core.memory import (
    Action,
    Entry,
    Evidence,
    Kind,
    Ledger,
    Offer,
    Scope,
    Situation,
    SkillChoice,
    Status,
    Step,
    WorkingSet,
)
from kcopilot.memory import actions, gradient, knowledge, learning, retrieval, skills, tokens, winners
from kcopilot.memory.catalogue import MAX_TEXT, digest, make_id, new_entry, one_line, plain, slug
from kcopilot.memory.packing import Packer, Render
from kcopilot.memory.proposals import Inbox
from kcopilot.memory.terms import terms
from kcopilot.store.memory import Connection, MemoryStore

MAX_QUERY_CHARACTERS = 2000
_FROZEN = "frozen"


class Memory:
    def __init__(self, db: Connection) -> None:
        self.store = MemoryStore(db)

    # What is known from the start

    def sync(self) -> None:
        """Bring skills and notes up to date with the knowledge files. Cheap when they have not changed."""
        knowledge.sync_knowledge(self.store)

    def index_docstrings(self, toolchain: str, load: Callable[[], dict[str, str]]) -> None:
        """`load` is called only for a toolchain that has not been indexed."""
        knowledge.index_docstrings(self.store, toolchain, load)

    # Before a prompt

    def choose_skills(self, situation: Situation, offers: Sequence[Offer] = ()) -> list[SkillChoice]:
        """Every skill, eligible first and best first. One that has offers is judged by the best of them."""
        if offers and self.store.marks.get(_FROZEN):
            offers = [offer.model_copy(update={"share": 1.0}) for offer in offers]
        return skills.rank_skills(self.store, situation, self.store.entries.skills(situation.session), offers)

    def pack(
        self,
        situation: Situation,
        role: Role,
        evidence: list[Evidence],
        budget: int,
        render: Render,
        *,
        skill: str | None = None,
        model: str | None = None,
        leave_out: Mapping[str, str] | None = None,
    ) -> WorkingSet:
        """Changes nothing. Raises BudgetError when the code and the pins do not fit.

        `leave_out` gives, by id, why an entry is of no use to this prompt. A pin outranks it.
        """
        count = tokens.TokenCounter.for_model(self.store.token_samples, model)
        candidates = retrieval.gather(self.store, situation, role, evidence, skill, leave_out or {})
        return Packer(role, evidence, budget, render, count).pack(candidates)

    def mark_shown(self, working_set: WorkingSet) -> None:
        """Charge the entries' ledgers for a prompt that was really sent."""
        shown = [decision for decision in working_set.decisions if decision.included]
        with self.store.transaction():
            self.store.entries.add_to_ledgers(
                {item.id: Ledger(shown=1, tokens_spent=item.tokens) for item in shown}
            )

    def calibrate(self, model: str, text: str, input_tokens: int) -> None:
        """`input_tokens` is all that the API counted for `text`, cached or not."""
        tokens.record_usage(self.store.token_samples, model, text, input_tokens)

    # After a step

    def learn(self, step: Step, *, auto_approve: bool = False) -> list[Entry]:
        """Returns the proposals that it made or added to."""
        if not step.situation.use_memory or self.store.marks.get(_FROZEN):
            return []
        with self.store.transaction():
            return learning.learn(self.store, step, Inbox(self.store, auto_approve))

    def freeze(self) -> None:
        """From now on steps teach nothing and offers count alike, so the ranking of skills stays as it is."""
        self.store.marks.set(_FROZEN, "yes")

    def remember_winner(self, step: Step, *, auto_approve: bool = False) -> Entry:
        with self.store.transaction():
            return winners.propose_winner(Inbox(self.store, auto_approve), step)

    def gradient_due(self, situation: Situation) -> bool:
        return (
            situation.use_memory
            and len(gradient.unreviewed(self.store, situation)) >= gradient.STEPS_PER_REVIEW
        )

    def review(self, situation: Situation) -> list[Evidence]:
        """The steps since the last review, predicted against measured."""
        return gradient.review(self.store, situation)

    def apply_update(
        self, situation: Situation, reply_text: str, *, auto_approve: bool = False
    ) -> list[Entry]:
        """Raises UserError, leaving the steps unreviewed, when the reply has nothing that can be used."""
        with self.store.transaction():
            return gradient.apply_edits(Inbox(self.store, auto_approve), situation, reply_text)

    # The engineer's side

    def act(
        self, action: Action, entry_id: str, *, session: int | None = None, room: int | None = None
    ) -> Entry:
        """Without a session, an override holds everywhere. `room` is the tokens that a new pin may take."""
        return self.act_on_all(action, [entry_id], session=session, room=room)[0]

    def act_on_all(
        self, action: Action, ids: list[str], *, session: int | None = None, room: int | None = None
    ) -> list[Entry]:
        """All or none. Each is undone by itself."""
        with self.store.transaction():
            entries = [self.get(entry_id, session) for entry_id in dict.fromkeys(ids)]
            if action == "pin" and room is not None:
                actions.require_room(entries, room)
            for entry in entries:
                actions.apply_action(self.store, action, entry, session)
            return [self.get(entry.id, session) for entry in entries]

    def pinned_tokens(self, session: int | None = None) -> int:
        return actions.pin_cost([e for e in self.store.entries.overridden(session) if e.override == "pinned"])

    def undo(self, session: int | None = None) -> str | None:
        """Take back the latest action, passing over other sessions'. Returns it, such as `pin tune-warps`."""
        with self.store.transaction():
            return actions.undo_latest(self.store, session)

    def add_note(self, title: str, text: str, *, session: int | None = None) -> Entry:
        """The engineer's own words, active at once. The same note added twice is one entry."""
        _check_words("note", title, text)
        entry_id = make_id("note", slug(title), digest(title, text, session))
        note = new_entry(entry_id, "note", title, text, origin="engineer", scope=Scope(session=session))
        with self.store.transaction():
            actions.add_entry(self.store, note, session)
            return self.get(entry_id, session)

    def edit(self, entry_id: str, title: str, text: str, *, session: int | None = None) -> Entry:
        """Changes an entry's words for every session. `session` is the one whose `undo` takes it back."""
        with self.store.transaction():
            entry = self.get(entry_id, session)
            _check_words(entry.kind, title, text)
            actions.edit_entry(self.store, entry, title, text, session)
            return self.get(entry.id, session)

    def get(self, entry_id: str, session: int | None = None) -> Entry:
        if entry := self.store.entries.get(plain(entry_id), session):
            return entry
        wanted = one_line(entry_id, 100)
        close = difflib.get_close_matches(
            wanted, self.store.entries.ids_beginning(wanted[:3]), n=1, cutoff=0.7
        )
        remedy = f"Did you mean {close[0]}?" if close else "`kcopilot memory list` shows the ids."
        raise UserError(f"There is no memory entry {wanted}.", remedy)

    def entries(
        self,
        session: int | None = None,
        *,
        query: str = "",
        kind: Kind | None = None,
        status: Status | None = None,
        limit: int | None = None,
    ) -> list[Entry]:
        """Proposals first, then pins, evictions, what was learned or noted, skills, docs and rejections."""
        words = one_line(query, MAX_QUERY_CHARACTERS)
        return self.store.entries.listing(
            session, words=words, terms=terms(words), kind=kind, status=status, limit=limit
        )

    def revision(self) -> int:
        """Changes whenever an entry, its ledger or an override does."""
        return self.store.marks.revision()


def _check_words(kind: Kind, title: str, text: str) -> None:
    if len(text) > MAX_TEXT:
        raise UserError(f"The {kind} is over {MAX_TEXT} characters.", "Add it as a file instead.")
    if not plain(title).strip() or not plain(text).strip():
        raise UserError(
            f"{'An' if kind == 'insight' else 'A'} {kind} needs a title and a text.", "Give both."
        )
