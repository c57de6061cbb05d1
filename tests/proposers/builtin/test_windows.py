"""Pools, convolutions and scans with random settings, traced at one size and run at another."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kcopilot.proposers.builtin import drafts
from tests.proposers.builtin.helpers import H100, kernels_in, task_of

ENDINGS = [
    "h",
    "F.gelu(h) * 2",
    "h.softmax(1)",
    "h.amin(1)",
    "F.max_pool{rank}d(h.tanh(), 2)",
    "F.avg_pool{rank}d(h, 2).logsumexp(1)",
    "F.max_pool{rank}d(h, 3, 2, 1)",
    "h.flatten(2).mean(2)",
    "h.flatten(1).relu()",
    "F.group_norm(h, 2, eps=0.5)",
]


def image(rank):
    return f"torch.randn(A, C, {', '.join(['B', 'B + 1', 'B - 1'][:rank])})"


def each_axis(rank, low, high):
    return st.tuples(*[st.integers(low, high)] * rank)


@st.composite
def convolutions(draw):
    rank, transposed = draw(st.sampled_from([1, 2, 2, 3])), draw(st.booleans())
    most = 2 if rank == 3 else 3
    stride, dilation = draw(each_axis(rank, 1, most)), draw(each_axis(rank, 1, 2))
    options = {"stride": stride, "dilation": dilation, "padding": draw(each_axis(rank, 0, 1))}
    options |= {"groups": draw(st.sampled_from([1, 1, 2])), "bias": draw(st.booleans())}
    if transposed:
        options["output_padding"] = tuple(draw(st.integers(0, step - 1)) for step in stride)
    layer = (
        f"nn.Conv{'Transpose' * transposed}{rank}d(c, c + 6, {draw(each_axis(rank, 1, most))}, **{options})"
    )
    forward = f"h = self.c(x)\nreturn {draw(st.sampled_from(ENDINGS)).format(rank=rank)}"
    traced = {"A": 8, "B": draw(st.sampled_from([12, 600])), "C": draw(st.sampled_from([6, 64]))}
    side = 5 if transposed else 9
    return task_of(forward, image(rank), init=f"self.c = {layer}", **traced), {"A": 2, "B": side, "C": 10}


@settings(max_examples=8)
@given(convolutions())
def test_convolutions_match_pytorch(bench, case):
    task, sizes = case
    bench.check(task, bench.after(task, "implicit-gemm-conv"), sizes)


@pytest.mark.slow
@settings(max_examples=60)
@given(convolutions(), st.sampled_from(["implicit-gemm-conv"] * 3 + ["channels-last"]))
def test_many_more_convolutions(bench, case, skill):
    task, sizes = case
    assume(skill in bench.skills(task))
    bench.check(task, bench.after(task, skill), sizes)


@st.composite
def pools(draw):
    rank, kind = draw(st.integers(1, 3)), draw(st.sampled_from(["max", "avg", "depthwise"]))
    taps, stride = draw(each_axis(rank, 2, 3)), draw(each_axis(rank, 1, 3))
    options = {"stride": stride, "padding": draw(each_axis(rank, 0, 1))}
    options |= (
        {"count_include_pad": draw(st.booleans())}
        if kind == "avg"
        else {"dilation": draw(each_axis(rank, 1, 2))}
    )
    if kind == "depthwise":
        layer = f"nn.Conv{rank}d(c, c, {taps}, groups=c, **{options})"
    else:
        layer = f"nn.{kind.title()}Pool{rank}d({taps}, ceil_mode={draw(st.booleans())}, **{options})"
    ending = draw(st.sampled_from(ENDINGS[:4] + ENDINGS[-3:]))
    traced = {"A": 8, "B": draw(st.sampled_from([13, 200])), "C": 16}
    return task_of(
        f"h = self.p(x.sin() - 2)\nreturn {ending}", image(rank), init=f"self.p = {layer}", **traced
    )


@settings(max_examples=8)
@given(pools(), st.integers(6, 9))
def test_pools_match_pytorch(bench, task, side):
    bench.check(task, bench.first(task), {"A": 1, "B": side, "C": 4})


@pytest.mark.slow
@settings(max_examples=50)
@given(pools(), st.integers(6, 9))
def test_many_more_pools(bench, task, side):
    bench.check(task, bench.first(task), {"A": 2, "B": side, "C": 4})


def test_a_maximum_keeps_nan(bench):
    task = task_of("F.max_pool1d(x, 3, 2, 1)", "torch.randn(A, B).sqrt()")
    bench.check(task, bench.first(task), {"A": 5, "B": 36})


@pytest.mark.parametrize(
    ("layer", "ending"),
    [
        ("Conv2d(c, c, 3)", "F.max_pool2d(h.tanh(), 2)"),
        ("Conv2d(c, c, 3)", "h.amin(1, keepdim=True).sigmoid()"),
        ("ConvTranspose2d(c, c, 3, 2, 1)", "h.softmax(1)"),
        ("ConvTranspose2d(c, c, 3, 2, 1, 1)", "F.avg_pool2d(h, 2).sum(1)"),
    ],
)
def test_what_follows_a_convolution_stays_in_its_kernel(bench, layer, ending):
    task = task_of(f"h = self.c(x)\nreturn {ending}", image(2), init=f"self.c = nn.{layer}", B=64, C=32)
    draft = bench.after(task, "implicit-gemm-conv", arithmetic="tf32")
    assert kernels_in(draft) == 3  # Two of them put the operands' channels last.
    bench.check(task, draft, {"A": 2, "B": 13, "C": 6}, tolerance=2e-3)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("skill", ["implicit-gemm-conv", "channels-last"])
def test_a_stack_of_convolutions(bench, skill, dtype):
    layers = "nn.Conv2d(c, 8, 3), nn.BatchNorm2d(8).eval(), nn.ReLU(), nn.Conv2d(8, 5, 1, bias=False)"
    task = task_of("self.net(x)", image(2), init=f"self.net = nn.Sequential({layers})", B=64, C=3)
    bench.check(task, bench.after(task, skill, dtype=dtype), {"A": 2, "B": 9}, dtype)


SCANS = {
    "sum": "x.cumsum(D)",
    "product": "(1 + x / 99).cumprod(D)",
    "backwards": "x.flip(D).cumsum(D).flip(D)",
    "masked": "(x * (x > 0)).cumsum(D) / 50",
    "exclusive": "h = x.narrow(D, 0, x.size(D) - 1).cumsum(D)\n"
    "return torch.cat([torch.zeros_like(x.narrow(D, 0, 1)), h], D)",
    "of a softmax": "x.softmax(D).cumsum(D)",
    "then reduced": "x.cumsum(D).amax(D)",
    "twice": "x.cumsum(D).tanh().cumsum(D)",
}


ROWS = {
    "short": ("1", 300, {"A": 5, "B": 37}),
    "long": ("1", 40_000, {"A": 2, "B": 9001}),
    "strided": ("0", 4096, {"A": 300, "B": 9}),
}


@pytest.mark.parametrize("scan", SCANS)
@pytest.mark.parametrize(
    "rows", [pytest.param(name, marks=[pytest.mark.slow] * (name != "long")) for name in ROWS]
)
def test_a_scan_takes_one_kernel(bench, scan, rows):
    axis, length, sizes = ROWS[rows]
    task = task_of(SCANS[scan].replace("D", axis), A=4096, B=length * (1 if axis == "1" else 16))
    draft = bench.first(task)
    assert kernels_in(draft) == 1
    bench.check(task, draft, sizes, tolerance=3e-5)


@pytest.mark.parametrize(
    "layer",
    [
        "Conv2d(c, 5, (3, 2), (2, 1), 1, (1, 2))",
        "Conv2d(c, 5, 1, bias=False)",
        "ConvTranspose2d(c, 5, 3, 2, 1, 1)",
        "ConvTranspose2d(c, 5, (1, 3), dilation=2)",
    ],
)
def test_a_mean_over_the_pixels_moves_ahead_of_the_convolution(bench, layer):
    task = task_of("(self.c(x) * 3 - 1).mean((2, 3)).tanh()", image(2), init=f"self.c = nn.{layer}", B=64)
    draft = bench.after(task, "sum-before-product")
    assert "F.conv" not in draft.source
    bench.check(task, draft, {"A": 2, "B": 9, "C": 3})


@pytest.mark.parametrize(
    "layer", ["Conv2d(c, 8, 3)", "Conv2d(c, 8, 3, groups=2)", "ConvTranspose2d(c, 8, 3, 2)"]
)
def test_images_far_outside_the_range_of_float16_keep_the_accuracy_of_tf32(bench, layer):
    inputs = "torch.rand(A, C, B, B) * torch.tensor([1e-30, 1e30, 1.0, 0.0]).repeat(A)[:A, None, None, None]"
    init = f"self.c = nn.{layer[:-1]}, bias=False)\nnn.init.uniform_(self.c.weight, 0, 1e-6)"
    task = task_of("self.c(x)", inputs, init=init, B=64, C=32)
    draft = bench.after(task, "implicit-gemm-conv", "scaled-float16", arithmetic="tf32")
    assert "torch.float16" in draft.source
    bench.check(task, draft, {"A": 4, "B": 7, "C": 6}, elementwise=True, tolerance=2e-3)


@pytest.mark.parametrize(
    ("forward", "rank"),
    [
        ("F.avg_pool2d(x, 9)", 2),
        ("F.max_pool2d(x.masked_fill(x > 3, math.nan), (3, 8), (2, 8), (1, 0))", 2),
        ("F.avg_pool2d(x, (3, 8), (1, 8), (1, 0), count_include_pad=False).relu()", 2),
        ("F.avg_pool1d(x, 12).softmax(-1)", 1),
        ("F.max_pool3d(x, (2, 1, 10)).sum(1)", 3),
    ],
)
@pytest.mark.parametrize("side", [13, 37])
def test_a_wide_window_can_be_spread_over_threads(bench, forward, rank, side):
    task = task_of(forward, image(rank), A=4, B=300, C=8)
    draft = bench.after(task, "unroll-window", "coalesce-access")
    assert ["tap_x" in each.source for each in (bench.first(task), draft)] == [True, False]
    bench.check(task, draft, {"A": 2, "B": side, "C": 2})


@pytest.mark.parametrize(
    ("taps", "skills", "launch"),
    [
        (3, [], {"BLOCK=512", "num_warps=4"}),
        (9, [], {"BLOCK=256", "num_warps=8"}),
        (9, ["coalesce-access"], {"BLOCK_ROWS=32", "num_warps=8"}),
    ],
)
def test_the_larger_its_window_the_fewer_elements_a_thread_takes(bench, taps, skills, launch):
    task = task_of(f"F.avg_pool2d(x, {taps})", image(2))
    source = bench.after(task, "unroll-window", *skills).source
    assert launch <= {line.strip(" ,") for line in source.splitlines()}


def test_a_spread_window_may_follow_a_convolution(bench):
    task = task_of("F.max_pool2d(self.c(x), 8)", image(2), init="self.c = nn.Conv2d(c, c, 3)", B=100)
    bench.check(task, bench.after(task, "implicit-gemm-conv", "coalesce-access"), {"A": 1, "B": 21, "C": 4})


@pytest.mark.parametrize("pool", ["4", "9, 8", "9, 9, 1", "9, ceil_mode=True"])
def test_narrow_or_irregular_windows_are_not_spread(bench, pool):
    task = task_of(f"F.max_pool2d(x, {pool})", image(2))
    found = drafts(task, bench.spec(task), H100, bench.first(task).recipe)
    assert found and "coalesce-access" not in [draft.skill for draft in found]
