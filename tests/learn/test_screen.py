"""The course's screens, driven by their keys. `UPDATE_SNAPSHOTS=1 pytest` rewrites the snapshots."""

import os
import shlex
import sys
from pathlib import Path

import pytest
from textual.events import Paste

from kcopilot.core.errors import UserError, WorkerError
from kcopilot.core.evaluation import Evaluation, Verdict
from kcopilot.learn import Study, statuses
from kcopilot.learn.recorded import record
from tests.learn.helpers import Judge, lesson_named, rewrite, studying, teachers_copy
from tests.tui.helpers import HOSTILE, HOSTILE_ON_SCREEN, NARROW, WIDE

SNAPSHOTS = Path(__file__).with_name("snapshots")
SCROLLBARS = dict.fromkeys(map(ord, "▐▁▂▃▄▅▆▇"), " ")


async def looks_like(learner, name):
    """All but the key bar, which the whole app shares."""
    path = SNAPSHOTS / f"{name}-{learner.app.size.width}x{learner.app.size.height}.txt"

    def seen():
        rows = learner.screen.translate(SCROLLBARS).splitlines()[:-1]
        return "".join(row.rstrip() + "\n" for row in rows)

    if os.environ.get("UPDATE_SNAPSHOTS"):
        await learner.pilot.pause(1)
        path.write_text(seen())
    await learner.until(lambda: seen() == path.read_text())


@pytest.mark.parametrize("size", [WIDE, NARROW], ids=["120x36", "80x24"])
async def test_a_lesson_from_the_contents_to_the_next(settings, judge, size):
    teachers_copy("03-fusion")  # Without any figures that are recorded for the shipped one.
    fusion = lesson_named("fusion")
    study = Study(settings, fusion)
    async with studying(settings, judge, size=size) as learner:
        await learner.press("down", "down", "enter")
        await looks_like(learner, "read")
        await learner.press("enter")
        await learner.sees("Make your predictions")
        await learner.press("enter", "down", "down", "enter")
        await looks_like(learner, "predict")
        assert judge.judged == [], "the starter's result would give the prediction away"
        await learner.press("enter", "enter", "enter")
        await learner.settles()
        await learner.press("h")
        await looks_like(learner, "edit")
        await learner.pastes(fusion.solution)
        await learner.press("ctrl+r")
        await learner.sees("GOAL MET", "esc stop editing")
        await learner.press("escape", "enter")
        await learner.settles()
        await looks_like(learner, "review")
        await learner.press("d", "end")
        await learner.sees("Next lesson: Launch overhead")
        assert "def multiply" not in learner.text_of("#body")
        await learner.press("enter")
        await learner.sees("Lesson 4")
        assert not judge.running
        await learner.press("escape")
        await learner.sees("1 of 10 passed")
        await learner.press("up")
        await looks_like(learner, "contents")
    assert judge.judged == [fusion.starter, fusion.solution, fusion.solution]
    progress = study.progress()
    assert list(progress.answers.values()) == [fusion.questions[0].choices[2].answer, "None"]
    assert (progress.hints, progress.solution_seen, progress.draft) == (1, False, fusion.solution)
    assert statuses(settings.db) == {"fusion": "passed"}


async def test_typing_is_kept_on_quitting_and_a_reset_can_be_undone(settings, judge, fusion):
    async with studying(settings, judge, "fusion", NARROW) as learner:
        await learner.press(*"eif q:", "enter", "c", "enter", "backspace")
        await learner.press("shift+up", "shift+up", "tab", "tab", "shift+tab")
    typed = "    if q:\n        c\n" + fusion.starter
    async with studying(settings, judge, "fusion", NARROW) as learner:
        assert learner.editor.text == typed and judge.judged == []
        await learner.press("r")
        assert learner.editor.text == fusion.starter
        await learner.press("e", "ctrl+z")
    assert Study(settings, fusion).progress().draft == typed


async def test_the_solution_opens_on_request_and_passes_nothing(settings, judge, fusion):
    async with studying(settings, judge, "fusion") as learner:
        await learner.press("2")
        await learner.click("#guide", offset=(6, 5))
        await learner.sees("About twice as fast (your answer)")
        await learner.press("3", "h", "h", "h", "h", "4")
        await learner.reads("#guide", "opens when your kernel meets the goal")
        assert "def fused" not in learner.screen
        await learner.press("enter")
        await learner.sees("def fused", "solution │")
    progress = Study(settings, fusion).progress()
    assert (progress.hints, progress.solution_seen, progress.passed_at) == (3, True, None)


async def test_the_external_editors_text_is_checked(settings, judge, fusion, monkeypatch):
    copy = f"import shutil, sys; shutil.copy({str(fusion.folder / 'solution.py')!r}, sys.argv[1])"
    monkeypatch.setenv("VISUAL", "no-such-editor")
    async with studying(settings, judge, "fusion", NARROW) as learner:
        await learner.press("E")
        await learner.sees("cannot be started")
        learner.app.clear_notifications()
        monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", copy]))
        await learner.press("e", "ctrl+o")
        await learner.sees("GOAL MET")
    assert Study(settings, fusion).progress().draft == fusion.solution


