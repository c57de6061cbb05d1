"""Numbered migrations. `PRAGMA user_version` counts those applied. Append; never edit a released one."""

from collections.abc import Callable

from sqlite_utils import Database

from kcopilot.store.migrations import m001_sessions, m002_memory, m003_lessons, m004_ways

MIGRATIONS: list[Callable[[Database], None]] = [
    m001_sessions.migrate,
    m002_memory.migrate,
    m003_lessons.migrate,
    m004_ways.migrate,
]
