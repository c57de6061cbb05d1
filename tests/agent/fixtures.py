"""Fixtures that the tests of the command line share."""

import shutil
from contextlib import closing

import pytest

from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database
from tests.proposers.server import MessagesServer

KEY = "sk-test-0123456789abcdef"


@pytest.fixture(scope="session")
def stocked(tmp_path_factory):
    path = tmp_path_factory.mktemp("stocked") / "k.db"
    with closing(open_database(path)) as db:
        Memory(db).sync()
    return path


@pytest.fixture
def db(stocked, tmp_path):
    """A database that has the shipped knowledge already, as reading that is the slow part of a test."""
    return shutil.copy(stocked, tmp_path / "k.db")


@pytest.fixture
def server(monkeypatch):
    with MessagesServer() as running:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr("kcopilot.agent.loop.RETRY_SECONDS", (0, 0, 0))
        yield running
