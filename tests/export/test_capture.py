import math
import subprocess
import sys
import types

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

import kcopilot
from kcopilot.worker.capture_tensors import layout_of, tensor_source, values_like

SHIFT = 0.25


def shifted(x):
    return x + SHIFT / math.sqrt(2)


class Norm(nn.Module):
    def __init__(self, config, eps=1e-5):
        super().__init__()
        self.config, self.variance_epsilon, self.unread = config, eps, object()
        self.weight = nn.Parameter(torch.ones(config.width))

    def scale(self, x):
        return torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + self.variance_epsilon)

    def forward(self, x):
        return shifted(x * self.scale(x)) * self.weight * self.config.gain


class Block(Norm):
    def __init__(self, config):
        super().__init__(config, 1e-3)
        self.layers = nn.Sequential(nn.Linear(config.width, 48, bias=False), nn.GELU("tanh"))
        self.attention, self.act = nn.MultiheadAttention(48, 4, batch_first=True), nn.functional.silu
        self.register_buffer("mask", torch.ones(20, 20).tril(), persistent=False)

    def forward(self, x, pair, *, power=1, note=None):
        y = self.layers(super().forward(x * pair[0] + pair[1]))
        return {"y": self.act(self.attention(y, y, y)[0]) ** power, "rows": x.sum(-1)}


CONFIG = types.SimpleNamespace(width=32, gain=1.5, secret="not for the task")


def load(path, **sizes):
    task = {"__name__": "task"}
    exec(path.read_text(), task)
    task.update(sizes)
    return types.SimpleNamespace(**task)


def test_importing_the_package_does_not_import_torch():
    code = "import sys, kcopilot; assert 'torch' not in sys.modules and 'capture' in kcopilot.__all__"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_task_computes_what_the_layer_does(tmp_path):
    block, text = Block(CONFIG), '"""\n{x} \\ \u2028'
    with kcopilot.capture(block, tmp_path / "block.py") as path:
        for length, power in [(5, 2), (9, 3), (5, 2)]:
            x = torch.randn(length, 3, 64)[..., :32].transpose(0, 1).requires_grad_()
            block(x, (torch.randn(1, length, 1), 0.5), power=power, note=text)
    assert "not for the task" not in path.read_text()
    workloads = load(path).WORKLOADS
    assert [(w["weight"], w["sizes"]) for w in workloads] == [
        (2, {"seq_len": 5, "power": 2}),
        (1, {"seq_len": 9, "power": 3}),
    ]
    task = load(path, **workloads[1]["sizes"])
    rebuilt = task.Model(*task.get_init_inputs())
    rebuilt.load_state_dict(block.state_dict())
    assert torch.equal(rebuilt.mask, block.mask)
    args, kwargs = task.get_inputs(), task.get_keyword_inputs()
    assert (args[0].shape, args[0].stride(), kwargs) == ((3, 9, 32), (64, 192, 1), {"power": 3, "note": text})
    assert args[0].requires_grad and not args[1][0].requires_grad
    torch.testing.assert_close(rebuilt(*args, **kwargs), block(*args, **kwargs), rtol=0, atol=0)
    assert not block._forward_hooks and not block._forward_pre_hooks


def test_many_lengths_keep_their_range_and_their_count(tmp_path):
    layer = nn.LayerNorm(16).bfloat16()
    with kcopilot.capture(layer, tmp_path / "norm.py") as path:
        for rows in [*range(1, 41), 17, 17]:
            layer(torch.randn(rows, 16).bfloat16())
    task = load(path)
    rows = [workload["sizes"]["rows"] for workload in task.WORKLOADS]
    assert len(rows) == 8 and {1, 17, 40} <= set(rows)
    assert sum(workload["weight"] for workload in task.WORKLOADS) == 42
    assert task.get_inputs()[0].dtype == task.Model(*task.get_init_inputs()).weight.dtype == torch.bfloat16


def test_calls_of_another_kind_are_left_out_aloud(tmp_path):
    layer = nn.Softmax(-1)
    with pytest.warns(UserWarning, match="1 of 3 calls"), kcopilot.capture(layer, tmp_path / "t.py") as path:
        for dtype in (torch.float64, torch.float32, torch.float32):
            layer(torch.randn(4, 4, dtype=dtype))
    assert load(path).get_inputs()[0].dtype == torch.float32


@pytest.mark.slow
def test_a_class_from_the_main_script_and_an_import_from_the_project(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "tools.py").write_text("def double(x):\n    return 2 * x\n")
    (tmp_path / "train.py").write_text(
        "import sys; sys.path.append('src')\n"
        "import torch, kcopilot\nfrom tools import double\n"
        "class Square(torch.autograd.Function):\n"
        "    @staticmethod\n    def forward(ctx, x):\n        return double(x * x)\n"
        "class MyGate(torch.nn.Module):\n    def forward(self, x):\n        return Square.apply(x)\n"
        "gate = MyGate()\nwith kcopilot.capture(gate):\n    gate(torch.randn(8))\n"
    )
    subprocess.run([sys.executable, "train.py"], cwd=tmp_path, check=True)
    source = (tmp_path / "my_gate_task.py").read_text()
    assert "IMPORT_PATHS = ['src']" in source and "from tools import double" in source
    assert "class Square(" in source and "__main__" not in source


