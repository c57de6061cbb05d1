"""Each draft is written for one size and checked against PyTorch at another."""

import pytest

from tests.proposers.builtin.helpers import FEW_BYTES, kernels_in, task_of

OTHER_SIZES = {"A": 5, "B": 36, "C": 12}
SPECIAL = (
    "torch.tensor([math.nan, math.inf, -math.inf, 0.0, -0.0, 1e-30, 1e30, -1e30, 1.0, -1.0, 2.5, -90.0])"
)


def all_of(*expressions):
    return f"({', '.join(expressions)},)"


UNARY = [
    *(
        f"torch.{name}(x)"
        for name in ("abs", "acos", "asin", "atan", "ceil", "cos", "cosh", "erf", "exp", "exp2")
    ),
    *(
        f"torch.{name}(x)"
        for name in ("expm1", "floor", "log", "log10", "log1p", "log2", "neg", "reciprocal")
    ),
    *(
        f"torch.{name}(x)"
        for name in ("round", "rsqrt", "sigmoid", "sign", "sin", "sinh", "sqrt", "tan", "tanh")
    ),
    *(f"torch.{name}(x)" for name in ("trunc", "isnan", "isinf", "nan_to_num")),
    *(
        f"F.{name}(x)"
        for name in ("relu", "relu6", "elu", "selu", "celu", "gelu", "silu", "mish", "softplus")
    ),
    *(f"F.{name}(x)" for name in ("softsign", "hardtanh", "hardsigmoid", "hardswish", "leaky_relu")),
    *(f"x ** {exponent}" for exponent in (2, 3, 0.5, -0.5, -1, -2, 1.7, 4)),
    *(
        "F.gelu(x, approximate='tanh')",
        "2 ** x",
        "x.clamp(-0.3, 0.7)",
        "x.clamp(max=0.1)",
        "1 - x",
        "x % 0.75",
    ),
    *("torch.maximum(x, -x)", "torch.add(x, x, alpha=3)", "(x > 0) & ~(x > 2)", "x.half().float()"),
]


@pytest.mark.parametrize("values", ["3 * torch.randn(A, B)", SPECIAL], ids=["ordinary", "special"])
def test_pointwise_operators(bench, values):
    task = task_of(all_of(*UNARY), values)
    draft = bench.first(task)
    assert "torch.ops" not in draft.source
    bench.check(task, draft, OTHER_SIZES)


@pytest.mark.slow
def test_the_real_compiler_accepts_every_operator(compiler):
    """The interpreter is more lenient."""
    task = task_of(all_of(*UNARY, *REDUCTIONS, *ONE_AXIS).replace("D", "1"), A=512, B=20_000)
    assert not any(
        kernel["spill_bytes"] > FEW_BYTES for kernel in compiler.compile(task, compiler.first(task))
    )


def test_small_arguments_keep_their_relative_accuracy(bench):
    functions = all_of(
        "x.tanh()", "x.expm1()", "x.log1p()", "F.elu(x)", "x.sinh()", "F.softplus(x - 15)", "F.mish(x - 15)"
    )
    task = task_of(functions, "1e-6 * torch.randn(A, B)")
    bench.check(task, bench.first(task), OTHER_SIZES, elementwise=True)


REDUCTIONS = [
    *("x.sum(D)", "x.mean(D, keepdim=True)", "x.amax(D)", "x.amin(D)", "x.var(D)", "x.std(D, correction=0)"),
    *("x.norm(dim=D)", "x.norm(1, D)", "torch.linalg.vector_norm(x, math.inf, D)", "x.logsumexp(D)"),
]
ONE_AXIS = ["x.softmax(D)", "x.log_softmax(D)", "x.max(D)[0]", "x.argmin(D)", "(x > 2).any(D)"]


@pytest.mark.parametrize("axes", ["0", "1", "-1", "(1, 2)", "(0, 2)"])
@pytest.mark.parametrize("width", [40, 70_000], ids=["short", "long"])
def test_reductions(bench, axes, width):
    expressions = REDUCTIONS + (ONE_AXIS if "," not in axes else [])
    task = task_of(all_of(*expressions).replace("D", axes), "torch.randn(A, B, C)", A=600, B=width, C=400)
    draft = bench.first(task)
    assert "torch.ops" not in draft.source
    bench.check(task, draft, {"A": 2, "B": 5, "C": 3})


