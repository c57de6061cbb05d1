"""What is copied from a task, what is kept out, and when there is nothing to offer."""

import ast

import pytest

from kcopilot.core.task import Task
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
        (task_of("x[0].exp()", arguments="*x"), "variable or keyword-only"),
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


def test_a_task_that_returns_a_dict(bench):
    task = task_of("x.exp()")
    spec = bench.spec(task)
    graph = spec.graph.model_copy(update={"output": {"other": "{'y': exp}"}})
    assert "returns a dict" in why_nothing(spec.model_copy(update={"graph": graph}), task)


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
