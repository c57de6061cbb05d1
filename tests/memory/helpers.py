"""Synthetic situations and steps. Their times are made up, whichever source they are labelled with."""

from kcopilot.core.evaluation import Evaluation, Timing, Verdict
from kcopilot.core.facts import Diagnosis
from kcopilot.core.hardware import TARGETS
from kcopilot.core.memory import Evidence, Situation, Step
from kcopilot.core.task import Graph, Machine, Node, Task, TaskSpec, TensorSpec
from kcopilot.memory.catalogue import file_entry, new_entry
from kcopilot.memory.details import Details

KERNEL = "@triton.jit\ndef rows(x, y):\n    tl.store(y, tl.exp(tl.load(x)))\n"
EVIDENCE = [Evidence(name="task", text="class Model(nn.Module): ..."), Evidence(name="kernel", text=KERNEL)]
PRIORS = {"tune-warps": 1.10, "wider-loads": 1.08, "cache-hints": 1.06, "drop-masks": 1.04}


def situation(
    *,
    session=1,
    task="softmax",
    operators=("amax", "exp", "sum", "div"),
    gpu="H100",
    source="measured",
    triton="3.6.0",
    state="memory_latency",
    traits=(),
    related=None,
    facts=None,
    language="triton",
    **fields,
):
    tensor = TensorSpec(shape=[64, 1000], dtype="float32", strides=[1000, 1])
    graph = Graph(nodes=[Node(name=name, op=f"aten.{name}.default") for name in operators], output=None)
    return Situation(
        session=session,
        task=Task(name=task, source=""),
        spec=TaskSpec(
            inputs=[tensor], outputs=[tensor], graph=graph, bytes_moved=1, flops=0, arithmetic="fp32"
        ),
        machine=Machine(source=source, gpu=TARGETS[gpu], torch="2.11.0", triton=triton),
        language=language,
        diagnosis=Diagnosis(
            state=state, traits=list(traits), related=related, summary="", facts=facts or {"own_kernels": 1}
        ),
        **fields,
    )


def timed(where, speedup):
    machine = where.machine
    timing = Timing(
        source=machine.source,
        gpu=machine.gpu.name,
        precision="as-written",
        candidate_ms=1 / speedup,
        eager_ms=1.0,
        speedup=speedup,
        interval=(speedup * 0.995, speedup * 1.005) if machine.source == "measured" else None,
    )
    return Evaluation(verdict=Verdict.CORRECT, message="Matches.", checked_on="interpreter", timing=timing)


def failed(message="arange's range must be a power of 2"):
    return Evaluation(verdict=Verdict.BUILD_ERROR, message=message)


def step(where, attempt, skill, gain, **fields):
    """A step from a parent at twice eager's speed. A gain of None is a failure to build."""
    defaults = {
        "parent": 1,
        "predicted_gain": 1.1,
        "idea": f"Try {skill}",
        "source": KERNEL,
        "evaluation": failed() if gain is None else timed(where, 2 * gain),
        "parent_evaluation": timed(where, 2),
    }
    return Step(attempt=attempt, situation=where, skill=skill, **defaults | fields)


def render(texts, entries):
    parts = [f"## {entry.title} [{entry.id}]\n{entry.text}" for entry in entries]
    return "\n\n".join(
        ["Write a faster kernel.", *parts, *(f"# {name}\n{text}" for name, text in texts.items())]
    )


def add(memory, entry_id, text, *, kind="doc", status="active", scope=None, origin="test", **details):
    entry = new_entry(
        entry_id, kind, entry_id, text, origin=origin, status=status, scope=scope, details=Details(**details)
    )
    with memory.store.transaction():
        file_entry(memory.store, entry)
    return entry


def add_skills(memory):
    for name, gain in PRIORS.items():
        add(memory, name, f"How to apply {name}.", kind="skill", origin="knowledge", gain=gain)


def ranking(memory, where):
    return [choice.id for choice in memory.choose_skills(where) if choice.eligible]


def choice(memory, where, skill):
    return next(choice for choice in memory.choose_skills(where) if choice.id == skill)


def decision(working_set, entry_id):
    return next(decision for decision in working_set.decisions if decision.id == entry_id)
