import pytest

from kcopilot.cli.app import execute
from kcopilot.learn import lessons
from tests.cli.harness import Result
from tests.learn.helpers import teachers_copy


@pytest.fixture
def learn(settings, capsys):
    def run(*arguments):
        status = execute(["learn", "--db", str(settings.db), *map(str, arguments)])
        return Result(status, *capsys.readouterr())

    return run


def test_it_lists_the_lessons_and_reports_a_broken_one_beside_them(learn):
    (teachers_copy("20-mine") / "task.py").unlink()
    listed = learn("--json")
    assert [(row["id"], row["status"]) for row in listed.json] == [(each.id, "new") for each in lessons()]
    assert listed.status == 0 and "has no task.py" in listed.err
    assert learn().out.splitlines()[2].split() == ["3", "fusion", "new", "Fusion"]
    assert learn("mine").status == 2


def test_a_file_is_checked_against_the_goal_and_a_pass_is_kept(learn, fusion, judge, monkeypatch):
    monkeypatch.setattr("kcopilot.learn.study.Evaluator", lambda *_: judge(None, None))
    missed = learn("fusion", "--check", fusion.folder / "starter.py")
    assert (
        missed.status == 1 and "missed  launches at most 1: 3" in missed.out and "not measured" in missed.out
    )
    met = learn("3", "--check", fusion.folder / "solution.py", "--json")
    assert met.status == 0 and met.json["met"] and met.json["timing"]["source"] == "estimated"
    assert met.json["goal"][1] == {"wanted": "launches at most 1", "got": "1", "met": True}
    assert [row["status"] for row in learn("fusion", "--json").json] == ["passed"]
    assert not judge.running


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["fuson"], "There is no lesson named fuson"),
        (["--check", "kernel.py"], "--check needs a lesson"),
        (["fusion", "--check", "missing.py"], "missing.py does not exist"),
    ],
)
def test_a_mistake_gets_its_cause(learn, arguments, says):
    result = learn(*arguments)
    assert (result.status, result.out) == (2, "") and says in result.err
