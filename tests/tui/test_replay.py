"""Stepping through a stored session, forking it, and carrying it in a file."""

import pytest

from kcopilot.agent import View, list_sessions
from tests.agent.helpers import Rig, candidate, reply
from tests.tui.helpers import NARROW, opened, watching


@pytest.fixture
def finished(claude, server):
    server.script = [reply(candidate(ms, verdict)) for ms, verdict in [(0.5, "correct"), (0.7, "wrong")]]
    server.script += [reply(candidate(0.25))]
    made = claude(frugal=True, sweep=False, steps=3)
    made.step()
    made.memory.act("evict", "cache-hints", session=made.id)
    made.resume()
    made.rig.log.clear()
    return made


async def go_to(user, label):
    while label not in user.snapshot.position.label:
        place = user.snapshot.position.place
        await user.press("right")
        await user.until(lambda place=place: user.snapshot.position.place > place)


def evicted(user):
    return [entry.id for entry in user.table("memory").items if entry.override == "evicted"]


async def test_every_pane_is_as_it_was_and_a_fork_goes_on_from_there(finished, server):
    original = finished.view.history()
    async with opened(finished.db, finished.rig, finished.id, opening="replay") as user:
        await user.sees("REPLAY  1/", "no verified kernel yet", "No profile yet")
        assert evicted(user) == []
        await user.press("v", "y", "escape")
        assert user.app.clipboard == server.prompts[0]

        await go_to(user, "#2 judged")
        await user.sees("Compiler · #2 · wrong", "2 tried", "★ #1", "Profile · #1", "$0.04")
        assert evicted(user) == ["cache-hints"]
        await user.press("greater_than_sign")
        await user.sees("3 tried", "★ #3")
        await user.press("less_than_sign")
        await user.sees("REPLAY  1/")
        await go_to(user, "#2 proposed")
        await user.press("left")
        await user.sees("1 tried")

        await user.press("6", "p", "x", "e", "i", "u")
        assert (
            finished.rig.log == [] and finished.memory.get("cache-hints", finished.id).override == "evicted"
        )

        server.script = [reply(candidate(0.125))]
        await user.press("F")
        await user.sees("runs the task's and")
        await user.press("enter")
        await user.until(lambda: user.snapshot and user.snapshot.session.id != finished.id)
        await user.reaches("paused", attempts=1)
        await user.press("n")
        await user.reaches("paused", attempts=2)
        assert user.snapshot.history.best.source == candidate(0.125)
    assert finished.view.history() == original


@pytest.mark.slow
async def test_a_session_is_saved_and_played_elsewhere_without_running(finished, tmp_path, monkeypatch):
    monkeypatch.setattr("kcopilot.tui.replay_screen._SECONDS_A_STEP", 0.05)
    path, elsewhere, rig = tmp_path / "swish.kcsession", tmp_path / "other.db", Rig()
    async with watching(finished) as user:
        await user.reaches("finished")
        await user.press("S")
        await user.answer(str(path))
        await user.sees("Saved the session")
    async with opened(elsewhere, rig, size=NARROW) as user:
        await user.sees("None yet")
        await user.press("f")
        await user.answer(str(path))
        await user.sees("REPLAY  1/")
        await user.press("space")
        await user.sees("★ #3", "step limit", "space play")
        await user.click("Header", offset=(1, user.app.screen.query_one("Header").size.height - 1))
        await user.sees("REPLAY  1/")
        await user.press("o")
        await user.sees("Past sessions", "1  swish")
        await user.press("3", "r")
        await user.sees("REPLAY  1/")
    [copy] = list_sessions(elsewhere)
    with View(elsewhere, copy.id) as view:
        assert view.history().best.source == candidate(0.25)
    assert rig.log == []


@pytest.mark.slow
async def test_a_session_that_never_began_has_one_step_and_no_blank_pane(lab):
    made = lab()
    async with opened(made.db, made.rig, made.id, opening="replay") as user:
        await user.sees("REPLAY  1/1", "No prompt was ever", "No entry was weighed", "No profile yet")
        await user.press("right", "left", "space")
        await user.sees("REPLAY  1/1")
