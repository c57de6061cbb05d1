"""What the evaluator says about a candidate."""

from enum import StrEnum
from typing import Any

from kcopilot.core.record import Record
from kcopilot.core.task import Precision, TimeSource

# Separate runs of one kernel differ by up to this much however many calls are timed.
SMALLEST_GAIN = 1.01


class Verdict(StrEnum):
    CORRECT = "correct"
    NO_KERNEL = "no_kernel"
    WRONG = "wrong"
    INVALID = "invalid"
    BUILD_ERROR = "build_error"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    UNVERIFIED = "unverified"

    @property
    def matches_reference(self) -> bool:
        return self in (Verdict.CORRECT, Verdict.NO_KERNEL)


class Times(Record):
    candidate_ms: float
    eager_ms: float
    compile_ms: float | None = None
    speedup: float
    """Over eager."""
    interval: tuple[float, float] | None = None
    """The 95% confidence interval of `speedup`. Estimates have none."""
    compile_interval: tuple[float, float] | None = None
    """That of the speed-up over torch.compile."""
    calls: int | None = None
    peak_memory_bytes: int | None = None

    def beats(self, other: "Times | None" = None) -> bool:
        """Whether this is faster than `other` (by default: than eager) beyond noise."""
        low = self.interval[0] if self.interval else self.speedup
        high = 1.0 if other is None else other.interval[1] if other.interval else other.speedup
        return low > high * SMALLEST_GAIN


class WorkloadTiming(Times):
    name: str
    weight: float = 1.0


class Timing(Times):
    """With workloads, each time is their weighted mean: that of an average call."""

    source: TimeSource
    gpu: str
    precision: Precision
    backward: bool = False
    """Whether a call is the forward pass and the backward pass together."""
    workloads: list[WorkloadTiming] = []
    """In the task's order. Empty unless it lists WORKLOADS."""

    @property
    def each_workload(self) -> list[WorkloadTiming]:
        """A task that lists no workloads has one, named `default`."""
        own = self.model_dump(include=set(Times.model_fields))
        return self.workloads or [WorkloadTiming(name="default", **own)]

    def as_json(self) -> dict[str, Any]:
        """The TIMING object of the command line."""
        workloads = [workload.model_dump(mode="json") for workload in self.each_workload]
        return self.model_dump(mode="json") | {"workloads": workloads}


class WorkloadVerdict(Record):
    name: str
    verdict: Verdict | None
    """None when a failure elsewhere came before it was tried."""


class OutputError(Record):
    """The largest |actual - expected| / (scale + |expected|) over every trial and workload."""

    name: str
    """Such as `output`, `output[1]` or `gradient of weight`."""
    error: float
    allowed: float
    """In the trial where that error was seen."""


class KernelCode(Record):
    """What the compiler made of one kernel. For an AMD target, `sass` is its assembly and `ptx` is empty."""

    name: str
    ptx: str
    sass: str


class LineFinding(Record):
    """What Nsight Compute saw on one line of the candidate's file."""

    line: int
    samples_pct: float
    finding: str


class Counters(Record):
    """Nsight Compute's view of one kernel. Percentages are of the card's peak."""

    dram_pct: float | None = None
    l2_pct: float | None = None
    l1_pct: float | None = None
    sm_pct: float | None = None
    occupancy_pct: float | None = None
    l1_hit_pct: float | None = None
    l2_hit_pct: float | None = None
    divergent_branches_pct: float | None = None
    stalls: dict[str, float] = {}
    """Each reason's share of warp time, 0 to 1, under Nsight's names such as `long_scoreboard`."""
    lines: list[LineFinding] = []


class KernelProfile(Record):
    name: str
    own: bool
    """Written by the candidate, as opposed to launched by a library."""
    launches: int
    time_ms: float
    """Of all its launches in one call."""
    blocks: int | None = None
    threads: int | None = None
    registers: int | None = None
    spill_bytes: int | None = None
    shared_bytes: int | None = None
    occupancy_pct: float | None = None
    """The most that its resources allow."""
    occupancy_limit: str | None = None
    """`registers`, `shared memory`, `warps` or `blocks`."""
    counters: Counters | None = None


class Profile(Record):
    source: TimeSource
    kernels: list[KernelProfile]
    """Slowest first."""
    bandwidth_gbs: float
    """The bytes that the task must move, over the candidate's time."""
    bandwidth_pct: float | None = None
    tflops: float | None = None
    compute_pct: float | None = None
    roofline_ms: float | None = None
    notes: list[str] = []
    """Such as why Nsight Compute added nothing."""


class Evaluation(Record):
    verdict: Verdict
    message: str
    """The cause first, in a sentence or a few."""
    checked_on: str | None = None
    """The GPU's name or `interpreter`; None when the candidate never ran."""
    line: int | None = None
    """The line of the candidate that an error points at."""
    log: str = ""
    """The full error and the candidate's own output, capped."""
    timing: Timing | None = None
    profile: Profile | None = None
    workloads: list[WorkloadVerdict] = []
    """The task's WORKLOADS in its order, then the nearby shape. Empty unless it lists some."""
    errors: list[OutputError] = []
    """Of each floating output and gradient. Only a re-measurement has them."""
    warnings: list[str] = []
    seconds: float = 0.0

    def as_json(self) -> dict[str, Any]:
        """What `check --json` prints."""
        keys = {"verdict", "message", "checked_on", "line", "log", "warnings", "workloads"}
        return self.model_dump(mode="json", include=keys) | {"timing": self.timing and self.timing.as_json()}
