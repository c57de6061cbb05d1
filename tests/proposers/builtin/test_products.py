"""Matrix products that the drafts compute themselves, written for one size and checked at another."""

import pytest

from kcopilot.proposers.builtin import drafts
from tests.proposers.builtin.helpers import H100, kernels_in, task_of

LARGE = {"A": 2048, "B": 1024, "C": 1536}
RAGGED = {"A": 131, "B": 70, "C": 19}
LINEAR = "self.l = nn.Linear(b, c)"


def pair(left, right):
    return {"inputs": f"torch.randn({left}), torch.randn({right})", "arguments": "x, y"}


CASES = {
    "linear with an epilogue": (3, "F.gelu(self.l(x)) * 2", {"init": LINEAR}),
    "three axes": (3, "self.l(x).tanh()", {"init": LINEAR, "inputs": "torch.randn(2, A, B)"}),
    "both transposed": (None, "x.t() @ y.t()", pair("B, A", "C, B")),
    "batched": (None, "torch.bmm(x, y).relu()", pair("2, A, B", "2, B, C")),
    "a shared right operand": (None, "x @ y.expand(2, -1, -1)", pair("2, A, B", "B, C")),
    "a residual": (3, "x + self.l(x).sigmoid()", {"init": "self.l = nn.Linear(b, b)"}),
    "two in a row": (6, "self.m(self.l(x).relu())", {"init": f"{LINEAR}\nself.m = nn.Linear(c, b)"}),
    "two that meet": (None, "F.silu(self.l(x)) * self.m(x)", {"init": f"{LINEAR}\nself.m = nn.Linear(b, c)"}),
    "a result that is used twice": (None, "h = self.l(x)\nreturn h, h.softmax(0)", {"init": LINEAR}),
    "a long reduction after it": (4, "self.l(x).logsumexp(1)", {"init": LINEAR}),
    "a short reduction after it": (1, "self.l(x).softmax(1)", {"init": LINEAR, "A": 65536, "C": 100}),
    "a triangle": (None, "(x @ y).triu()", pair("A, B", "B, C")),
    "odd sizes": (3, "x @ y", {**pair("A, B", "B, C"), "A": 8201, "B": 333, "C": 8203}),
    "few rows": (1, "self.l(x).relu()", {"init": LINEAR, "A": 64, "C": 32768}),
    "a long inner axis": (2, "(x @ y).relu()", {**pair("A, B", "B, C"), "A": 64, "B": 8192, "C": 64}),
}


@pytest.mark.parametrize("case", CASES)
def test_products_keep_float32_accuracy(bench, case):
    kernels, forward, options = CASES[case]
    task = task_of(forward, **(LARGE | options))
    draft = bench.after(task, "split-precision")
    assert "F.linear" not in draft.source
    assert "torch.matmul" not in draft.source
    bench.check(task, draft, RAGGED)
    assert kernels in (None, kernels_in(draft)), draft.source


HEADS = "q, k = (h.view(len(x), self.n, -1).transpose(0, 1) for h in self.l(x).chunk(2, 1))\n"
SCORES = {
    "divided": "q @ k.mT / math.sqrt(k.size(-1))",
    "multiplied": "(q @ k.mT) * (1.0 / math.sqrt(q.shape[-1]))",
    "after a mask": "(q @ k.mT).tril() * k.shape[2] ** -0.5",
}


@pytest.mark.parametrize("skill", ["epilogue-fusion", "split-precision"])
@pytest.mark.parametrize(
    ("scores", "length"), [*((scores, 200) for scores in SCORES), ("divided", 64), ("multiplied", 64)]
)
def test_the_scale_of_attention_follows_the_size_of_a_head(bench, scores, length, skill):
    init = "self.l = nn.Linear(b, 2 * c)\nself.n = 5"
    task = task_of(f"{HEADS}return ({SCORES[scores]}).relu()", init=init, A=length, B=96, C=5 * 64)
    bench.check(task, bench.after(task, skill), {"A": 21, "B": 40, "C": 5 * 18})


def test_rows_far_outside_the_range_of_float16_keep_their_accuracy(bench):
    scales = "torch.tensor([1e-30, 1e-8, 0.0, 1e7, 1e30]).repeat(A)[:A, None]"
    task = task_of("x @ y.t()", f"torch.rand(A, B) * {scales}, torch.rand(C, B)", arguments="x, y", **LARGE)
    draft = bench.after(task, "split-precision")
    assert "float16" in draft.source
    bench.check(task, draft, RAGGED, elementwise=True)


@pytest.mark.parametrize(
    ("forward", "can_skip"),
    [
        ("(x @ y).triu(3)", True),
        ("(x @ y / 8).masked_fill(x.new_ones(len(x), y.shape[1]).triu(1) > 0, -1e4).exp()", True),
        ("h = x @ y\nreturn h.tril() + h", False),
        ("h = x @ y\nreturn torch.where(h > 0, h, 0.0)", False),
    ],
)
def test_tiles_are_skipped_only_where_a_mask_hides_every_use_of_the_product(bench, forward, can_skip):
    task = task_of(forward, **pair("A, B", "B, C"), **LARGE)
    first = bench.after(task, "split-precision")
    skipping = [
        d for d in drafts(task, bench.spec(task), H100, first.recipe) if d.skill == "skip-masked-work"
    ]
    assert len(skipping) == can_skip
    for draft in skipping:
        assert "range(0, is_needed * DEPTH" in draft.source
        bench.check(task, draft, {"A": 300, "B": 24, "C": 270})


