"""Signals, kills and a shared database, with real processes."""

import signal

import pytest

from kcopilot.agent import View, list_sessions
from tests.agent.helpers import candidate, reply, wait_until
from tests.cli.harness import finish, spawn
from tests.proposers.server import Stream

SCRIPTED = "tests.cli.scripted"


def wait_for_attempts(db, count):
    wait_until(lambda: [summary.attempts for summary in list_sessions(db)] == [count])


@pytest.mark.parametrize(
    "number", [signal.SIGKILL, signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)]
)
def test_a_signal_leaves_a_session_that_resumes(kcopilot, rig, task, db, number):
    process = spawn("run", task, "--steps", 4, "--json", module=SCRIPTED, HANG_AFTER="2")
    wait_for_attempts(db, 3)
    assert list_sessions(db)[0].status == "running"
    process.send_signal(number)
    result = finish(process)
    if number != signal.SIGKILL:
        assert (result.status, result.json["status"], result.json["attempts"]) == (128 + number, "paused", 3)
        assert "Traceback" not in result.err
    assert list_sessions(db)[0].status == "paused"

    resumed = kcopilot("resume", 1, "--json").json
    assert (resumed["status"], resumed["attempts"], rig.count("evaluate")) == ("finished", 4, 2)


@pytest.mark.slow
def test_a_reply_that_had_arrived_before_a_kill_is_not_paid_for_again(kcopilot, rig, task, db, server):
    text = reply(candidate())
    server.script = [Stream(text, ending="stall")]
    process = spawn("run", task, "--base-url", server.url, "--no-seed", "--steps", 1, module=SCRIPTED)
    wait_for_attempts(db, 0)
    with View(db, 1) as view:
        wait_until(lambda: [call.reply for call in view.history().calls] == [text])
    process.kill()
    finish(process)

    resumed = kcopilot("resume", 1, "--json").json
    assert (resumed["status"], resumed["best"]["attempt"], len(server.requests)) == ("finished", 1, 1)
    assert resumed["cost_usd"] > 0


def test_a_pin_from_another_process_reaches_the_next_step(kcopilot, rig, task, server):
    def pin_then_answer():
        assert finish(spawn("memory", "pin", "tma-loads", "--session", 1)).status == 0
        return reply(candidate())

    server.script = [pin_then_answer, reply(candidate(0.4))]
    assert kcopilot("run", task, "--base-url", server.url, "--no-seed", "--steps", 2).status == 0
    assert ["[tma-loads]" in prompt for prompt in server.prompts] == [False, True]


def test_two_processes_make_and_share_one_database(task, tmp_path):
    db = tmp_path / "new.db"
    processes = [spawn("run", task, "--steps", 6, "--db", db, "--json", module=SCRIPTED) for _ in range(2)]
    results = [finish(process).json for process in processes]
    assert sorted((r["session"], r["status"], r["attempts"]) for r in results) == [
        (1, "finished", 6),
        (2, "finished", 6),
    ]
