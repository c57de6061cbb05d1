"""Sites whose evaluators answer at once, and a folder of tasks for them. Their times are made up."""

import json
import threading
from dataclasses import dataclass, field
from types import SimpleNamespace

from kcopilot.core.errors import WorkerError
from kcopilot.core.evaluation import Evaluation, Timing
from kcopilot.core.hardware import TARGETS
from kcopilot.core.task import Machine
from tests.agent.helpers import SPEC, SWISH


def write_suite(folder, *names):
    for name in names:
        path = folder / f"{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(SWISH.source)
    return folder


def timed(ms, verdict="correct", *, source="measured", compile_ms=0.8, warnings=()):
    """Eager takes 1 ms."""
    measured = source == "measured"
    timing = Timing(
        source=source,
        gpu="H100",
        precision="as-written",
        candidate_ms=ms,
        eager_ms=1.0,
        compile_ms=compile_ms if measured else None,
        speedup=1 / ms,
        interval=(0.995 / ms, 1.005 / ms) if measured else None,
    )
    return Evaluation(verdict=verdict, message="Matches.", timing=timing, warnings=list(warnings))


@dataclass
class Farm:
    """`answer(request)` may return a reply or raise, in place of the usual one."""

    names: tuple = ("a",)
    source: str = "measured"
    answer: object = lambda request: None
    shares: dict = field(default_factory=dict)
    """Of the GPU's memory, by task."""
    log: list = field(default_factory=list)
    resident: set = field(default_factory=set)
    lock: object = field(default_factory=threading.Lock)

    def sites(self, _options=None):
        return [SimpleNamespace(name=name) for name in self.names]

    def __call__(self, task, options, site):
        return _Evaluator(self, task.name, site.name)

    def asked(self, method, task=None):
        return [each for each in self.log if each.method == method and task in (None, each.task)]


class _Evaluator:
    def __init__(self, farm, task, site):
        self.farm, self.task, self.site = farm, task, site
        self.closed = threading.Event()

    def weigh(self):
        return round(100 * self.farm.shares.get(self.task, 0)), 100

    def open(self, **_):
        machine = Machine(source=self.farm.source, gpu=TARGETS["H100"], torch="2.11.0", triton="3.6.0")
        return self._ask("open", None) or (machine, SPEC)

    def evaluate(self, source, **_):
        return self._ask("evaluate", source) or timed(0.5, source=self.farm.source)

    def remeasure(self, source, wait_for_compile=False, **_):
        method = "retime" if wait_for_compile else "remeasure"
        return self._ask(method, source) or timed(0.5, source=self.farm.source)

    def docstrings(self):
        return {}

    def close(self):
        self.closed.set()
        with self.farm.lock:
            self.farm.resident.discard(self)

    def _ask(self, method, source):
        with self.farm.lock:
            if self.closed.is_set():
                raise WorkerError("The worker was stopped.")
            self.farm.resident.add(self)
            beside = {other.task for other in self.farm.resident - {self} if other.site == self.site}
        request = SimpleNamespace(
            method=method, task=self.task, site=self.site, source=source, beside=beside, closed=self.closed
        )
        self.farm.log.append(request)
        return self.farm.answer(request)


def by_name(output):
    return {task["task"].rpartition("/")[2]: task for task in json.loads(output)["tasks"]}
