"""A candidate of many kernels has them compiled side by side, and is judged as any other."""

import os

import pytest

from kcopilot.worker.precompile import FEWEST_KERNELS
from tests.evaluation.helpers import BOTH_MACHINES, open_evaluator
from tests.worker.helpers import task

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")

TASK = task(f"x + {sum(range(FEWEST_KERNELS))}").source
KERNEL = """
@triton.jit
def add_{number}(x_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x_ptr + offsets, tl.load(x_ptr + offsets, offsets < n) + {number}, offsets < n)
"""
CANDIDATE = """
import os
import torch
import triton
import triton.language as tl

def note(src, cache_hit, **_):
    if not cache_hit:
        with open({log!r}, "a") as log:
            print(src.name, os.getpid(), file=log)

triton.knobs.compilation.listener = note
{kernels}
class ModelNew(torch.nn.Module):
    def forward(self, x, y=None):
        x = x.clone()
        for kernel in ({names}):
            kernel[(triton.cdiv(x.numel(), 256),)](x, x.numel(), BLOCK=256)
        return x
"""


def candidate(log):
    kernels = "".join(KERNEL.format(number=number) for number in range(FEWEST_KERNELS))
    names = ", ".join(f"add_{number}" for number in range(FEWEST_KERNELS))
    return CANDIDATE.format(log=str(log), kernels=kernels, names=names)


@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_each_kernel_is_compiled_once_and_not_all_by_one_process(machine, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    with open_evaluator(TASK, machine) as evaluator:
        evaluation = evaluator.evaluate(candidate(log := tmp_path / "log"))
    assert evaluation.verdict == "correct", evaluation.message
    names, processes = zip(*map(str.split, log.read_text().splitlines()), strict=True)
    assert len(names) == len(set(names)) == FEWEST_KERNELS
    assert len(set(processes)) > 1


def test_a_fault_keeps_its_verdict_and_line(tmp_path):
    source = candidate(tmp_path / "log")
    broken = source.replace("+ 7,", "+ missing,")
    with open_evaluator(TASK) as evaluator:
        unbuilt, exited = map(evaluator.evaluate, [broken, f"{source}os._exit(3)"])
    assert unbuilt.verdict == "build_error" and "missing" in broken.splitlines()[unbuilt.line - 1]
    assert exited.verdict == "crashed"


@pytest.mark.slow
def test_an_endless_import_still_times_out(tmp_path):
    with open_evaluator(TASK, timeout=2) as evaluator:
        assert evaluator.evaluate(f"{candidate(tmp_path / 'log')}while True: pass").verdict == "timeout"
