"""The shipped lessons, through the real evaluator."""

import re

import pytest

from kcopilot.core.evaluation import Verdict
from kcopilot.learn import load_course
from kcopilot.learn.lesson import identify
from kcopilot.learn.recorded import FILE_NAME, Recording, read_recording
from kcopilot.learn.study import evaluator_for
from kcopilot.tui.course.prose import prose
from tests.evaluation.helpers import BOTH_MACHINES
from tests.learn.helpers import SHIPPED, lesson_named

NAMES = [identify(folder)[1] for folder in sorted(SHIPPED.glob("[0-9]*"))]
WRONG_STARTERS = {"masks", "benchmarks"}
# What the text and hints say will not be enough: a change to the solution, and whether it is still correct.
HALF_MEASURES = {
    "masks": [("y, mask=inside", "y", False)],
    "launches": [("new_empty", "new_zeros", True)],
    "online-softmax": [("total *= tl.exp(top - new_top)", "pass", False)],
    "spills": [("num_warps=16", "num_warps=8", True)],
    "tiling": [("128, 128, 64", "16, 16, 64", True)],
    "benchmarks": [("x - tl.max(x)", "x", False)],
}
TABLE_OR_CODE = re.compile(r"```[^`]+```|(?:^\|.*\n)+", re.MULTILINE)
NARROWEST_TEXT, NARROWEST_CODE = 42, 68


@pytest.mark.slow
@pytest.mark.parametrize("machine", BOTH_MACHINES)
@pytest.mark.parametrize("name", NAMES)
def test_the_starter_misses_the_goal_and_the_solution_meets_it(name, machine, settings, monkeypatch):
    if machine == "cpu":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    lesson = lesson_named(name)
    with evaluator_for(lesson, settings) as evaluator:
        assert evaluator.open()[0].source == ("estimated" if machine == "cpu" else "measured")
        starter, solution = evaluator.evaluate(lesson.starter), evaluator.evaluate(lesson.solution)
        assert starter.verdict is (Verdict.WRONG if name in WRONG_STARTERS else Verdict.CORRECT), (
            starter.message
        )
        assert not lesson.goal.met_by(starter), lesson.goal.assess(starter)
        assert lesson.goal.met_by(solution), (solution.message, lesson.goal.assess(solution))
        for old, new, correct in HALF_MEASURES.get(name, []):
            assert old in lesson.solution
            half = evaluator.evaluate(lesson.solution.replace(old, new))
            assert half.verdict is (Verdict.CORRECT if correct else Verdict.WRONG), half.message
            assert not lesson.goal.met_by(half), lesson.goal.assess(half)


def test_every_shipped_lesson_loads_and_fits_the_screen():
    course = load_course()
    assert not course.problems and [lesson.id for lesson in course.lessons] == NAMES and len(NAMES) >= 8
    for lesson in course.lessons:
        assert max(map(len, (lesson.starter + lesson.solution).splitlines())) <= NARROWEST_CODE
        for text in (lesson.text, lesson.debrief, *lesson.hints):
            for piece in TABLE_OR_CODE.findall(text):
                rows = [row.plain for block in prose(piece) for row in block(78)]
                assert max(map(len, rows)) <= NARROWEST_TEXT, piece
        if (lesson.folder / FILE_NAME).exists():
            assert isinstance(read_recording(lesson), Recording), "record its figures again"
