"""The long-lived side of a worker. It holds the reference and never imports a candidate."""

import contextlib
import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from .child import Child
from .describe import Outline, describe
from .nursery import Nursery
from .protocol import Json, Rejection


@dataclass
class Case:
    """One candidate's evaluation. Findings go into `report` at once, so that a rejection keeps them."""

    source: str
    notify: Callable[[str], None]
    thorough: bool = False
    wait_for_compile: bool = False
    report: Json = field(default_factory=lambda: {"warnings": []})
    runner: Child | None = None
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    def adopt(self, runner: Child) -> Child:
        self.cleanup.callback(runner.close)
        self.runner = runner
        return runner


class Judge(ABC):
    def __init__(self, full: Outline, options: Json, gpu: Json, nursery: Nursery) -> None:
        self.full, self.gpu, self.nursery = full, gpu, nursery
        self.timeout: float = options["timeout"]
        self.spec = describe(full)

    def evaluate(self, case: Case) -> Json:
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
