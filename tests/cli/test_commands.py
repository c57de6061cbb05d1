import sqlite3
from contextlib import closing

import pytest

from kcopilot import __version__
from kcopilot.agent import Driver, View
from kcopilot.cli.app import route
from tests.agent.helpers import candidate, reply
from tests.proposers.server import Failure

TIMING = {
    "source",
    "gpu",
    "precision",
    "candidate_ms",
    "eager_ms",
    "compile_ms",
    "speedup",
    "interval",
    "workloads",
}


def test_version(kcopilot):
    assert kcopilot("--version").out == f"kcopilot {__version__}\n"


def routed(arguments):
    app, passed = route(arguments)
    return "command" if app.registered_callback else "screen", passed


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--db x --json run t", "run --db x --json t"),
        ("--db=x memory --json pin a", "memory pin --db=x --json a"),
        ("--db run sessions", "sessions --db run"),
    ],
)
def test_shared_options_go_anywhere(typed, meant):
    assert routed(typed.split()) == ("command", meant.split())


@pytest.mark.parametrize("typed", ["", "--db x softmax --steps 2", "--model run"])
def test_the_screen_is_the_default(typed):
    assert routed(typed.split()) == ("screen", typed.split())


@pytest.mark.parametrize(
    ("typed", "remedy"),
    [("rnu softmax", "`kcopilot run`"), ("session", "`kcopilot sessions`"), ("run mine", "mine.py?")],
)
def test_a_slip_of_the_hand_gets_a_suggestion(kcopilot, tmp_path, monkeypatch, typed, remedy):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").touch()
    result = kcopilot(*typed.split())
    assert result.status == 2
    assert remedy in result.err


def test_a_task_named_like_a_command_is_still_a_task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "checks").touch()
    assert routed(["checks"]) == ("screen", ["checks"])
    assert routed(["rope"]) == ("screen", ["rope"])
    assert routed(["help", "run"]) == ("command", ["run", "--help"])


@pytest.mark.parametrize(
    "typed", ["run ~nobody-here/task.py", "run " + "a" * 300, "sessions --db " + "a" * 300]
)
def test_a_path_that_cannot_be_looked_up_is_a_usage_error(kcopilot, typed):
    assert kcopilot(*typed.split()).status == 2


def test_piped_sessions_take_one_line_each(kcopilot, rig, task):
    name = "12_Gemm_Multiply_LeakyReLU_and_a_good_deal_more"
    kcopilot("run", task.rename(task.with_stem(name)), "--steps", 1)
    _, row = kcopilot("sessions").out.splitlines()
    assert name in row


