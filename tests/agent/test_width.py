"""Several proposals in flight, on several sites."""

import shutil
import threading

import pytest

from kcopilot.agent import Driver, View
from kcopilot.agent.calling import Caller
from kcopilot.agent.correspondence import accept_reply, current_prompt, open_prompts
from kcopilot.agent.replay import Replay
from kcopilot.core.errors import SiteLostError
from kcopilot.core.prices import LIST_PRICES, Usage
from kcopilot.proposers.protocol import RefusedError
from kcopilot.proposers.roster import Claude
from tests.agent.helpers import Rig, candidate, plan, reply, wait_until
from tests.proposers.server import INPUT_TOKENS, Failure, Stream

MODEL = "claude-opus-5-5"


def gated(**options):
    return Rig(gate=threading.Semaphore(0), **options)


def answer_all(lab, *texts):
    for prompt, text in zip(open_prompts(lab.db, lab.id), texts, strict=True):
        accept_reply(lab.db, lab.id, text, prompt, defer=True)


def test_calls_are_in_flight_while_the_gpu_works_and_never_exceed_the_steps(claude, server):
    release = threading.Event()

    def held(ms):
        return lambda: release.wait(100) and reply(candidate(ms))

    server.script = [reply(candidate(0.5)), held(0.4), held(0.3), reply(candidate(0.2))]
    lab = claude(gated(), steps=4, width=3, memory=False)
    with lab.driver() as driver:
        wait_until(lambda: lab.rig.count("evaluate") and len(server.requests) == 3)
        assert len(lab.view.history().in_flight) == 2
        release.set()
        lab.rig.gate.release(9)
        driver.wait()
    history = lab.view.history()
    assert (history.session.status, len(history.attempts), len(server.requests)) == ("finished", 4, 4)


def test_the_cost_limit_counts_the_calls_in_flight(claude, server):
    server.script = [Stream("", ending="stall")] * 8
    lab = claude(width=8, model=MODEL, max_cost=1.5)
    with lab.driver():
        wait_until(lambda: len(server.requests) == 2)
        # The loop has had its chance to place a third by the time that it takes up two commands in turn.
        for _ in range(2):
            lab.view.send("budget", 9000)
            wait_until(lambda: not lab.view.pending_commands())
        assert len(lab.view.history().calls) == 2
    worst = [
        LIST_PRICES[MODEL].cost(Usage(input=INPUT_TOKENS, output=r["max_tokens"])) for r in server.requests
    ]
    assert sum(worst) <= 1.5 < sum(worst) + worst[0]


def test_a_failure_lets_the_other_calls_arrive_and_a_burst_counts_once(claude, server):
    lab = claude(steps=2, width=2)

    def after_the_failure():
        with View(lab.db, lab.id) as view:
            wait_until(lambda: any(call.state == "dropped" for call in view.history().calls))
        return reply(candidate(0.5))

    server.script = [after_the_failure, Failure(402, "billing_error", "pay up"), reply(candidate(0.4))]
    assert lab.run(may_fail=True).session.status == "failed"
    assert (len(lab.resume().attempts), len(server.requests)) == (2, 3)

    together = threading.Barrier(5)
    burst = [lambda: together.wait(100) + 1 and Failure(529, "overloaded_error", "Overloaded")] * 5
    server.script = burst + [reply(candidate(0.5, tag=tag)) for tag in range(5)]
    assert len(claude(steps=5, width=5, memory=False).run().attempts) == 5


@pytest.mark.parametrize("width", [1, 8])
def test_no_call_is_made_before_a_stored_failure_is_heard(claude, monkeypatch, width):
    asked, place = [], Caller.place

    def refuse(self, request, listener):
        asked.append(request)
        raise RefusedError("The model refused.", "Ask another.")

    def place_and_dawdle(self, *arguments):
        assert not asked, "it was asked again"
        place(self, *arguments)
        with View(lab.db, lab.id) as view:
            wait_until(lambda: view.history().calls[-1].state == "dropped")

    monkeypatch.setattr(Claude, "answer", refuse)
    monkeypatch.setattr(Caller, "place", place_and_dawdle)
    lab = claude(width=width)
    assert "refused" in lab.run(may_fail=True).session.reason
    assert len(asked) == 1


