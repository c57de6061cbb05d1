"""A lesson, read from its folder. Reading runs none of its code."""

import hashlib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from kcopilot.core.errors import UserError
from kcopilot.core.python_syntax import parse_module
from kcopilot.core.task import Task
from kcopilot.core.textfile import read_text
from kcopilot.learn.goal import FIGURES, Goal

MAX_BYTES = 64 * 1024
"""Of each file of a lesson, and of a learner's kernel."""

_PLAN = "lesson.toml"
_FILES = (_PLAN, "lesson.md", "task.py", "starter.py", "solution.py", "solution.md")
_NAME = re.compile(r"(?:(\d{1,6})-)?(.+)", re.DOTALL)

_Text = Annotated[str, Field(min_length=1)]


class _Table(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        strict=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        defer_build=True,
    )


class Choice(_Table):
    answer: _Text
    why: _Text
    right: bool = False


class Question(_Table):
    ask: _Text
    choices: list[Choice] = Field(min_length=2, max_length=6)

    @field_validator("choices")
    @classmethod
    def _one_right(cls, choices: list[Choice]) -> list[Choice]:
        if sum(choice.right for choice in choices) != 1:
            raise ValueError("exactly one should have `right = true`")
        if len({choice.answer for choice in choices}) < len(choices):
            raise ValueError("two have the same answer")
        return choices


class _Goal(_Table):
    brief: _Text
    at_least: dict[str, float] = {}
    at_most: dict[str, float] = {}

    @field_validator("at_least", "at_most")
    @classmethod
    def _known_figures(cls, limits: dict[str, float]) -> dict[str, float]:
        for name in limits.keys() - FIGURES.keys():
            raise ValueError(f"{name} is not one of {', '.join(FIGURES)}")
        return limits


class _Plan(_Table):
    title: _Text
    summary: _Text
    hints: list[_Text] = Field(min_length=1)
    goal: _Goal
    questions: list[Question] = Field(min_length=1)

    @field_validator("questions")
    @classmethod
    def _distinct(cls, questions: list[Question]) -> list[Question]:
        if len({question.ask for question in questions}) < len(questions):
            raise ValueError("two ask the same")
        return questions


@dataclass(frozen=True)
class Lesson:
    id: str
    number: int
    """Its place in the course, from 1."""
    folder: Path
    title: str
    summary: str
    text: str
    questions: list[Question]
    brief: str
    goal: Goal
    hints: list[str]
    task: Task
    starter: str
    solution: str
    debrief: str

    def fingerprint(self, *sources: str) -> str:
        """Ties figures to the task and the kernels that they were taken from."""
        return hashlib.sha256("\0".join([self.task.source, *sources]).encode(errors="replace")).hexdigest()


def identify(folder: Path) -> tuple[float, str]:
    """`03-fusion` is the lesson `fusion` at rank 3, so renumbering loses no progress. No rank means last."""
    parts = _NAME.fullmatch(folder.name)
    assert parts
    return float(parts[1] or "inf"), parts[2]


def read_lesson(folder: Path, number: int) -> Lesson:
    name = identify(folder)[1]
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        raise UserError(
            f"The lesson folder {folder} has a name that cannot be used.",
            "Name it like 11-prefix-sums: a number, then lower-case words.",
        )
    if missing := [file for file in _FILES if not (folder / file).is_file()]:
        raise UserError(
            f"The lesson {folder} has no {', '.join(missing)}.", f"A lesson needs {', '.join(_FILES)}."
        )
    texts = {file: read_text(folder / file, "lesson file", MAX_BYTES) for file in _FILES}
    for file, text in texts.items():
        if not text.strip():
            raise UserError(f"The lesson file {folder / file} is empty.", "Fill it in.")
    # A starter may be broken on purpose.
    for file in ("task.py", "solution.py"):
        _require_python(texts[file], folder / file)
    plan = _read_plan(texts[_PLAN], folder / _PLAN)
    return Lesson(
        id=name,
        number=number,
        folder=folder,
        title=plan.title,
        summary=plan.summary,
        text=texts["lesson.md"],
        questions=plan.questions,
        brief=plan.goal.brief,
        goal=Goal.of(plan.goal.at_least, plan.goal.at_most),
        hints=plan.hints,
        task=Task(name=name, source=texts["task.py"], path=str(folder / "task.py")),
        starter=texts["starter.py"],
        solution=texts["solution.py"],
        debrief=texts["solution.md"],
    )


def _read_plan(text: str, path: Path) -> _Plan:
    try:
        return _Plan.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"The lesson file {path} is not valid TOML: {error}.", "Correct it.") from None
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is what to point at.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        place = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in problem["loc"])[1:]
        why = {"missing": "it is missing", "extra_forbidden": "there is no such key"}.get(
            problem["type"], problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        )
        raise UserError(f"The lesson file {path} has a mistake at {place}: {why}.", "Correct it.") from None


def _require_python(source: str, path: Path) -> None:
    try:
        parse_module(source)
    except SyntaxError as error:
        raise UserError(
            f"The lesson file {path} has a syntax error on line {error.lineno}: {error.msg}.", "Correct it."
        ) from None
    except (RecursionError, MemoryError):
        raise UserError(f"The lesson file {path} is nested too deeply to parse.", "Simplify it.") from None
