"""What is copied from a task, what is kept out, and when there is nothing to offer."""

import ast

import pytest

from kcopilot.core.task import Gradient, Task, Workload
from kcopilot.proposers.builtin import drafts, why_nothing
from tests.proposers.builtin.helpers import H100, task_of

SIZES = {"A": 3, "B": 20, "C": 6}


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        (task_of("x @ x.t()", A=3), "only permute and mm"),
        (task_of("x"), "computes nothing"),
        (task_of("x.exp()", "torch.randn(A, B, dtype=torch.float64)"), "float64"),
        (task_of("x.exp()", A=0), "empty"),
        (task_of("x[:, :2] * torch.tensor([1.0, 2.0], device=x.device)"), "constant tensor"),
        (task_of("x.as_strided((2, 2), (1, 1)).exp()"), "laid out"),
        (task_of("x[0].exp()", arguments="*x"), "variable number of"),
        (task_of("x * s", "torch.randn(A), len('ab')", arguments="x, s"), "argument `s`"),
        (task_of("(x * 1j).abs() + 1"), "cannot describe"),
        (task_of("x.exp()" + " + 1" * 600), "nested too deeply"),
        (task_of("tl.exp()", arguments="tl"), "`tl` hides"),
        (
            task_of("self.n.mul_(2)\nreturn x.exp()", init="self.register_buffer('n', torch.ones(1))"),
            "own tensors",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nothing_to_offer_says_why(bench, task, reason):
    spec = bench.spec(task)
    assert drafts(task, spec, H100, None) == []
    assert reason in why_nothing(spec, task)


def test_a_task_without_a_graph(bench):
    task = task_of("x.exp()")
    spec = bench.spec(task).model_copy(update={"graph": None})
    assert drafts(task, spec, H100, None) == []
    assert "could not be traced" in why_nothing(spec)


def test_a_backward_pass_without_a_graph_is_declined(bench):
    task = task_of("x.exp()")
    spec = bench.spec(task).model_copy(update={"gradients": [Gradient(name="x", of="input", path=[0])]})
    assert drafts(task, spec, H100, None) == []
    assert "backward pass" in why_nothing(spec, task)


def test_keywords_and_nested_tensors_come_in_and_a_dict_goes_out(bench):
    forward = """
        cos, sin = rotary
        return {"turned": x * cos + extra["shift"] * sin, "rest": (x.sum(1) * gain, None)}
    """
    inputs = "torch.randn(A, B), {'shift': torch.randn(B)}"
    task = task_of(forward, inputs, arguments="x, extra, *, rotary, gain=1.0")
    rotary = "(torch.randn(A, B), torch.randn(A, 1))"
    keywords = f"def get_keyword_inputs():\n    return {{'rotary': {rotary}, 'gain': B / 7}}\n"
    task = Task(name="task", source=task.source + keywords)
    bench.check(task, bench.first(task), SIZES)


def with_workloads(bench, task, *sizes):
    """The spec as the evaluator gives it, traced at the first of the sizes."""
    specs = [bench.spec(task, sizes=each) for each in sizes]
    workloads = [
        Workload(name=str(n), weight=9 - n, sizes=each, inputs=spec.inputs)
        for n, (each, spec) in enumerate(zip(sizes, specs, strict=True))
    ]
    return specs[0].model_copy(update={"workloads": workloads})


def test_a_row_is_held_in_registers_only_if_it_fits_in_every_workload(bench):
    task = task_of("x.softmax(1)", A=4096)
    for longest, loops in ((2000, False), (200_000, True)):
        [draft] = drafts(task, with_workloads(bench, task, {"B": 100}, {"B": longest}), H100, None)
        assert ("for first_col" in draft.source) == loops


def test_a_scalar_argument_follows_the_workload(bench):
    task = task_of("x * s", "torch.randn(A, B), B / 7", arguments="x, s")
    [draft] = drafts(task, with_workloads(bench, task, {"B": 100}, {"B": 900}), H100, None)
    bench.check(task, draft, SIZES)


def test_an_axis_that_is_one_only_in_the_trace_is_never_taken_to_stay_one(bench):
    task = task_of("x.softmax(1)")
    spec = with_workloads(bench, task, {"A": 1}, {"A": 64})
    assert drafts(task, spec, H100, None) == []
    assert "size one" in why_nothing(spec, task)
    general = spec.model_copy(update={"general_graph": bench.spec(task, sizes={"A": 64}).graph})
    [draft] = drafts(task, general, H100, None)
    for rows in (1, 3):
        bench.check(task, draft, {"A": rows, "B": 20})


def test_text_from_the_task_stays_text(bench):
    odd = 'w"); print("""\n{0}\x0c\u2028'
    init = f'"""A docstring."""\nself.register_parameter({odd!r}, nn.Parameter(torch.randn(b)))  # A comment.'
    task = task_of(f"x * getattr(self, {odd!r})", init=init).model_copy(update={"name": odd})
    draft = bench.first(task)
    bench.check(task, draft, SIZES)
    assert "print" not in {
        node.id for node in ast.walk(ast.parse(draft.source)) if isinstance(node, ast.Name)
    }
    assert "A docstring" not in draft.source
    assert "A comment" not in draft.source


def test_the_tasks_names_do_not_collide_with_generated_ones(bench):
    arguments = "out, rows, gelu, BLOCK_ROWS, größe"
    task = task_of(
        "F.gelu(out + rows + gelu + BLOCK_ROWS * größe * self.n_cols).softmax(1)",
        ", ".join(["torch.randn(A, B)"] * 5),
        init="self.n_cols = 0.7",
        arguments=arguments,
    )
    bench.check(task, bench.first(task), SIZES)


HELPERS = """
import os
import torch
import torch.nn as nn
GAIN, UNUSED, A, B = 1.5, 2, 64, 512

def initial(width):
    return GAIN * torch.randn(width)

class Scale(nn.Module):
    def __init__(self, width):
        super(Scale, self).__init__()
        self.weight = nn.Parameter(initial(width))

    def forward(self, x):
        return x * self.weight

class Model(nn.Module):
    depth = 2

    def __init__(self, width, *, unused=None):
        super(Model, self).__init__()
        self.layers = self.make(width)

    def make(self, width):
        return nn.ModuleList(Scale(width) for _ in range(self.depth))

    def activate(self, x):
        return x.tanh()

    def forward(self, x, causal=False):
        for layer in self.layers:
            x = self.activate(layer(x))
        return x.tril() if causal else x

def get_inputs():
    return [torch.randn(A, B)]

def get_init_inputs():
    return [B]
"""


def test_only_what_the_constructor_needs_is_copied(bench):
    task = Task(name="helpers", source=HELPERS)
    draft = bench.first(task)
    bench.check(task, draft, SIZES)
    for absent in ("import os", "def activate", "get_inputs", "class Model(", "(Model)"):
        assert absent not in draft.source


@pytest.mark.parametrize("given", ["", ", False"], ids=["default", "passed"])
def test_a_flag_that_was_traced_one_way_is_asserted(bench, given):
    task = Task(name="helpers", source=HELPERS.replace("[torch.randn(A, B)]", f"[torch.randn(A, B){given}]"))
    assert "assert causal is False" in bench.first(task).source


def test_a_tensor_of_the_wrong_shape_is_refused_not_overrun(bench):
    task = task_of("x + y", "torch.randn(A, B), torch.randn(A, C)", arguments="x, y", C=320)
    with pytest.raises(pytest.fail.Exception, match=r"assert y.shape == x.shape\s+(\^+\s+)?AssertionError"):
        bench.check(task, bench.first(task), SIZES)


@pytest.mark.parametrize(
    "forward",
    [
        "F.kl_div(x - 1, x.exp(), reduction='batchmean')",
        "x.exp().sum() / len(x)",
        "x.exp().sum() / x.shape[1]",
        "x.exp().sum(1) / x.exp().shape[1]",
    ],
)
def test_a_divisor_follows_its_own_axis_of_a_square_input(bench, forward):
    task = task_of(forward, A=64, B=64)
    bench.check(task, bench.first(task), SIZES)


def test_a_batch_counter_does_not_follow_an_attribute_that_is_one(bench):
    task = task_of("self.norm(x) / self.scale", init="self.norm = nn.BatchNorm1d(b)\nself.scale = 1.0")
    bench.check(task, bench.first(task), SIZES)


@pytest.mark.parametrize(
    ("forward", "condition", "refused", "accepted"),
    [
        ("sum(x[t].sin() for t in range(len(x)))", r"x.shape\[0\] == 6", [5, 7], 6),
        ("sum(x[t + 1].sin() for t in range(len(x) - 1))", r"x.shape\[0\] == 6", [5, 7], 6),
        ("sum(row.sin() for row in x)", r"x.shape\[0\] == 6", [5, 12], 6),
        ("sum(row.sin() for row in x.split(1))", r"x.shape\[0\] == 6", [5, 12], 6),
        ("x[:4].sin()", r"x.shape\[0\] >= 4", [3], 4),
        ("x[-4:].sin()", r"x.shape\[0\] >= 4", [3], 9),
        ("x[3].sin() + x[0]", r"x.shape\[0\] >= 4", [3], 4),
        ("x[-3].sin()", r"x.shape\[0\] >= 3", [2], 3),
    ],
)
def test_a_size_that_fixed_indices_do_not_fit_is_refused(bench, forward, condition, refused, accepted):
    task = task_of(forward, A=6)
    draft = bench.first(task)
    bench.check(task, draft, {"A": accepted, "B": 36})
    for rows in refused:
        with pytest.raises(pytest.fail.Exception, match=rf"assert {condition}\s+(\^+\s+)?AssertionError"):
            bench.check(task, draft, {"A": rows, "B": 36})


@pytest.mark.parametrize("batch", [3, 5])
def test_multi_head_attention_follows_the_batch(bench, batch):
    init = "self.a = nn.MultiheadAttention(c, 4, batch_first=True)"
    forward = "x + self.a(x, x, x, need_weights=False)[0]"
    task = task_of(forward, "torch.randn(A, B, C)", init=init, A=10, B=14)
    bench.check(task, bench.first(task), {"A": batch, "B": 9})