def test_nothing_is_overwritten_or_written_after_a_failure(tmp_path):
    layer, path = nn.ReLU(), tmp_path / "task.py"
    with pytest.raises(KeyError), kcopilot.capture(layer, path):
        layer(torch.randn(3))
        raise KeyError
    assert not path.exists()
    path.write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite=True"), kcopilot.capture(layer, path):
        pytest.fail("the block ran")
    assert path.read_text() == "mine"
    with kcopilot.capture(layer, path, overwrite=True):
        layer(torch.randn(3))
    assert "class Model" in path.read_text()


class Holder(nn.Module):
    def __init__(self, held=None):
        super().__init__()
        self.held = held

    def forward(self, x, cache=None):
        return x if self.held is None else self.held(x)


def under_autocast(layer):
    with torch.autocast("cpu"):
        layer(torch.randn(2))


@pytest.mark.parametrize(
    ("layer", "use", "words"),
    [
        (Holder(), lambda layer: None, "not called"),
        (Holder(), lambda layer: layer(torch.randn(2), cache=object()), "argument cache holds"),
        (Holder(), lambda layer: layer(torch.randn(2, 2).to_sparse()), "not plain and dense"),
        (Holder(), lambda layer: layer(torch.randn(9).unfold(0, 3, 2)), "contiguous"),
        (Holder(), under_autocast, "without autocast"),
        (Holder(lambda x: x), None, "Holder.held is a function"),
        (Holder(nn.utils.parametrizations.weight_norm(nn.Linear(2, 2))), None, "parametrisation"),
    ],
)
def test_what_cannot_be_captured_says_why(tmp_path, layer, use, words):
    with pytest.raises(ValueError, match=words), kcopilot.capture(layer, tmp_path / "task.py"):
        use(layer)
    assert not list(tmp_path.iterdir())


@settings(max_examples=60)
@given(st.data(), st.lists(st.integers(1, 5), min_size=1, max_size=4))
def test_any_sliced_permuted_or_expanded_tensor_keeps_its_strides(data, shape):
    tensor = torch.randn(shape)
    for axis, size in enumerate(shape):
        tensor = tensor.narrow(axis, 0, data.draw(st.integers(1, size)))
    tensor = tensor.permute(data.draw(st.permutations(range(len(shape)))))
    tensor = tensor.expand([data.draw(st.sampled_from([1, 3])) if n == 1 else n for n in tensor.shape])
    layout, sizes = layout_of(tensor)
    rebuilt = eval(tensor_source(values_like(tensor), layout, list(map(str, sizes))))
    assert rebuilt.shape == tensor.shape
    assert all(
        a == b for a, b, n in zip(rebuilt.stride(), tensor.stride(), tensor.shape, strict=True) if n > 1
    )


@pytest.mark.parametrize(
    "tensor",
    [
        torch.full((2, 1, 6, 6), -math.inf).triu(1),
        torch.full((6, 6), torch.finfo(torch.bfloat16).min, dtype=torch.bfloat16).triu(1),
        torch.ones(6, 6, dtype=torch.bool).tril(),
        torch.arange(7).repeat(2, 1),
    ],
)
def test_masks_and_positions_keep_their_values(tensor):
    layout, sizes = layout_of(tensor)
    rebuilt = eval(tensor_source(values_like(tensor), layout, list(map(str, sizes))))
    assert rebuilt.dtype == tensor.dtype and torch.equal(rebuilt, tensor)


class Masked(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("shift", torch.zeros(40))
        self.register_buffer("scale", torch.ones(40), persistent=False)

    def forward(self, x, mask):
        return (x * self.scale + self.shift).masked_fill(mask == 0, 0)


CAUSAL = torch.ones(2, 40, 40, dtype=torch.bool).tril()
PADDED = CAUSAL & (torch.arange(40) < torch.tensor([40, 30])[:, None, None])


@pytest.mark.parametrize(
    "masks",
    [
        *([torch.ones(2, 40, 40, dtype=dtype)] for dtype in (torch.bool, torch.int64, torch.bfloat16)),
        [torch.zeros(2, 40, 40, dtype=torch.bool)],
        [PADDED.float()],
        [PADDED],
        [CAUSAL.mT],
        [CAUSAL, PADDED],
    ],
)
def test_values_that_only_happened_to_be_uniform_are_drawn(tmp_path, masks):
    """Otherwise a kernel that ignores them would pass."""
    layer = Masked()
    with kcopilot.capture(layer, tmp_path / "task.py") as path:
        for mask in masks:
            layer(torch.zeros(2, 40, 40), mask)
    task = load(path)
    torch.manual_seed(0)
    (x, mask), (_, again) = task.get_inputs(), task.get_inputs()
    assert mask.dtype == masks[0].dtype and mask.unique().tolist() == [0, 1] and not torch.equal(mask, again)
    rebuilt = task.Model(*task.get_init_inputs())
    assert all(tensor.std() > 0.1 for tensor in (x, rebuilt.shift, rebuilt.scale))
