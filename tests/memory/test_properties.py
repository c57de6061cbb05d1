"""For any entries, budget and order of actions: the budget holds, pins are in, and nothing is lost."""

import copy
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from kcopilot.core.errors import UserError
from kcopilot.core.memory import Evidence
from kcopilot.memory.memory import Memory
from kcopilot.memory.packing import BudgetError
from kcopilot.memory.tokens import estimate_tokens
from kcopilot.store.database import open_database
from tests.memory.helpers import EVIDENCE, add, render, situation

SESSIONS = (1, 2)
WORDS = st.sampled_from(["exp", "sum", "amax", "tl.load", "warp", "tile", "error:", "\n", "é", '"', "x[i]"])
TEXTS = st.builds(
    lambda words, n: " ".join(words * n), st.lists(WORDS | st.text(max_size=8)), st.integers(1, 12)
)
KINDS = st.sampled_from(["doc", "skill", "kernel", "insight", "note"])
ENTRIES = st.tuples(KINDS, st.sampled_from(["active", "active", "proposed", "rejected"]), TEXTS)
ACTIONS = st.sampled_from(["pin", "pin", "unpin", "evict", "restore", "approve", "reject"])


class Steering(RuleBasedStateMachine):
    """The oracle holds what each session should see, with none of the store's rows."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.db = open_database(Path(self.folder.name) / "memory.db")
        self.memory = Memory(self.db)
        self.texts, self.seen, self.past = {}, {}, []
        self.role, self.budget, self.evidence = "optimiser", 1500, EVIDENCE

    def teardown(self):
        self.db.close()
        self.folder.cleanup()

    @initialize(entries=st.lists(ENTRIES, min_size=1, max_size=6))
    def fill(self, entries):
        for number, (kind, status, text) in enumerate(entries):
            name = f"entry-{number}"
            self.texts[name] = add(self.memory, name, text, kind=kind, status=status, operators=["exp"]).text
            self.seen[name] = {"status": status} | dict.fromkeys([None, *SESSIONS])

    @rule(action=ACTIONS, pick=st.integers(0, 5), session=st.sampled_from([None, *SESSIONS]))
    def act(self, action, pick, session):
        name = f"entry-{pick % len(self.seen)}"
        before, slots = copy.deepcopy(self.seen), self.memory.store.overrides.slots(name)
        room = self._pack(session or 1).pin_room if self._fits(session or 1) else 0
        fitted = self._fits(session or 1)
        try:
            self.memory.act(action, name, session=session, room=room)
        except UserError as error:
            assert action == "pin"
            assert "short" in error.cause or before[name]["status"] == "rejected"
            return
        self._expect(action, self.seen[name], session)
        if action == "pin" and fitted:
            assert self._fits(session or 1)
        if self.memory.store.overrides.slots(name) != slots:
            self.past.append(before)

    @staticmethod
    def _expect(action, seen, session):
        everywhere = [None, *SESSIONS]
        places = everywhere if session is None or action == "reject" else [session]
        lifted = {"unpin": "pinned", "reject": "pinned", "restore": "evicted"}.get(action)
        for place in places:
            if action in ("pin", "evict"):
                seen[place] = "pinned" if action == "pin" else "evicted"
            elif lifted and seen[place] == lifted:
                seen[place] = None
        statuses = {"pin": "active", "approve": "active", "reject": "rejected"}
        restored = "proposed" if (action, seen["status"]) == ("restore", "rejected") else seen["status"]
        seen["status"] = statuses.get(action, restored)

    @rule()
    def undo(self):
        assert (self.memory.undo() is not None) == bool(self.past)
        self.seen = self.past.pop() if self.past else self.seen

    @rule(
        budget=st.integers(1, 3000),
        role=st.sampled_from(["generator", "planner", "optimiser", "repairer", "gap_critic"]),
        log=TEXTS,
        history=TEXTS,
    )
    def move_on(self, budget, role, log, history):
        self.budget, self.role = budget, role
        self.evidence = [
            *EVIDENCE,
            Evidence(name="errors", text=log, form="log"),
            Evidence(name="history", text=history, form="lines"),
        ]

    @invariant()
    def nothing_is_lost(self):
        for session in (None, *SESSIONS):
            found = {e.id: (e.text, e.status, e.override) for e in self.memory.entries(session)}
            assert found == {n: (self.texts[n], s["status"], s[session]) for n, s in self.seen.items()}

    @invariant()
    def prompts_obey(self):
        for session in SESSIONS:
            try:
                packed = self._pack(session)
            except BudgetError as error:
                assert error.needed > self.budget
                packed = self._pack(session, error.needed)
            assert estimate_tokens(packed.text) == packed.tokens <= packed.budget
            assert sum(section.tokens for section in packed.sections) == packed.tokens
            assert all(item.text in packed.text for item in EVIDENCE)
            for name, seen in self.seen.items():
                present = f"[{name}]\n{self.texts[name]}" in packed.text
                assert present == (name in packed.included)
                assert present or seen[session] != "pinned"
                assert not present or (seen["status"] == "active" and seen[session] != "evicted")

    def _pack(self, session, budget=None):
        where = situation(session=session)
        return self.memory.pack(where, self.role, self.evidence, budget or self.budget, render)

    def _fits(self, session):
        try:
            return bool(self._pack(session))
        except BudgetError:
            return False


TestSteering = Steering.TestCase
TestSteering.settings = settings(max_examples=40, stateful_step_count=25)
