"""A worker's figures for several workloads, as they are mixed and stored."""

import pytest

from kcopilot.core.hardware import TARGETS
from kcopilot.core.session import Attempt, SessionOptions
from kcopilot.core.task import Machine, Task, TaskSpec, Workload
from kcopilot.evaluation.report import read_report
from kcopilot.store.attempts import Attempts
from kcopilot.store.database import open_database
from kcopilot.store.sessions import create_session

MACHINE = Machine(source="measured", gpu=TARGETS["H100"], torch="2.11", triton="3.6")
SPEC = TaskSpec(
    inputs=[],
    outputs=[],
    graph=None,
    workloads=[
        Workload(name="short", weight=3, sizes={}, inputs=[], bytes_moved=10**6),
        Workload(name="long", weight=1, sizes={}, inputs=[], bytes_moved=10**11),
    ],
    gradients=[{"name": "x", "of": "input", "path": [0]}],
    bytes_moved=10**6,
    flops=0,
    arithmetic="fp32",
)


def findings(ms, blocks):
    return {
        "verdict": "correct",
        "timing": {"candidate_ms": ms, "eager_ms": 2 * ms, "speedup": 2},
        "kernels": [{"name": "norm", "own": True, "launches": 1, "time_ms": ms, "blocks": blocks}],
    }


def evaluation(verdict="correct"):
    report = {
        "verdict": verdict,
        "message": "",
        "warnings": [],
        "output": "",
        "workloads": {"nearby shape": {"verdict": verdict}, "long": findings(5, 99), "short": findings(1, 7)},
        "timing": findings(2, 0)["timing"],
    }
    return read_report(report, MACHINE, SPEC, "bf16")


def test_the_profile_is_of_an_average_call_and_each_workload_has_its_own_roofline():
    mixed = evaluation()
    [kernel] = mixed.profile.kernels
    assert (kernel.time_ms, kernel.blocks) == (pytest.approx(2), 99)
    [warning] = mixed.warnings
    assert "5 ms at long are under the roofline" in warning
    assert [each.name for each in mixed.workloads] == ["short", "long", "nearby shape"]


def test_each_workload_is_stored_under_its_pass_until_a_later_verdict_replaces_it(tmp_path):
    db = open_database(tmp_path / "k.db")
    options = SessionOptions(proposer="builtin", why="", steps=1, budget=8000)
    attempts = Attempts(db, create_session(db, Task(name="t", source=""), options))
    db.execute("PRAGMA foreign_keys = OFF")  # No call proposed this attempt.
    attempts.add(
        Attempt(number=1, call=1, proposer="builtin", parent=None, idea="", source="", fingerprint="")
    )
    stored = "SELECT workload, pass, json_extract(timing, '$.candidate_ms') ms FROM measurements WHERE ms"

    attempts.judge(1, evaluation(), MACHINE, "bf16", promoted=True)
    assert set(db.execute(stored)) == {
        ("*", "backward", 2),
        ("short", "backward", 1),
        ("long", "backward", 5),
    }
    assert attempts.all(MACHINE)[0].evaluation == evaluation()

    attempts.judge(1, evaluation("wrong"), MACHINE, "bf16", promoted=False)
    assert not list(db.execute(stored)) and attempts.all(MACHINE)[0].evaluation.timing is None
