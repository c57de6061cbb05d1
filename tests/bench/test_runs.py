"""`kcopilot bench` with real sessions, on sites that answer at once."""

import json
import threading
from contextlib import closing
from pathlib import Path

import pytest

from kcopilot.agent import View, list_sessions
from kcopilot.core.errors import SiteLostError, UserError
from kcopilot.core.evaluation import Evaluation
from kcopilot.core.hardware import TARGETS
from kcopilot.core.task import Machine
from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database
from tests.agent.helpers import SPEC, candidate, reply, wait_until
from tests.bench.fakes import by_name, timed
from tests.proposers.server import INPUT_TOKENS, OUTPUT_TOKENS, Failure, MessagesServer

OUT_OF_MEMORY = Evaluation(verdict="out_of_memory", message="It ran out.")


def history_of(task):
    with View(Path(task["database"]), task["session"]) as view:
        return view.history()


def tasks_that_taught(database):
    with closing(open_database(Path(database))) as db:
        return Memory(db).store.learning.origin("measured", "H100")[1]


def test_a_run_reports_fresh_times_and_is_not_repeated(bench, farm, tmp_path):
    farm.answer = lambda request: timed(0.625) if request.method == "retime" else None
    first = bench()
    report, task = json.loads(first.out), by_name(first.out)["1_a"]
    assert [level["level"] for level in report["levels"]] == ["level1", "level2", "all"]
    assert (task["over_eager"], task["over_compile"]) == pytest.approx((1.6, 1.28))
    assert task["copy_share"] == pytest.approx(2**28 / 0.625 / (2**32 / 0.5))
    assert len(farm.asked("remeasure", "copy")) == 1 and not history_of(task).session.options.ncu
    assert json.loads((tmp_path / "run/results.json").read_text()) == report
    assert "1.60x" in (tmp_path / "run/results.svg").read_text()

    farm.log.clear()
    assert (bench().out, farm.log) == (first.out, [])
    refused = bench("--precision", "tf32")
    assert refused.status == 2 and "precision is as-written and tf32" in refused.err


def test_a_winner_that_fails_when_run_again_is_no_win_and_its_baselines_are_still_timed(bench, farm):
    def answer(request):
        if request.method == "retime":
            is_kernel = "triton" in request.source
            return Evaluation(verdict="wrong", message="It differs.") if is_kernel else timed(1, "no_kernel")
        return None

    farm.answer = answer
    task = by_name(bench("--levels", 2).out)["1_c"]
    assert (task["kernel"], task["over_eager"], task["over_faster"]) == (None, 1, 0.8)
    assert task["warnings"] == ["Attempt #1 was wrong when run again."]


def test_a_win_under_the_loosest_tolerance_says_so(bench, farm):
    note = "The reference is so sensitive to rounding that the tolerance is at its ceiling."
    machine = Machine(source="measured", gpu=TARGETS["H100"], torch="2.11.0", triton="3.6.0")
    opened = machine, SPEC.model_copy(update={"notes": [note]})
    farm.answer = lambda request: opened if request.method == "open" else None
    task = by_name(bench("--levels", 2).out)["1_c"]
    assert task["win"] and task["warnings"] == [note]


def test_tasks_teach_neither_each_other_nor_the_engineer_unless_asked(bench, tmp_path):
    tasks = by_name(bench("--levels", 1).out)
    assert [tasks_that_taught(task["database"]) for task in tasks.values()] == [["1_a"], ["2_b"]]
    assert not (tmp_path / "own.db").exists()
    bench("--levels", 1, "--learn", "--out", tmp_path / "taught")
    assert tasks_that_taught(tmp_path / "own.db") == ["1_a", "2_b"]


def test_shards_merge_into_the_whole(bench, command, tmp_path):
    for index in (1, 2):
        bench("--shard", f"{index}/2", "--out", tmp_path / f"shard{index}")
    files = [tmp_path / f"shard{index}/results.json" for index in (2, 1)]
    merged = command("bench", *files, "--out", tmp_path / "merged", "--json")
    assert list(by_name(merged.out)) == ["1_a", "2_b", "1_c"]
    assert json.loads(merged.out)["levels"] == json.loads(bench().out)["levels"]


def test_a_time_limit_stops_cleanly_and_the_same_command_goes_on(bench, farm, monkeypatch):
    def hang_on_the_second(request):
        if len(farm.asked("evaluate")) == 2:
            assert request.closed.wait(120)
            raise UserError("The worker was closed.")

    farm.answer = hang_on_the_second
    with monkeypatch.context() as patch:
        patch.setattr("kcopilot.bench.pool.monotonic", lambda: 1e18 * (len(farm.asked("evaluate")) == 2))
        stopped = bench("--levels", 2, "--steps", 3, "--time-limit", 1)
    assert (stopped.status, json.loads(stopped.out)["complete"], farm.resident) == (0, False, set())
    farm.answer = lambda request: None
    task = by_name(bench("--levels", 2, "--steps", 3).out)["1_c"]
    assert (task["status"], task["evaluations"], len(farm.asked("evaluate"))) == ("finished", 3, 4)
    assert len(list_sessions(Path(task["database"]))) == 1


