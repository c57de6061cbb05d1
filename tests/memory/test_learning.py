import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kcopilot.core.errors import UserError
from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database
from tests.memory.helpers import (
    EVIDENCE,
    PRIORS,
    add,
    choice,
    decision,
    failed,
    ranking,
    render,
    situation,
    step,
)

HERE = situation()
UNTRAINED = list(PRIORS)


def gain(memory, skill="drop-masks", **fields):
    """As a later session sees it."""
    return choice(memory, situation(session=9, **fields), skill).predicted_gain


def test_one_task_changes_the_first_choice_on_another_in_a_new_process(skilled, db_path):
    skilled.learn(step(HERE, 2, "drop-masks", 1.5))
    script = (
        "import sys, pathlib; from kcopilot.memory.memory import Memory;"
        "from kcopilot.store.database import open_database; from tests.memory.helpers import *;"
        "memory = Memory(open_database(pathlib.Path(sys.argv[1])));"
        "print(ranking(memory, situation(session=2, task='rmsnorm', operators=['mean', 'rsqrt']))[0])"
    )
    child = subprocess.run(
        [sys.executable, "-c", script, db_path], capture_output=True, text=True, check=True
    )
    assert child.stdout.strip() == "drop-masks" != UNTRAINED[0]


def test_other_gpus_and_related_states_get_weaker_priors_and_estimates_get_none(skilled):
    skilled.learn(step(HERE, 2, "drop-masks", 1.5))
    prior = pytest.approx(PRIORS["drop-masks"])
    founded = gain(skilled, state="stalled_on_barrier", related="memory_latency")
    assert gain(skilled) > founded > gain(skilled, gpu="A100") > PRIORS["drop-masks"]
    assert gain(skilled, traits=["register_limited"]) == founded
    assert founded > gain(skilled, state="compute_saturated") > PRIORS["drop-masks"]
    assert gain(skilled, source="estimated") == prior == gain(skilled, state="no_kernel_yet")


def test_estimates_never_move_measured_gains_even_when_approved(skilled):
    laptop = situation(source="estimated")
    [proposal] = skilled.learn(step(laptop, 2, "drop-masks", 3.0), auto_approve=True)
    assert "estimated" in proposal.title and "not measured" in proposal.text
    assert (ranking(skilled, laptop)[0], ranking(skilled, HERE)) == ("drop-masks", UNTRAINED)


def test_a_few_trials_here_outvote_many_on_another_gpu(skilled):
    for attempt in range(2, 40):
        skilled.learn(step(situation(gpu="A100", session=2), attempt, "drop-masks", 1.3))
    for attempt in (2, 3):
        skilled.learn(step(HERE, attempt, "drop-masks", 0.8))
    assert gain(skilled) < 1


def test_a_failure_counts_once_however_often_it_is_repaired_or_replayed(skilled):
    skilled.learn(step(HERE, 2, "tune-warps", None))
    after_failure = gain(skilled, "tune-warps")
    skilled.learn(step(HERE, 2, "tune-warps", None))
    skilled.learn(step(HERE, 3, "tune-warps", None, repaired=failed()))
    assert gain(skilled, "tune-warps") == after_failure < 1
    skilled.learn(step(HERE, 4, "tune-warps", 1.6, repaired=failed()))
    assert gain(skilled, "tune-warps") > 1


def test_a_difference_within_noise_is_no_gain(skilled):
    assert skilled.learn(step(HERE, 2, "drop-masks", 1.012)) == []
    [tally] = skilled.store.learning.tallies_of("drop-masks")
    assert (tally.wins, tally.log_gain) == (0, 0)


def test_an_estimated_tie_is_a_proposal_that_changes_the_next_choice(skilled):
    laptop = situation(source="estimated")
    [proposal] = skilled.learn(step(laptop, 2, "tune-warps", 1.0))
    later = situation(source="estimated", session=2)
    assert proposal.title.endswith("(estimated)") and ranking(skilled, later)[-1] != "tune-warps"
    skilled.act("approve", proposal.id)
    assert ranking(skilled, later)[-1] == "tune-warps"


