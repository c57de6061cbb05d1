"""The facts that skills are gated on, and the diagnosis that holds them."""

from typing import Literal

from kcopilot.core.record import Record

FactValue = bool | float | str
Facts = dict[str, FactValue]


class KernelDiagnosis(Record):
    """The bottleneck of one kernel, or of the time between kernels."""

    name: str
    share: float
    """Of one call's time, 0 to 1."""
    state: str
    reason: str


class Diagnosis(Record):
    state: str
    """The primary bottleneck, such as `bandwidth_saturated`; `no_kernel_yet` before the first kernel."""
    traits: list[str] = []
    """Secondary traits, sorted."""
    summary: str
    """The bottleneck in a sentence."""
    facts: Facts
    """From the graph, the code and the profile. A fact that is unknown is absent."""
    related: str | None = None
    """For a newly founded state, the known state whose skills it starts from."""
    kernels: list[KernelDiagnosis] = []
    """Slowest first."""


class GateResult(Record):
    """Why a skill is or is not allowed. The conditions are quoted as the skill's file has them."""

    passed: list[str] = []
    failed: list[str] = []
    vetoes: list[str] = []

    @property
    def allowed(self) -> bool:
        return not self.failed and not self.vetoes


Role = Literal[
    "generator",
    "diagnoser",
    "repairer",
    "planner",
    "optimiser",
    "policy_critic",
    "gap_critic",
    "update_critic",
    "explainer",
]
