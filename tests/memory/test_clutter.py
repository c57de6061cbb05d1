"""What stays out of a prompt although it matches."""

import pytest

from tests.memory.helpers import EVIDENCE, add, choice, decision, ranking, render, situation, step

HERE, LATER = situation(), situation(session=2)
PRODUCT = {"own": True, "product": True, "kernel_pct": 97, "library_pct": 0, "longest_row": 8192}


def packed(memory, where, role="planner"):
    return memory.pack(where, role, EVIDENCE, 8000, render)


def test_a_kernel_is_not_shown_beside_its_own_code_unless_it_is_pinned(memory):
    same = memory.remember_winner(step(HERE, 2, "a", 1.2), auto_approve=True)
    other = memory.remember_winner(step(situation(session=3), 2, "a", 1.2, source="x = 1"), auto_approve=True)
    assert packed(memory, LATER).included == [other.id]
    assert decision(packed(memory, LATER), same.id).reason == "its code is in the prompt already"
    memory.act("pin", same.id)
    assert same.id in packed(memory, LATER).included


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_session_is_not_told_what_it_alone_taught_unless_the_engineer_approves_it(skilled, by_hand):
    [insight] = skilled.learn(step(HERE, 2, "drop-masks", 1.5), auto_approve=not by_hand)
    skilled.act("approve", insight.id)
    assert (insight.id in packed(skilled, HERE).included) == by_hand
    assert insight.id in packed(skilled, LATER).included


def test_insights_about_first_kernels_are_for_sessions_without_one(skilled):
    first = step(situation(state="no_kernel_yet"), 1, "drop-masks", 1.5, parent_evaluation=None)
    [insight] = skilled.learn(first, auto_approve=True)
    assert insight.id in packed(skilled, situation(session=2, state="no_kernel_yet"), "generator").included
    assert insight.id not in packed(skilled, LATER).included


def test_the_planner_gets_the_engineers_documents_but_no_notes_on_writing_code(memory):
    add(memory, "overflow", "exp overflows above 88.", origin="knowledge", operators=["exp"])
    add(memory, "ours", "Our softmax rows: amax, exp, sum and div are hot.", operators=["exp"])
    assert packed(memory, HERE).included == ["ours"]
    assert "overflow" in packed(memory, HERE, "optimiser").included


@pytest.mark.parametrize("role", ["planner", "gap_critic"])
def test_notes_that_a_role_cannot_use_do_not_bury_an_insight(memory, role):
    for number in range(60):
        add(
            memory, f"note-{number}", "Softmax: amax, exp, sum.", origin="knowledge", operators=["exp", "sum"]
        )
    add(memory, "lesson", "Prefetch the next sum.", kind="insight", states=["memory_latency"])
    for number in range(60):
        add(
            memory,
            f"other-{number}",
            "Elsewhere.",
            origin="knowledge",
            states=["memory_latency"],
            operators=["div"],
        )
    assert "lesson" in packed(memory, HERE, role).included


def test_a_skill_gains_no_more_than_the_time_that_it_can_touch(memory):
    add(
        memory,
        "split-rows",
        "Share a row.",
        kind="skill",
        category="latency",
        gate=["longest_row > 1"],
        gain=1.3,
    )
    add(memory, "stages", "Keep loads in flight.", kind="skill", category="latency", gain=1.1)
    add(memory, "rewrite", "Sum before the product.", kind="skill", category="graph", gain=1.05)
    for attempt in range(2, 9):
        memory.learn(step(situation(facts={"longest_row": 2}), attempt, "split-rows", 3.0))
    product = situation(session=2, facts=PRODUCT)
    assert ranking(memory, product) == ["stages", "rewrite", "split-rows"]
    assert choice(memory, product, "split-rows").predicted_gain <= 1 / 0.97 + 1e-9
    library = situation(session=2, facts=PRODUCT | {"product": False, "kernel_pct": 1, "library_pct": 99})
    assert packed(memory, library).included == ["rewrite"]
