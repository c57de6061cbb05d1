"""A learner's progress through the course."""

import time
from typing import Any, Literal

from pydantic import Field
from sqlite_utils import Database

from kcopilot.core.evaluation import Evaluation
from kcopilot.core.record import Record
from kcopilot.core.task import Machine
from kcopilot.store.database import transaction
from kcopilot.store.rows import encode, select

Kernel = Literal["starter", "yours", "solution"]


class Check(Record):
    source: str
    fingerprint: str
    """Of the task and the source together."""
    machine: Machine
    evaluation: Evaluation
    created_at: float = Field(default_factory=time.time)


class Progress(Record):
    answers: dict[str, str] = {}
    hints: int = 0
    solution_seen: bool = False
    passed_at: float | None = None
    draft: str | None = None
    checks: dict[Kernel, Check] = {}


class ProgressStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> dict[str, Progress]:
        """By lesson, of those that have been begun."""
        rows = select(
            self._db,
            """SELECT *,
                 (SELECT json_group_object(question, answer) FROM lesson_answers
                  WHERE lesson = p.lesson) AS answers,
                 (SELECT json_group_object(kernel, data) FROM lesson_checks
                  WHERE lesson = p.lesson) AS checks
               FROM lesson_progress AS p""",
            as_json=["answers", "checks"],
        )
        for row in rows:
            row["checks"] = {
                kernel: Check.model_validate_json(data) for kernel, data in row["checks"].items()
            }
        return {row["lesson"]: Progress.model_validate(row) for row in rows}

    def answer(self, lesson: str, question: str, answer: str) -> None:
        self._change(
            lesson,
            "REPLACE INTO lesson_answers (question, answer, lesson) VALUES (?, ?, ?)",
            question,
            answer,
        )

    def take_hints(self, lesson: str, count: int) -> None:
        self._change(lesson, "UPDATE lesson_progress SET hints = max(hints, ?) WHERE lesson = ?", count)

    def see_solution(self, lesson: str) -> None:
        self._change(lesson, "UPDATE lesson_progress SET solution_seen = 1 WHERE lesson = ?")

    def save_draft(self, lesson: str, draft: str | None) -> None:
        self._change(lesson, "UPDATE lesson_progress SET draft = ? WHERE lesson = ?", draft)

    def add_check(self, lesson: str, kernel: Kernel, check: Check, *, passed: bool) -> None:
        with transaction(self._db):
            statement = "REPLACE INTO lesson_checks (kernel, data, lesson) VALUES (?, ?, ?)"
            self._change(lesson, statement, kernel, encode(check))
            if passed:
                statement = "UPDATE lesson_progress SET passed_at = coalesce(passed_at, ?) WHERE lesson = ?"
                self._change(lesson, statement, check.created_at)

    def _change(self, lesson: str, statement: str, *values: Any) -> None:
        """The lesson is the statement's last parameter."""
        with transaction(self._db):
            self._db.execute("INSERT OR IGNORE INTO lesson_progress (lesson) VALUES (?)", [lesson])
            self._db.execute(statement, [*values, lesson])