@pytest.mark.parametrize("width", [12, 100_000], ids=["short", "long"])
def test_reductions_treat_nan_and_infinity_as_pytorch_does(bench, width):
    rows = f"torch.stack([{SPECIAL}.roll(-i)[:3] for i in range(12)] + [torch.full([3], -math.inf)])"
    inputs = f"{rows} if B == 3 else torch.randn(A, B)"
    expressions = ["x.sum(D)", "x.amax(D)", "x.amin(D)", "x.logsumexp(D)", *ONE_AXIS]
    task = task_of(all_of(*expressions).replace("D", "1"), inputs, A=4096, B=width)
    bench.check(task, bench.first(task), {"B": 3}, elementwise=True)


def test_variance_survives_a_large_mean(bench):
    task = task_of("x.var(1)", "1000 + torch.randn(A, B)", A=4096, B=50_000)
    for draft in (bench.first(task), bench.after(task, "fuse-reduction", "one-pass-variance")):
        bench.check(task, draft, OTHER_SIZES)


@pytest.mark.parametrize(
    ("layer", "rows", "sweeps"),
    [("GroupNorm(4, c)", 512, 2), ("GroupNorm(4, c)", 2, 1), ("BatchNorm1d(c)", 64, 1)],
    ids=["whole rows", "split rows", "batch norm"],
)
def test_one_pass_variance_saves_a_sweep(bench, layer, rows, sweeps):
    task = task_of("self.n(x)", "torch.randn(A, C, B)", init=f"self.n = nn.{layer}", A=rows, B=2**18)
    first, draft = bench.first(task), bench.after(task, "fuse-reduction", "one-pass-variance")
    assert [d.source.count("for first_col") for d in (first, draft)] == [sweeps + 1, sweeps]
    bench.check(task, draft, {"A": 2, "B": 1501, "C": 12})


def test_argmax_takes_one_sweep_and_the_first_of_equals(bench):
    ties = "torch.randint(-1, 2, (A, B)) * torch.randint(-1, 1, (A, B)).float()"  # With zeros of both signs.
    task = task_of("x.argmax(1), x.argmin(1)", ties, A=4096, B=100_000)
    draft = bench.first(task)
    assert draft.source.count("for first_col") == 1
    bench.check(task, draft, {"A": 40, "B": 4})


IMAGE = "torch.randn(A, C, B // 4, 4)"
TWO = {"inputs": "torch.randn(A, B), torch.randn(A, B)", "arguments": "x, y"}
RANDOM_WEIGHTS = "\nfor weight in self.parameters(): nn.init.normal_(weight)"

