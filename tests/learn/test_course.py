"""Lesson folders, goals, progress and recorded figures."""

import pytest

from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.evaluation import Evaluation, KernelProfile, Verdict
from kcopilot.learn import Study, lessons, load_course, statuses
from kcopilot.learn.goal import Goal
from kcopilot.learn.recorded import read_recording, record
from kcopilot.learn.study import latest_checks, predictions
from tests.learn.helpers import Judge, evaluation, lesson_named, rewrite, teachers_copy


def test_a_teachers_folder_adds_a_lesson_at_its_number_or_replaces_one():
    shipped = [lesson.id for lesson in lessons()]
    teachers_copy("03-more-fusion")
    teachers_copy("extra")
    rewrite(teachers_copy("1-masks") / "lesson.toml", '"Fusion"', '"Ours"')
    course = load_course()
    assert [lesson.id for lesson in course.lessons] == [*shipped[:3], "more-fusion", *shipped[3:], "extra"]
    assert course.find("masks").title == "Ours"
    assert course.find("4") == course.find("04") == course.find("03-more-fusion")
    assert course.after(course.find("fusion")).id == "more-fusion" and not course.after(course.find("extra"))


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("lesson.toml", "title =", "titel =", "at titel: there is no such key"),
        ("lesson.toml", 'title = "Fusion"', "", "at title: it is missing"),
        ("lesson.toml", '"Fusion"', "Fusion", "not valid TOML"),
        ("lesson.toml", "launches = 1", "launch = 1", "goal.at_most: launch is not one of bandwidth_pct"),
        (
            "lesson.toml",
            "launches = 1",
            'launches = "1"',
            "goal.at_most.launches: it should be a valid number",
        ),
        ("lesson.toml", "launches = 1", "launches = nan", "finite number"),
        ("lesson.toml", "right = true", "", "questions[1].choices: exactly one should have `right = true`"),
        ("lesson.toml", '"Two"', '"One"', "questions[2].choices: two have the same answer"),
        ("solution.py", "def fused(", "def fused((", "solution.py has a syntax error on line"),
        ("lesson.md", "PyTorch", "x" * 70_000, "over the limit of 64 KiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_lesson_is_explained_and_the_others_stay(file, old, new, says):
    count = len(lessons())
    folder = teachers_copy("20-mine")
    rewrite(folder / file, old, new)
    course = load_course()
    assert len(course.lessons) == count
    with pytest.raises(UserError) as error:
        course.find("mine")
    assert says in str(error.value) and str(folder / file) in str(error.value)


def test_missing_files_bad_names_and_twins_are_explained():
    (teachers_copy("20-bare") / "starter.py").unlink()
    (teachers_copy("21-blank") / "solution.md").write_text("\n")
    for name in ("22-My Lesson", "23-twin", "24-twin"):
        teachers_copy(name)
    problems = {name: str(error) for name, error in load_course().problems.items()}
    assert "has no starter.py" in problems["bare"] and "solution.md is empty" in problems["blank"]
    assert "Name it like" in problems["My Lesson"] and "are both the lesson twin" in problems["twin"]


@pytest.mark.parametrize("name", ["", "0", "99", "/", "../lessons", "Masks"])
def test_an_unknown_lesson_is_refused_with_the_choices(name):
    with pytest.raises(UserError, match="one of: masks, coalescing"):
        load_course().find(name)


def test_a_goal_needs_the_verdict_and_every_bound():
    goal = Goal.of({"bandwidth_pct": 80}, {"launches": 1, "spill_bytes": 0})
    assert goal.met_by(evaluation(0.2, spill_bytes=0))
    assert not goal.met_by(evaluation(0.21, spill_bytes=0))
    assert not goal.met_by(evaluation(0.2, launches=2, spill_bytes=0))
    assert not goal.met_by(evaluation(0.2, spill_bytes=4))
    assert not goal.met_by(evaluation(0.2, spill_bytes=None))
    assert not goal.met_by(evaluation(0.2, spill_bytes=0, verdict=Verdict.NO_KERNEL))
    assert not Goal().met_by(Evaluation(verdict=Verdict.UNVERIFIED, message=""))


def test_a_librarys_kernels_count_as_launches_but_not_for_resources():
    own = evaluation(spill_bytes=0)
    kernels = [*own.profile.kernels, KernelProfile(name="sum", own=False, launches=1, time_ms=0.01)]
    mixed = own.model_copy(update={"profile": own.profile.model_copy(update={"kernels": kernels})})
    assert [f.met for f in Goal.of({}, {"launches": 1, "spill_bytes": 0}).assess(mixed)] == [
        True,
        False,
        True,
    ]


def test_only_timed_figures_are_marked_as_estimates_and_a_miss_never_reads_as_the_limit():
    goal = Goal.of({"bandwidth_pct": 80}, {"launches": 1})
    assert [finding.got for finding in goal.assess(evaluation(0.2))] == ["correct", "1", "~80%"]
    assert goal.assess(evaluation(0.2, source="measured"))[2].got == "80%"
    assert goal.assess(evaluation(0.2001))[2].got == "~79%"


def test_only_the_learners_kernel_passes_and_a_pass_stays(settings, fusion, judge):
    study = Study(settings, fusion, judge)
    assert statuses(settings.db) == {}
    study.check(fusion.solution, "solution")
    study.check(fusion.starter)
    assert statuses(settings.db) == {"fusion": "started"}
    study.check(fusion.solution)
    study.check(fusion.starter + "# worse again\n")
    assert statuses(settings.db) == {"fusion": "passed"}


def test_progress_outlives_renumbering_but_not_a_changed_question_or_task(settings, judge):
    folder = teachers_copy("20-mine")
    study = Study(settings, lesson_named("mine"), judge)
    for question in study.lesson.questions:
        study.answer(question, question.choices[1])
    study.check(study.lesson.starter)
    folder = folder.rename(folder.with_name("30-mine"))
    assert list(latest_checks(lesson_named("mine"), study.progress())) == ["starter"]
    rewrite(folder / "lesson.toml", "How much faster", "How much sooner")
    rewrite(folder / "task.py", "2**25", "2**26")
    changed = lesson_named("mine")
    assert predictions(changed, study.progress()) == [None, changed.questions[1].choices[1]]
    assert latest_checks(changed, study.progress()) == {}


def test_estimates_and_measurements_are_never_compared(settings, fusion, judge):
    Study(settings, fusion, judge).check(fusion.starter)
    on_gpu = Study(settings, fusion, Judge("measured"))
    on_gpu.check(fusion.solution)
    assert list(latest_checks(fusion, on_gpu.progress())) == ["yours"]


@pytest.mark.parametrize("file", ["task.py", "starter.py", "solution.py"])
def test_recorded_figures_are_shown_until_the_code_changes(file):
    folder = teachers_copy("20-mine")
    assert "No GPU figures are recorded" in read_recording(lesson_named("mine"))
    made = record(lesson_named("mine"), Judge("measured", "Test card"))
    rewrite(folder / "lesson.md", "PyTorch", "Torch")
    assert read_recording(lesson_named("mine")) == made
    assert (made.gpu, made.toolchain) == ("Test card", "torch 2.11, triton 3.6")
    rewrite(folder / file, "import torch", "import torch  # changed")
    assert "has changed since" in read_recording(lesson_named("mine"))


def test_estimates_and_a_lesson_that_does_not_hold_are_not_recorded(judge):
    folder = teachers_copy("20-mine")
    with pytest.raises(UserError, match="estimates are never recorded"):
        record(lesson_named("mine"), judge)
    rewrite(folder / "lesson.toml", "bandwidth_pct = 60", "bandwidth_pct = 99")
    with pytest.raises(KcopilotError, match="solution of mine misses its goal"):
        record(lesson_named("mine"), Judge("measured"))
    assert not (folder / "recorded.json").exists()
    (folder / "recorded.json").write_text("{")
    assert "cannot be read" in read_recording(lesson_named("mine"))
