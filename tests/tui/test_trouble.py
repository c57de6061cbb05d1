"""Hostile text, and failures."""

import sqlite3
import threading

import pytest
from textual import events

from kcopilot.agent import View, list_sessions, start_session
from kcopilot.core.errors import UserError, WorkerError
from kcopilot.core.evaluation import Evaluation
from kcopilot.core.settings import load_settings
from tests.agent import helpers
from tests.agent.helpers import SPEC, SWISH, Rig, candidate, reply
from tests.proposers.server import Failure
from tests.tui.helpers import HOSTILE, HOSTILE_ON_SCREEN, opened, watching
from tests.tui.stored import evaluation, store_session


async def test_brackets_and_escapes_stay_text_everywhere(db, server, monkeypatch):
    fault = Evaluation(
        verdict="crashed", message=f"A {HOSTILE}", log=f"B {HOSTILE}", warnings=[f"C {HOSTILE}"]
    )
    monkeypatch.setattr(helpers._Evaluator, "evaluate", lambda *_, **__: fault)
    server.script = [reply(candidate() + f"# D {HOSTILE}\n", idea=f"E {HOSTILE}")]
    settings = load_settings(db=db, proposer="claude", base_url=server.url, seed=False, steps=1)
    session = start_session(settings, SWISH.model_copy(update={"name": f"F {HOSTILE}"}))
    with View(db, session) as view:
        note = view.memory.add_note("G x[i] t[BLOCK] [/x]", "H [/x]")
    rig = Rig(spec=SPEC.model_copy(update={"notes": [f"I {HOSTILE}"]}))
    async with opened(db, rig, session, (200, 50)) as user:

        async def literally(*letters):
            await user.sees(*(f"{letter} {HOSTILE_ON_SCREEN}" for letter in letters))
            assert "\x1b" not in user.screen

        await user.reaches("finished")
        await literally(*"ABCDEFI")
        user.app.notify(f"J {HOSTILE}")
        await literally("J")
        for pane, letter in ["2B", "3E"]:
            await user.press(pane, "enter")
            await user.reads(".dialog", f"{letter} {HOSTILE_ON_SCREEN}")
            await user.press("escape")
        await user.select_entry(note.id)
        await user.press("enter")
        await user.sees("━ G x[i] t[BLOCK] [/x] ━", "H [/x]")
        await user.press("escape", "o")
        await user.sees("Past sessions")
        await literally("F")


async def test_a_failure_in_the_loop_is_shown_and_space_tries_again(claude, server, tight_size):
    server.script = [Failure(401, "authentication_error", "Bad key [/x]"), reply(candidate())]
    made = claude(steps=1)
    async with watching(made, tight_size) as user:
        await user.reaches("failed")
        await user.sees("FAILED")
        reason = made.view.history().session.reason
        await user.until(lambda: reason in " ".join(user.screen.split()))
        await user.press("space")
        await user.reaches("finished", attempts=1)


async def test_a_worker_that_will_not_start_leaves_the_app_usable(lab):
    made = lab(
        Rig(open_error=WorkerError("The worker stopped with status 9." + "\nA frame" * 99 + " cause")),
        steps=1,
    )
    async with watching(made) as user:
        await user.sees("FAILED", "The worker stopped with status 9.")
        await user.reads("#compiler", "A frame cause")
        made.rig.open_error = None
        await user.press("space")
        await user.reaches("finished", attempts=1)


async def test_a_failure_to_read_is_reported_once_and_then_outlived(lab, monkeypatch):
    made, failures = lab(), []
    made.step()

    def fail(view):
        failures.append(view)
        raise sqlite3.OperationalError("disk I/O error")

    async with watching(made) as user:
        await user.reaches("paused")
        with monkeypatch.context() as patch:
            patch.setattr(View, "history", fail)
            await user.until(lambda: len(failures) > 6)
            await user.sees("The database failed: disk I/O error")
            assert user.screen.count("The database failed") == 1
        await user.press("n")
        await user.reaches("paused", attempts=2)


async def test_a_bad_task_from_the_command_line_ends_the_app_with_its_error(lab, db):
    error = UserError("The task defines no Model.", "Add one.")
    async with watching(lab(Rig(open_error=error))) as user:
        await user.until(lambda: user.app.return_value)
    assert user.app.return_value is error
    assert list_sessions(db) == []


async def test_quitting_during_an_evaluation_closes_the_worker_and_leaves_the_session_resumable(lab):
    made = lab(Rig(gate=threading.Semaphore(0)), steps=1)
    async with watching(made) as user:
        await user.until(lambda: made.rig.count("evaluate"))
        await user.press("q")
    assert (made.status(), made.rig.count("close"), made.view.has_driver()) == ("paused", 1, False)
    made.rig.gate = None
    assert made.resume().best.number == 1


@pytest.mark.slow
async def test_a_log_of_50_mb_is_shown_by_its_two_ends(tmp_path, monkeypatch):
    """The worker caps its logs, but a saved session may hold anything."""

    def judge(ms, block):
        if block != 3000:
            return evaluation(ms, block)
        log = f"first {HOSTILE}\n" + "x" * 25_000_000 + "a line\n" * 3_600_000 + f"last {HOSTILE}"
        return Evaluation(verdict="crashed", message="word " * 200_000, line=7, log=log)

    session = store_session(tmp_path / "k.db", monkeypatch, judge)
    async with opened(tmp_path / "k.db", Rig(), session, opening="replay") as user:
        await user.sees("REPLAY")
        await user.press("greater_than_sign", "2")
        await user.reads("#compiler", "End of the log", f"last {HOSTILE_ON_SCREEN}")
        await user.press("enter")
        await user.reads(".dialog", f"first {HOSTILE_ON_SCREEN}", "characters are not shown")
        await user.press("end")
        await user.sees(f"last {HOSTILE_ON_SCREEN}")
        assert user.app.screen.page.virtual_size.height < 50_000


async def test_a_dropped_connection_is_shown_and_a_pasted_escape_stays_text(lab, monkeypatch):
    evaluate = helpers._Evaluator.evaluate

    def dropping(self, source, *, on_stage, **options):
        on_stage("reconnecting")
        return evaluate(self, source, **options)

    monkeypatch.setattr(helpers._Evaluator, "evaluate", dropping)
    made = lab(Rig(gate=threading.Semaphore(0)), steps=1)
    async with watching(made) as user:
        await user.sees("the connection dropped")
        await user.press("i")
        await user.until(lambda: hasattr(user.app.focused, "value"))
        user.app.post_message(events.Paste(HOSTILE))
        await user.sees(HOSTILE_ON_SCREEN)
        await user.press("escape")
        made.rig.gate.release(100)
        await user.reaches("finished")
        assert "connection" not in user.screen


@pytest.mark.slow
async def test_a_prompt_that_cannot_be_packed_says_why_in_its_pane(lab, monkeypatch):
    made = lab()
    made.step()
    monkeypatch.setattr(View, "preview", lambda _: 1 / 0)
    async with watching(made) as user:
        await user.reads("#context", "ZeroDivisionError")
        monkeypatch.undo()
        await user.sees("next prompt")
