import shutil
from contextlib import closing

import pytest

from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database
from tests.agent.helpers import Lab
from tests.proposers.server import MessagesServer

KEY = "sk-test-0123456789abcdef"


@pytest.fixture(scope="session")
def _stocked(tmp_path_factory):
    path = tmp_path_factory.mktemp("stocked") / "k.db"
    with closing(open_database(path)) as db:
        Memory(db).sync()
    return path


@pytest.fixture
def db(_stocked, tmp_path):
    """A database that has the shipped knowledge already, as reading that is the slow part of a test."""
    return shutil.copy(_stocked, tmp_path / "k.db")


@pytest.fixture
def lab(db):
    """Makes sessions in one database."""
    made = []

    def make(rig=None, **settings):
        made.append(Lab(db, rig, **settings))
        return made[-1]

    yield make
    for each in made:
        each.view.close()


@pytest.fixture
def external(lab):
    """Makes external sessions that wait on their first prompt."""

    def make(rig=None, **settings):
        made = lab(rig, **{"proposer": "external", "seed": False} | settings)
        made.run()
        return made

    return make


@pytest.fixture
def server(monkeypatch):
    with MessagesServer() as running:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr("kcopilot.agent.loop.RETRY_SECONDS", (0, 0, 0))
        yield running


@pytest.fixture
def claude(lab, server):
    """Makes sessions whose model is the loopback server."""
    defaults = {"proposer": "claude", "base_url": server.url, "seed": False}
    return lambda rig=None, **settings: lab(rig, **defaults | settings)
