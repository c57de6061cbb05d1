import pytest

from tests.agent.fixtures import db, server, stocked
from tests.agent.helpers import Lab

__all__ = ["db", "server", "stocked"]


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
def claude(lab, server):
    """Makes sessions whose model is the loopback server."""
    defaults = {"proposer": "claude", "base_url": server.url, "seed": False}
    return lambda rig=None, **settings: lab(rig, **defaults | settings)
