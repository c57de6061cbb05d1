"""Random graphs, traced at one size and run at another, under random recipes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kcopilot.proposers.builtin import drafts
from tests.proposers.builtin.helpers import H100, task_of

# Each step keeps h's shape and a moderate scale, so that any may follow any other.
STEPS = [
    "h.tanh() * 2",
    "F.gelu(h) - 0.25",
    "h + y",
    "y * h.sigmoid()",
    "h * self.w",
    "h + self.w2",
    "torch.where(y > 0, h, -y)",
    "h.clamp(-1, 1.5) + earlier",
    "h.softmax({axis}) * 3",
    "h.log_softmax({axis}) / 4",
    "h - h.mean({axes}, keepdim=True)",
    "y + h.amax({axes}, keepdim=True) / 2",
    "h * (h.pow(2).mean({axes}, keepdim=True) + 0.5).rsqrt()",
    "h + h.sum({axis}).unsqueeze({axis}) / h.shape[{axis}]",
    "h + y.select({axis}, -1).unsqueeze({axis})",
    "F.layer_norm(h + y, h.shape[1:], eps=0.5)",
    "(h.transpose(0, 2).contiguous().sin()).transpose(0, 2)",
    "h.flatten(1).softmax(1).view(h.shape) + y",
    "(h.flatten(0, 1) * 1.5).unflatten(0, h.shape[:2])",
    "torch.cat([h[:, 1:].cos(), y[:, :1]], 1)",
    "h.flip({axis})",
    "self.linear(h)",
    "h.cumsum({axis}) / 3",
    "(1 + h.tanh() / 4).flip({axis}).cumprod({axis}).flip({axis})",
    "F.max_pool1d(h, 3, 1, 1)",
    "F.avg_pool2d(h, 3, 1, 1, count_include_pad=False)",
    "h + h.var({axes}, correction=0, keepdim=True)",
    "self.conv(h)",
    "self.depthwise(h)",
]
ENDINGS = ["h", "h, earlier", "h.mean({axes})", "h.amin({axis})", "h.mean()", "h[:, -1]", "h.flatten()"]
AXES = st.fixed_dictionaries(
    {"axis": st.integers(0, 2), "axes": st.sampled_from([0, 1, 2, (0, 1), (1, 2), (0, 2), (0, 1, 2)])}
)
INIT = """
self.w, self.w2 = nn.Parameter(torch.randn(c)), nn.Parameter(torch.randn(b, 1))
self.linear = nn.Linear(c, c)
self.conv, self.depthwise = nn.Conv1d(b, b, 3, padding=1), nn.Conv1d(b, b, 3, padding=1, groups=b)
"""


def _filled(templates):
    return st.builds(lambda template, axes: template.format(**axes), st.sampled_from(templates), AXES)


@st.composite
def tasks(draw, steps=STEPS):
    lines = [f"h = {step}" for step in draw(st.lists(_filled(steps), min_size=1, max_size=6))]
    lines.insert(draw(st.integers(0, len(lines))), "earlier = h")
    forward = "\n".join(["h = earlier = x.cos()", *lines, f"return {draw(_filled(ENDINGS))}"])
    # Equal sizes tempt the generator to confuse axes; long ones bring loops and splits.
    sizes = {name: draw(st.sampled_from([7, 64, 64, 1000, 40_000])) for name in "ABC"}
    return task_of(
        forward, "torch.randn(A, B, C), torch.randn(A, B, C)", init=INIT, arguments="x, y", **sizes
    )


SIZES = st.fixed_dictionaries({"A": st.integers(1, 3), "B": st.integers(2, 7), "C": st.integers(1, 9)})


def check_random_graph(bench, task, sizes, choices):
    spec = bench.spec(task)
    firsts = drafts(task, spec, H100, None)
    draft = firsts[sum(choices) % len(firsts)]
    for choice in choices:
        neighbours = drafts(task, spec, H100, draft.recipe) or [draft]
        draft = neighbours[choice % len(neighbours)]
    bench.check(task, draft, sizes)
    return draft


@settings(max_examples=30)
@given(tasks(), SIZES, st.lists(st.integers(0, 20), max_size=2))
def test_random_graphs_match_pytorch(bench, task, sizes, choices):
    check_random_graph(bench, task, sizes, choices)


@pytest.mark.slow
@settings(max_examples=250)
@given(tasks(), SIZES, st.lists(st.integers(0, 20), max_size=4))
def test_many_more_random_graphs(bench, task, sizes, choices):
    check_random_graph(bench, task, sizes, choices)


@pytest.mark.slow
@settings(max_examples=25)
@given(tasks(), SIZES, st.lists(st.integers(0, 20), max_size=2))
def test_random_graphs_compile(bench, compiler, task, sizes, choices):
    assert compiler.compile(task, check_random_graph(bench, task, sizes, choices))
