"""Short-term memory, the best kernel and the reasons to stop, through an external session."""

import pytest

from kcopilot.agent import advise
from kcopilot.agent.history import MAX_REPAIRS
from kcopilot.core.errors import UserError
from tests.agent.helpers import Rig, candidate, reply


def broken(tag):
    return candidate(tag, "build_error")


def test_a_repaired_kernel_is_credited_to_its_plan(external):
    lab = external()
    lab.answer(reply(candidate(0.5)))
    lab.answer(reply(broken(1), skill="tune-warps", gain=1.4))
    lab.answer(reply(broken(2), idea="first fix"))
    prompt = lab.prompt()
    assert prompt.role == "diagnoser"
    assert all(
        text in prompt.text for text in ("Scripted fault 1", "Scripted fault 2", "first fix", broken(2))
    )

    history = lab.answer(reply(candidate(0.25), skill="cache-hints", gain=9))
    mended = history.best
    assert (mended.number, mended.parent, mended.repairs) == (4, 1, 3)
    assert (mended.skill, mended.predicted_gain, history.gain(mended)) == ("tune-warps", 1.4, 2)
    assert lab.memory.get("tune-warps").ledger.helped == 1
    assert lab.memory.get("cache-hints").ledger.helped == 0


def test_a_repair_chain_is_capped_and_the_base_remembers_the_plan(external):
    lab = external(memory=False, frugal=True)
    lab.answer(reply(candidate(0.5)))
    roles = []
    for tag in range(MAX_REPAIRS + 1):
        lab.answer(reply(broken(tag), idea=f"doomed {tag}"))
        roles.append(lab.prompt().role)
    assert roles == ["repairer"] * MAX_REPAIRS + ["optimiser"]
    assert "#2 from #1 [new] doomed 0 -> build_error" in lab.prompt().text


def test_a_skill_tried_on_a_base_is_not_suggested_for_it_again(external):
    lab = external()
    lab.answer(reply(candidate(0.5)))
    first = lab.view.preview().plan.skill
    lab.memory.act("pin", first)
    lab.answer(reply(candidate(0.5, tag=1), skill=first))
    assert lab.view.preview().plan.skill not in (first, None)


def test_a_candidate_already_tried_is_not_evaluated_again(external):
    lab = external()
    lab.answer(reply(candidate(0.5)))
    history = lab.answer(reply("# The same, with a comment.\n\n" + candidate(0.5)))
    assert (len(history.attempts), len(history.steps), lab.rig.count("evaluate")) == (1, 2, 1)
    assert "repeats attempt #1" in lab.prompt().text


def test_only_a_gain_beyond_noise_that_repeats_is_promoted(external):
    lab = external(Rig("measured"))
    lab.answer(reply(candidate(0.5)))
    assert lab.answer(reply(candidate(0.49))).best.number == 1
    assert lab.rig.count("remeasure") == 1

    history = lab.answer(reply(candidate(0.3, again=0.5)))
    assert (history.best.number, history.latest.timing.candidate_ms) == (1, 0.5)
    history = lab.answer(reply(candidate(0.3, again="wrong")))
    assert (history.best.number, history.latest.verdict) == (1, "wrong")
    assert lab.answer(reply(candidate(0.3, again=0.31))).best.timing.candidate_ms == 0.31


@pytest.mark.parametrize(
    ("source", "ncu", "runs"), [("measured", True, 2), ("measured", False, 0), ("estimated", True, 0)]
)
def test_nsight_compute_runs_once_on_each_possible_parent_on_a_gpu(external, source, ncu, runs):
    lab = external(Rig(source), ncu=ncu)
    lab.answer(reply(candidate(0.5)))
    lab.answer(reply(candidate(0.6)))
    assert lab.rig.count("deepen") == runs
    assert ("long_scoreboard 62%" in lab.prompt().text) == bool(runs)


def test_the_final_best_is_compared_with_torch_compile_and_keeps_its_counters(external):
    lab = external(Rig("measured", compile_is_slow=True), steps=2)
    assert lab.answer(reply(candidate(0.5))).best.timing.compile_ms is None
    best = lab.answer(reply(candidate(0.6))).best
    assert best.timing.compile_ms == 0.8
    assert best.evaluation.profile.kernels[0].counters


