"""Driving a session in a thread, watching it and steering it."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from kcopilot.agent import History, LeaseHeldError, list_sessions, reopen_session
from kcopilot.agent.correspondence import accept_reply, current_prompt
from kcopilot.agent.loop import Loop
from kcopilot.core.errors import UserError, WorkerError
from kcopilot.core.resources import config_folder
from kcopilot.store.sessions import SessionStore
from tests.agent.helpers import Rig, candidate, reply, wait_until

FIRST_FRAME = """
import pathlib, sys, kcopilot.cli.app
from tests.agent.helpers import Lab
view = Lab(pathlib.Path(sys.argv[1]), proposer="claude", base_url=sys.argv[2]).view
assert view.history().session.spec is None and view.preview() is None
assert not {"torch", "triton", "anthropic", "textual"} & set(sys.modules)
assert "numpy" not in sys.modules
"""


def gated():
    return Rig(gate=threading.Semaphore(0))


def test_a_session_is_made_and_viewed_without_the_slow_imports(db, server):
    subprocess.run(
        [sys.executable, "-c", FIRST_FRAME, db, server.url], check=True, cwd=Path(__file__).parents[2]
    )


def test_pause_step_resume_and_more_steps(lab):
    made = lab(gated(), steps=3)
    view, gate = made.view, made.rig.gate

    def rests_as(status, attempts):
        wait_until(lambda: not view.pending_commands() and made.status() == status)
        assert [bool(a.evaluation) for a in view.history().attempts] == [True] * attempts

    with made.driver(linger=True):
        wait_until(lambda: made.rig.count("evaluate"))
        view.send("pause")
        gate.release(100)
        rests_as("paused", 1)
        view.send("step")
        rests_as("paused", 2)
        view.send("resume")
        rests_as("finished", 3)
        view.send("more_steps", 1)
        rests_as("finished", 4)
    assert made.status() == "finished"
    assert made.rig.count("open") == made.rig.count("close") == 1


def test_stopping_abandons_an_evaluation_which_a_resume_takes_up(lab):
    made = lab(gated(), steps=1)
    with made.driver() as driver:
        wait_until(lambda: made.rig.count("evaluate"))
        assert made.view.has_driver()
        with pytest.raises(LeaseHeldError):
            made.driver().start()
        with pytest.raises(LeaseHeldError):
            reopen_session(made.db, made.id)
        made.view.send("pause")
    assert (driver.error, made.status(), made.view.has_driver()) == (None, "paused", False)
    made.rig = Rig()
    assert [attempt.verdict for attempt in made.resume().attempts] == ["correct"]


def test_the_preview_shows_a_new_budget_at_once_and_stores_nothing(lab):
    made = lab()
    made.step()
    last, revision, room = made.view.last_event(), made.memory.revision(), made.view.room_for_pins()
    made.view.send("budget", 5000)
    assert made.view.preview().working_set.budget == 5000
    assert room - made.view.room_for_pins() == 16000 - 5000
    assert (made.view.last_event(), made.memory.revision()) == (last, revision)
    with pytest.raises(UserError):
        made.view.send("budget", 0)


def test_the_incremental_view_agrees_with_the_store(lab):
    made = lab(Rig("measured", generated_ms=[0.5, 0.6, 0.3], compile_is_slow=True), steps=6)
    with made.driver() as driver:
        while driver.alive:
            made.view.history()
            driver.wait(0.002)
    store = SessionStore.open(made.db, made.id)
    assert made.view.history() == History.load(store)
    store.close()


def test_a_profile_on_request(lab):
    made = lab(Rig("measured"), steps=2, ncu=False)
    made.run()
    made.view.send("profile", 2)
    with pytest.raises(UserError, match="no attempt #7"):
        made.view.send("profile", 7)
    history = made.run()
    assert [bool(a.evaluation.profile.kernels[0].counters) for a in history.attempts] == [False, True]
    assert (history.session.status, history.best.number) == ("finished", 1)


def test_watching_a_finished_session_starts_no_worker(lab):
    made = lab(steps=1)
    made.run()
    made.run()
    assert made.rig.count("open") == 1


def test_a_bad_task_is_shown_and_then_leaves_no_session(lab):
    made = lab(Rig(open_error=UserError("The task defines no Model.")))
    with made.driver(linger=True) as driver:
        wait_until(lambda: made.status() == "failed")
        assert "no Model" in made.view.history().session.reason
    assert isinstance(driver.error, UserError)
    assert list_sessions(made.db) == []


@pytest.mark.parametrize("error", [WorkerError("The worker died."), ZeroDivisionError("a bug")])
def test_a_failure_is_stored_and_a_lingering_driver_can_go_on(lab, error):
    made = lab(Rig(open_error=error), steps=1)
    with made.driver(linger=True) as driver:
        wait_until(lambda: made.status() == "failed")
        assert str(error) in made.view.history().session.reason
        made.rig.open_error = None
        made.view.send("resume")
        wait_until(lambda: made.status() == "finished")
    assert driver.error is None


def test_two_sessions_share_a_database(lab):
    labs = [lab(steps=6), lab(steps=6)]
    with labs[0].driver() as first, labs[1].driver() as second:
        first.wait()
        second.wait()
    assert (first.error, second.error) == (None, None)
    assert [(s.status, s.attempts) for s in list_sessions(labs[0].db)] == [("finished", 6)] * 2


def test_a_waiting_prompt_follows_memory_and_its_old_id_can_still_be_answered(external):
    made = external()
    old, _ = current_prompt(made.db, made.id)
    assert current_prompt(made.db, made.id)[0] == old
    note = made.memory.act("pin", made.memory.add_note("Ours", "Never use 16 warps.").id)
    new, packed = current_prompt(made.db, made.id)
    assert (new > old, note.id in packed.included) == (True, True)

    accept_reply(made.db, made.id, reply(candidate(), used=note.id), old)
    assert made.run().best.cited == []
    with pytest.raises(UserError, match=f"not {new}"):
        accept_reply(made.db, made.id, reply(candidate(0.4)), new)


def test_a_deferred_reply_is_evaluated_by_the_next_resume(external):
    made = external()
    accept_reply(made.db, made.id, reply(candidate()), defer=True)
    history = made.run(defer=True)
    assert (history.session.status, history.latest.evaluation, made.rig.count("open")) == ("paused", None, 1)
    history = made.resume()
    assert (history.session.status, history.best.number) == ("waiting", 1)


def test_the_engineers_templates_replace_the_shipped_ones(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    folder = config_folder() / "prompts"
    folder.mkdir(parents=True)
    (folder / "generator.jinja").write_text("Mine. {{ texts.task }}")
    (folder / "planner.jinja").write_text("{{ no_such_name }}")
    made = lab(proposer="external", seed=False)
    made.run()
    assert made.prompt().text.startswith("Mine. import torch")
    with pytest.raises(UserError, match=r"planner\.jinja.*no_such_name"):
        made.answer(reply(candidate()))
    assert made.view.history().best.number == 1


def test_a_command_that_cannot_be_obeyed_does_not_keep_a_lingering_driver_turning(lab, monkeypatch):
    made, runs, run = lab(Rig(open_error=WorkerError("It died.")), steps=1), [], Loop.run
    monkeypatch.setattr(Loop, "run", lambda loop: runs.append(loop) or run(loop))
    monkeypatch.setattr("kcopilot.agent.driver._POLL_SECONDS", 0.001)
    made.view.send("submit", text=candidate())
    with made.driver(linger=True):
        wait_until(lambda: len(runs) >= 2)
        time.sleep(0.3)
        assert len(runs) == 2
        made.rig.open_error = None
        made.view.send("resume")
        wait_until(lambda: made.status() == "finished")
    assert made.view.history().attempt(1).proposer == "engineer"
