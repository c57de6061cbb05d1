"""Figures that a GPU once gave for a lesson's starter and solution, kept in its folder."""

from pydantic import ValidationError

from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.evaluation import Evaluation
from kcopilot.core.record import Record
from kcopilot.core.textfile import read_text
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.learn.lesson import Lesson

FILE_NAME = "recorded.json"


class Recording(Record):
    gpu: str
    toolchain: str
    fingerprint: str
    starter: Evaluation
    solution: Evaluation


def read_recording(lesson: Lesson) -> Recording | str:
    """The figures, or else a sentence on why there are none to show."""
    path = lesson.folder / FILE_NAME
    if not path.exists():
        return "No GPU figures are recorded for this lesson."
    try:
        recording = Recording.model_validate_json(read_text(path))
    except (UserError, ValidationError):
        return f"This lesson's {FILE_NAME} cannot be read, so no recorded figures are shown."
    if recording.fingerprint != lesson.fingerprint(lesson.starter, lesson.solution):
        return "This lesson's code has changed since its GPU figures were recorded, so they are not shown."
    if any(
        each.timing and each.timing.source != "measured" for each in (recording.starter, recording.solution)
    ):
        return f"This lesson's {FILE_NAME} holds estimates, which are not shown as recorded."
    return recording


def record(lesson: Lesson, evaluator: Evaluator) -> Recording:
    """Measures both kernels and writes the file, unless the lesson does not hold on this GPU."""
    machine, _ = evaluator.open()
    if machine.source != "measured":
        raise UserError("There is no GPU here, and estimates are never recorded.", "Run this where one is.")
    starter, solution = (evaluator.remeasure(source) for source in (lesson.starter, lesson.solution))
    for name, evaluation, should in (("starter", starter, False), ("solution", solution, True)):
        if lesson.goal.met_by(evaluation) != should:
            figures = "; ".join(f"{found.wanted}: {found.got}" for found in lesson.goal.assess(evaluation))
            raise KcopilotError(
                f"The {name} of {lesson.id} {'misses' if should else 'meets'} its goal on the "
                f"{machine.gpu.name} ({figures}). {evaluation.message}",
                "Nothing was recorded. Change the kernel or the goal.",
            )
    # Logs and warnings can name this machine's paths and processes.
    private = {"log": "", "warnings": [], "seconds": 0.0}
    recording = Recording(
        gpu=machine.gpu.name,
        toolchain=machine.toolchain,
        fingerprint=lesson.fingerprint(lesson.starter, lesson.solution),
        starter=starter.model_copy(update=private),
        solution=solution.model_copy(update=private),
    )
    text = recording.model_dump_json(indent=1, exclude_defaults=True)
    (lesson.folder / FILE_NAME).write_text(text + "\n", encoding="utf-8")
    return recording
