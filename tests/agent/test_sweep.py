"""Launch parameters: finding them, rewriting them, and climbing through them without a model."""

import ast
import re
import threading

import pytest

from kcopilot.agent.correspondence import accept_reply
from kcopilot.agent.sweeping import MOST_TRIALS
from kcopilot.proposers.sweep import find_knobs, rewrite
from tests.agent.helpers import Rig, launch, wait_until

HEAD = """\
import triton
import triton.language as tl

@triton.jit
def k(x, n, BLOCK: tl.constexpr):  # é
    pass
"""


def module(body, top="", head=HEAD):
    return f"{head}\n{top}\nclass ModelNew:\n    def forward(self, x, n):\n        {body}\n"


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("k[(triton.cdiv(n, @),)](x, 256, BLOCK=@)", ""),
        ("'é'; k[(triton.cdiv(n, @),)](x, n, @)", ""),
        ("grid = ((n + ~) // @,); k[grid](x, n, BLOCK=@)", ""),
        ("k[lambda meta: (triton.cdiv(n, meta['BLOCK']),)](x, n, BLOCK=@)", ""),
        ("size = @; blocks = triton.cdiv(n, size); k[(blocks,)](x, n, BLOCK=size)", ""),
        ("rows, size = 256, @; k[(triton.cdiv(n, size),)](x, rows, BLOCK=size)", ""),
        ("self.size = @; k[(triton.cdiv(n, self.size),)](x, n, BLOCK=self.size)", ""),
        ("k[(triton.cdiv(n, SIZE),)](x, n, SIZE); k[(triton.cdiv(n, SIZE),)](x, n, SIZE)", "SIZE: int = @"),
    ],
)
def test_a_block_size_changes_together_with_its_grid(body, top):
    def sized(block):
        return (
            module(body, top).replace("@triton", "\0").replace("@", str(block)).replace("~", str(block - 1))
        )

    before, after = (sized(block).replace("\0", "@triton") for block in (256, 512))
    assert rewrite(before, {"k.BLOCK": 512}) == after


@pytest.mark.parametrize(
    "source",
    [
        module("k[(n,)](x, n, BLOCK=1024)"),
        module("size = triton.next_power_of_2(n); k[(triton.cdiv(n, size),)](x, n, BLOCK=size)"),
        module("size = 256; size *= 2; k[(triton.cdiv(n, size),)](x, n, BLOCK=size)"),
        module("k[(triton.cdiv(n, 1000),)](x, n, BLOCK=1000)"),
    ],
)
def test_a_block_that_may_have_to_span_a_row_or_is_computed_is_left_alone(source):
    assert [knob.parameter for knob in find_knobs(source)] == ["num_warps"]


def test_what_tunes_itself_or_cannot_be_read_has_no_knobs():
    tuned = module("k[(n,)](x, n)", head=HEAD.replace("@triton.jit", "@triton.autotune([], [])\n@triton.jit"))
    assert find_knobs(tuned) == find_knobs("import triton\ndef (") == find_knobs(module("k[(n,)](**x)")) == ()


@pytest.mark.parametrize("arguments", ["x, n, BLOCK=(n)", "x, n, 64,", "\n x, # a note\n n, BLOCK=n,\n"])
def test_warps_and_stages_are_added_to_a_launch_that_lacks_them(arguments):
    source = module(f"k[(n,)]({arguments})", head=HEAD.replace("pass", "tl.dot(x, x)"))
    call = ast.parse(rewrite(source, {"k.num_warps": 8, "k.num_stages": 4})).body[-1].body[0].body[0].value
    added = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords if keyword.arg != "BLOCK"}
    assert added == {"num_warps": "8", "num_stages": "4"}


def valley(source):
    """Fastest with blocks of 1024 and 8 warps. Blocks of 2048 would be faster still, but are wrong."""
    block, warps = int(re.search(r"BLOCK=(\d+)", source)[1]), re.search(r"num_warps=(\d+)", source)
    if block > 1024:
        return "wrong"
    return 0.2 * (1024 / block) ** 0.5 * (1 if warps and warps[1] == "8" else 1.2)


def test_a_sweep_climbs_to_the_best_launch_and_costs_no_step(external):
    lab = external(Rig("measured", timer=valley), steps=2)
    history = lab.answer(launch(256))
    assert [(a.proposer, a.parent) for a in history.attempts] == [("external", None), ("sweep", 1)]
    assert (history.best.source, len(history.steps)) == (launch(1024, 8), 1)
    assert [source for name, source in lab.rig.log if name == "deepen"] == [launch(1024, 8)]
    assert lab.view.preview().plan.parent == 2
    assert "kernel.BLOCK=1024" in lab.prompt().text
    assert "tune-warps" not in lab.prompt().text


@pytest.mark.parametrize("source", MOST_TRIALS)
def test_a_sweep_is_bounded(external, source):
    lab = external(Rig(source, timer=lambda text: 9000 / int(re.search(r"BLOCK=(\d+)", text)[1])))
    history = lab.answer(launch(1))
    assert history.best.source == launch(2 ** MOST_TRIALS[source])
    assert lab.rig.count("evaluate") == MOST_TRIALS[source] + 2


def test_a_sweep_ends_at_a_timeout(external):
    lab = external(Rig("measured", timer=lambda source: 0.5 if source == launch() else "timeout"))
    assert (lab.answer(launch()).best.number, lab.rig.count("evaluate")) == (1, 2)


def test_a_sweep_that_finds_nothing_adds_no_attempt_and_can_be_turned_off(external):
    lab = external(Rig(timer=lambda _: 0.5))
    assert len(lab.answer(launch()).attempts) == 1
    assert "none was faster" in lab.prompt().text
    lab = external(Rig(timer=valley), sweep=False)
    lab.answer(launch())
    assert lab.rig.count("evaluate") == 1


def test_an_interrupted_sweep_repeats_no_finished_trial(external):
    lab = external(Rig("measured", timer=valley, gate=threading.Semaphore(3)))
    accept_reply(lab.db, lab.id, launch(256))
    with lab.driver():
        wait_until(lambda: lab.rig.count("evaluate") == 4)
    finished = [source for name, source in lab.rig.log if name == "evaluate"][:3]
    lab.rig = Rig("measured", timer=valley)
    assert lab.resume().best.source == launch(1024, 8)
    assert not {source for name, source in lab.rig.log if name == "evaluate"} & set(finished)
