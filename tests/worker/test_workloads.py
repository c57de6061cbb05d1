"""Workloads, the nearby shape, keyword arguments, strides and imports, in this process."""

import random
import sys

import pytest
import torch

from kcopilot.worker.describe import describe, outline
from kcopilot.worker.nearby import nearby_workload
from kcopilot.worker.protocol import Rejection, TaskError
from kcopilot.worker.reference import Reference
from kcopilot.worker.small_sizes import excess, main_sizes, workload_sizes
from kcopilot.worker.tasks import Task
from kcopilot.worker.tour import _at_other_sizes
from kcopilot.worker.trials import OWN, Trial
from kcopilot.worker.workloads import describe_workloads, heaviest_first, outline_workloads
from tests.worker.helpers import CPU, task

pytestmark = pytest.mark.usefixtures("as_in_a_worker")


def listing(*sizes, forward="self.layer(x)", inputs="torch.rand(batch, seq, width)", **options):
    entries = [{"name": f"w{n}", "weight": n + 1, "sizes": each} for n, each in enumerate(sizes)]
    constants = f"batch, seq, width = 4, 128, 1024\nWORKLOADS = {entries}"
    return task(forward, inputs, "nn.LayerNorm(width)", constants, **options)


def test_the_spec_is_of_the_heaviest_workload_with_the_costs_of_an_average_call():
    spec = describe_workloads(outline_workloads(listing({"seq": 8}, {"seq": 100}, {"seq": 10})))
    assert [workload["inputs"][0]["shape"][1] for workload in spec["workloads"]] == [8, 100, 10]
    assert spec["inputs"][0]["shape"] == [4, 100, 1024]
    mean_rows = 4 * (8 + 2 * 100 + 3 * 10) / 6
    assert spec["bytes_moved"] == round(4 * 1024 * (2 * mean_rows + 2))


def test_a_heaviest_workload_with_an_axis_of_one_comes_with_a_more_general_graph():
    spec = describe_workloads(outline_workloads(listing({"seq": 2}, {"batch": 1}, backward=True)))
    graphs = [spec[name] for name in ("graph", "general_graph", "general_backward_graph")]
    assert [graph["nodes"][0]["results"][0]["shape"][:2] for graph in graphs] == [[1, 128], [4, 2], [4, 2]]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ("[]", "at least one"),
        ("[{'name': str(n)} for n in (1, 2)]", "is computed"),
        ([{"name": str(n)} for n in range(9)], "limit of 8"),
        ([3], "not a dict"),
        ([{"name": "a"}, {"name": "a"}], "Entry 2 .* repeats"),
        ([{"name": "a b"}], "needs a name"),
        ([{"name": "a", "weight": 0}], "weight above zero"),
        ([{"name": "a", "size": {}}], "unknown key 'size'"),
        ([{"name": "a", "sizes": {"rows": {}}}], "needs sizes"),
        ([{"name": "a", "sizes": {"row": 1}}], "no top-level name row.*workload a"),
        ([{"name": "a", "sizes": {"fixed": 1}}], "Both --set and workload a"),
        ([{"name": "a"}, {"name": "b", "sizes": {"width": 3}}], "a and b construct different models"),
    ],
)
def test_bad_workloads_are_refused_with_the_cause(entries, cause):
    constants = f"rows, width, fixed = 2, 4, 0\nWORKLOADS = {entries}"
    source = task(
        "self.layer(x)", "torch.rand(rows, width)", "nn.LayerNorm(width)", constants, sizes={"fixed": 2}
    )
    with pytest.raises(TaskError, match=cause):
        outline_workloads(source)


def nearby_shapes(source, draws=4):
    workloads = outline_workloads(source)
    found = (nearby_workload(workloads, random.Random(seed)) for seed in range(draws))
    return [workload and workload.sketch.shapes for workload in found]


def test_the_nearby_shape_varies_only_what_varies_is_odd_and_lies_between_the_workloads():
    shapes = nearby_shapes(listing({"seq": 128, "batch": 4}, {"seq": 512}, {"seq": 2048}))
    assert all(
        (batch, width, seq % 2) == (4, 1024, 1) and 128 < seq < 2048 for [[batch, seq, width]] in shapes
    )
    assert len({str(shape) for shape in shapes}) > 1


