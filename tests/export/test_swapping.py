"""Which layers an export takes for its own, and what it does beside other tools and exports."""

import copy
import enum
import functools
import pickle
import sys
import types

import numpy as np
import pytest
import torch
from torch import nn
from torch.func import functional_call

import kcopilot
from kcopilot.core.errors import UserError
from tests.export.helpers import DATA, imported, write

pytestmark = pytest.mark.filterwarnings("error:.*runs the original code")

CAP = 5.0


def capped(x):
    return CAP * torch.tanh(x / CAP)


class Mine(nn.Module):
    power = 2

    def __init__(self):
        super().__init__()
        self._scale, self.axes, self.act = 0.5, (0,), nn.functional.gelu
        self.config = types.SimpleNamespace(gain=1.5, unread=1)
        self.proj = nn.Linear(4, 4)

    @property
    def offset(self):
        return 1

    def forward(self, x):
        y = capped(self.act(self.proj(x))) * self._scale * self.config.gain
        return (y**self.power + self.offset).sum(self.axes)


def exported(folder, name, layer, x, **judging):
    """With the captured code standing in for the kernels."""
    with kcopilot.capture(layer, folder / f"{name}.py") as path:
        layer(x)
    task = path.read_text()
    return imported(folder, name, task, task.replace("class Model(", "class ModelNew("), **judging)


X = torch.linspace(-2, 2, 12).view(3, 4)


@pytest.fixture(scope="module")
def fast(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("export"), "mine", Mine(), X, backward=True)


CHANGES = {
    "_scale": lambda layer: setattr(layer, "_scale", 0.1),
    "power": lambda layer: setattr(layer, "power", 3),
    "axes": lambda layer: setattr(layer, "axes", (1,)),
    "act": lambda layer: setattr(layer, "act", torch.relu),
    "config": lambda layer: setattr(layer.config, "gain", 2.0),
}


@pytest.mark.parametrize("name", CHANGES)
def test_another_setting_is_noticed_before_and_after_the_swap(fast, name):
    before, after = Mine(), Mine()
    fast.swap(after)
    after.config.unread = 2
    assert fast.why_not(after, X) is None
    for layer in (before, after):
        CHANGES[name](layer)
    assert fast.why_not(after, X).startswith(name)
    with pytest.raises(ValueError, match=f"{name} is not as it was verified"):
        fast.swap(before)


@pytest.mark.parametrize(
    ("owner", "name", "value", "blamed"),
    [
        (Mine, "power", 3, "power"),
        (Mine, "offset", property(lambda self: 2), "offset"),
        (sys.modules[__name__], "capped", torch.tanh, "capped"),
        (sys.modules[__name__], "CAP", 1.0, "capped"),
    ],
)
def test_code_that_was_edited_since_the_capture_is_not_swapped(fast, monkeypatch, owner, name, value, blamed):
    monkeypatch.setattr(owner, name, value)
    with pytest.raises(ValueError, match=f"{blamed} is not as it was verified"):
        fast.swap(Mine())


class Mode(enum.Enum):
    ADD, SUBTRACT = 1, 2


class Unusual(nn.Module):
    def __init__(self):
        super().__init__()
        self.mode, self.scale = Mode.SUBTRACT, 1 / np.sqrt(3)

    @functools.cached_property
    def shift(self):
        return 2.0

    def forward(self, x):
        return x * self.scale + (self.shift if self.mode is Mode.ADD else -self.shift)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "layer", "x"),
    [
        ("unusual", Unusual(), X),
        ("recurrent", nn.GRU(4, 16, num_layers=2), X),
        (
            "channels_last",
            nn.Sequential(nn.Conv2d(2, 3, 2)).to(memory_format=torch.channels_last),
            X.view(1, 2, 2, 3),
        ),
    ],
)
def test_a_captured_layer_is_the_one_that_its_export_serves(tmp_path, name, layer, x):
    expected = layer.eval().requires_grad_(False)(x)
    exported(tmp_path, name, layer, x).swap(layer)
    torch.testing.assert_close(layer(x), expected)
    assert type(getattr(layer, "scale", 1.0)) is float


class Reversed(nn.Bilinear):
    def forward(self, input1, input2):
        return super().forward(input2, input1)


def test_a_subclass_that_reorders_arguments_is_another_layer(tmp_path):
    layer = nn.Bilinear(4, 4, 2)
    with kcopilot.capture(layer, tmp_path / "task.py") as path:
        layer(X, X)
    fast = imported(tmp_path, "bilinear", path.read_text(), "")
    assert fast.swap(nn.ModuleList([Reversed(4, 4, 2), layer])) == ["1"]


