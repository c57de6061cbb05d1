"""The one path by which every candidate is judged."""

import threading
import time
from collections.abc import Callable
from typing import Any, Self

from pydantic import ValidationError

from kcopilot.analysis.ncu import add_counters
from kcopilot.analysis.roofline import with_peaks
from kcopilot.core.errors import UserError, WorkerError
from kcopilot.core.evaluation import Evaluation, KernelCode, Verdict
from kcopilot.core.hardware import TARGETS
from kcopilot.core.site import SiteOptions
from kcopilot.core.task import JudgeOptions, Machine, Task, TaskSpec
from kcopilot.core.textfile import MAX_BYTES
from kcopilot.evaluation.connection import Connection
from kcopilot.evaluation.report import read_report
from kcopilot.evaluation.sites import Site, find_sites

OnStage = Callable[[str], None] | None

_KERNELS_FOR_NSIGHT = 4


class Evaluator:
    """One task on one worker. Calls come from one thread at a time; `close` may come from any."""

    def __init__(self, task: Task, options: JudgeOptions, site: Site | None = None) -> None:
        if options.target not in TARGETS:
            raise UserError(
                f"There is no target named {options.target}.", f"Choose from {', '.join(TARGETS)}."
            )
        self._task, self._options = task, options
        self._site = site or find_sites(SiteOptions())[0]
        self._lock = threading.Lock()
        self._closed = False
        self._connection: Connection | None = None
        self._opened: tuple[Machine, TaskSpec] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def open(self, *, on_stage: OnStage = None) -> tuple[Machine, TaskSpec]:
        """Starts the worker if it is not running, and has it load and calibrate the task."""
        if self._opened is None:
            options = self._options
            reply = self._request(
                "open",
                on_stage,
                task=self._task_source(),
                options=options.model_dump() | {"target": TARGETS[options.target].model_dump()},
            )
            machine = Machine(**reply["machine"])
            self._opened = (
                machine.model_copy(update={"gpu": with_peaks(machine.gpu)}),
                TaskSpec(**reply["spec"]),
            )
        return self._opened

    def evaluate(
        self, source: str, *, on_stage: OnStage = None, wait_for_compile: bool = False
    ) -> Evaluation:
        """The stages are build, check, time and profile. Until torch.compile is ready, its time is None."""
        return self._judge(source, on_stage, thorough=False, wait_for_compile=wait_for_compile)

    def remeasure(
        self, source: str, *, on_stage: OnStage = None, wait_for_compile: bool = False
    ) -> Evaluation:
        """A second opinion, from a fresh process and more timed calls. It also measures the errors."""
        return self._judge(source, on_stage, thorough=True, wait_for_compile=wait_for_compile)

    def deepen(self, source: str, evaluation: Evaluation, *, on_stage: OnStage = None) -> Evaluation:
        """Adds Nsight Compute's counters for the slowest kernels, or a note on why there are none."""
        if evaluation.profile is None:
            return evaluation
        self.open(on_stage=on_stage)
        names = [kernel.name for kernel in evaluation.profile.kernels[:_KERNELS_FOR_NSIGHT]]
        tables = self._request("nsight", on_stage, source=source, kernels=names)
        return evaluation.model_copy(update={"profile": add_counters(evaluation.profile, tables, source)})

    def assembly(self, source: str, *, on_stage: OnStage = None) -> list[KernelCode]:
        """PTX and SASS of each kernel that it launches, up to a limit. Nothing runs on the GPU."""
        machine, _ = self.open(on_stage=on_stage)
        reply = self._request("assembly", on_stage, source=source, gpu=machine.gpu.model_dump())
        try:
            if "failure" not in reply:
                return [KernelCode.model_validate(kernel) for kernel in reply["kernels"]]
        except (ValidationError, TypeError):
            reply = {"failure": "It tampered with its runner's report."}
        raise UserError(
            f"There is no machine code to show: {reply['failure']}",
            "It takes a Triton or NVRTC candidate that builds.",
        )

    def weigh(self) -> tuple[int, int]:
        """Roughly the GPU memory that judging will hold, and the card's. Zeros without a GPU.

        It allocates none of that, so it may come before `open`.
        """
        reply = self._request("weigh", task=self._task_source())
        return reply["needed"], reply["total"]

    def interface(self) -> dict[str, Any]:
        """How the task's model is called, for an export."""
        self.open()
        return dict(self._request("interface"))

    def docstrings(self) -> dict[str, str]:
        return dict(self._request("docstrings"))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._disconnect()

    def _task_source(self) -> dict[str, Any]:
        how = self._options.model_dump(include={"precision", "sizes", "backward"})
        return how | {"source": self._task.source, "path": self._task.path}

    def _judge(self, source: str, on_stage: OnStage, **how: bool) -> Evaluation:
        if len(source) > MAX_BYTES:
            return Evaluation(
                verdict=Verdict.BUILD_ERROR, message=f"It is over the limit of {MAX_BYTES // 1024} KiB."
            )
        machine, spec = self.open(on_stage=on_stage)
        started = time.monotonic()
        report = self._request("evaluate", on_stage, source=source, **how)
        try:
            evaluation = read_report(report, machine, spec, self._options.precision)
        except ValidationError:
            # The profile and the build record come from the candidate's own process.
            evaluation = Evaluation(verdict=Verdict.INVALID, message="It tampered with its runner's report.")
        return evaluation.model_copy(update={"seconds": time.monotonic() - started})

    def _request(self, op: str, on_stage: OnStage = None, **arguments: Any) -> Any:
        with self._lock:
            if self._closed:
                raise WorkerError("The worker was stopped.")
            connection = self._connection = self._connection or self._site.connect()
        try:
            return connection.request(op, on_stage, **arguments)
        except BaseException:
            # Its state is unknown now, so the next request gets a new one.
            self._disconnect()
            raise

    def _disconnect(self) -> None:
        with self._lock:
            connection, self._connection, self._opened = self._connection, None, None
        if connection is not None:
            connection.close()