CASES = {
    "layer norm over two axes": (1, "self.n(x)", "self.n = nn.LayerNorm([b // 4, 4])", {"inputs": IMAGE}),
    "group norm": (1, "F.silu(self.n(x))", "self.n = nn.GroupNorm(c // 4, c)", {"inputs": IMAGE}),
    "instance norm": (1, "self.n(x) * 2", "self.n = nn.InstanceNorm2d(c, affine=True)", {"inputs": IMAGE}),
    "batch norm keeps its statistics": (
        1,
        "self.n(x).relu()",
        "self.n = nn.BatchNorm2d(c)",
        {"inputs": IMAGE},
    ),
    "nested layers": (
        1,
        "self.net(x)",
        "self.net = nn.Sequential(nn.Conv2d(c, c, 3, groups=c), nn.BatchNorm2d(c), nn.ELU())",
        {"inputs": IMAGE},
    ),
    "transposed convolution": (
        1,
        "self.c(x).tanh()",
        "self.c = nn.ConvTranspose2d(c, 3, 2, 2)",
        {"inputs": IMAGE},
    ),
    "pooling": (1, "F.avg_pool2d(F.max_pool2d(x, 2), (2, 1)).tanh()", "", {"inputs": IMAGE}),
    "linear over three axes": (1, "self.l(x).softmax(-1)", "self.l = nn.Linear(4, c)", {"inputs": IMAGE}),
    "a residual round a linear layer": (
        2,
        "h = x.sin()\nreturn h + self.l(h.cos())",
        "self.l = nn.Linear(b, b)",
        {},
    ),
    "an unknown operator in between": (2, "x.exp().cummax(1)[0].log()", "", {}),
    "an operator with two results": (1, "x.sort(1)[1] * 2", "", {}),
    "a scale from a size": (1, "x / math.sqrt(x.size(-1))", "", {}),
    "a scale from the size of an intermediate": (1, "h = x.t() + 1\nreturn h * h.shape[0] ** -0.5", "", {}),
    "scales from two equal sizes": (
        1,
        "h = x + 1\nreturn h / h.size(0) + h * h.shape[1] ** 0.5",
        "",
        {"A": 320},
    ),
    "a scale from the size of another intermediate": (
        3,
        "h = x.unfold(1, 4, 4).mT\nreturn (x - h.amax((1, 2))[:, None]).sort(0)[0] / math.sqrt(h.size(-1))",
        "",
        {},
    ),
    "a mean by hand": (1, "h = x + 1\nreturn h.sum(0) / h.shape[0]", "", {"A": 320}),
    "a scale from the constructor": (1, "x * self.scale", "self.scale = 1 / math.sqrt(b + c)", {}),
    "a batch mean": (2, "F.kl_div(x, y.softmax(1), reduction='batchmean')", "", TWO),
    "a scalar argument": (1, "x * s", "", {"inputs": "torch.randn(A, B), B / 7", "arguments": "x, s"}),
    "a tensor literal": (1, "torch.min(x, torch.tensor(self.top))", "self.top = c / 100", {}),
    "halves": (1, "a, b = x.chunk(2, -1)\nreturn F.silu(a) * b", "", {}),
    "neighbours": (1, "x[:, 1:] - x[:, :-1]", "", {}),
    "every other": (1, "torch.stack([-x[:, 1::2], x[:, ::2]], -1).flatten(1) * x", "", {}),
    "a slice of a reshape": (1, "x.view(x.shape[0], -1, 4)[..., 1:].flatten(1)[:, 2:].exp()", "", {}),
    "a repeat": (1, "x + x[:1].repeat(x.shape[0], 1)", "", {}),
    "one row": (1, "x * x[-1]", "", {}),
    "heads": (1, "x.view(x.shape[0], self.h, -1).softmax(-1).view_as(x)", "self.h = c // 6", {}),
    "three pieces": (1, "torch.cat([x.sin(), y, x * y], 1)", "", TWO),
    "a transpose": (1, "x.t() @ (x + y).contiguous()", "", TWO),
    "a lower triangle": (1, "x.tril()", "", {}),
    "an outer product": (1, "(x[:, :1, None] * y[:1, None]).sum(2)", "", TWO),
    "two directions": (2, "x.softmax(0) + x.softmax(1)", "", {}),
    "sizes equal by chance": (
        2,
        "x.sum(1, keepdim=True) * w",
        "",
        {"inputs": "torch.randn(A, B), torch.randn(C)", "arguments": "x, w", "C": 320},
    ),
    "a strided input": (1, "x.exp()", "", {"inputs": "torch.randn(B, A).t()"}),
    "an assignment": (1, "out = torch.empty_like(x)\nout[...] = x + y\nreturn out", "", TWO),
    "in place": (1, "h = x + 1\nh *= 2\nreturn h.relu_()", "", {}),
    "a scalar result": (1, "(x[0, 0] * y[1, 1]).exp()", "", TWO),
    "ignored targets": (
        2,
        "F.cross_entropy(x, t, ignore_index=1)",
        "",
        {"inputs": "torch.randn(A, B), torch.arange(A) % 3", "arguments": "x, t"},
    ),
    "a long chain": (4, "for _ in range(150):\n    x = x.sin() + 0.25\nreturn x", "", {}),
}


@pytest.mark.parametrize("case", CASES)
def test_sizes_and_constants_follow_the_tensors(bench, case):
    kernels, forward, init, options = CASES[case]
    task = task_of(forward, init=init + RANDOM_WEIGHTS, **options)
    draft = bench.first(task)
    bench.check(task, draft, OTHER_SIZES)
    assert kernels_in(draft) == kernels, draft.source


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision(bench, dtype):
    forward = (
        "h = x.float()\nreturn (h * h.pow(2).mean(1, keepdim=True).rsqrt()).to(x.dtype) * self.w, x.sum()"
    )
    task = task_of(forward, init="self.w = nn.Parameter(torch.randn(b))", A=4096)
    bench.check(task, bench.first(task, dtype), OTHER_SIZES, dtype)


def test_a_draft_follows_a_cast_of_the_module(bench):
    task = task_of("self.n(x), x.mean()", init="self.n = nn.LayerNorm(b)", A=4096)
    bench.check(task, bench.first(task), OTHER_SIZES, "bfloat16")