def test_nan_stays_in_its_row(bench):
    poisoned = "torch.randn(A, B).index_fill(0, torch.tensor([1]), math.nan)"
    task = task_of("self.l(x)", poisoned, init=LINEAR, **LARGE)
    bench.check(task, bench.after(task, "split-precision"), RAGGED)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_is_not_split(bench, dtype):
    task = task_of("self.l(x).relu()", init=LINEAR, **LARGE)
    draft = bench.after(task, "tensor-core-dot", dtype=dtype)
    assert kernels_in(draft) == 1
    bench.check(task, draft, RAGGED, dtype)


def test_tf32_is_used_only_where_the_task_allows_it(bench):
    alone = task_of("self.l(x).relu()", init=LINEAR, **LARGE)
    assert 'input_precision="tf32"' in bench.after(alone, "tensor-core-dot", arithmetic="tf32").source
    # Here the task's TF32 comes from the convolution, which says nothing of the product.
    init = f"{LINEAR}\nself.c = nn.Conv1d(1, 1, 1)"
    beside = task_of("self.l(self.c(x[:, None])[:, 0])", init=init, **LARGE)
    assert 'input_precision="tf32"' not in bench.after(beside, "split-precision", arithmetic="tf32").source


def test_float16_stands_in_for_tf32_and_never_for_float32(bench):
    scales = "torch.tensor([1e-30, 0.0, 1e7, 1e30]).repeat(A)[:A, None]"
    task = task_of("x @ y.t()", f"torch.rand(A, B) * {scales}, torch.rand(C, B)", arguments="x, y", **LARGE)
    draft = bench.after(task, "tensor-core-dot", "scaled-float16", arithmetic="tf32")
    bench.check(task, draft, RAGGED, elementwise=True, tolerance=2e-3)
    exact = bench.after(task, "split-precision")
    assert "scaled-float16" not in [each.skill for each in drafts(task, bench.spec(task), H100, exact.recipe)]


@pytest.mark.parametrize(
    "forward",
    [
        "(self.l(x) / 2).sum(1, keepdim=True).tanh()",
        "(3 - self.l(x) * self.rows).mean(1)",
        "(self.l(x) + self.columns).sum(0)",
        "(x @ self.l.weight.t()).mean()",
        "self.l(x[None].expand(2, -1, -1) * 2).sum(-1)",
    ],
)
def test_a_sum_moves_ahead_of_the_product(bench, forward):
    init = (
        f"{LINEAR}\nself.rows, self.columns = nn.Parameter(torch.randn(a, 1)), nn.Parameter(torch.randn(c))"
    )
    task = task_of(forward, init=init, **LARGE)
    draft = bench.after(task, "sum-before-product")
    assert "F.linear" not in draft.source
    assert "tl.dot" not in draft.source
    bench.check(task, draft, RAGGED)


@pytest.mark.parametrize("forward", ["self.l(x).relu().sum(1)", "(self.l(x) * self.l.bias).sum(1)"])
def test_a_sum_stays_behind_what_is_not_linear_in_it(bench, forward):
    assert "sum-before-product" not in bench.skills(task_of(forward, init=LINEAR, **LARGE))


def test_a_product_with_a_vector_is_a_reduction(bench):
    task = task_of("(x @ y).exp()", **pair("A, B", "B, 1"))
    bench.check(task, bench.after(task, "skinny-product"), RAGGED)


def test_the_library_stays_on_offer(bench):
    task = task_of("self.l(x).relu()", init=LINEAR, **LARGE)
    assert bench.skills(task) == ["split-precision", "epilogue-fusion"]
    assert "F.linear" in bench.after(task, "split-precision", "library-product").source
    assert "tl.dot" in bench.after(task, "epilogue-fusion", "split-precision").source


@pytest.mark.parametrize(
    ("first", "forward", "rows"),
    [
        ("split-precision", "self.l(x).relu()", 2048),
        ("split-precision", "self.l(x).relu()", 64),
        ("sum-before-product", "self.l(x).sum(1)", 2048),
    ],
)
def test_prepared_weights_are_kept_until_they_change(bench, first, forward, rows):
    task = task_of(forward, init=LINEAR, **(LARGE | {"A": rows, "C": 2**18}))
    draft = bench.after(task, first, "precompute-from-weights")
    cold, warm, changed = bench.check_after_new_weights(task, draft, RAGGED)
    assert cold == changed > warm


def test_nothing_that_depends_on_an_input_is_prepared(bench):
    task = task_of("x @ (self.l.weight.t() / x.shape[0])", init=LINEAR, **LARGE)
    spec = bench.spec(task)
    skills = {
        d.skill for first in drafts(task, spec, H100, None) for d in drafts(task, spec, H100, first.recipe)
    }
    assert "tune-block-size" in skills
    assert "precompute-from-weights" not in skills