def test_a_critic_holds_a_step_as_it_may_be_answered_with_a_candidate(external, monkeypatch):
    monkeypatch.setattr("kcopilot.memory.gradient.STEPS_PER_REVIEW", 3)
    lab = external(width=3, steps=5)
    answer_all(lab, *(candidate(0.5, tag=tag) for tag in range(3)))
    assert [call.plan.role for call in lab.resume().open_prompts] == ["policy_critic", "planner"]


def test_an_outside_agent_has_several_prompts_that_differ_and_keep_their_ids(external):
    lab = external(width=2, steps=5)
    answer_all(lab, candidate(0.5), candidate(5))
    lab.resume()
    prompts = open_prompts(lab.db, lab.id)
    assert open_prompts(lab.db, lab.id) == prompts
    first, second = lab.view.history().open_prompts
    assert first.plan.skill != second.plan.skill
    assert f"probably apply {first.plan.skill}" in prompts[second.id].text

    accept_reply(lab.db, lab.id, plan("second's plan"), second.id, defer=True)
    accept_reply(lab.db, lab.id, plan("first's plan"), first.id, defer=True)
    answer_all(lab, candidate(0.4), candidate(0.3))
    history = lab.resume()
    assert [attempt.idea for attempt in history.attempts[2:]] == ["second's plan", "first's plan"]
    assert len(history.open_prompts) == 1


def test_a_session_judged_on_a_gpu_goes_on_in_a_copy_of_its_database_with_no_worker(external, tmp_path):
    lab = external(Rig("measured"))
    lab.answer(candidate(0.5))
    lab.view.close()
    laptop, no_gpu = shutil.copy(lab.db, tmp_path / "laptop.db"), Rig("estimated")
    assert "Time (measured)" in current_prompt(laptop, lab.id)[1].text
    for text, status in ((plan(), "waiting"), (candidate(0.4), "paused")):
        accept_reply(laptop, lab.id, text, defer=True)
        with Driver(laptop, lab.id, defer=True, evaluator=no_gpu) as driver, View(laptop, lab.id) as view:
            driver.wait()
            assert (view.history().session.status, view.history().best.timing.source) == (status, "measured")
    assert no_gpu.log == []

    lab.db = shutil.copy(laptop, tmp_path / "gpu.db")
    lab.view = View(lab.db, lab.id)
    assert (lab.resume().best.number, lab.rig.count("evaluate")) == (2, 2)


def test_sites_work_at_once_and_the_best_is_right_whichever_ends_first(external):
    lab = external(width=2, steps=2)
    answer_all(lab, candidate(0.3), candidate(0.5))
    slow, quick = lab.rig = [gated(), Rig()]
    lab.view.send("resume")
    with lab.driver() as driver:
        wait_until(lambda: lab.view.history().best)
        assert lab.view.history().best.number == 2
        slow.gate.release()
        driver.wait()
    assert (lab.view.history().best.number, slow.count("evaluate"), quick.count("evaluate")) == (1, 1, 1)
    with Replay(lab.db, lab.id) as past:
        labels = [moment.label for moment in past.moments() if moment.attempt]
    assert labels[2:] == ["#2 judged: correct", "#1 judged: correct"]


def test_a_stop_does_not_wait_for_a_host_that_does_not_answer(lab, monkeypatch):
    asked, answered = threading.Event(), threading.Event()
    monkeypatch.setattr("kcopilot.agent.driver.find_sites", lambda _: asked.set() or (answered.wait() and []))
    made = lab()
    with Driver(made.db, made.id):
        asked.wait()
    answered.set()
    assert made.status() == "paused"


def test_a_lost_site_hands_its_work_to_one_with_the_same_gpu(lab):
    lost, other, same = Rig(lost=True), Rig(gpu="A100"), Rig()
    made = lab([lost, other, same], steps=2)
    assert [attempt.verdict for attempt in made.run().attempts] == ["correct"] * 2
    assert (other.count("evaluate"), same.count("evaluate")) == (0, 2)
    gone, unlike = (event.text for event in made.events("notice"))
    assert ("The host is gone" in gone, "A100" in unlike) == (True, True)

    made = lab([Rig(lost=True), Rig(lost=True)], steps=1)
    with pytest.raises(SiteLostError):
        made.run()
    made.rig = Rig()
    assert made.resume().best.number == 1
