"""A stand-in for the evaluator that answers at once, and a session to use it in."""

import ast
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from kcopilot.agent import Driver, View, reopen_session, start_session
from kcopilot.agent.correspondence import accept_reply, current_prompt
from kcopilot.core.errors import SiteLostError, UserError, WorkerError
from kcopilot.core.evaluation import Counters, Evaluation, KernelCode, KernelProfile, Profile, Timing
from kcopilot.core.hardware import TARGETS
from kcopilot.core.settings import load_settings
from kcopilot.core.task import Graph, Machine, Node, Task, TaskSpec, TensorSpec

SWISH = Task(
    name="swish",
    source="""\
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x * torch.sigmoid(x)


def get_inputs():
    return [torch.randn(4096, 8192)]


def get_init_inputs():
    return []
""",
)
_TENSOR = TensorSpec(shape=[4096, 8192], dtype="float32", strides=[8192, 1])
_GRAPH = Graph(
    nodes=[
        Node(name="x", op="input", args=[0], results=[_TENSOR]),
        Node(name="sigmoid", op="aten.sigmoid.default", args=[{"node": "x"}], results=[_TENSOR]),
        Node(name="mul", op="aten.mul.Tensor", args=[{"node": "x"}, {"node": "sigmoid"}], results=[_TENSOR]),
    ],
    output={"node": "mul"},
)
SPEC = TaskSpec(
    inputs=[_TENSOR], outputs=[_TENSOR], graph=_GRAPH, bytes_moved=2**28, flops=0, arithmetic="fp32"
)
EAGER_MS = 1.0
ROOFLINE_MS = 0.1
NOISE = 0.02


def candidate(ms=0.5, verdict="correct", *, again=None, tag=0):
    """Its source tells `Rig` what to say of it. `again` is the time or verdict when it is measured again."""
    return f"SCRIPT = {(ms, verdict, again, tag)!r}\n\n\nclass ModelNew:\n    pass\n"


def reply(source, idea="An idea", skill="new", gain=1.2, used="none"):
    return f"Idea: {idea}\nSkill: {skill}\nGain: {gain}\nUsed: {used}\n\n```python\n{source}```\n"


def plan(idea="A plan", skill="new", gain=1.3, evidence="DRAM is at 41%", prepares="no"):
    return (
        f"Evidence: {evidence}\nSkill: {skill}\nIdea: {idea}\nGain: {gain}\nPrepares: {prepares}\n\nDo it so."
    )


def launch(block=256, warps=None, *, tag=0):
    """A Triton candidate with launch parameters. `Rig.timer` says how long it takes."""
    options = f", num_warps={warps}" if warps else ""
    return f"""\
import triton
import triton.language as tl


@triton.jit
def kernel(x, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), {tag})


class ModelNew:
    def forward(self, x):
        kernel[(triton.cdiv(x.numel(), {block}),)](x, BLOCK={block}{options})
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


@dataclass
class Rig:
    """Makes evaluators, and logs what they are asked. Hold `gate` to keep an evaluation in flight."""

    source: str = "estimated"
    spec: TaskSpec = SPEC
    compile_ms: float | None = 0.8
    compile_is_slow: bool = False
    generated_ms: list = field(default_factory=list)
    """The times of the built-in proposer's kernels, in order; 0.5 once they run out."""
    faults: dict = field(default_factory=dict)
    """Verdicts by source, which override the script's."""
    timer: Callable | None = None
    """Gives the time, or else the verdict, of a source that has no script."""
    gpu: str = "H100"
    lost: bool = False
    """Whether its site is found gone when it next evaluates."""
    open_error: Exception | None = None
    gate: threading.Semaphore | None = None
    log: list = field(default_factory=list)
    times: dict = field(default_factory=dict)

    def __call__(self, task, options):
        return _Evaluator(self)

    def count(self, method):
        return sum(name == method for name, _ in self.log)


