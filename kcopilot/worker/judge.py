"""The long-lived side of a worker. It holds the reference and never imports a candidate."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from .child import Child
from .describe import Outline, describe
from .nursery import Nursery
from .protocol import Json, Rejection


@dataclass
class Case:
    """One candidate's evaluation. What is learned goes into `report` at once, so that a rejection keeps it."""

    source: str
    notify: Callable[[str], None]
    thorough: bool = False
    wait_for_compile: bool = False
    report: Json = field(default_factory=lambda: {"warnings": []})
    runners: list[Child] = field(default_factory=list)

    def adopt(self, runner: Child) -> Child:
        self.runners.append(runner)
        return runner


class Judge(ABC):
    def __init__(self, full: Outline, options: Json, gpu: Json, nursery: Nursery) -> None:
        self.full, self.gpu, self.nursery = full, gpu, nursery
        self.timeout: float = options["timeout"]
        self.spec = describe(full)

    def evaluate(self, case: Case) -> Json:
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(lambda: [runner.close() for runner in case.runners])
            try:
                case.report["verdict"] = "correct" if self.examine(case) else "no_kernel"
            except Rejection as rejection:
                case.report |= rejection.as_json()
            return case.report | {"output": case.runners[-1].output() if case.runners else ""}

    @abstractmethod
    def examine(self, case: Case) -> bool:
        """Whether the candidate's own kernels contribute. Raises Rejection unless it matches the reference."""


def await_start(runner: Child) -> None:
    """A failure before the candidate is loaded is the worker's, and no verdict."""
    try:
        runner.reply()
    except Rejection as failure:
        raise RuntimeError(f"A runner could not start: {failure.message}\n{runner.output()}") from None
