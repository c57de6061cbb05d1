"""The long-lived side of a worker. It holds the reference and never imports a candidate."""

import contextlib
import dataclasses
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .child import Child
from .nearby import nearby_workload
from .nursery import Nursery
from .precompile import precompile
from .protocol import Json, Rejection
from .workloads import NEARBY, Workload, describe_workloads, heaviest_first


@dataclass
class Case:
    """One candidate's evaluation. Findings go into `report` at once, so that a rejection keeps them."""

    source: str
    notify: Callable[[str], None]
    thorough: bool = False
    wait_for_compile: bool = False
    report: Json = field(default_factory=lambda: {"warnings": [], "workloads": {}})
    runner: Child | None = None
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    def adopt(self, runner: Child) -> Child:
        self.cleanup.callback(runner.close)
        self.runner = runner
        return runner

    @property
    def errors(self) -> Json | None:
        """Where each output's largest error goes. Measuring it costs a pass, so only a thorough case does."""
        return self.report.setdefault("errors", {}) if self.thorough else None

    def findings(self, workload: Workload) -> Json:
        found: Json = self.report["workloads"].setdefault(workload.name, {})
        return found

    @contextlib.contextmanager
    def blaming(self, workload: Workload) -> Iterator[None]:
        try:
            yield
        except Rejection as rejection:
            self.findings(workload)["verdict"] = rejection.verdict
            if not workload.name:
                raise
            advice = " It must be right at sizes that it is not told of." if workload.name == NEARBY else ""
            raise rejection.amended(f"That was at {workload}.{advice}") from None


class Judge(ABC):
    def __init__(self, workloads: list[Workload], options: Json, gpu: Json, nursery: Nursery) -> None:
        self.workloads, self.gpu, self.nursery = heaviest_first(workloads), gpu, nursery
        self.full = self.workloads[0].sketch
        self.timeout: float = options["timeout"]
        self.spec = describe_workloads(workloads)
        self.nearby = nearby_workload(workloads, random.SystemRandom())

    def settle_nearby(self, checked: bool) -> None:
        if not checked:
            self.nearby = None
            if len(self.workloads) > 1:
                self.spec["notes"].append(
                    "No nearby shape was found at which the task runs, so none is checked."
                )

    def contributes(self, case: Case) -> bool:
        """At any workload. It may leave other shapes to the libraries."""
        return any(case.findings(workload)["verdict"] == "correct" for workload in self.workloads)

    def note(self, notes: list[str]) -> None:
        self.spec["notes"] += [note for note in notes if note not in self.spec["notes"]]

    def evaluate(self, case: Case) -> Json:
        if self.nearby:
            case.findings(self.nearby)
        case.notify("build")
        precompile(self.nursery, case.source, self.full.task.spec, self.gpu, self.timeout / 2)
        with case.cleanup:
            try:
                case.report["verdict"] = "correct" if self.examine(case) else "no_kernel"
            except Rejection as rejection:
                case.report |= rejection.as_json()
            return case.report | {"output": case.runner.output() if case.runner else ""}

    def assembly(self, source: str, gpu: Json) -> Json:
        """The candidate is compiled on tensors that hold no data, so a GPU is neither needed nor used."""
        task = dataclasses.asdict(self.full.task.spec)
        with contextlib.closing(Child(self.nursery)) as builder:
            builder.limit(self.timeout)
            try:
                return builder.ask("assembly", source=source, task=task, gpu=gpu)
            except Rejection as failure:
                return {"failure": failure.message}

    @abstractmethod
    def examine(self, case: Case) -> bool:
        """Whether its own kernels contribute. Raises Rejection unless it matches the reference."""


def await_start(runner: Child) -> None:
    """A failure before the candidate is loaded is the worker's, and no verdict."""
    try:
        runner.reply()
    except Rejection as failure:
        raise RuntimeError(f"A runner could not start: {failure.message}\n{runner.output()}") from None