class _Evaluator:
    def __init__(self, rig):
        self.rig = rig
        self.closed = False

    def open(self, *, on_stage=None):
        self.rig.log.append(("open", None))
        if self.rig.open_error:
            raise self.rig.open_error
        return Machine(
            source=self.rig.source, gpu=TARGETS[self.rig.gpu], torch="2.11.0", triton="3.6.0"
        ), self.rig.spec

    def weigh(self):
        return 0, 0

    def close(self):
        self.closed = True
        self.rig.log.append(("close", None))

    def docstrings(self):
        return {"tl.load": "tl.load(pointer, mask=None)\n\nLoads a block."}

    def evaluate(self, source, *, on_stage=None, wait_for_compile=False):
        self.rig.log.append(("evaluate", source))
        if self.rig.lost:
            raise SiteLostError("The host is gone.")
        if on_stage:
            on_stage("build")
        while self.rig.gate and not self.rig.gate.acquire(timeout=0.01):
            if self.closed:
                raise WorkerError("The worker was closed.")
        ms, verdict, _ = self._script(source)
        return self._evaluation(ms, verdict, wait_for_compile)

    def remeasure(self, source, *, on_stage=None, wait_for_compile=False):
        self.rig.log.append(("remeasure", source))
        ms, verdict, again = self._script(source)
        if isinstance(again, str):
            return self._evaluation(ms, again, wait_for_compile)
        return self._evaluation(again or ms, verdict, wait_for_compile)

    def deepen(self, source, evaluation, *, on_stage=None):
        self.rig.log.append(("deepen", source))
        counters = Counters(dram_pct=41.5, stalls={"long_scoreboard": 0.62})
        kernels = [kernel.model_copy(update={"counters": counters}) for kernel in evaluation.profile.kernels]
        return evaluation.model_copy(
            update={"profile": evaluation.profile.model_copy(update={"kernels": kernels})}
        )

    def assembly(self, source, *, on_stage=None):
        self.rig.log.append(("assembly", source))
        if self._script(source)[1] == "build_error":
            raise UserError("There is no machine code to show: it does not build.")
        return [KernelCode(name="kernel", ptx=".visible .entry kernel(", sass="LDG.E.128 R4, [R2.64] ;")]

    def _script(self, source):
        if source in self.rig.faults:
            return 0.5, self.rig.faults[source], None
        if match := re.search(r"SCRIPT = (.*)", source):
            return ast.literal_eval(match[1])[:3]
        if self.rig.timer:
            result = self.rig.timer(source)
            return (0.5, result, None) if isinstance(result, str) else (result, "correct", None)
        if source not in self.rig.times:
            self.rig.times[source] = self.rig.generated_ms.pop(0) if self.rig.generated_ms else 0.5
        return self.rig.times[source], "correct", None

    def _evaluation(self, ms, verdict, wait_for_compile):
        if verdict not in ("correct", "no_kernel"):
            return Evaluation(verdict=verdict, message=f"Scripted fault {ms}.", line=1, log="Traceback [x]")
        rig, speedup = self.rig, EAGER_MS / ms
        timing = Timing(
            source=rig.source,
            gpu="H100",
            precision="as-written",
            candidate_ms=ms,
            eager_ms=EAGER_MS,
            compile_ms=rig.compile_ms if wait_for_compile or not rig.compile_is_slow else None,
            speedup=speedup,
            interval=(speedup * (1 - NOISE), speedup * (1 + NOISE)) if rig.source == "measured" else None,
        )
        share = ROOFLINE_MS / ms
        kernel = KernelProfile(name="kernel", own=True, launches=1, time_ms=ms, blocks=32768, threads=128)
        profile = Profile(
            source=rig.source,
            kernels=[kernel],
            bandwidth_gbs=3350 * share,
            bandwidth_pct=100 * share,
            roofline_ms=ROOFLINE_MS,
        )
        return Evaluation(
            verdict=verdict, message="Matches.", checked_on="H100", timing=timing, profile=profile
        )


class Lab:
    """One session, driven as the command line would drive it."""

    def __init__(self, db, rig=None, *, out=None, start=None, **settings):
        self.db = db
        self.rig = rig or Rig()
        self.id = start_session(load_settings(db=db, **settings), SWISH, out, start)
        self.view = View(db, self.id)
        self.memory = self.view.memory

    def driver(self, **options):
        return Driver(self.db, self.id, evaluator=self.rig, **options)

    def run(self, *, may_fail=False, **options):
        with self.driver(**options) as driver:
            driver.wait()
        if driver.error and not may_fail:
            raise driver.error
        return self.view.history()

    def resume(self, **changes):
        reopen_session(self.db, self.id, **changes)
        return self.run()

    def step(self):
        self.view.send("step")
        return self.run()

    def prompt(self):
        return current_prompt(self.db, self.id)[1]

    def answer(self, text):
        accept_reply(self.db, self.id, text)
        return self.run()

    def status(self):
        return self.view.history().session.status

    def events(self, kind):
        return [event for event in self.view.events() if event.kind == kind]
