import pytest

from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database
from tests.memory.helpers import add_skills


@pytest.fixture
def db_path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def memory(db_path):
    db = open_database(db_path)
    yield Memory(db)
    db.close()


@pytest.fixture
def skilled(memory):
    """Four ungated skills, with the priors of `helpers.PRIORS`."""
    add_skills(memory)
    return memory
