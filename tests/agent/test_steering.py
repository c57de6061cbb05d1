"""The engineer's commands, by their effect on the store and on the next prompt."""

import threading

import pytest

from kcopilot.core.errors import UserError
from tests.agent.helpers import Rig, candidate, plan, reply, wait_until
from tests.proposers.server import Failure, Stream


def test_a_hint_is_in_every_later_prompt_until_it_is_withdrawn(external):
    lab = external(memory=False)
    lab.view.send("hint", text="Keep {{ x[i] }} in fp32.")
    assert "Keep {{ x[i] }} in fp32." in lab.view.preview().working_set.text
    for text in (candidate(0.5), plan(), candidate(1, "wrong")):
        assert "Keep {{ x[i] }} in fp32." in lab.prompt().text
        lab.answer(text)
    lab.view.send("hint", text="")
    assert "Keep {{" not in lab.prompt().text


def test_a_forced_skill_and_a_branch_decide_one_step(external):
    lab = external()
    lab.answer(candidate(0.9))
    lab.answer(candidate(0.3))
    lab.view.send("force_skill", text="split-k")
    lab.view.send("branch", 1)
    assert (lab.view.history().forced_skill, lab.view.history().branch) == ("split-k", 1)
    prompt = lab.prompt()
    assert prompt == lab.view.preview().working_set
    assert (prompt.role, "split-k" in prompt.included, candidate(0.9) in prompt.text) == (
        "optimiser",
        True,
        True,
    )

    history = lab.answer(reply(candidate(0.8), skill="tune-warps"))
    assert (history.latest.parent, history.latest.skill, history.wishes) == (1, "split-k", {})


def test_a_branch_from_a_failure_repairs_it_even_in_a_finished_session(claude, server):
    server.script = [reply(candidate(1, "wrong")), "Cause: a mask", candidate(0.5)]
    lab = claude(steps=1)
    lab.run()
    lab.view.send("branch", 1)
    history = lab.run()
    assert (history.session.status, history.best.repairs) == ("finished", 1)


def test_the_built_in_proposer_grants_the_wishes_that_it_can(lab):
    made = lab(Rig(generated_ms=[0.5, 0.2]))
    made.step()
    made.step()
    made.view.send("branch", 1)
    made.view.send("force_skill", text="tune-warps")
    attempt = made.step().latest
    assert (attempt.parent, attempt.skill, made.events("notice")) == (1, "tune-warps", [])
    made.view.send("force_skill", text="flash-attention")
    assert made.step().forced_skill is None
    assert "cannot apply flash-attention" in made.events("notice")[0].text


def test_a_submitted_kernel_is_judged_in_a_finished_session_and_costs_no_step(lab):
    made = lab(steps=1)
    made.run()
    for source, parent in ((candidate(1, "wrong"), 1), (candidate(0.2), 2), (candidate(0.2), 3)):
        made.view.send("submit", parent, source)
        history = made.run()
    best = history.best
    assert (best.number, best.proposer, best.parent, best.repairs) == (3, "engineer", 1, 2)
    assert (history.session.status, len(history.steps), len(history.attempts)) == ("finished", 1, 3)
    assert "repeats attempt #3" in made.events("notice")[-1].text


def test_cancel_abandons_the_calls_in_flight_and_keeps_the_wish(claude, server):
    server.script = [Stream("Idea: slow", ending="stall")] * 2
    lab = claude(width=2)
    lab.view.send("force_skill", text="split-k")
    with lab.driver() as driver:
        wait_until(lambda: [call.reply for call in lab.view.history().calls] == ["Idea: slow"] * 2)
        lab.view.send("cancel")
        driver.wait()
    history = lab.view.history()
    assert [(call.state, call.note) for call in history.calls] == [("dropped", "Cancelled.")] * 2
    assert (history.session.status, history.steps, history.forced_skill) == ("paused", [], "split-k")
    assert history.cost_usd > 0


def test_each_paid_call_waits_for_a_step(claude, server):
    server.script = [reply(candidate(0.5)), plan(), candidate(0.4)]
    lab = claude(steps=2, confirm=True, model="claude-opus-5-5")
    history = lab.run()
    assert (history.awaits_confirmation, server.requests) == (True, [])
    assert "up to $0.6" in history.session.reason
    assert (lab.resume().awaits_confirmation, server.requests) == (True, [])

    history = lab.step()
    assert (history.best.number, len(server.requests), "planner" in history.session.reason) == (1, 1, True)
    lab.view.send("confirm_calls", 0)
    assert lab.run().session.status == "finished"


def test_a_step_does_not_allow_a_call_whose_cost_was_never_shown(claude, server):
    lab = claude(confirm=True)
    lab.view.send("pause")
    assert not lab.run().awaits_confirmation
    assert (lab.step().awaits_confirmation, server.requests) == (True, [])


def test_why_is_answered_from_the_record_while_an_evaluation_runs(lab):
    made = lab(Rig(gate=threading.Semaphore(1)))
    with made.driver():
        wait_until(lambda: made.rig.count("evaluate") == 2)
        made.view.send("explain", 1, "Why so slow?")
        (answer,) = wait_until(lambda: made.events("answer"))
    attempt = made.view.history().attempt(1)
    assert (answer.attempt, answer.data) == (1, {"question": "Why so slow?", "by": None})
    assert all(text in answer.text for text in (attempt.skill, made.view.diagnosis(attempt).summary, "2.00x"))


def test_why_is_put_to_the_model_and_falls_back_on_the_record(claude, server):
    server.script = [reply(candidate(0.5)), "It waits on memory.", Failure(402, "billing_error", "pay up")]
    lab = claude(steps=1, model="claude-opus-5-5")
    spent = lab.run().cost_usd
    for _ in range(2):
        lab.view.send("explain", 1, "What limits it?")
        history = lab.run()
    by_model, from_record = lab.events("answer")
    assert (by_model.text, by_model.data["by"]) == ("It waits on memory.", "claude-opus-5-5")
    assert ("What limits it?" in server.prompts[1], candidate(0.5) in server.prompts[1]) == (True, True)
    assert ("no credit" in from_record.text, "2.00x eager" in from_record.text) == (True, True)
    assert (history.session.status, len(history.steps), history.cost_usd > spent) == ("finished", 1, True)


def test_assembly_is_shown_without_moving_the_session_to_this_machine(external):
    lab = external(Rig("measured"))
    lab.answer(candidate(0.5))
    lab.answer(candidate(1, "build_error"))
    lab.rig = Rig("estimated")
    lab.view.send("assembly", 1)
    lab.view.send("assembly", 2)
    assert lab.run().best.timing.source == "measured"
    built, unbuilt = lab.events("assembly")
    assert (built.attempt, "LDG" in built.data["kernels"][0]["sass"]) == (1, True)
    assert (unbuilt.data["kernels"], "does not build" in unbuilt.text) == ([], True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (("branch", 4), "no attempt #4"),
        (("explain", None, "Why?"), "no attempt"),
        (("force_skill", None, "tune-wraps"), "Did you mean tune-warps"),
        (("force_skill", None, "triton-power-of-two"), "not a skill"),
        (("hint", None, "x" * 3000), "over 2,000"),
        (("hint", None, "\udc80"), "UTF-8"),
        (("submit", None, " "), "empty"),
        (("confirm_calls", 2), "0 to 1"),
    ],
)
def test_a_bad_command_is_refused_when_it_is_sent(lab, command, message):
    view = lab().view
    with pytest.raises(UserError, match=message):
        view.send(*command)
    assert view.pending_commands() == []