def test_the_nearby_shape_keeps_to_what_the_task_accepts():
    in_sixteens = listing({"seq": 128}, {"seq": 512}, forward="x.view(4, -1, 16, 1024) * 2")
    assert all(seq % 32 == 16 for [[_, seq, _]] in nearby_shapes(in_sixteens))
    tied = listing({"batch": 8, "seq": 9}, {"batch": 64, "seq": 65})
    assert all(seq == batch + 1 for [[batch, seq, _]] in nearby_shapes(tied))
    assert nearby_shapes(listing({"batch": 1}, {"batch": 2}), 1) == [[[3, 128, 1024]]]
    assert nearby_shapes(listing({"seq": 64}), 1) == [None]


def test_shrunk_workloads_still_differ_and_share_one_model():
    first, *others = heaviest_first(outline_workloads(listing({"seq": 1024}, {"seq": 2048}, {"seq": 4096})))
    small = [main_sizes(first.sketch)]
    for workload in others:
        small.append(workload_sizes(workload, first, small[0], small))
    assert len({str(sketch.shapes) for sketch in small}) == 3
    assert len({sketch.weights[0].shape for sketch in small}) == 1 and max(map(excess, small)) <= 1


def test_sizes_given_with_set_shrink_too():
    """Or a large task would be calibrated in float64 at its full size."""
    source = task("x + 1", "torch.rand(shape)", constants="shape = 2, 2", sizes={"shape": [2**20, 1024]})
    assert excess(main_sizes(outline(source))) <= 1


def test_only_a_real_stray_access_stays_a_crash_at_shrunk_sizes():
    raised = Rejection("crashed", "IndexError: index 99 is out of bounds", log="Traceback")
    stray = Rejection("crashed", "The kernel reads far away.", log="Traceback", out_of_bounds=True)
    assert [_at_other_sizes(fault, [[8]]).verdict for fault in (raised, stray)] == ["unverified", "crashed"]


def test_keywords_nested_inputs_and_dict_outputs_are_in_the_graph():
    keywords = "def get_keyword_inputs(): return {'y': (torch.rand(64), 2)}"
    spec = describe(outline(task("{'b': [x * y[1]], 'a': x + y[0]}", constants=keywords)))
    nodes = {node["name"]: node for node in spec["graph"]["nodes"]}
    assert [node["args"] for node in nodes.values() if node["op"] == "input"] == [[0], ["y", 0]]
    output = spec["graph"]["output"]["dict"]
    assert [nodes[item["node"]]["op"] for item in (output["a"], *output["b"])] == [
        "aten.add.Tensor",
        "aten.mul.Tensor",
    ]
    assert len(spec["inputs"]) == 1 and list(spec["keyword_inputs"]) == ["y"]
    with pytest.raises(TaskError, match="returned list"):
        outline(task("x", constants="def get_keyword_inputs(): return []"))


def test_slices_and_broadcasts_keep_their_strides_through_a_cast():
    source = task("x + y", "torch.rand(8, 128)[:, 3:67], torch.rand(64).expand(8, 64)", precision="bf16")
    drawn = Reference(source, CPU).draw(Trial(signed=True), 0)
    assert [(x.stride(), x.dtype) for x in drawn] == [((128, 1), torch.bfloat16), ((0, 1), torch.bfloat16)]


def test_slices_of_one_tensor_are_scaled_once():
    loaded = Task(task("x + y", "*torch.rand(8, 128).chunk(2, -1)"), CPU)
    for own, scaled in zip(OWN.draw(loaded, 1), Trial(scale=8).draw(loaded, 1), strict=True):
        assert torch.equal(scaled, 8 * own)


def test_a_task_imports_from_the_project_whose_own_tensors_stay_real(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "my_layers.py").write_text("import torch\nGAIN = torch.tensor(3.0)\n")
    constants = "IMPORT_PATHS = ['../src', 'missing']\nimport my_layers"
    source = task("x * my_layers.GAIN", constants=constants, path=str(tmp_path / "tasks" / "layer.py"))
    outline(source)
    assert Reference(source, CPU).run([torch.ones(1)], 0).item() == 3
    del sys.modules["my_layers"]
    with pytest.raises(TaskError, match="not a list of folders"):
        outline(task("x", constants="IMPORT_PATHS = 'src'"))
