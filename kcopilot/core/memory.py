"""Memory entries and working sets, as the loop and the front ends see them."""

from typing import Any, Literal

from kcopilot.core.evaluation import Evaluation
from kcopilot.core.facts import Diagnosis, GateResult, Role
from kcopilot.core.record import Record
from kcopilot.core.task import Language, Machine, Task, TaskSpec

Kind = Literal["doc", "skill", "kernel", "insight", "note"]
Status = Literal["proposed", "active", "rejected"]
Override = Literal["pinned", "evicted"]
Action = Literal["pin", "unpin", "evict", "restore", "approve", "reject"]


class Scope(Record):
    """Where an entry applies. None means anywhere."""

    language: Language | None = None
    gpu: str | None = None
    toolchain: str | None = None
    session: int | None = None


class Ledger(Record):
    shown: int = 0
    used: int = 0
    helped: int = 0
    tokens_spent: int = 0


class Entry(Record):
    id: str
    kind: Kind
    title: str
    text: str
    status: Status
    override: Override | None = None
    """As it stands for the session that asked."""
    tokens: int
    origin: str
    scope: Scope = Scope()
    evidence: list[str] = []
    ledger: Ledger = Ledger()
    stale: bool = False
    data: dict[str, Any] = {}
    """What only its kind needs: a skill's gate, a kernel's operator signature."""


class Situation(Record):
    """Where a session stands: everything that retrieval and the choice of a skill depend on."""

    session: int
    task: Task
    spec: TaskSpec
    machine: Machine
    language: Language
    diagnosis: Diagnosis
    error: str | None = None
    """The message of the failure being repaired."""
    use_memory: bool = True
    previous_skills: list[str] = []
    """The skills along the current kernel's lineage, oldest first."""


class Offer(Record):
    """One way to apply a skill, as the built-in proposer has a draft of it."""

    skill: str
    way: str = ""
    """What it changes, such as `more-rows`, and then words for the kernel that it changes."""
    kernels: list[str] = []
    """The parent's that it changes. Empty when that may be any."""
    share: float = 1.0
    """Theirs of the parent's kernel time."""

    def at(self, parent: Evaluation | None) -> "Offer":
        """With its share, where the parent's profile tells it."""
        kernels = parent.profile.kernels if parent and parent.profile else []
        own = sum(kernel.time_ms for kernel in kernels if kernel.name in self.kernels)
        return self.model_copy(update={"share": own / sum(k.time_ms for k in kernels)}) if own > 0 else self


class SkillChoice(Record):
    """One line of the audit of which skill was chosen and why."""

    id: str
    title: str
    gate: GateResult
    eligible: bool
    pinned: bool = False
    predicted_gain: float
    confidence: float
    reason: str
    offer: Offer | None = None
    """The most promising of its ways, where a proposer has named them. The prediction is for that one."""


class Evidence(Record):
    """One piece of local evidence for a prompt."""

    name: str
    """Its section: `task`, `kernel`, `errors`, `profile`, `history`."""
    text: str
    form: Literal["code", "log", "lines"] = "code"
    """`code` is never cut; a `log` is condensed to its errors; `lines` lose their oldest first."""


class Section(Record):
    name: str
    tokens: int
    cut: str | None = None
    """What was left out of it."""


class Decision(Record):
    """Why one entry is in or out of a working set."""

    id: str
    title: str
    tokens: int
    score: float
    included: bool
    reason: str


class WorkingSet(Record):
    role: Role
    text: str
    """The whole prompt."""
    budget: int
    tokens: int
    calibrated: bool
    """False while token counts are estimates that no API usage has confirmed."""
    sections: list[Section]
    """They add up to `tokens`."""
    decisions: list[Decision]
    """Those included first, in the prompt's order."""
    pin_room: int | None = None
    """The tokens that further pins could take, were all else that can give way to do so."""

    @property
    def included(self) -> list[str]:
        return [decision.id for decision in self.decisions if decision.included]


class Step(Record):
    """A finished attempt, as memory learns from it. The situation is that of its parent."""

    attempt: int
    parent: int | None
    situation: Situation
    skill: str | None
    """A repaired kernel carries the skill and the parent of the plan that it repairs."""
    predicted_gain: float | None
    idea: str
    source: str
    evaluation: Evaluation
    parent_evaluation: Evaluation | None
    previous_skills: list[str] = []
    """The skills along the parent's lineage, oldest first."""
    repaired: Evaluation | None = None
    """The failure that this attempt set out to repair."""
    shown: list[str] = []
    """The entries in its prompt."""
    cited: list[str] = []
    """The entries that the proposer said it used."""
    offer: Offer | None = None