def test_confidence_follows_the_accuracy_of_predictions(skilled):
    start = choice(skilled, HERE, "tune-warps").confidence
    skilled.learn(step(HERE, 2, "tune-warps", 1.15))
    skilled.learn(step(HERE, 3, "drop-masks", 2.0))
    assert (
        choice(skilled, HERE, "tune-warps").confidence
        > start
        > choice(skilled, HERE, "drop-masks").confidence
    )


def test_skills_that_paid_together_are_remembered(skilled):
    skilled.learn(step(HERE, 2, "drop-masks", 0.9))
    skilled.learn(step(HERE, 3, "cache-hints", 0.95))
    proposals = skilled.learn(step(HERE, 4, "drop-masks", 1.3, parent=3, previous_skills=["cache-hints"]))
    assert "cache-hints prepares drop-masks (measured)" in [entry.title for entry in proposals]
    assert gain(skilled, previous_skills=["cache-hints"]) > PRIORS["tune-warps"] > gain(skilled)


def test_a_skill_that_sometimes_pays_well_comes_first_unless_its_loss_would_be_built_on(skilled):
    for session, state in enumerate(("memory_latency", "no_kernel_yet"), 1):
        for attempt, result in enumerate((2.0, 0.5, 2.0, 0.5), 2):
            skilled.learn(step(situation(session=session, state=state), attempt, "drop-masks", result))
    assert ranking(skilled, situation(session=9))[0] == "drop-masks" and gain(skilled) < 1.01
    assert ranking(skilled, situation(session=9, state="no_kernel_yet"))[-1] == "drop-masks"


def test_each_kind_of_task_gets_the_skill_that_paid_on_its_like(skilled):
    kinds = {"drop-masks": {"matmuls": 1, "compute_heavy": True}, "cache-hints": {"reductions": 1}}
    for session, (pays, facts) in enumerate(kinds.items(), 1):
        for attempt, skill in enumerate([*kinds] * 3, 2):
            where = situation(session=session, facts=facts)
            skilled.learn(step(where, attempt, skill, 1.5 if skill == pays else 1.0))
    assert ranking(skilled, situation(session=9, facts={"matmuls": 2}))[0] == "drop-masks"
    assert ranking(skilled, situation(session=9, facts={"reductions": 3}))[0] == "cache-hints"


def test_a_session_gives_up_on_a_skill_that_pays_elsewhere_but_not_on_its_own_task(skilled):
    for attempt in range(2, 12):
        skilled.learn(step(situation(session=2), attempt, "drop-masks", 1.16))
    for attempt in (2, 3, 4):
        skilled.learn(step(HERE, attempt, "drop-masks", 1.0))
    assert [ranking(skilled, situation(session=n))[0] for n in (1, 9)] == ["tune-warps", "drop-masks"]


def test_gates_vetoes_pins_and_evictions_decide_before_gains(skilled):
    add(skilled, "gated", "Text.", kind="skill", gain=9, gate=["has_softmax"], vetoes=["uses_dot"])
    skilled.act("pin", "drop-masks", session=1)
    skilled.act("evict", "tune-warps")
    assert ranking(skilled, HERE) == ["drop-masks", "wider-loads", "cache-hints"]
    assert ranking(skilled, situation(session=2, facts={"has_softmax": True}))[0] == "gated"
    vetoed = choice(skilled, situation(facts={"has_softmax": True, "uses_dot": True}), "gated")
    assert (vetoed.eligible, vetoed.reason) == (False, "vetoed by uses_dot")


