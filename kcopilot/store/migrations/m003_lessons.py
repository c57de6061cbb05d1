"""The course: where the learner stands in each lesson, and the latest check of each of its kernels."""

from sqlite_utils import Database

_STATEMENTS = [
    """CREATE TABLE lesson_progress (
        lesson TEXT PRIMARY KEY,
        hints INTEGER NOT NULL DEFAULT 0,
        solution_seen INTEGER NOT NULL DEFAULT 0,
        passed_at REAL,
        draft TEXT                           -- null while it is the starter
    )""",
    """CREATE TABLE lesson_answers (
        lesson TEXT NOT NULL REFERENCES lesson_progress (lesson),
        question TEXT NOT NULL,
        answer TEXT NOT NULL,
        PRIMARY KEY (lesson, question)
    )""",
    """CREATE TABLE lesson_checks (
        lesson TEXT NOT NULL REFERENCES lesson_progress (lesson),
        kernel TEXT NOT NULL,                -- starter, yours or solution
        data TEXT NOT NULL,
        PRIMARY KEY (lesson, kernel)
    )""",
]


def migrate(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
