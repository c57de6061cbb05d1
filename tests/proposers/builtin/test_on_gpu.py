"""What only a GPU can show: the tensor cores' own rounding at full depth, and CUDA graphs."""

import pytest

from kcopilot.core.evaluation import Verdict
from kcopilot.core.task import JudgeOptions
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.proposers.builtin import drafts
from tests.proposers.builtin.helpers import task_of

IMAGES = "torch.rand(A, C, B, B)"
NETWORK = task_of(
    "self.net(x)",
    IMAGES,
    init="""
        blocks = [(nn.Conv2d(c, c, 3), nn.BatchNorm2d(c), nn.ReLU()) for _ in range(3)]
        self.net = nn.Sequential(*(layer for block in blocks for layer in block))
    """,
    A=4,
    B=24,
)
LINEAR = {"inputs": "torch.rand(A, B)", "init": "self.l = nn.Linear(b, c)", "B": 16384, "C": 4096}
CASES = {
    "positive operands": (
        task_of("x @ y", "torch.rand(A, B), torch.rand(B, C)", arguments="x, y", A=2051, B=16381, C=2053),
        ["split-precision"],
    ),
    "few rows": (task_of("self.l(x).relu()", A=128, **LINEAR), ["split-precision"]),
    "prepared": (
        task_of("self.l(x).relu()", A=128, **LINEAR),
        ["split-precision", "precompute-from-weights"],
    ),
    "a pooled convolution": (
        task_of("F.max_pool2d(F.mish(self.c(x)), 2)", IMAGES, init="self.c = nn.Conv2d(c, 64, 3)", B=131),
        ["implicit-gemm-conv"],
    ),
    "a convolution in float16": (
        task_of("self.c(x * 1e6).relu()", IMAGES, init="self.c = nn.Conv2d(c, 64, 3)", B=131),
        ["implicit-gemm-conv", "scaled-float16"],
    ),
    "a transposed convolution": (
        task_of("self.c(x).tanh()", IMAGES, init="self.c = nn.ConvTranspose2d(c, 64, 3, 2, 1)", B=65),
        ["implicit-gemm-conv"],
    ),
    "a convolution for which cuDNN passes over TF32": (
        task_of(
            "F.group_norm((3 * self.c(x)).sigmoid(), 8)",
            IMAGES,
            init="self.c = nn.Conv2d(c, 32, 3)",
            B=256,
            C=8,
        ),
        ["implicit-gemm-conv"],
    ),
    "a wide window": (task_of("F.avg_pool2d(x, 9)", IMAGES), ["unroll-window", "coalesce-access"]),
    "channels last": (NETWORK, ["channels-last"]),
    "a graph": (NETWORK, ["epilogue-fusion", "cuda-graphs"]),
}


@pytest.mark.gpu
@pytest.mark.parametrize("case", CASES)
def test_the_evaluator_accepts_it_at_full_size(case):
    task, skills = CASES[case]
    with Evaluator(task, JudgeOptions()) as evaluator:
        machine, spec = evaluator.open()
        draft = None
        for skill in skills:
            draft = next(
                d for d in drafts(task, spec, machine.gpu, draft and draft.recipe) if d.skill == skill
            )
        evaluation = evaluator.evaluate(draft.source)
    assert evaluation.verdict == Verdict.CORRECT, evaluation.message


def test_without_a_gpu_a_replaying_draft_launches_directly(bench):
    draft = bench.after(NETWORK, "epilogue-fusion", "cuda-graphs")
    assert "torch.cuda.CUDAGraph" in draft.source
    bench.check(NETWORK, draft, {"A": 2, "B": 12, "C": 4}, tolerance=1e-4)