@pytest.mark.slow
def test_each_kind_of_setting_is_followed_under_compile(fast):
    layer, graphs = Mine(), []
    original = copy.deepcopy(layer)
    fast.swap(layer)
    torch.compiler.reset()
    compiled = torch.compile(layer, fullgraph=True, backend=lambda graph, _: graphs.append(graph) or graph)
    for change in [lambda layer: None, *CHANGES.values()]:
        change(layer), change(original)
        torch.testing.assert_close(compiled(X), original(X))
    assert ["fast_mine" in graph.code for graph in graphs] == [True] + [False] * len(CHANGES)


def test_two_exports_share_a_layer_and_it_can_be_pickled_and_captured(fast, tmp_path):
    layer = Mine()
    original = copy.deepcopy(layer)
    fast.swap(layer)
    with pytest.warns(fast.FallbackWarning):
        double = exported(tmp_path, "doubles", layer.double(), X.double(), backward=True)
    inner = exported(tmp_path, "inner", nn.Linear(4, 4), X, backward=True)
    assert "_verified" not in (tmp_path / "doubles.py").read_text()
    assert double.swap(layer) == [""] and inner.swap(layer) == ["proj"]
    layer = pickle.loads(pickle.dumps(layer))
    assert double.why_not(layer, X.double()) is None and fast.why_not(layer.float(), X) is None
    torch.testing.assert_close(layer(X), original(X))


@pytest.mark.filterwarnings("ignore")
def test_a_trace_records_the_original(fast):
    layer = Mine()
    fast.swap(layer)
    fast._layer._warned.clear()
    with pytest.warns(fast.FallbackWarning, match="jit.trace"):
        traced = torch.jit.trace(layer, X, check_trace=False)
    torch.testing.assert_close(traced(-X), layer(-X))


PAIR = """
import torch
from torch import nn
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.seen = nn.Linear(4, 4), nn.Linear(4, 4), []
        self.b.weight = self.a.weight
        self.register_buffer("running_mean", torch.zeros(4))
    def forward(self, x):
        {}
        return self.b(self.a(x))
def get_init_inputs(): return []
def get_inputs(): return [torch.randn(3, 4)]
"""


@torch.no_grad()
def test_weights_that_the_task_ties_must_be_tied(tmp_path):
    task = PAIR.format("")
    fast = imported(tmp_path, "pair", task, task.replace("Model", "ModelNew"))
    layer = fast.Model()
    assert fast.why_not(layer, X) is None
    layer.b.weight = nn.Parameter(torch.ones(4, 4))
    assert fast.why_not(layer, X) == "b.weight is not tied to a.weight"


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("self.loss = x.sum()", "loss"),
        ("self.seen.append(1)", "seen"),
        ("self.running_mean = self.running_mean + x.mean(0)", "running_mean"),
        ("self.running_mean.add_(x.mean(0))", "running_mean"),
    ],
)
def test_a_layer_that_stores_something_is_refused(tmp_path, statement, name):
    with pytest.raises(UserError, match=f"changes self.{name},"):
        write(tmp_path, "stores", PAIR.format(statement), "")


@torch.no_grad()
def test_what_is_kept_between_calls_does_not_go_stale(tmp_path):
    task, kernel = ((DATA / f"gate_{part}.py").read_text() for part in ("task", "kernel"))
    static = (
        "self.static = getattr(self, 'static', x.clone())\n        x = self.static.copy_(x)\n        y = "
    )
    fast = imported(tmp_path, "kept", task, kernel.replace("y = Gate", f"{static}Gate"))
    layer, arguments = fast.Model(16), (torch.randn(4, 16), torch.ones(4, 1), 8)
    with torch.inference_mode():
        unit = layer(*arguments)["y"]
    memory = bytearray(64)
    for factor in (2.0, 3.0):
        # New tensors at one address, as an allocator hands them out.
        gain = torch.frombuffer(memory, dtype=torch.float32).fill_(factor)
        torch.testing.assert_close(functional_call(layer, {"gain": gain}, arguments)["y"], unit * factor)


def test_nvrtc_finds_headers_without_a_toolkit(tmp_path, monkeypatch):
    from torch.utils import cpp_extension

    monkeypatch.setattr(cpp_extension, "CUDA_HOME", None)
    task = PAIR.format("")
    fast = imported(tmp_path, "nvrtc", task, task.replace("Model", "ModelNew") + "# _compile_kernel")
    with torch.no_grad():
        fast.Model()(X)
    assert (tmp_path / cpp_extension.CUDA_HOME / "include" / "cuda_fp16.h").exists()


@torch.no_grad()
def test_kernels_that_keep_a_graph_for_each_size_get_only_the_workloads(tmp_path):
    task, kernel = ((DATA / f"gate_{part}.py").read_text() for part in ("task", "kernel"))
    fast = imported(tmp_path, "graphed", task, f"{kernel}# CUDAGraph")
    reasons = [fast.why_not(fast.Model(16), torch.ones(n, 16), torch.ones(n, 1), 2 * n) for n in (4, 7, 12)]
    assert [reason is None for reason in reasons] == [True, False, True]
