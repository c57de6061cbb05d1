"""`kcopilot learn`: the course on screen, its list of lessons, or one kernel checked against a lesson."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Argument, Exit, Option

from kcopilot.cli.options import JUDGING, MACHINES, takes
from kcopilot.cli.shared import JsonOption, has_terminal, input_path, plain, print_json, stderr, stdout
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings
from kcopilot.core.textfile import read_text
from kcopilot.learn import Course, Lesson, Study, load_course, statuses
from kcopilot.learn.lesson import MAX_BYTES


@takes(JUDGING.only("timeout"), MACHINES)
def learn(
    settings: Settings,
    name: Annotated[str | None, Argument(metavar="LESSON", help="Its name or number.")] = None,
    kernel: Annotated[
        Path | None,
        Option("--check", metavar="FILE", help="Judge a kernel against the lesson's goal; - for stdin."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Take the course: predict, edit real kernels, and get real verdicts. It needs no GPU or key.

    When piped or given `--json`, it lists the lessons and your progress.
    """
    course = load_course()
    lesson = None if name is None else course.find(name)
    begun = statuses(settings.db)  # A database that cannot be used is refused before anything else starts.
    if kernel is not None:
        if lesson is None:
            raise UserError("--check needs a lesson.", "Name one: `kcopilot learn masks --check kernel.py`.")
        _check(settings, lesson, kernel, as_json)
    elif has_terminal() and not as_json:
        from kcopilot.tui import launch

        launch.course(settings, lesson.id if lesson else None)
    else:
        _list(course, lesson, {each.id: begun.get(each.id, "new") for each in course.lessons}, as_json)


def _list(course: Course, only: Lesson | None, status: Mapping[str, str], as_json: bool) -> None:
    lessons = [only] if only else course.lessons
    if as_json:
        print_json(
            [
                {"id": each.id, "number": each.number, "title": each.title, "status": status[each.id]}
                | {"goal": each.goal.conditions, "folder": str(each.folder)}
                for each in lessons
            ]
        )
    else:
        width = max((len(each.id) for each in lessons), default=0)
        for each in lessons:
            title = " ".join(plain(each.title).split())
            stdout.print(f"{each.number:>2}  {each.id:<{width}}  {status[each.id]:<7}  {title}")
        if only:
            stdout.print(
                f"Goal: {'; '.join(only.goal.conditions)}\nText and starter: {plain(str(only.folder))}"
            )
    for problem in course.problems.values():
        stderr.print(f"Left out: {plain(str(problem))}", style="yellow")


def _check(settings: Settings, lesson: Lesson, path: Path, as_json: bool) -> None:
    source = read_text(input_path(path), "kernel file", MAX_BYTES)
    with closing(Study(settings, lesson)) as study, stderr.status("loading the task") as status:
        evaluation = study.check(source, on_stage=status.update)
    findings, met, timing = lesson.goal.assess(evaluation), lesson.goal.met_by(evaluation), evaluation.timing
    if as_json:
        print_json(
            {"lesson": lesson.id, "met": met, "goal": [vars(finding) for finding in findings]}
            | evaluation.model_dump(mode="json", include={"verdict", "message", "checked_on", "line"})
            | {"timing": timing.as_json() if timing else None}
        )
    else:
        outcome = ("Goal met. ", "bold green") if met else ("Not yet. ", "bold yellow")
        stdout.print(Text.assemble(outcome, plain(evaluation.message)))
        for finding in findings:
            mark = ("met   ", "green") if finding.met else ("missed", "red")
            stdout.print(Text.assemble("  ", mark, f"  {finding.wanted}: {finding.got or 'unknown'}"))
        if timing:
            how = "measured on" if timing.source == "measured" else "estimated, not measured, for"
            stdout.print(
                f"{timing.candidate_ms:.3g} ms against eager's {timing.eager_ms:.3g}, {how} the {timing.gpu}."
            )
    raise Exit(0 if met else 1)
