"""Exports of Triton and CUDA kernels, through the real evaluator and then their own tests."""

import json

import pytest
import torch
from torch import nn

import kcopilot
from kcopilot.cli.app import execute
from kcopilot.core.errors import KcopilotError
from kcopilot.evaluation.tasks import load_task
from kcopilot.export import export_attempt
from tests.export import problems
from tests.export.helpers import ROOT, finished, run_its_tests, verdict_files, write

MACHINES = [pytest.param("cpu", marks=pytest.mark.slow), pytest.param("gpu", marks=pytest.mark.gpu)]

AVERAGE = """
import triton
import triton.language as tl
from torch import nn

@triton.jit
def average(a_ptr, b_ptr, out_ptr, count, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = places < count
    total = tl.load(a_ptr + places, mask=live) + tl.load(b_ptr + places, mask=live)
    tl.store(out_ptr + places, total / 2, mask=live)

class ModelNew(nn.Module):
    def forward(self, a, b, out):
        out = a.new_empty(a.shape)
        average[(triton.cdiv(a.numel(), 128),)](a, b, out, a.numel(), BLOCK=128)
        return out
"""
IN_PLACE = """
import torch

class Model(torch.nn.Module):
    def forward(self, a, b, out):
        return out.copy_((a + b) / 2)

def get_init_inputs(): return []
def get_inputs(): return [torch.randn(200) for _ in range(3)]
"""


@pytest.fixture(params=MACHINES)
def on_gpu(request, monkeypatch):
    if request.param == "cpu":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    return request.param == "gpu"


class Norm(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.weight, self.variance_epsilon = nn.Parameter(torch.ones(width)), 1e-6

    def forward(self, hidden_states):
        wide = hidden_states.float()
        unit = wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + self.variance_epsilon)
        return self.weight * unit.to(hidden_states.dtype)


def test_from_capture_to_an_export_that_passes_its_own_tests(tmp_path, on_gpu, capsys):
    layer = Norm(64).bfloat16()
    with kcopilot.capture(layer, tmp_path / "norm.py") as task:
        for length in (4, 12):
            layer(torch.randn(2, length, 64).bfloat16())
    shared = ["--db", str(tmp_path / "db"), "--json"]
    search = [
        "--start",
        str(ROOT / "benchmarks/llama_kernels/norm.py"),
        "--steps",
        "1",
        "--no-sweep",
        "--no-ncu",
    ]
    assert execute(["run", str(task), "--backward", "--proposer", "builtin", *search, *shared]) == 0
    capsys.readouterr()
    assert execute(["export", "1", "--out", str(tmp_path / "out"), *shared]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "correct"
    assert "| gradient of weight |" in (tmp_path / "out" / "fast_norm.md").read_text()
    run_its_tests(tmp_path / "out", on_gpu)


def test_a_buffer_is_refreshed_by_prepare_and_caught_without(tmp_path, on_gpu):
    task, kernel = verdict_files("layernorm", "ok_prepare")
    assert export_attempt(*finished(task, kernel), tmp_path / "good").check.verdict == "correct"
    once = kernel.replace("def prepare(self):", "def derive(self):").replace(
        "        x = x.contiguous()", '        hasattr(self, "affine") or self.derive()'
    )
    for stale in ((task, once), verdict_files("linear_gelu", "ok_pretransposed_weight")):
        with pytest.raises(KcopilotError, match="is wrong"):
            export_attempt(*finished(*stale), tmp_path / "stale")
    assert not (tmp_path / "stale").exists()


SHIFTED = """
import torch

class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("shift", torch.zeros(200))

    def forward(self, a, b, out):
        return (a + b + self.shift) / 2

def get_init_inputs(): return []
def get_inputs(): return [torch.randn(200) for _ in range(3)]
"""


def test_a_kernel_cannot_ignore_a_buffer_that_starts_as_zeros(tmp_path, on_gpu):
    with pytest.raises(KcopilotError, match="is wrong"):
        export_attempt(*finished(SHIFTED, AVERAGE), tmp_path)


def test_submissions_are_judged_as_their_tools_would_run_them(tmp_path, on_gpu):
    problem = finished(load_task(str(problems.gpumode(tmp_path))), AVERAGE)
    assert export_attempt(*problem, tmp_path, form="gpumode").check.verdict == "correct"
    with pytest.raises(KcopilotError, match="by seed"):
        session = finished(*verdict_files("gated_linear", "ok_reordered_parameters"))
        export_attempt(*session, tmp_path, form="kernelbench")


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("task", "candidate"),
    [
        ("leaky_relu", "ok_nvrtc"),
        ("leaky_relu", "ok_autotune"),
        ("leaky_relu", "ok_custom_op"),
        ("softmax_1k", "ok_cuda_graph"),
        ("layernorm", "ok_prepare"),
        ("conv_bn", "ok_batch_statistics"),
        ("rmsnorm_training", "ok_rmsnorm_backward"),
    ],
)
def test_each_kind_of_candidate_passes_its_own_tests_on_a_gpu(tmp_path, task, candidate):
    session = finished(*verdict_files(task, candidate), backward="backward" in candidate)
    assert export_attempt(*session, tmp_path).check.verdict == "correct"
    run_its_tests(tmp_path, on_gpu=True)


@pytest.mark.slow
def test_each_kind_of_candidate_passes_its_own_tests_in_the_interpreter(tmp_path):
    write(tmp_path, "prepared", *verdict_files("layernorm", "ok_prepare"), sizes={"ROWS": 3})
    write(tmp_path, "operator", *verdict_files("leaky_relu", "ok_custom_op"), sizes={"ROWS": 3})
    write(
        tmp_path,
        "statistics",
        *verdict_files("conv_bn", "ok_batch_statistics"),
        sizes={"BATCH": 2, "SIDE": 4},
    )
    write(tmp_path, "labels", *verdict_files("cross_entropy", "ok_integer_labels"))
    write(tmp_path, "in_place", IN_PLACE, AVERAGE.replace("a.new_empty(a.shape)", "out"))
    run_its_tests(tmp_path)