def test_a_task_that_fails_counts_as_eager_and_is_tried_again_as_is_one_that_changed(bench, farm, suite):
    def missing_module(request):
        if request.task == "1_a":
            raise UserError("The task imports einops.", "Install it.")

    farm.answer = missing_module
    task = by_name(bench("--levels", 1).out)["1_a"]
    assert (task["status"], task["over_eager"]) == ("failed", 1) and "einops" in task["reason"]
    farm.answer = lambda request: None
    (suite / "level1/2_b.py").write_text((suite / "level1/2_b.py").read_text() + "\nsize = 2\n")
    assert [task["over_eager"] for task in by_name(bench("--levels", 1).out).values()] == [2, 2]
    assert len(farm.asked("evaluate", "2_b")) == 2


def test_the_task_of_a_lost_site_goes_on_at_another(bench, farm):
    def lose_b(request):
        if request.site == "a":
            wait_until(lambda: any(each.site == "b" for each in farm.log))
        elif request.method == "evaluate" and len(farm.asked("evaluate", request.task)) == 2:
            raise SiteLostError("The site b is gone.")

    farm.names, farm.answer = ("a", "b"), lose_b
    done = bench("--levels", 1, "--steps", 3, "--jobs", 1)
    for task in by_name(done.out).values():
        attempts = history_of(task).attempts
        assert (task["site"], [attempt.verdict for attempt in attempts]) == ("a", ["correct"] * 3)
    assert len(farm.asked("evaluate")) == 7 and "The site b is gone." in done.err


def test_losing_the_last_site_ends_the_run_and_scores_nothing(bench, farm, tmp_path):
    def lose(request):
        raise SiteLostError("The site a is gone.")

    farm.answer = lose
    assert bench().status == 1
    assert json.loads((tmp_path / "run/results.json").read_text())["levels"] == []


def test_tasks_share_a_gpu_as_far_as_its_memory_goes(bench, farm):
    meeting = threading.Barrier(2)

    def meet(request):
        if request.method == "evaluate" and request.task != "2_b":
            meeting.wait(120)

    farm.shares, farm.answer = {"1_a": 0.4, "2_b": 0.7, "1_c": 0.4}, meet
    assert [task["status"] for task in by_name(bench("--jobs", 3).out).values()] == ["finished"] * 3
    assert all(request.beside <= {"copy"} for request in farm.log if request.task == "2_b")


@pytest.mark.parametrize(
    ("method", "shortage"),
    [
        ("evaluate", OUT_OF_MEMORY),
        ("open", UserError("Checking this task needs about 9 GiB of GPU memory.")),
        ("retime", timed(0.5, compile_ms=None, warnings=["There is no GPU memory left for the baseline."])),
    ],
)
def test_a_shortage_of_memory_beside_others_is_repeated_alone(bench, farm, method, shortage):
    def crowd(request):
        if request.task == "2_b":
            wait_until(lambda: len(farm.asked(method, "1_a")) and struck)
        elif request.task == "1_a" and request.method == method:
            if not struck:
                wait_until(lambda: farm.asked("open", "2_b"))
                struck.append(request)
                if isinstance(shortage, Exception):
                    raise shortage
                return shortage
            assert not request.beside
        return None

    struck = []
    farm.answer = crowd
    task = by_name(bench("--levels", 1, "--jobs", 2).out)["1_a"]
    assert (task["status"], task["over_compile"], task["warnings"]) == ("finished", 1.6, [])
    assert [attempt.verdict for attempt in history_of(task).attempts] == ["correct"]


def test_running_out_of_memory_alone_is_a_verdict(bench, farm):
    farm.answer = lambda request: OUT_OF_MEMORY if request.method == "evaluate" else None
    task = by_name(bench("--levels", 2).out)["1_c"]
    assert (history_of(task).attempts[0].verdict, len(farm.asked("evaluate"))) == ("out_of_memory", 2)


def test_an_ablation_gives_each_arm_its_memory_and_names_the_tasks_that_trained_it(bench, command, tmp_path):
    bench("--levels", 2, "--learn", "--out", tmp_path / "taught")
    command("memory", "export", tmp_path / "trained.yaml")
    tasks = json.loads(bench("--levels", 2, "--ablate", "--memory-from", tmp_path / "trained.yaml").out)[
        "tasks"
    ]
    assert [(task["arm"], task["trained_on"]) for task in tasks] == [
        ("memory-off", False),
        ("untrained", False),
        ("trained", True),
    ]
    off, untrained, trained = (history_of(task).attempts[0].predicted_gain for task in tasks)
    assert off is None and untrained != trained


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-0123456789abcdef")
    with MessagesServer() as server:
        server.flags = [
            "--proposer",
            "claude",
            "--base-url",
            server.url,
            "--frugal",
            "--no-seed",
            "--no-sweep",
        ]
        yield server


def test_a_model_is_ablated_at_several_budgets_and_its_spending_is_counted(bench, model):
    model.script = [reply(candidate())] * 5
    tasks = json.loads(bench("--levels", 2, "--ablate", "--budget", 8000, *model.flags).out)["tasks"]
    assert [history_of(task).session.options.budget for task in tasks[-3:]] == [8000, 4000, 16000]
    assert {task["tokens"] for task in tasks} == {INPUT_TOKENS + OUTPUT_TOKENS}
    assert all(task["cost_usd"] == history_of(task).cost_usd > 0 for task in tasks)


def test_a_model_that_cannot_be_called_ends_the_run_and_is_held_against_no_task(bench, model, tmp_path):
    model.script = [Failure(401, "authentication_error", "invalid x-api-key")]
    assert (bench("--jobs", 1, *model.flags).status, len(model.requests)) == (1, 1)
    assert json.loads((tmp_path / "run/results.json").read_text())["levels"] == []
