"""Whose turn it is to be built on, how a search starts, and why it stops."""

import pytest

from kcopilot.agent import View
from kcopilot.agent.drafting import SEED_PATIENCE
from kcopilot.agent.population import LONGEST_DETOUR
from kcopilot.agent.stopping import PATIENCE
from kcopilot.core.errors import UserError
from kcopilot.store.sessions import SessionStore
from tests.agent.helpers import Rig, candidate, plan, reply

UNLIKE = (
    "def tiled(a, b):\n    for k in range(a):\n        b[k] += a * k - b[k - 1]\n    return sum(b) / len(b)\n"
)


def turn(lab):
    asked = lab.view.preview().plan
    return asked.parent, asked.reason


@pytest.mark.parametrize(("extra", "expected"), [("", (1, "leader")), (UNLIKE, (2, "diversity"))])
def test_a_slower_kernel_gets_its_turn_sooner_if_it_is_different(external, extra, expected):
    lab = external(memory=False)
    lab.answer(candidate(0.5))
    lab.answer(candidate(0.6) + extra)
    assert turn(lab) == expected
    with View(lab.db, lab.id) as another:
        assert another.preview() == lab.view.preview()
    assert lab.answer(candidate(0.3)).latest.parent == expected[0]
    assert turn(lab) == (3, "leader")


def test_a_leader_that_stops_paying_gives_way_to_a_fresh_start(external):
    lab = external(memory=False)
    lab.answer(candidate(0.5))
    turns = [lab.answer(candidate(50, tag=tag)) and turn(lab) for tag in range(4)]
    assert turns == [(1, "leader")] * 3 + [(None, "fresh")]
    assert "Start again from the task" in lab.prompt().text


def test_a_rollout_passes_through_slower_kernels_but_not_for_ever(external):
    lab = external(memory=False)
    lab.answer(candidate(0.5))
    turns = []
    for step in range(LONGEST_DETOUR + 1):
        lab.answer(plan(prepares=f"tensor cores {step}"))
        lab.answer(candidate(2 + step))
        turns.append((*turn(lab), f"tensor cores {step}" in lab.prompt().text))
    assert turns == [(2, "rollout", True), (3, "rollout", True), (1, "leader", False)]


def test_the_seed_is_the_built_in_proposers_best(external):
    lab = external(Rig(generated_ms=[0.5, 0.6, 0.3] + [0.4] * 9), seed=True, width=3)
    history = lab.view.history()
    assert (len(history.attempts), history.best.number, history.steps) == (3 + SEED_PATIENCE, 3, [])
    assert [call.plan.parent for call in history.open_prompts] == [3] * 3
    assert history.best.source.strip() in lab.prompt().text


def test_a_session_starts_from_the_engineers_kernel(external, tmp_path):
    start = tmp_path / "mine.py"
    start.write_text(candidate(0.7))
    lab = external(start=start, seed=True, width=2)
    history = lab.view.history()
    assert ([a.proposer for a in history.attempts], history.steps) == (["engineer"], [])
    assert [call.plan.parent for call in history.open_prompts] == [1, 1]

    start.write_text(candidate(1, "wrong"))
    assert external(start=start).prompt().role == "diagnoser"
    start.write_text("\n")
    with pytest.raises(UserError, match="empty"):
        external(start=start)


def test_it_stops_when_gains_flatten_unless_more_steps_are_asked_for(external):
    lab = external(memory=False, steps=50)
    times = [0.5, 0.5, 0.4] + [0.399] * PATIENCE
    statuses = [lab.answer(candidate(ms, tag=tag)).session.status for tag, ms in enumerate(times)]
    assert statuses == ["waiting"] * (len(times) - 1) + ["finished"]
    assert "Gains have flattened" in lab.view.history().session.reason
    assert lab.resume(steps=1).session.status == "waiting"


def test_the_time_limit_counts_running_time_and_lets_a_paid_reply_be_judged(claude, server, db):
    lab = claude(max_minutes=30)

    def slowly():
        store = SessionStore.open(db, lab.id)
        store.add_seconds(30 * 60)
        store.close()
        return reply(candidate(0.4))

    server.script = [reply(candidate(0.5)), slowly, reply(candidate(0.3))]
    history = lab.run()
    assert (history.session.reason, history.best.number) == ("The time limit of 30 minutes was reached.", 2)
    assert lab.resume(steps=1).best.number == 3


def test_a_start_that_cannot_be_run_stops_only_a_model_and_only_until_asked_to_go_on(lab, external, tmp_path):
    start = tmp_path / "mine.py"
    start.write_text(candidate(1, "unverified"))
    assert lab(proposer="builtin", start=start, steps=1).run().best.number == 2
    for source, reason in (("estimated", "cannot be run here"), ("measured", "#1 cannot be verified")):
        made = external(Rig(source), start=start)
        assert reason in made.view.history().session.reason
        assert made.resume(steps=1).session.status == "waiting"
