import json

import pytest

from kcopilot.cli.app import execute
from tests.evaluation.helpers import BOTH_MACHINES, open_evaluator, verdict_candidate, verdict_task

LAYER = """
import torch

class Gate(torch.nn.Module):
    def forward(self, x, *, extras, gain=1.0):
        return {"gated": x * extras["gate"] * gain, "more": [x.sum(-1), None]}
"""
TASK = """
import torch
from layers import Gate as Model

IMPORT_PATHS = ["../src"]
rows = 8
WORKLOADS = [{"name": "few", "weight": 3}, {"name": "many", "sizes": {"rows": 40}}]

def get_inputs():
    return [torch.randn(rows, 128)[:, :64]]

def get_keyword_inputs():
    return {"extras": {"gate": torch.randn(64).expand(rows, 64)}, "gain": 1.5}

def get_init_inputs():
    return []
"""
CANDIDATE = """
import torch
import triton
import triton.language as tl
from layers import Gate

@triton.jit
def gate_rows(x_ptr, gate_ptr, y_ptr, pitch, gain, COLS: tl.constexpr):
    row, cols = tl.program_id(0), tl.arange(0, COLS)
    tl.store(y_ptr + row * COLS + cols, tl.load(x_ptr + row * pitch + cols) * tl.load(gate_ptr + cols) * gain)

class ModelNew(Gate):
    def forward(self, x, *, extras, gain=1.0):
        y = x.new_empty(x.shape)
        gate_rows[(len(x),)](x, extras["gate"], y, x.stride(0), gain, x.shape[1])
        return {"more": (x.sum(-1), None), "gated": y}
"""


@pytest.mark.slow
@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_check_judges_keywords_strides_and_imports_at_each_workload(machine, tmp_path, capsys, monkeypatch):
    if machine == "cpu":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    files = {
        "src/layers.py": LAYER,
        "tasks/gate.py": TASK,
        "right.py": CANDIDATE,
        "dense.py": CANDIDATE.replace("x.stride(0)", "128 if len(x) < 20 else 64"),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)

    assert execute(["check", "tasks/gate.py", "right.py", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [each["verdict"] for each in printed["workloads"]] == ["correct"] * 3
    assert [(each["name"], each["weight"]) for each in printed["timing"]["workloads"]] == [
        ("few", 3),
        ("many", 1),
    ]

    assert execute(["check", "tasks/gate.py", "dense.py"]) == 1
    shown = " ".join(capsys.readouterr().out.split())
    assert "in output['gated']" in shown and "few correct many wrong nearby shape not tried" in shown


@pytest.mark.slow
@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_a_norm_of_a_large_model_is_judged_at_every_length(machine):
    """Without a GPU it is built at full size, and checked at sizes that still differ."""
    task = verdict_task("rmsnorm_training").replace("96", "4096").replace("512", "4096").replace("64", "1024")
    right = verdict_candidate("ok_rmsnorm_backward").replace(
        "ROWS = 128", f"ROWS = {2 if machine == 'gpu' else 8}"
    )
    with open_evaluator(task, machine, backward=True) as evaluator:
        evaluation, (_, spec) = evaluator.evaluate(right, wait_for_compile=True), evaluator.open()
    assert evaluation.verdict == "correct", evaluation.message
    short, usual, long = evaluation.timing.workloads
    assert short.eager_ms < usual.eager_ms < long.eager_ms
    assert spec.backward_graph and (machine == "gpu") == (evaluation.timing.compile_ms is not None)
    if machine == "cpu":
        assert len({str(workload.checked_shapes) for workload in spec.workloads}) == 3