async def test_a_huge_text_is_refused_and_not_lost(settings, judge, fusion, monkeypatch, tmp_path):
    huge = "x = 1\n" * 100_000
    monkeypatch.setattr("kcopilot.tui.editor.edit", lambda *_: huge)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    async with studying(settings, judge, "fusion", NARROW) as learner:
        await learner.press("E", "e")
        learner.app.post_message(Paste(huge))
        await learner.sees("Your text is", "Nothing was pasted")
        assert learner.editor.text == fusion.starter
    assert [path.read_text() for path in tmp_path.glob("*.py")] == [huge]


async def test_a_check_can_fail_be_stopped_or_be_left_and_the_screen_goes_on(settings, judge):
    judge.outcome = WorkerError("The worker died.")
    async with studying(settings, judge, "fusion") as learner:
        await learner.press("c")
        await learner.sees("No verdict. The worker died.")
        judge.outcome = None
        judge.gate.clear()
        await learner.press("c")
        await learner.sees("checking the starter: compiling")
        await learner.press("x")
        await learner.sees("You stopped the check.")
        judge.gate.set()
        await learner.press("c")
        await learner.sees("The starter is correct, but misses the goal.")
        judge.gate.clear()
        await learner.press("e", "z")
        await learner.sees("from before your last edit")
        await learner.press("ctrl+r")
        await learner.sees("checking your kernel: compiling")
    assert not judge.running


async def test_progress_that_cannot_be_saved_is_reported_and_saved_later(
    settings, judge, fusion, monkeypatch
):
    def refuse(*_):
        raise UserError("The disk is full.")

    async with studying(settings, judge, "fusion", NARROW) as learner:
        with monkeypatch.context() as patch:
            patch.setattr(Study, "save_draft", refuse)
            await learner.press("e", "z")
            await learner.sees("not saved", "The disk is full.")
    assert Study(settings, fusion).progress().draft == "z" + fusion.starter


async def test_text_from_teachers_learners_and_compilers_stays_text(settings, judge):
    folder = teachers_copy("20-mine")
    (folder / "lesson.md").write_text(f"{HOSTILE} <b>\n\n| a |\n|---|\n| |\n\n---\n\n> 1. [see](there)\n")
    rewrite(folder / "lesson.toml", '"Fusion"', '"[/x] \\u001b[31m"')
    (teachers_copy("21-broken") / "task.py").unlink()
    judge.outcome = Evaluation(verdict=Verdict.BUILD_ERROR, message=HOSTILE, line=9999, log=f"log {HOSTILE}")
    async with studying(settings, judge, "mine") as learner:
        await learner.sees(f"{HOSTILE_ON_SCREEN} <b>", "│ 1. see (there)", r"Lesson 11  [/x] \x1b[31m")
        await learner.pastes(HOSTILE)
        await learner.press("ctrl+r")
        await learner.settles()
        await learner.sees("x[i] t[BLOCK] [/x] ?[31m", f"Line 9999: {HOSTILE_ON_SCREEN}")
        assert "\x1b" not in learner.screen
        await learner.press("escape", "l")
        await learner.sees(f"log {HOSTILE_ON_SCREEN}")
        await learner.press("escape", "p")
        await learner.sees("def get_inputs")
        await learner.press("escape", "question_mark")
        await learner.sees("In the editor")
        await learner.press("escape", "escape")
        await learner.reads("#chosen", "Left out:", "has no task.py")


@pytest.mark.parametrize("size", [WIDE, NARROW], ids=["120x36", "80x24"])
async def test_recorded_figures_stand_beside_the_estimates_under_their_own_label(settings, judge, size):
    teachers_copy("03-fusion")
    record(lesson_named("fusion"), Judge("measured", "NVIDIA T100 80GB"))
    async with studying(settings, judge, "fusion", size) as learner:
        await learner.press("3")
        await learner.reads(
            "#result",
            "│ estimated for H100 │ recorded on T100",
            "starter │ ~400 µs 3 ~40% │ 400 µs",
            "solution │ │ 200 µs",
            "Recorded earlier on NVIDIA T100 80GB, with torch 2.11, triton 3.6.",
        )


@pytest.mark.slow
async def test_the_first_lesson_with_the_real_evaluator(settings):
    async with studying(settings, None, "masks") as learner:
        await learner.press("3")
        await learner.reads("#result", "The starter is wrong", "145 of")
        await learner.pastes(lesson_named("masks").solution)
        await learner.press("ctrl+r")
        await learner.sees("GOAL MET")
    assert statuses(settings.db) == {"masks": "passed"}


async def test_a_course_that_cannot_be_read_says_why_in_place_of_its_lessons(settings, monkeypatch):
    def unreadable():
        raise UserError("The folder is gone.", "Put it back.")

    monkeypatch.setattr("kcopilot.tui.course.contents.load_course", unreadable)
    async with studying(settings) as learner:
        await learner.sees("┃ The folder is gone. Put it back.")
        assert "No lessons" not in learner.screen
