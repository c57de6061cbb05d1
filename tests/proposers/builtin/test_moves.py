"""Every move keeps a kernel right, and changes what it says that it changes."""

import json

import pytest

from kcopilot.analysis.estimate import EPILOGUE_SPILL_BYTES
from kcopilot.analysis.features import fingerprint
from kcopilot.core.hardware import TARGETS
from kcopilot.core.resources import knowledge_files
from kcopilot.proposers.builtin import drafts
from tests.proposers.builtin.helpers import FEW_BYTES, H100, kernels_in, task_of

LEADING_INFINITIES = "torch.randn(A, B).masked_fill(torch.arange(B) < B // 2, -math.inf)"
# A task, the sizes to check it at (several tiles, the last one ragged), the skills that must apply,
# and the first step if it is not plain fusion.
SITUATIONS = {
    "pointwise": (
        task_of("x.exp() * x[0]", A=4096, B=4096),
        {"A": 7, "B": 333},
        {"tune-block-size", "tune-warps", "cache-hints", "drop-masks"},
    ),
    "a large operand that repeats": (
        task_of("(x * x[0]).relu() + x[:, :1, :1]", "torch.randn(A, B, C)", A=24, B=3000, C=1024),
        {"A": 37, "B": 7, "C": 151},
        {"tune-block-size", "rows-per-program", "tune-warps", "cache-hints"},
    ),
    "short rows": (
        task_of("F.layer_norm(x, x.shape[1:])", A=65536, B=256),
        {"A": 19, "B": 50},
        {"rows-per-program", "tune-warps", "cache-hints", "drop-masks"},
    ),
    "long rows": (
        task_of("x.softmax(1)", LEADING_INFINITIES, A=128, B=32768),
        {"A": 3, "B": 9001},
        {"online-softmax", "row-in-registers", "split-reduction", "tune-block-size"},
    ),
    "rows a stride apart": (
        task_of("x.log_softmax(0)", A=1024, B=65536),
        {"A": 150, "B": 70},
        {"online-softmax", "row-in-registers", "rows-per-program"},
    ),
    "a product": (
        task_of("(x @ x.t()).relu()", A=4096, B=1024),
        {"A": 150, "B": 70},
        {"tune-block-size", "pipeline-stages", "grouped-tile-order", "library-product"},
        "split-precision",
    ),
    "a convolution": (
        task_of("self.c(x).tanh()", "torch.randn(A, C, B, B)", init="self.c = nn.Conv2d(c, c, 3)", C=64),
        {"A": 1, "B": 15, "C": 6},
        {"tune-block-size", "tune-warps", "pipeline-stages", "channels-last", "library-product"},
        "implicit-gemm-conv",
    ),
    "a pool": (
        task_of("F.max_pool1d(x, 3, 2, 1)", A=512, B=65536),
        {"A": 3, "B": 1500},
        {"tune-block-size", "tune-warps"},
    ),
    "one long row": (
        task_of("x.amax()", A=8192, B=8192),
        {"A": 3, "B": 5001},
        {"split-reduction", "tune-block-size", "drop-masks"},
    ),
}


def neighbours(bench, task, parent):
    # Recipes come back from the database as JSON.
    return drafts(task, bench.spec(task), H100, json.loads(json.dumps(parent.recipe)))


def after(bench, task, skill):
    return next(draft for draft in neighbours(bench, task, bench.first(task)) if draft.skill == skill)


@pytest.mark.parametrize(
    "situation",
    [pytest.param(name, marks=[pytest.mark.slow] * len(SITUATIONS[name][3:])) for name in SITUATIONS],
)
def test_every_neighbour_is_new_and_right(bench, situation):
    task, sizes, skills, *steps = SITUATIONS[situation]
    first = bench.after(task, *steps) if steps else bench.first(task)
    found = neighbours(bench, task, first)
    assert skills <= {draft.skill for draft in found} <= set(knowledge_files("skills", "*.md"))
    assert len({fingerprint(draft.source) for draft in [first, *found]}) == 1 + len(found)
    for draft in [first, *found]:
        bench.check(task, draft, sizes)