@pytest.mark.parametrize("action", ["approve", "pin"])
@pytest.mark.parametrize("kind", ["insight", "kernel"])
def test_a_proposal_steers_the_ranking_only_once_it_is_accepted(skilled, action, kind):
    modest = step(HERE, 2, "drop-masks", 1.05)
    proposal = skilled.learn(modest)[0] if kind == "insight" else skilled.remember_winner(modest)
    assert (proposal.status, ranking(skilled, HERE)) == ("proposed", UNTRAINED)
    skilled.act(action, proposal.id, session=1)
    assert ranking(skilled, HERE)[0] == "drop-masks"
    assert proposal.id in skilled.choose_skills(HERE)[0].reason
    skilled.act("evict", proposal.id, session=1)
    assert ranking(skilled, HERE) == UNTRAINED


def test_advice_against_a_skill_demotes_it_until_trials_say_otherwise(skilled):
    add(skilled, "doubt", "It never helps.", kind="insight", opposes=["tune-warps"])
    assert ranking(skilled, HERE)[-1] == "tune-warps"
    for attempt in (2, 3, 4):
        skilled.learn(step(HERE, attempt, "tune-warps", 1.4))
    assert ranking(skilled, HERE)[0] == "tune-warps"


def test_proposals_merge_keep_approved_words_and_stay_rejected(skilled):
    [first], [second] = (skilled.learn(step(HERE, attempt, "drop-masks", 1.3)) for attempt in (2, 3))
    assert (second.id, len(second.evidence), len(skilled.entries(kind="insight"))) == (first.id, 2, 1)
    skilled.act("approve", first.id)
    assert skilled.learn(step(HERE, 4, "drop-masks", 2.0)) == []
    assert skilled.get(first.id).text == second.text
    skilled.act("reject", first.id)
    assert skilled.learn(step(HERE, 5, "drop-masks", 2.0)) == []
    assert skilled.entries(status="proposed") == []


def test_a_proposal_that_later_trials_contradict_is_replaced(skilled):
    for attempt, result in enumerate((1.1, 0.8, 0.8), 2):
        skilled.learn(step(HERE, attempt, "drop-masks", result))
    assert [entry.data.get("opposes") for entry in skilled.entries(status="proposed")] == [["drop-masks"]]


def test_advice_from_another_toolchain_is_stale_until_seen_again(skilled):
    skilled.learn(step(HERE, 2, "drop-masks", 1.05), auto_approve=True)
    upgraded = situation(session=2, triton="3.8.0")
    assert ranking(skilled, upgraded) == UNTRAINED
    skilled.learn(step(upgraded, 2, "drop-masks", 1.05))
    assert ranking(skilled, upgraded)[0] == "drop-masks"


def test_a_repair_that_no_note_explained_answers_the_same_error_later(memory):
    error = "cluster size {} is not a divisor of the grid of '{}'"
    repair = step(
        HERE, 3, None, 1.0, repaired=failed(error.format(3, "a")), idea="Round the grid up to a multiple"
    )
    [fix] = memory.learn(repair, auto_approve=True)
    later = situation(session=2, gpu="A100", error=error.format(16, "other"))
    assert memory.pack(later, "repairer", EVIDENCE, 2000, render).included == [fix.id]


def test_a_session_has_one_open_winner_and_approved_code_is_not_swapped(memory):
    memory.remember_winner(step(HERE, 2, "a", 1.1, source="first = 1"))
    second = memory.remember_winner(step(HERE, 3, "b", 1.2, source="second = 2"))
    assert [entry.text for entry in memory.entries()] == [second.text]
    memory.act("approve", second.id)
    third = memory.remember_winner(step(HERE, 4, "c", 1.3, source="third = 3"))
    assert third.status == "proposed" and "second = 2" in memory.get(second.id).text


def test_sessions_share_a_database_and_a_pin_from_elsewhere_reaches_them(skilled, db_path):
    def work(session):
        with closing(open_database(db_path)) as db:
            memory, where = Memory(db), situation(session=session)
            for attempt in range(2, 22):
                memory.mark_shown(memory.pack(where, "planner", EVIDENCE, 2000, render))
                memory.learn(step(where, attempt, "wider-loads", 1.2))
            memory.act("pin", "drop-masks")

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, (2, 3)))
    assert skilled.store.learning.tallies_of("wider-loads")[0].trials == 40
    assert ranking(skilled, HERE)[0] == "drop-masks"


