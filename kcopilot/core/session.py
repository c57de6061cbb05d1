"""A session as it is stored: its options, attempts and calls, and the events and commands around it."""

from typing import Any, Literal

from kcopilot.core.evaluation import Evaluation, Timing, Verdict
from kcopilot.core.facts import Diagnosis, Role
from kcopilot.core.memory import Offer, SkillChoice, WorkingSet
from kcopilot.core.models import ModelOptions
from kcopilot.core.prices import Usage
from kcopilot.core.record import Record
from kcopilot.core.task import JudgeOptions, Language, Machine, Task, TaskSpec

ProposerName = Literal["claude", "builtin", "external", "engineer", "sweep"]
"""A session has one of the first three. An attempt may also be the engineer's, or a sweep's winner."""
SessionStatus = Literal["running", "paused", "waiting", "finished", "failed"]
CRITICS: tuple[Role, ...] = ("policy_critic", "gap_critic", "update_critic")
WRITERS: tuple[Role, ...] = ("generator", "optimiser", "repairer")
"""The roles that are asked for a candidate."""
ParentReason = Literal["leader", "diversity", "rollout", "fresh", "engineer"]


CommandKind = Literal[
    "pause",  # takes effect once what is in flight has ended
    "step",  # one more candidate, then pause; or allows the paid call that waits
    "resume",
    "cancel",  # abandons the calls in flight, and pauses
    "confirm_calls",  # value: 1 to have each paid call wait for `step`, 0 not to
    "budget",  # value: tokens
    "more_steps",  # value: a count
    "hint",  # text: words for every later prompt; empty withdraws all hints
    "force_skill",  # text: the skill of the next step; empty withdraws it
    "branch",  # value: the attempt that the next step builds on or repairs; None withdraws it
    "submit",  # text: a candidate to judge; value: its parent, if any
    "profile",  # value: an attempt
    "explain",  # value: an attempt; text: the question
    "assembly",  # value: an attempt
]


class Command(Record):
    """A request to whichever process drives the session."""

    kind: CommandKind
    value: int | None = None
    text: str = ""


class SessionOptions(Record):
    proposer: ProposerName
    why: str
    """Which proposer is at work and why, in a sentence."""
    model: ModelOptions | None = None
    language: Language = "triton"
    steps: int
    budget: int
    max_minutes: float | None = None
    width: int = 1
    frugal: bool = False
    confirm: bool = False
    use_memory: bool = True
    seed: bool = True
    sweep: bool = True
    auto_approve: bool = False
    ncu: bool = True
    stop_early: bool = True
    """Near the roofline, or when gains flatten. Asking for more steps turns it off."""
    judge: JudgeOptions = JudgeOptions()
    out: str | None = None
    """Where the best kernel is written whenever there is a new one."""
    wishes: list[Command] = []
    """Every hint, forced skill and branch so far. `History` says which of them stand."""


class Session(Record):
    id: int
    task: Task
    options: SessionOptions
    status: SessionStatus
    reason: str | None = None
    """Why it is not running, with the remedy if it failed."""
    machine: Machine | None = None
    """Where it was last judged. None, like `spec`, until the worker has opened the task."""
    spec: TaskSpec | None = None


class SessionSummary(Record):
    id: int
    task: str
    status: SessionStatus
    proposer: ProposerName
    attempts: int
    best: Timing | None
    created_at: float


class Attempt(Record):
    number: int
    """From 1 within its session."""
    call: int
    """The call that proposed it, whose briefing says why."""
    proposer: ProposerName
    parent: int | None
    """The working kernel that it builds on. A repair has the parent, skill and prediction of its plan."""
    repairs: int | None = None
    """The failed attempt that it sets out to mend."""
    idea: str
    skill: str | None = None
    predicted_gain: float | None = None
    evidence: str = ""
    """The plan's reason: the figures or the code that it was drawn from."""
    prepares: str = ""
    """The step that it makes way for, which is then taken even if this one is slower."""
    cited: list[str] = []
    source: str
    fingerprint: str
    recipe: dict[str, Any] | None = None
    """The built-in proposer's own description of the kernel."""
    evaluation: Evaluation | None = None
    """None until it has been judged on the session's present machine."""
    promoted: bool = False
    """It became the best with its verdict when it was judged."""

    @property
    def verdict(self) -> Verdict | None:
        return self.evaluation.verdict if self.evaluation else None

    @property
    def timing(self) -> Timing | None:
        """Only of a candidate that matches the reference."""
        if self.evaluation and self.evaluation.verdict.matches_reference:
            return self.evaluation.timing
        return None

    @property
    def failed(self) -> bool:
        verdict = self.verdict
        return verdict is not None and not verdict.matches_reference and verdict != Verdict.UNVERIFIED