def test_a_dash_exports_memory_to_stdout(kcopilot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "kcopilot_memory" in kcopilot("memory", "export", "-").out
    assert not (tmp_path / "-").exists()


def test_run_prints_one_json_value_and_writes_the_best(kcopilot, rig, task, tmp_path):
    rig.generated_ms = [0.5, 0.25]
    result = kcopilot("--json", "run", task, "--steps", 3, "--out", tmp_path / "best.py")
    answer = result.json
    assert result.status == 0
    assert {key: answer[key] for key in ("session", "status", "attempts", "cost_usd", "no_kernel")} == {
        "session": 1,
        "status": "finished",
        "attempts": 3,
        "cost_usd": 0,
        "no_kernel": None,
    }
    assert (answer["best"]["attempt"], answer["best"]["speedup"]) == (2, 4)
    assert set(answer["best"]) >= TIMING
    assert rig.times[(tmp_path / "best.py").read_text()] == 0.25
    assert "built-in proposer" in result.err
    assert "4.00x eager" in result.err
    listed = {"session": 1, "task": "swish [é]", "status": "finished", "attempts": 3}
    assert kcopilot("sessions", "--json").json == [listed]
    assert "swish [é]" in kcopilot("sessions").out


def test_flags_reach_the_session_and_absent_switches_leave_settings_alone(
    kcopilot, rig, task, db, monkeypatch
):
    monkeypatch.setenv("KCOPILOT_AUTO_APPROVE", "true")
    monkeypatch.setenv("KCOPILOT_SEED", "false")
    flags = (
        "--steps 1 --budget 9000 --no-memory --no-ncu --precision bf16 --target a100 --set n=(1,2) --atol 0"
    )
    assert kcopilot("run", task, *flags.split()).status == 0
    with View(db, 1) as view:
        options = view.history().session.options
    assert (options.budget, options.use_memory, options.ncu) == (9000, False, False)
    assert (options.auto_approve, options.seed) == (True, False)
    judge = options.judge
    assert (judge.precision, judge.target, judge.sizes, judge.atol) == ("bf16", "A100", {"n": [1, 2]}, 0)


def test_resume_gives_more_steps_or_just_saves_the_best(kcopilot, rig, task, tmp_path):
    kcopilot("run", task, "--steps", 1)
    assert kcopilot("resume", 1, "--steps", 2, "--json").json["attempts"] == 3
    assert kcopilot("resume", 1, "--out", tmp_path / "late.py").status == 0
    assert "class ModelNew" in (tmp_path / "late.py").read_text()
    assert rig.count("open") == 2


def test_an_external_session_from_start_to_finish(kcopilot, rig, task, tmp_path):
    started = kcopilot("run", task, "--proposer", "external", "--no-seed", "--steps", 2, "--json").json
    assert (started["status"], started["attempts"], started["best"]) == ("waiting", 0, None)

    asked = kcopilot("prompt", 1, "--json").json
    assert asked["role"] == "generator"
    assert sum(section["tokens"] for section in asked["sections"]) == asked["tokens"] <= asked["budget"]
    assert all(f"[{entry}]" in asked["text"] for entry in asked["included"])
    assert all(item["reason"] for item in asked["dropped"])
    assert kcopilot("prompt", 1).out.strip() == asked["text"].strip()

    answer = tmp_path / "answer.md"
    answer.write_bytes(reply(candidate(), idea="x[i] \x1b[2J [/y]").replace("\n", "\r\n").encode("utf-16"))
    assert kcopilot("reply", 1, answer, "--prompt", asked["id"] + 1).status == 2
    result = kcopilot("reply", 1, answer, "--prompt", asked["id"], "--json")
    assert (result.json["status"], result.json["best"]["attempt"], result.json["cost_usd"]) == (
        "waiting",
        1,
        None,
    )
    assert r"x[i] \x1b[2J [/y]" in result.err

    answer.write_text(candidate(0.25))
    deferred = kcopilot("reply", 1, answer, "--defer", "--json").json
    assert (deferred["status"], deferred["attempts"], rig.count("evaluate")) == ("paused", 2, 1)
    assert "kcopilot resume 1" in kcopilot("prompt", 1).err
    ended = kcopilot("resume", 1, "--json").json
    assert (ended["status"], ended["best"]["attempt"]) == ("finished", 2)


def test_several_prompts_from_a_kernel_of_ones_own(kcopilot, rig, task, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(candidate())
    started = kcopilot("run", task, "--proposer", "external", "--start", file, "--width", 2, "--json").json
    assert (started["status"], started["best"]["attempt"]) == ("waiting", 1)
    first, second = kcopilot("prompt", 1, "--all", "--json").json
    assert kcopilot("prompt", 1, "--json").json == first

    file.write_text("Idea: stream it")
    assert (
        kcopilot("reply", 1, file, "--prompt", second["id"], "--defer", "--json").json["status"] == "waiting"
    )
    assert [each["role"] for each in kcopilot("prompt", 1, "--all", "--json").json] == [
        "planner",
        "optimiser",
    ]
    assert rig.count("open") == 1
    kcopilot("resume", 1, "--width", 3, "--frugal")
    assert kcopilot("prompt", 1, "--all").out.count("===== Prompt ") == 3


def test_a_reply_is_evaluated_by_the_driver_that_holds_the_session(kcopilot, rig, task, db, tmp_path):
    kcopilot("run", task, "--proposer", "external", "--no-seed")
    (tmp_path / "a.py").write_text(candidate())
    screens_rig = type(rig)()
    with Driver(db, 1, linger=True, evaluator=screens_rig):
        assert "being driven by process" in kcopilot("resume", 1).err
        result = kcopilot("reply", 1, tmp_path / "a.py", "--json").json
    assert (result["status"], result["best"]["attempt"]) == ("waiting", 1)
    assert (screens_rig.count("evaluate"), rig.count("evaluate")) == (1, 0)


def test_a_reply_that_was_taken_is_never_reported_as_bad_input(kcopilot, rig, task, tmp_path):
    answer = tmp_path / "answer.py"
    answer.write_text(candidate() + "".join(f"x{number} = 0\n" for number in range(2000)))
    kcopilot("run", task, "--proposer", "external", "--no-seed", "--budget", 4000)
    assert kcopilot("reply", 1, answer, "--prompt", 0).status == 2
    result = kcopilot("reply", 1, answer, "--json")
    assert (result.status, result.json["status"], result.json["best"]["attempt"]) == (1, "failed", 1)
    assert "Raise --budget" in result.json["reason"]
    assert kcopilot("resume", 1).status == 2


def test_a_failed_run_exits_with_1_and_says_how_to_go_on(kcopilot, rig, task, server):
    server.script = [Failure(401, "authentication_error", "invalid key")] * 2
    result = kcopilot("run", task, "--base-url", server.url, "--json")
    assert (result.status, result.json["status"], result.json["best"]["attempt"]) == (1, "failed", 1)
    again = kcopilot("resume", 1)
    assert again.status == 1
    assert "Check ANTHROPIC_API_KEY" in again.out
    assert "kcopilot resume 1" in again.out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run {dir}/absent.py", "does not exist"),
        ("run {dir}/broken.py", "syntax error on line 1"),
        ("run no_such_example", "softmax"),
        ("run {task} --steps 0", "--steps"),
        ("run {task} --start {dir}/absent.py", "start file"),
        ("run {task} --set n", "--set"),
        ("run {task} --proposer claude", "ANTHROPIC_API_KEY"),
        ("run {task} --language cuda", "Triton only"),
        ("run {task} --proposer external --no-seed --budget 50", "Raise --budget to at least"),
        ("run {task} --proposer external --budget 50", "Raise --budget to at least"),
        ("run {task} --out {task}", "overwrite the task file"),
        ("run {task} --out {dir}/k.db", "overwrite the database"),
        ("run {task} --out {dir}", "not a plain file"),
        ("run {task} --out {dir}/absent/best.py", "folder does not exist"),
        ("run {task} --db {dir}/foreign.db", "another program's database"),
        ("run {task} --db {dir}/broken.py", "cannot be used"),
        ("run {task} --db {dir}/broken.py/k.db", "cannot be made"),
        ("resume 9", "no session 9"),
        ("prompt 99999999999999999999", "no session"),
        ("reply 1 {dir}/absent.md", "does not exist"),
        ("{task}", "needs a terminal"),
    ],
)
def test_bad_input_gets_one_message_and_harms_nothing(kcopilot, rig, task, tmp_path, line, message):
    (tmp_path / "broken.py").write_text("def f(:\n" * 30)
    with closing(sqlite3.connect(tmp_path / "foreign.db")) as foreign:
        foreign.execute("CREATE TABLE theirs (x)")

    def files():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.name != "k.db"}

    before = files()
    result = kcopilot(*(word.format(dir=tmp_path, task=task) for word in line.split()))
    assert (result.status, result.out, result.err.count("Error: ")) == (2, "", 1)
    assert message in result.err
    assert kcopilot("sessions", "--json").json == []
    assert files() == before


def test_a_read_only_database_is_refused(kcopilot, task, db, monkeypatch):
    # Permissions do not bind root, who runs the tests in many containers.
    monkeypatch.setattr("os.access", lambda path, mode: path != db)
    result = kcopilot("run", task)
    assert (result.status, "read-only" in result.err) == (2, True)


def test_the_screen_opens_on_a_terminal(kcopilot, task, monkeypatch):
    opened = []
    monkeypatch.setattr("kcopilot.cli.run.has_terminal", lambda: True)
    monkeypatch.setattr(
        "kcopilot.cli.run._launch", lambda settings, session: opened.append((settings.steps, session))
    )
    for line in (["--steps", 3], [task, "--steps", 4], ["resume", 1]):
        assert kcopilot(*line).status == 0
    assert opened == [(3, None), (4, 1), (12, 1)]
