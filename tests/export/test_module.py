"""The exported module's behaviour, with library calls standing in for kernels."""

import copy
import functools
import gc
import pickle

import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from tests.export.helpers import DATA, imported

TASK, KERNEL = ((DATA / f"gate_{part}.py").read_text() for part in ("task", "kernel"))
pytestmark = pytest.mark.filterwarnings("error:.*runs the original code")


@pytest.fixture(scope="module")
def fast(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("export"), "gate", TASK, KERNEL, backward=True)


@pytest.fixture
def passes(fast):
    fast.kernel.PASSES.clear()
    return fast.kernel.PASSES


@pytest.fixture
def layers(fast):
    torch.manual_seed(0)
    original = fast.original.Model(16)
    nn.init.normal_(original.gain)
    swapped = copy.deepcopy(original)
    assert fast.swap(nn.ModuleDict({"inner": swapped})) == ["inner"]
    return swapped, original


def inputs(rows=4):
    generator = torch.Generator().manual_seed(rows)
    x, mask = (torch.randn(rows, width, generator=generator) for width in (16, 1))
    return x.requires_grad_(), mask, 2 * rows


def assert_same(run, layer, original, rows=4, expected=None):
    found = []
    for call, owner in ((run, layer), (expected or original, original)):
        x, mask, repeats = inputs(rows)
        result = call(x, mask, repeats)
        assert list(result) == ["y", "more"] and type(result["more"]) is tuple
        loss = result["y"].sum() + result["more"][0].square().sum()
        found.append([result, torch.autograd.grad(loss, [x, *owner.parameters()])])
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("rows", [4, 7, 12])
def test_sizes_within_the_workloads_run_the_kernels_in_both_passes(layers, passes, rows):
    assert_same(layers[0], *layers, rows)
    assert passes == ["forward", "backward"]
    assert list(layers[0].state_dict()) == list(layers[1].state_dict())


def hooked(layer):
    layer.proj.register_forward_hook(lambda *_: None)


@pytest.mark.parametrize(
    ("change", "call"),
    [
        (None, lambda layer, x, mask, n: layer(*inputs(13))),
        (None, lambda layer, x, mask, n: layer(x, mask, n + 1)),
        (None, lambda layer, x, mask, n: layer(x, mask[:1], n)),
        (None, lambda layer, x, mask, n: layer(x.t().contiguous().t(), mask, n)),
        (None, lambda layer, x, mask, n: layer(x, mask.requires_grad_(), n)),
        (None, lambda layer, x, mask, n: torch.autocast("cpu")(layer)(x, mask, n)),
        (nn.Module.double, lambda layer, x, mask, n: layer(x.double(), mask.double(), n)),
        (lambda layer: setattr(layer, "slope", 0.25), None),
        (lambda layer: setattr(layer.proj, "bias", nn.Parameter(torch.ones(16))), None),
        (lambda layer: setattr(layer, "proj", nn.Sequential(layer.proj, nn.ReLU())), None),
        (hooked, None),
    ],
)
def test_anything_unverified_runs_the_original_and_warns(fast, layers, passes, change, call):
    call = call or (lambda layer, *arguments: layer(*arguments))
    for layer in layers if change else []:
        change(layer)
    fast._layer._warned.clear()
    with pytest.warns(fast.FallbackWarning):
        actual = call(layers[0], *inputs())
    torch.testing.assert_close(actual, call(layers[1], *inputs()), rtol=0, atol=0)
    call(layers[0], *inputs())  # A second warning would be an error.
    assert not passes


def step(layer, **options):
    for weight in layer.parameters():
        weight.grad = torch.ones_like(weight)
    torch.optim.AdamW(layer.parameters(), lr=0.3, **options).step()


def load(layer, **options):
    layer.load_state_dict({name: tensor * 3 for name, tensor in layer.state_dict().items()}, **options)


@pytest.mark.parametrize(
    "change",
    [
        load,
        lambda layer: load(layer, assign=True),
        step,
        lambda layer: step(layer, fused=True),
        lambda layer: layer.bfloat16().float(),
        lambda layer: layer.gain.detach().neg_(),
    ],
)
def test_derived_buffers_follow_the_weights(layers, change):
    assert_same(layers[0], *layers)
    for layer in layers:
        change(layer)
    assert_same(layers[0], *layers)


def test_a_write_through_data_needs_a_refresh(fast, layers):
    with torch.inference_mode():
        layers[0](*inputs())
    for layer in layers:
        layer.gain.data.neg_()
    fast.refresh()
    assert_same(layers[0], *layers)


def test_layers_keep_apart_and_free_their_buffers(fast, layers):
    gc.collect()
    other, before = fast.Model(16), len(fast._twins._by_weights)
    state = torch.get_rng_state()
    other(*inputs())
    assert torch.equal(state, torch.get_rng_state())
    assert_same(layers[0], *layers)
    del other
    assert len(fast._twins._by_weights) == before + 1


