"""A session written row by row with made-up figures, so that what it shows depends on the screen alone."""

from contextlib import closing

from kcopilot.agent import View
from kcopilot.core.evaluation import (
    Counters,
    Evaluation,
    KernelProfile,
    LineFinding,
    Profile,
    Timing,
)
from kcopilot.core.facts import Diagnosis, GateResult
from kcopilot.core.hardware import TARGETS
from kcopilot.core.memory import Decision, Section, SkillChoice, WorkingSet
from kcopilot.core.session import Attempt, Briefing, Plan, SessionOptions
from kcopilot.core.task import Machine
from kcopilot.memory.catalogue import file_entry, new_entry
from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database
from kcopilot.store.sessions import SessionStore, create_session
from tests.agent.helpers import SPEC, SWISH

MACHINE = Machine(source="measured", gpu=TARGETS["H100"], torch="2.11.0", triton="3.6.0")
DIAGNOSIS = Diagnosis(state="memory_latency", summary="Memory latency is the limit: few loads fly.", facts={})
KERNEL = """\
import triton
import triton.language as tl


@triton.jit
def swish(x_ptr, y_ptr, n):
    index = tl.program_id(0) * {0} + tl.arange(0, {0})
    x = tl.load(x_ptr + index, mask=index < n)
    tl.store(y_ptr + index, x * tl.sigmoid(x), mask=index < n)
"""
# Parent, the failure that it repairs, block size, skill, and milliseconds unless it fails.
ATTEMPTS = [
    (None, None, 128, "fuse", 0.16),
    (1, None, 64, "tune-blocks", 0.19),
    (1, None, 1000, "tune-blocks", None),
    (1, 3, 1024, "tune-blocks", 0.1),
    (2, None, 256, "tune-blocks", 0.13),
    (4, None, 3000, "tune-blocks", None),
]
ENTRIES = [
    ("tune-blocks", "skill", "Tune the block size", "active", "the planned skill"),
    ("fp32", "note", "Accumulate in fp32", "active", "pinned"),
    ("split", "skill", "Split rows in two", "active", "evicted"),
    ("pad", "insight", "Pad blocks to a power of two", "proposed", "not approved yet"),
]


def briefing(parent, repairs=None):
    """Its history grows with the parent, so that each step's prompt can be told from the others."""
    sizes = {"rules": 1000, "task": 300, "kernel": 900, "history": 200 * (parent or 0), "memory": 1500}
    decisions = [
        Decision(id=name, title=title, tokens=120, score=1, included=index < 2, reason=reason)
        for index, (name, _, title, _, reason) in enumerate(ENTRIES)
    ]
    working_set = WorkingSet(
        role="optimiser",
        text=f"Improve #{parent}.",
        budget=8000,
        tokens=sum(sizes.values()),
        calibrated=False,
        sections=[Section(name=name, tokens=tokens) for name, tokens in sizes.items()],
        decisions=decisions,
    )
    choice = SkillChoice(
        id="tune-blocks",
        title="Tune the block size",
        gate=GateResult(passed=["own_kernels >= 1"]),
        eligible=True,
        predicted_gain=1.2,
        confidence=0.5,
        reason="gained 1.20x in 3 tries",
    )
    plan = Plan(role="optimiser", proposer="builtin", parent=parent, repairs=repairs, skill=choice.id)
    return Briefing(plan=plan, diagnosis=DIAGNOSIS, choices=[choice], working_set=working_set)


def evaluation(ms, block):
    if ms is None:
        message = "kernel.py:7: arange's range must be a power of 2"
        return Evaluation(verdict="build_error", message=message, line=7, log="CompilationError: at 2:36")
    speedup = 0.25 / ms
    timing = Timing(
        source="measured",
        gpu="H100",
        precision="as-written",
        candidate_ms=ms,
        eager_ms=0.25,
        compile_ms=0.145,
        speedup=speedup,
        interval=(speedup * 0.99, speedup * 1.01),
    )
    found = LineFinding(line=8, samples_pct=71, finding="waits for global memory")
    kernel = KernelProfile(
        name="swish",
        own=True,
        launches=1,
        time_ms=ms,
        registers=16 + block // 64,
        spill_bytes=0,
        occupancy_pct=100,
        counters=Counters(dram_pct=80, stalls={"long_scoreboard": 0.7}, lines=[found])
        if block > 999
        else None,
    )
    rate = SPEC.bytes_moved / ms / 1e6
    profile = Profile(
        source="measured", kernels=[kernel], bandwidth_gbs=rate, bandwidth_pct=rate / 33.5, roofline_ms=0.08
    )
    return Evaluation(verdict="correct", message="It matches the reference.", timing=timing, profile=profile)


def store_session(path, monkeypatch, judge=evaluation):
    """Paused after a failure. The diagnosis and the next prompt are fixed too."""
    monkeypatch.setattr(View, "preview", lambda _: briefing(4))
    monkeypatch.setattr(View, "diagnosis", lambda *_: DIAGNOSIS)
    monkeypatch.setattr("kcopilot.evaluation.monitor.GpuMonitor.read", lambda _: {})
    monkeypatch.setattr("kcopilot.store.journal.time", type("Clock", (), {"time": lambda: 0.0}))
    options = SessionOptions(proposer="builtin", why="The built-in proposer writes.", steps=9, budget=8000)
    with closing(open_database(path)) as db:
        store, memory, record = SessionStore(db, create_session(db, SWISH, options)), Memory(db), 1.0
        store.set_machine(MACHINE, SPEC)
        for name, kind, title, status, reason in ENTRIES:
            entry = new_entry(name, kind, title, title, origin="test", status=status, evidence=["#3 failed"])
            file_entry(memory.store, entry.model_copy(update={"tokens": 120}))
            if action := {"pinned": "pin", "evicted": "evict"}.get(reason):
                memory.act(action, name, session=store.id)
        for number, (parent, repairs, block, skill, ms) in enumerate(ATTEMPTS, start=1):
            call = store.calls.update(store.calls.open(briefing(parent, repairs)), state="used")
            store.events.add("call", call=call.id)
            attempt = Attempt(
                number=number,
                call=call.id,
                proposer="builtin",
                parent=parent,
                repairs=repairs,
                idea=f"Use blocks of {block}",
                evidence="Few loads are in flight.",
                skill=skill,
                predicted_gain=1.2,
                source=KERNEL.format(block),
                fingerprint=str(block),
            )
            store.attempts.add(attempt)
            store.events.add("attempt", attempt.idea, attempt=number, call=call.id)
            result, promoted = judge(ms, block), (ms or record) < record
            record = ms if promoted else record
            store.attempts.judge(number, result, MACHINE, "as-written", promoted=promoted)
            store.events.add("verdict", attempt=number, verdict=result.verdict.value)
        store.set_status("paused", "Paused.")
        return store.id