def reply(*edits):
    update = json.dumps({"edits": [edit | {"why": "#3"} for edit in edits]})
    return f'I weighed {{"edits": 1}}.\n```json\n{update}\n```'


def test_the_critics_see_each_step_once_and_their_numbers_apply_at_once(skilled):
    for attempt in range(2, 11):
        assert not skilled.gradient_due(HERE)
        skilled.learn(step(HERE, attempt, "tune-warps", None if attempt == 2 else 0.9))
    [review] = skilled.review(HERE)
    assert "predicted 1.10x | measured 0.90x" in review.text and "build_error" in review.text
    with pytest.raises(UserError, match="no JSON"):
        skilled.apply_update(HERE, "No comment {")
    assert skilled.gradient_due(HERE)

    edit = {"op": "predict", "skill": "drop-masks", "state": "memory_latency", "gain": 1.5, "confidence": 0.6}
    assert skilled.apply_update(HERE, reply(edit, edit | {"gain": -1}, edit | {"skill": "unknown"})) == []
    assert not skilled.gradient_due(HERE)
    assert (gain(skilled), gain(skilled, source="estimated")) == pytest.approx((1.5, PRIORS["drop-masks"]))


def test_the_critics_text_waits_for_approval_and_rewordings_merge(skilled):
    text = "Reorder the tiles so that neighbouring programs share cached columns of the weights."
    edit = {"op": "skill", "title": "Swizzle tiles", "text": text, "gate": ["own_kernels >= 1"], "gain": 1.4}
    proposals = skilled.apply_update(HERE, reply(edit, {"op": "deprecate", "skill": "tune-warps"}))
    assert ranking(skilled, HERE) == UNTRAINED
    reworded = reply(edit | {"title": "Swizzle the tile order"})
    assert [entry.id for entry in skilled.apply_update(HERE, reworded)] == [proposals[0].id]
    skilled.act_on_all("approve", [entry.id for entry in proposals])
    assert ranking(skilled, HERE) == [proposals[0].id, *UNTRAINED[1:], "tune-warps"]
    skilled.act("reject", proposals[0].id)
    assert skilled.apply_update(HERE, reworded) == []
    with pytest.raises(UserError, match="gate"):
        skilled.apply_update(HERE, reply(edit | {"gate": ["__import__('os')"]}))


def test_an_approved_state_keys_later_gains(skilled):
    edit = {
        "op": "state",
        "name": "dotted",
        "within": "memory_latency",
        "when": ["uses_dot"],
        "text": "Products.",
    }
    skilled.apply_update(HERE, reply(edit), auto_approve=True)
    skilled.learn(step(situation(facts={"uses_dot": True}), 2, "drop-masks", 1.5))
    assert [tally.state for tally in skilled.store.learning.tallies_of("drop-masks")] == [
        "memory_latency+dotted"
    ]


def test_critics_get_the_cards_of_the_skills_under_review_and_no_others(skilled):
    add(skilled, "gated", "Reorder the tiles.", kind="skill", gate=["has_softmax"])
    skilled.learn(step(situation(facts={"has_softmax": True}), 2, "gated", None))
    skilled.learn(step(situation(facts={"has_softmax": True}), 3, "gated", 1.0, repaired=failed()))
    assert skilled.pack(HERE, "policy_critic", EVIDENCE, 4000, render).included == ["gated"]
    assert ["a repair" in line for line in skilled.review(HERE)[0].text.splitlines()] == [False, True]


def test_what_a_prompt_cannot_use_is_left_out_unless_it_is_pinned(skilled):
    skilled.act("pin", "drop-masks")
    useless = {"tune-warps": "already swept", "drop-masks": "already swept"}
    packed = skilled.pack(HERE, "planner", EVIDENCE, 4000, render, leave_out=useless)
    assert "drop-masks" in packed.included and decision(packed, "tune-warps").reason == "already swept"