def test_it_survives_copying_and_pickling(fast, layers, passes):
    for twin in (copy.deepcopy(layers[0]), pickle.loads(pickle.dumps(layers[0]))):
        assert type(twin) is fast.Model
        assert_same(twin, twin, layers[1])
    assert len(passes) == 4


def test_a_second_derivative_is_refused(layers):
    x, mask, repeats = inputs()
    with pytest.raises(RuntimeError, match="no second derivative"):
        torch.autograd.grad(layers[0](x, mask, repeats)["y"].sum(), x, create_graph=True)


class Mine(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.slope, self.gain = config["slope"], nn.Parameter(torch.ones(16))
        self.proj = nn.Linear(16, 16, bias=False)

    def forward(self, x, mask=None, repeats=1):
        """The same code as the task's, in a class with another constructor."""
        y = torch.tanh(self.proj(x) * self.slope) * self.gain * mask
        return {"y": y, "more": (x * repeats, None)}


class Edited(Mine):
    def forward(self, x, mask=None, repeats=1):
        return super().forward(-x, mask, repeats)


def test_swap_goes_by_code_and_settings(fast):
    model = nn.Sequential(Mine({"slope": 0.5}), Mine({"slope": 0.1}), Edited({"slope": 0.5}))
    weight = model[0].gain
    assert fast.swap(model) == ["0"] == fast.swap(model)
    assert isinstance(model[0], Mine) and model[0].gain is weight
    assert fast.why_not(fast.drop_in(Mine)({"slope": 0.5}), *inputs()) is None
    with pytest.raises(ValueError, match="slope is not as it was verified"):
        fast.swap(model[1:])


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_compiled_it_keeps_what_the_forward_pass_saved(fast, layers, passes, backend):
    torch.compiler.reset()
    compiled = torch.compile(layers[0], fullgraph=True, backend=backend)
    for rows in (4, 12, 7):
        assert_same(compiled, *layers, rows)
    assert passes == ["forward", "backward"] * 3
    assert_same(compiled, *layers, 13)
    assert_same(lambda *given: checkpoint(compiled, *given, use_reentrant=False), *layers)
    assert passes[6:] == ["forward", "forward", "backward"]
    compiled(*inputs())
    assert not fast._operator._kept

    def among_others(layer, x, mask, repeats):
        """The compiler would like to reuse the memory of the layer's input and output."""
        result = layer(x + x, mask, repeats)
        return result | {"y": (result["y"] + 1) * (x + 2)}

    compiled = torch.compile(among_others, fullgraph=True, backend=backend)
    assert_same(
        functools.partial(compiled, layers[0]), *layers, expected=functools.partial(among_others, layers[1])
    )


def test_the_operator_recomputes_when_its_ticket_is_lost(fast, layers, passes):
    def through_the_operator(x, mask, repeats):
        tensors = [x, mask, *layers[0].parameters()]
        with torch.autograd.graph.saved_tensors_hooks(torch.clone, lambda tensor: tensor):
            found = torch.ops.fast_gate.forward(tensors, 0, [repeats], [], [t.requires_grad for t in tensors])
        return fast.verified.RESULTS[0](found)

    assert_same(through_the_operator, *layers)
    assert passes == ["forward", "forward", "backward"]


def test_without_a_backward_pass_the_gradients_are_the_originals(tmp_path):
    renamed = KERNEL.replace("self.proj", "self.linear").replace("torch.ones(width)", "torch.ones(1, width)")
    fast = imported(tmp_path, "forward_gate", TASK, renamed)
    original = fast.original.Model(16).eval()
    nn.init.normal_(original.gain)
    layer = fast.Model(16).eval()
    layer.load_state_dict(original.state_dict())
    assert_same(layer, layer, original)
    assert fast.kernel.PASSES == ["forward"]
    assert "no backward pass" in fast.why_not(layer.train(), *inputs())


def test_a_parameter_without_a_gradient_does_not_keep_the_kernels_from_training(tmp_path):
    task = TASK.replace("self.slope = slope", "self.slope, self.unused = slope, nn.Linear(2, 2)")
    fast = imported(tmp_path, "spare", task, KERNEL, backward=True)
    assert fast.why_not(fast.Model(16), *inputs()) is None


MODES = """
import torch
from torch import nn
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = nn.{}
    def forward(self, x):
        return self.inner(x).max(1)
def get_init_inputs(): return []
def get_inputs(): return [torch.randn(6, 4)]
"""


@torch.no_grad()
def test_dropout_and_running_statistics_are_not_skipped(tmp_path):
    x = torch.randn(6, 4)
    for name, inner, words in [
        ("drop", "Dropout()", "training mode"),
        ("norm", "BatchNorm1d(4)", "statistics"),
    ]:
        task = MODES.format(inner)
        fast = imported(tmp_path, name, task, task.replace("Model", "ModelNew"))
        assert words in fast.why_not(fast.Model(), x)
        fast.verified.SKIP_RUNNING_STATISTICS = True
        assert fast.Model().train(name == "norm")(x).indices.shape == (6,)