class Plan(Record):
    """What a call asks for."""

    role: Role
    proposer: ProposerName
    parent: int | None = None
    reason: ParentReason | None = None
    """Why that parent, or none, was chosen from the population."""
    repairs: int | None = None
    skill: str | None = None
    """The one that memory suggests, in which case a model may choose another, or that was decided on."""
    offer: Offer | None = None
    """Which of the skill's drafts the built-in proposer is to give."""
    forced: bool = False
    """The engineer chose the skill."""
    follows: int | None = None
    """The number of the call whose plan or diagnosis is to be carried out."""
    refreshes: int | None = None
    """The number of the open call that first asked this, with a prompt that is now out of date."""
    wishes: list[int] = []
    """The positions, among the session's wishes, of those that it grants."""
    question: str = ""
    """The engineer's, for the explainer."""
    seed: bool = False
    """The built-in proposer's work at the start of a model's session, which costs no step."""

    @property
    def is_of_the_search(self) -> bool:
        """As opposed to a sweep, or the engineer's own kernel or question."""
        return self.role != "explainer" and self.proposer not in ("engineer", "sweep")

    @property
    def starts_an_idea(self) -> bool:
        """As opposed to carrying out, repairing, reviewing or tuning one."""
        is_first = self.role in ("generator", "planner", "optimiser") and self.follows is None
        return is_first and self.is_of_the_search and not self.seed


class Briefing(Record):
    """A plan with everything behind it."""

    plan: Plan
    diagnosis: Diagnosis
    """Of the plan's parent."""
    choices: list[SkillChoice]
    """The audit of every skill, best first."""
    working_set: WorkingSet | None
    """With the built-in proposer, what a model would be sent. None when it cannot be packed."""
    stable: int = 0
    """How many of the prompt's first characters are the same from call to call."""
    problem: str | None = None
    """Why it cannot be packed, with the remedy."""


CallState = Literal["open", "answered", "used", "wasted", "dropped"]
"""`open` awaits a reply; `answered` has one not yet read; `used` gave what was asked, or an attempt;
`wasted` gave neither; `dropped` failed, was interrupted or was replaced by a fresher prompt."""


class Call(Record):
    """One request to a proposer, and its reply."""

    id: int
    number: int = 0
    """From 1 within its session."""
    plan: Plan
    state: CallState
    reply: str = ""
    """As far as it got."""
    recipe: dict[str, Any] | None = None
    """The built-in proposer's description of its kernel, or a sweep's trials."""
    note: str | None = None
    """What was wrong with the reply, or why there is none."""
    usage: Usage | None = None
    cost_usd: float | None = None
    """None for a call that has no usage, or whose price is unknown."""

    @property
    def place(self) -> int:
        """Shared by the versions of one prompt, of which only one is answered."""
        return self.plan.refreshes or self.number


EventKind = Literal[
    "status",  # text: the reason; data: status
    "opened",  # the worker described the machine and the task; data: machine
    "call",  # a proposer was asked; data: role, proposer
    "thinking",  # text: the next piece of the model's thinking
    "text",  # text: the next piece of the reply
    "reply",  # a call changed state; text: its usage, when the reply has just arrived; data: state
    "attempt",  # a candidate was stored; text: its idea
    "stage",  # text: open, build, check, time, profile, remeasure, sweep, ncu, baseline or reconnecting
    "verdict",  # an attempt was judged, or its evaluation was refined; text: the message; data: verdict
    "best",  # an attempt was promoted; data: verdict, correct or no_kernel
    "learned",  # text: the entry's title; data: entry, status
    "command",  # the driver took up a command; text: its kind; data: value, was (the limits before it)
    "swept",  # an attempt's launch parameters were swept; text: the result
    "answer",  # to `explain`; text: the answer; data: question, by (a model's name, or None)
    "assembly",  # data: kernels, each with name, ptx and sass; text: why there are none
    "notice",  # text: something that the engineer should know
]


class Event(Record):
    id: int
    at: float
    kind: EventKind
    text: str = ""
    attempt: int | None = None
    call: int | None = None
    data: dict[str, Any] = {}