def test_a_best_that_fails_its_last_run_gives_way(external, tmp_path):
    lab = external(Rig("measured", compile_is_slow=True), steps=3, out=tmp_path / "best.py")
    lab.answer(reply(candidate(0.5)))
    lab.answer(reply(candidate(0.3)))
    lab.rig.faults[candidate(0.3)] = "wrong"
    best = lab.answer(reply(candidate(0.6))).best
    assert (best.number, best.timing.compile_ms) == (1, 0.8)
    assert (tmp_path / "best.py").read_text() == candidate(0.5)


def test_a_session_finishes_when_torch_compile_never_builds(external):
    history = external(Rig("measured", compile_ms=None), steps=1).answer(reply(candidate(0.5)))
    assert history.session.status == "finished"
    assert "not been compared with torch.compile" in advise(history)


def test_library_calls_are_reported_apart_but_built_upon(external):
    lab = external()
    lab.answer(reply(candidate(0.5)))
    history = lab.answer(reply(candidate(0.2, "no_kernel")))
    assert (history.best.number, history.best_without_kernel.number) == (1, 2)
    assert lab.view.preview().plan.parent == 2
    assert "#2 has no kernel of its own" in advise(history)


@pytest.mark.parametrize(
    ("ms", "compile_ms", "advice"),
    [
        (0.5, 0.8, "Use attempt #1"),
        (0.5, 0.4, "Keep torch.compile"),
        (0.5, 0.505, "Keep torch.compile"),
        (0.99, 1.5, "Keep eager"),
    ],
)
def test_advice(external, ms, compile_ms, advice):
    history = external(Rig("measured", compile_ms=compile_ms), steps=1).answer(reply(candidate(ms)))
    assert advise(history).startswith(advice)
    assert "estimate" not in advise(history)


def test_only_a_measurement_near_the_roofline_ends_a_session(external):
    assert external(Rig("estimated")).answer(reply(candidate(0.101))).session.status == "waiting"
    lab = external(Rig("measured"))
    assert "near the roofline" in lab.answer(reply(candidate(0.101))).session.reason
    assert lab.resume(steps=1).session.status == "waiting"


def test_a_kernel_that_beats_the_roofline_is_not_near_it(external):
    assert external(Rig("measured")).answer(reply(candidate(0.02))).session.status == "waiting"


def test_the_seed_starts_a_model_session_and_costs_no_step(external):
    lab = external(seed=True, steps=1)
    history = lab.view.history()
    assert (history.best.proposer, history.steps) == ("builtin", [])
    assert history.best.source.strip() in lab.prompt().text
    assert "step limit" in lab.answer(reply(candidate(0.4))).session.reason


def test_cuda_is_not_seeded_with_triton_and_waits_for_a_gpu(external):
    lab = external(seed=True, language="cuda")
    assert lab.prompt().role == "generator"
    assert "_compile_kernel" in lab.prompt().text
    assert "writing CUDA C++ kernels" in lab.prompt().text
    history = lab.answer(reply(candidate(verdict="unverified")))
    assert history.best is None
    assert "machine with a GPU" in history.session.reason


def test_times_from_another_machine_are_never_compared(external):
    lab = external(Rig("estimated"))
    lab.answer(reply(candidate(0.5, again=0.3)))
    lab.answer(reply(broken(1)))
    assert lab.answer(reply(candidate(0.4, again=0.6))).best.number == 3

    lab.rig = Rig("measured")
    history = lab.resume()
    assert [source for name, source in lab.rig.log if name == "evaluate"] == [
        history.attempts[0].source,
        history.attempts[2].source,
    ]
    assert (history.best.number, history.best.timing.source, len(history.steps)) == (1, "measured", 3)

    lab.rig = Rig("estimated")
    assert (lab.resume().best.number, lab.rig.count("evaluate")) == (3, 0)


def test_the_out_file_follows_the_best_kernel(external, tmp_path):
    out = tmp_path / "best.py"
    lab = external(out=out)
    lab.answer(reply(candidate(0.1, "no_kernel")))
    assert not out.exists()
    for ms in (0.5, 0.3, 0.4):
        lab.answer(reply(candidate(ms)))
    assert out.read_text() == candidate(0.3)


def test_a_reply_without_a_candidate_is_refused_at_no_cost(external):
    lab = external()
    with pytest.raises(UserError, match="no whole candidate"):
        lab.answer("I would fuse it.")
    assert (lab.status(), lab.view.history().steps) == ("waiting", [])
    assert lab.answer(candidate(0.5)).best.number == 1
