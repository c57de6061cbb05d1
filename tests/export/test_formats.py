import pytest
import torch

from kcopilot.core.errors import UserError
from kcopilot.evaluation.tasks import load_task
from kcopilot.worker.tasks import Task, TaskSource
from tests.export import problems


def opened(path, workload=-1):
    source, cpu = load_task(str(path)).source, torch.device("cpu")
    sizes = Task(TaskSource(source), cpu).module.WORKLOADS[workload]["sizes"]
    return Task(TaskSource(source, sizes=sizes), cpu)


def test_a_gpumode_folder_stands_alone_and_draws_fresh_inputs(tmp_path):
    task = opened(problems.gpumode(tmp_path))
    assert [w["sizes"] for w in task.module.WORKLOADS] == [
        {"size": 16, "spread": "narrow"},
        {"size": 48, "spread": "wide"},
    ]
    a, b, out = task.inputs(0)
    assert a.shape == (48, 8) and a.std() > 5 and not out.any()
    assert torch.equal(task.inputs(0)[0], a) and not torch.equal(task.inputs(1)[0], a)
    assert torch.equal(task.reference()(a, b, out), (a + b) / 2) and not out.any()


def test_a_sol_definition_keeps_the_order_of_its_inputs(tmp_path):
    task = opened(problems.sol(tmp_path))
    x, scale, rstd = task.inputs(0)
    assert (x.shape, scale, rstd.shape) == ((12, 16), 0.5, (12, 1)) and rstd.min() > 0
    assert torch.equal(task.reference()(x, scale, rstd), x.sigmoid() * 0.5 * rstd)


def test_custom_inputs_get_the_axes(tmp_path):
    reference = (
        "import torch\nrows = 'the reference has its own'\n"
        "def make(axes, device):\n"
        "    return {'x': torch.ones(axes['rows'], axes['both']), 'scale': 2.0, 'rstd': torch.ones(1)}\n"
        "def run(x, scale, rstd):\n    return x * len(rows)\n"
    )
    line = {"axes": {"rows": 3}, "inputs": {name: {"type": "custom"} for name in ("x", "scale", "rstd")}}
    task = opened(problems.sol(tmp_path, [line], reference=reference, custom_inputs_entrypoint="make"))
    assert torch.equal(task.reference()(*task.inputs(0)), torch.full((3, 16), 25.0))


def test_flashinfer_traces_are_thinned_to_a_spread(tmp_path):
    module = opened(problems.flashinfer(tmp_path)).module
    rows = [workload["sizes"]["rows"] for workload in module.WORKLOADS]
    assert (len(rows), rows[0], rows[-1], module.ORIGIN["format"]) == (8, 1, 30, "flashinfer")


def test_reading_runs_none_of_its_code(tmp_path):
    reference = f"open({str(tmp_path / 'ran')!r}, 'w')\ndef run(x, scale, rstd):\n    return x\n"
    assert "def run" in load_task(str(problems.sol(tmp_path, reference=reference))).source
    assert not (tmp_path / "ran").exists()


def with_axis(expression):
    return problems.definition()["axes"] | {"both": {"type": "expr", "expression": expression}}


BLOB = {"axes": {"rows": 2}, "inputs": {"x": {"type": "safetensors", "path": "blob/x.safetensors"}}}


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda root: root, "neither task.yml nor definition.json"),
        (lambda root: problems.gpumode(root, multi_gpu=True), "several GPUs"),
        (lambda root: problems.gpumode(root, files=[]), "no reference.py"),
        (lambda root: problems.gpumode(root, files="all"), "files is wrong"),
        (lambda root: problems.gpumode(root, tests=[], benchmarks=[]), "neither benchmarks"),
        (lambda root: problems.gpumode(root, benchmarks=[{"a=1)#": 1}]), "cannot be an argument"),
        (lambda root: problems.sol(root, []), "is empty"),
        (lambda root: problems.sol(root, [{"axes": {}}]), "line 1, rows has no value"),
        (lambda root: problems.sol(root, [BLOB]), "which is missing"),
        (lambda root: problems.sol(root, reference="def run(:"), "not valid Python"),
        (lambda root: problems.sol(root, reference="x = 1"), "does not define 'run'"),
        (lambda root: problems.sol(root, axes=with_axis("print(half)")), "not arithmetic"),
        (lambda root: problems.sol(root, axes=with_axis("both + 1")), "depends on itself"),
        (lambda root: problems.sol(root, inputs={"x y": {"dtype": "bool"}}), "cannot name"),
        (lambda root: problems.sol(root, inputs={"x": {"shape": [], "dtype": "float4_e2m1"}}), "at random"),
    ],
)
def test_a_bad_problem_gets_cause_and_remedy(tmp_path, make, words):
    with pytest.raises(UserError, match=words) as caught:
        load_task(str(make(tmp_path)))
    assert caught.value.remedy


def test_a_size_in_quotes_is_a_number(tmp_path):
    folder = problems.gpumode(tmp_path, benchmarks=[{"size": "16", "seed": 1}])
    assert "\nsize = 16\n" in load_task(str(folder)).source


def test_a_missing_value_is_blamed_on_the_place_that_lacks_it(tmp_path):
    with pytest.raises(UserError, match=r"benchmarks\.0\.size is wrong: it cannot be None"):
        load_task(str(problems.gpumode(tmp_path, benchmarks=[{"size": None}])))
    with pytest.raises(UserError, match=r"definition\.json, the axis half has no value"):
        load_task(str(problems.sol(tmp_path / "sol", axes={"half": {"type": "const"}})))
