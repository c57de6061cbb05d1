"""What the real compiler makes of first drafts for an H100, at full size."""

import re

import pytest

from kcopilot.proposers.builtin import drafts
from tests.proposers.builtin.helpers import H100, task_of

IMAGES = "torch.randn(A, C, B, B)"
BANDWIDTH_BOUND = {
    "pointwise": task_of("x / (1 + x.abs())", A=4096, B=393216),
    "rows": task_of("x.softmax(1)", A=8192, B=8000),
    "channels": task_of("x / (x.pow(2).mean(1, keepdim=True) + 1e-5).sqrt()", IMAGES, A=112, C=64, B=512),
}


def accesses(kernel):
    return re.findall(r"\b(?:ld|st)\.global\S*", kernel["ptx"])


@pytest.mark.parametrize("name", BANDWIDTH_BOUND)
def test_every_access_is_128_bits_wide_and_nothing_spills(compiler, name):
    task = BANDWIDTH_BOUND[name]
    [kernel] = compiler.compile(task, compiler.first(task))
    assert accesses(kernel)
    assert all(".v4." in access for access in accesses(kernel))
    assert kernel["ttir"].count("tt.load") == 1
    assert kernel["spill_bytes"] == 0


@pytest.mark.parametrize(("length", "is_shared"), [(512, False), (4096, True)])
def test_a_tiles_rows_share_an_operand_that_would_not_last_in_l2(compiler, length, is_shared):
    inputs = "torch.randn(A, B, C), torch.randn(B, C)"
    task = task_of("x + table", inputs, arguments="x, table", A=32, B=length, C=1024)
    [kernel] = compiler.compile(task, compiler.first(task))
    tiles = re.findall(r"tt\.load .*: tensor<([\dx]+)x!tt\.ptr", kernel["ttir"])
    assert tiles == (["4x1024", "1x1024"] if is_shared else ["1024", "1024"])
    assert all(".v4." in access for access in accesses(kernel))


@pytest.mark.parametrize(
    ("forward", "rows", "is_wide"),
    [
        ("x.exp()", 2**14, False),
        ("x.exp()", 2**16, True),
        ("x.amax(0)", 2**16, True),
        ("x.sum()", 2**16, True),
        ("x[:, :8] * 2", 2**16, True),
    ],
)
def test_indices_widen_for_tensors_past_two_billion_elements(compiler, forward, rows, is_wide):
    # The draft is written for a small tensor, as when a module meets a larger batch later.
    draft = compiler.first(task_of(forward, A=2**10, B=3 * 2**14))
    kernel = compiler.compile(task_of(forward, A=rows, B=3 * 2**14), draft)[0]
    assert bool(re.search(r"arith\.(muli|addi) .*i32>?( loc|$)", kernel["ttir"])) != is_wide


def test_dropping_masks_removes_them(compiler):
    task = BANDWIDTH_BOUND["pointwise"]
    first = compiler.first(task)
    [unmasked] = [d for d in drafts(task, compiler.spec(task), H100, first.recipe) if d.skill == "drop-masks"]
    assert ["setp." in compiler.compile(task, draft)[0]["ptx"] for draft in (first, unmasked)] == [
        True,
        False,
    ]


def convolution(layer, channels=64):
    return task_of("self.c(x).relu()", IMAGES, init=f"self.c = nn.{layer}", A=16, B=127, C=channels)


PRODUCTS = {
    "linear": task_of("self.l(x).relu()", init="self.l = nn.Linear(b, c)", A=1024, B=4096, C=4096),
    "odd sizes": task_of(
        "x @ y", "torch.randn(A, B), torch.randn(B, C)", arguments="x, y", A=4099, B=999, C=2053
    ),
    "convolution": convolution("Conv2d(c, 64, 3, padding=1)"),
    "three channels": convolution("Conv2d(c, 64, 3)", channels=3),
    "transposed": convolution("ConvTranspose2d(c, 64, 3, 2, 1)"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PRODUCTS)
def test_products_run_on_tensor_cores_fed_by_wide_asynchronous_copies(compiler, name):
    task = PRODUCTS[name]
    skill, arithmetic = (
        ("implicit-gemm-conv", "tf32") if "Conv" in task.source else ("split-precision", "fp32")
    )
    kernel = compiler.compile(task, compiler.after(task, skill, arithmetic=arithmetic))[-1]
    assert "wgmma.mma_async" in kernel["ptx"]
    assert set(re.findall(r"cp\.async\.c[ag]\.\S+ .*?\], (\w+)", kernel["ptx"])) == {"0x10"}
    assert kernel["spill_bytes"] == 0


@pytest.mark.slow
def test_a_warp_stores_neighbouring_pixels_and_not_channels(compiler):
    task = PRODUCTS["convolution"]
    ttgir = compiler.compile(task, compiler.after(task, "implicit-gemm-conv", arithmetic="tf32"))[-1]["ttgir"]
    [(shape, layout)] = re.findall(r"tt\.store .*tensor<(\d+x\d+)x!tt\.ptr<f32>, (#\w+)>", ttgir)
    [lanes] = re.findall(rf"{layout} = .*threadsPerWarp = \[(\d+), (\d+)\]", ttgir)
    assert dict(zip(shape.split("x"), lanes, strict=True)) == {"128": "32", "64": "1"}


@pytest.mark.parametrize(
    ("task", "skill", "access"),
    [
        (PRODUCTS["transposed"], "implicit-gemm-conv", "store"),
        (task_of("x.sum(1)", "torch.randn(A, B, C)", A=128, B=512, C=1023), "fuse-reduction", "load"),
    ],
    ids=["pixels a stride apart", "rows of odd length"],
)
def test_a_tile_whose_order_the_compiler_cannot_see_is_flattened_rows_first(compiler, task, skill, access):
    """Triton 3.6 would spread its threads one way, and 3.8 the other."""
    draft = compiler.after(task, skill, arithmetic="tf32")
    assert re.search(rf"tl\.{access}\(\s*tl\.ravel\(addresses\.T\)", draft.source)
    assert re.search(rf"tt\.{access} .*tensor<\d+x!tt\.ptr<f32>", compiler.compile(task, draft)[-1]["ttgir"])


def test_an_estimate_counts_the_tiles_that_a_mask_may_skip(compiler):
    task = task_of("(x @ x.t()).triu()", A=2048, B=4096)
    whole, skipping = (
        compiler.compile(task, compiler.after(task, "split-precision", *skills))[-1]["work"]["dot_flops"]
        for skills in ([], ["skip-masked-work"])
    )
    assert skipping == whole > 0
