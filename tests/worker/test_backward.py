"""Planning, tracing and calibrating a backward pass, in this process."""

import functools
import operator

import pytest
import torch

from kcopilot.worker.calibration import Calibration
from kcopilot.worker.compare import Comparison
from kcopilot.worker.describe import describe, outline
from kcopilot.worker.gradients import GradientCheck
from kcopilot.worker.graph import module_state
from kcopilot.worker.passes import run_pass
from kcopilot.worker.protocol import TaskError
from kcopilot.worker.reference import Reference, WideReference
from kcopilot.worker.tasks import tensors_in
from kcopilot.worker.tolerance import Tolerance
from kcopilot.worker.trials import OWN, Trial
from tests.worker.helpers import CPU, task

pytestmark = pytest.mark.usefixtures("as_in_a_worker")

training = functools.partial(task, backward=True)
SIGNED = Trial(signed=True)


def names(source):
    return [gradient["name"] for gradient in outline(source).gradients]


def test_floating_inputs_and_parameters_get_gradients_unless_some_inputs_are_marked():
    forward, layer = "self.layer(x) * y[0] + y[1]", "nn.Linear(64, 64)"
    others = "(torch.rand(64), torch.arange(64), torch.rand(3))"
    assert names(training(forward, f"torch.rand(8, 64), {others}", layer)) == [
        "x",
        "y[0]",
        "layer.weight",
        "layer.bias",
    ]
    marked = f"torch.rand(8, 64).requires_grad_(), {others}"
    assert names(training(forward, marked, f"{layer}.requires_grad_(False)", precision="bf16")) == ["x"]


def test_a_task_without_gradients_is_refused():
    with pytest.raises(TaskError, match="Leave out --backward"):
        outline(training("x.argmax(-1)"))


def test_the_gradient_of_a_loss_is_fresh_but_never_near_zero():
    loaded = Reference(outline(training("x.sum()")).task.spec, CPU).task
    drawn = [float(loaded.inputs(seed)[-1][0]) for seed in range(20)]
    assert len(set(drawn)) == 20 and min(drawn) < 0 < max(drawn) and min(map(abs, drawn)) >= 0.75


def run_graph(graph, leaves):
    values = {}

    def resolve(item):
        if isinstance(item, dict):
            return values[item["node"]] if "node" in item else getattr(torch, item.get("dtype", ""), None)
        return list(map(resolve, item)) if isinstance(item, list) else item

    for node in graph["nodes"]:
        if node["op"] in leaves:
            values[node["name"]] = functools.reduce(operator.getitem, node["args"], leaves[node["op"]])
            continue
        function = operator.getitem if node["op"] == "getitem" else operator.attrgetter(node["op"])(torch.ops)
        kwargs = {key: resolve(item) for key, item in node["kwargs"].items()}
        values[node["name"]] = function(*resolve(node["args"]), **kwargs)
    return resolve(graph["output"])


@pytest.mark.parametrize(
    ("forward", "layer"),
    [
        ("self.layer(x + y)", "nn.LayerNorm(64)"),
        ("x.argmax(-1), self.layer(x) * y", "nn.RMSNorm(64)"),
        ("{'gated': nn.functional.silu(self.layer(x)) * y, 'also': x.softmax(-1)}", "nn.Linear(64, 64)"),
        ("nn.functional.gelu(x * y).relu_()", "None"),
    ],
)
def test_the_backward_graph_gives_autograds_gradients_from_plain_operators(forward, layer):
    sketch = outline(training(forward, "torch.randn(2, 8, 64), torch.randn(64)", layer))
    spec, reference = describe(sketch), Reference(sketch.task.spec, CPU)
    graph, inputs = spec["backward_graph"], reference.draw(OWN, 0)
    assert graph, spec["notes"]
    assert not [node["op"] for node in graph["nodes"] if "backward" in node["op"] or "_." in node["op"]]
    taking = [output["index"] for output in sketch.task.spec.plan["outputs"]]
    leaves = {
        "input": inputs,
        "state": module_state(reference.model),
        "output_gradient": dict(zip(taking, inputs[-1], strict=True)),
    }
    _, expected = reference.run(inputs, 0)
    for gradient, found in zip(spec["gradients"], run_graph(graph, leaves), strict=True):
        torch.testing.assert_close(found, expected[gradient["name"]], rtol=1e-4, atol=1e-4)


def passes(source, candidate_outputs, trial=SIGNED):
    """Whether each output of a candidate is accepted."""
    sketch = outline(source)
    reference = Reference(sketch.task.spec, CPU)
    tolerances = Calibration(reference, reference, sketch, None, None).tolerances[trial]
    check, accepted = GradientCheck(reference), []
    check.begin(trial, 7)
    eager = tensors_in(reference.run(reference.draw(trial, 7), 7))
    for index, (got, wanted) in enumerate(zip(candidate_outputs(reference), eager, strict=True)):
        got, comparison = got.to(wanted.dtype).flatten(), Comparison(wanted.shape, tolerances[index])
        comparison.add(got, check.expected(index, got, wanted.flatten(), 0, tolerances[index]), 0)
        accepted.append(not comparison.wrong)
    return accepted


@pytest.mark.parametrize(
    ("forward", "layer", "precision"),
    [
        pytest.param("(x * y - 0.25).relu()", "None", "bf16", id="rounding moves values across a kink"),
        pytest.param(
            "self.layer(x * y)",
            "nn.Sequential(nn.Linear(64, 64), nn.BatchNorm1d(64))",
            "as-written",
            id="a gradient is zero but for rounding",
        ),
    ],
)
def test_gradients_more_precise_than_eagers_pass_and_scaled_ones_do_not(forward, layer, precision):
    source = training(forward, "torch.rand(512, 64), torch.rand(64)", layer, precision=precision)
    precise = lambda reference: WideReference(reference, torch.float64).run(SIGNED, 7)
    assert all(passes(source, precise))
    assert passes(source, lambda reference: [1.5 * t for t in precise(reference)])[-2:] == [False, False]


def test_a_backward_pass_from_a_saved_log_sum_exp_passes_on_large_inputs():
    inputs, large = "torch.randn(512, 128), torch.randint(128, (512,))", Trial(True, 128)
    spec = outline(training("(x.logsumexp(-1, True) - x.gather(1, y[:, None])).mean()", inputs)).task.spec
    outputs = lambda reference: tensors_in(Reference(spec, CPU).run(reference.draw(large, 7), 7))
    assert all(passes(training("nn.functional.cross_entropy(x, y)", inputs), outputs, large))


def test_a_compiled_reference_gives_the_same_gradients_by_name():
    sketch = outline(training("self.layer(x)", layer="nn.LayerNorm(64)"))
    reference = Reference(sketch.task.spec, CPU)
    inputs = reference.draw(OWN, 0)
    compiled = torch.compile(reference.model, backend="aot_eager")
    torch.testing.assert_close(run_pass(reference.task, compiled, inputs), reference.run(inputs, 0))


@pytest.mark.parametrize(
    ("operator", "wrong", "is_suspected"),
    [("threshold_backward", 64, True), ("threshold_backward", 4096, False), ("sigmoid_backward", 64, False)],
)
def test_a_kink_is_suspected_only_where_there_is_one_and_few_rows_differ(operator, wrong, is_suspected):
    comparison, expected = Comparison((128, 64), Tolerance(1e-5, 1e-5)), torch.ones(128 * 64)
    comparison.add(expected + (torch.arange(len(expected)) < wrong), expected, 0)
    hint = GradientCheck(None, [operator]).hint(1, torch.float32, comparison)
    assert ("other side of a ReLU" in hint) == is_suspected
