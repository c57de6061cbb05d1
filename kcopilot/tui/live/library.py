"""What the picker lists and opens. It runs off the UI thread, and so do its slower imports."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kcopilot.agent import LeaseHeldError, list_sessions, reopen_session, start_session
from kcopilot.core.session import SessionSummary
from kcopilot.core.settings import Settings
from kcopilot.evaluation import tasks

SESSION_SUFFIX = ".kcsession"
_FIRST_EXAMPLE = "rmsnorm"


class LessonRow(NamedTuple):
    id: str
    title: str
    summary: str
    status: str
    recording: Path | None = None


def examples() -> list[tuple[str, str]]:
    return sorted(tasks.examples().items(), key=lambda example: example[0] != _FIRST_EXAMPLE)


def sessions(database: Path) -> list[SessionSummary]:
    return list_sessions(database)[::-1]


def lessons(database: Path) -> list[LessonRow]:
    """The course, and then the sessions that ship to be replayed."""
    from kcopilot import learn
    from kcopilot.agent.replay import recordings

    statuses = learn.statuses(database)
    rows = [
        LessonRow(each.id, f"{each.number:>2} {each.title}", each.summary, statuses.get(each.id, ""))
        for each in learn.lessons()
    ]
    about = "A recorded session, to step through."
    return rows + [LessonRow(str(path), f" ▸ {name}", about, "", path) for name, path in recordings().items()]


def proposer(settings: Settings) -> str:
    from kcopilot.proposers.roster import choose_proposer

    return str(choose_proposer(settings)["why"])


def start(settings: Settings, task: str) -> int:
    return start_session(settings, tasks.load_task(task))


def reopen(database: Path, session: int) -> int:
    """One that another process runs is watched as it is."""
    with suppress(LeaseHeldError):
        reopen_session(database, session)
    return session


def open_file(database: Path, path: Path) -> int:
    from kcopilot.agent.replay import open_session_file

    return open_session_file(database, Path(os.path.expanduser(path)))
