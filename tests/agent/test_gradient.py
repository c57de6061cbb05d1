"""The three critics, as stored calls."""

import json

import pytest

from kcopilot.core.errors import UserError
from kcopilot.core.session import CRITICS
from tests.agent.helpers import candidate, reply
from tests.proposers.server import Failure

DUE_AFTER = 3
STEPS = [reply(candidate(0.5, tag=tag), idea=f"try {tag}", skill="tune-warps") for tag in range(9)]
INSIGHT = {"op": "insight", "title": "Warps do not matter", "text": "Leave num_warps.", "why": "Three ties."}
UPDATE = json.dumps({"edits": [INSIGHT]})


@pytest.fixture(autouse=True)
def _review_sooner(monkeypatch):
    monkeypatch.setattr("kcopilot.memory.gradient.STEPS_PER_REVIEW", DUE_AFTER)


def roles(history):
    return [call.plan.role for call in history.calls if call.state != "dropped"]


def test_each_critic_reads_the_last_and_none_is_paid_for_twice(claude, server):
    outage = Failure(402, "billing_error", "pay up")
    server.script = [*STEPS[:3], "Too high.", outage, "No headroom.", UPDATE, STEPS[3]]
    lab = claude(steps=4)
    assert lab.run(may_fail=True).session.status == "failed"
    history = lab.resume()

    assert roles(history)[3:] == [*CRITICS, "planner"]
    policy, _, gap, update = server.prompts[3:7]
    assert "try 2" in policy
    assert "Too high." in gap
    assert "Too high." in update
    assert "No headroom." in update
    (proposal,) = [entry for entry in lab.memory.entries() if "Warps do not matter" in entry.title]
    assert proposal.status == "proposed"
    assert "Leave num_warps." not in server.prompts[-1]


def test_an_unusable_update_does_not_stop_or_repeat_the_review(claude, server):
    server.script = [*STEPS[:3], "Too high.", "No headroom.", "No JSON here.", *STEPS[3:5]]
    history = claude(steps=5).run()
    assert roles(history)[3:] == [*CRITICS, "planner", "planner"]


def test_an_outside_agent_may_correct_its_update(external):
    lab = external(auto_approve=True)
    for text in (*STEPS[:3], "Too high.", "No headroom."):
        lab.answer(text)
    with pytest.raises(UserError, match="JSON"):
        lab.answer("No JSON here.")
    assert "try 2" in lab.prompt().text
    lab.answer(UPDATE)
    assert any("Warps do not matter" in entry.title for entry in lab.memory.entries(status="active"))


def test_a_candidate_is_evaluated_even_when_a_critic_was_asked(external):
    lab = external()
    for text in STEPS[:3]:
        lab.answer(text)
    assert lab.prompt().role == "policy_critic"
    assert lab.answer(reply(candidate(0.3))).best.number == 4
    assert lab.prompt().role == "planner"


def test_there_is_no_review_without_memory(external):
    lab = external(memory=False)
    for text in STEPS[:4]:
        history = lab.answer(text)
    assert not set(roles(history)) & set(CRITICS)