@pytest.mark.slow
@pytest.mark.parametrize("situation", SITUATIONS)
def test_every_neighbour_compiles_and_fits_in_registers(compiler, situation):
    task, _, _, *steps = SITUATIONS[situation]
    for draft in neighbours(compiler, task, compiler.after(task, *steps) if steps else compiler.first(task)):
        for kernel in compiler.compile(task, draft):
            assert kernel["spill_bytes"] <= (EPILOGUE_SPILL_BYTES if steps else FEW_BYTES), draft.idea
            assert kernel["shared_bytes"] <= H100.shared_per_block, draft.idea


def test_dropped_masks_are_right_at_whole_tiles_too(bench):
    task = SITUATIONS["short rows"][0]
    bench.check(task, after(bench, task, "drop-masks"), {"A": 16, "B": 64})


def test_moves_change_the_sweeps_that_they_promise(bench):
    task = SITUATIONS["long rows"][0]
    sweeps = {
        skill: after(bench, task, skill).source.count("for first_col")
        for skill in ("tune-warps", "online-softmax", "row-in-registers")
    }
    assert sweeps == {"tune-warps": 3, "online-softmax": 2, "row-in-registers": 0}
    assert kernels_in(after(bench, task, "split-reduction")) > 1


def test_the_heading_tells_every_step(bench):
    task = SITUATIONS["long rows"][0]
    last = next(
        d for d in neighbours(bench, task, after(bench, task, "online-softmax")) if d.skill == "tune-warps"
    )
    heading = last.source.partition("\n\n")[0]
    assert (
        heading.index("1. fuse-reduction")
        < heading.index("2. online-softmax")
        < heading.index("3. tune-warps")
    )


@pytest.mark.parametrize("gpu", TARGETS.values(), ids=TARGETS)
def test_growing_a_tile_stops_before_it_would_spill(bench, gpu):
    task = SITUATIONS["short rows"][0]
    spec = bench.spec(task)
    [draft] = drafts(task, spec, gpu, None)

    def rows(draft):
        return max((tuning["block_rows"] for tuning in draft.recipe["tunings"].values()), default=0)

    while rows(larger := max(drafts(task, spec, gpu, draft.recipe), key=rows)) > rows(draft):
        draft = larger
    [tuning] = draft.recipe["tunings"].values()
    assert tuning["block_rows"] * 256 == 64 * tuning["warps"] * gpu.warp_size


@pytest.mark.parametrize(("layers", "is_tuned"), [(4, True), (24, False)])
def test_no_step_goes_to_one_kernel_of_many_alike(bench, layers, is_tuned):
    init = f"self.net = nn.Sequential(*(m for _ in range({layers}) for m in (nn.Linear(b, b), nn.GELU())))"
    task = task_of("self.net(x)", init=init)
    skills = {draft.skill for draft in neighbours(bench, task, bench.first(task))}
    assert "cuda-graphs" in skills
    assert ("cache-hints" in skills) == is_tuned


@pytest.mark.parametrize("situation", ["long rows", "a convolution"])
def test_drafts_do_not_depend_on_what_was_drafted_before(bench, situation):
    task = SITUATIONS[situation][0]
    parents = neighbours(bench, task, bench.first(task))[:4]
    in_turn = [neighbours(bench, task, parent) for parent in parents]
    # Under another name, a task shares no plans.
    afresh = [neighbours(bench, task.model_copy(update={"name": p.idea}), p) for p in parents]
    assert in_turn == afresh


def test_a_damaged_recipe_has_no_neighbours(bench):
    task = SITUATIONS["pointwise"][0]
    assert drafts(task, bench.spec(task), H100, {"splits": {"sum": "many"}}) == []
