import pytest

from tests.agent.fixtures import db, server, stocked
from tests.agent.helpers import Lab
from tests.tui.helpers import NARROW, WIDE

__all__ = ["db", "server", "stocked"]


@pytest.fixture(autouse=True)
def _in_the_dark_theme(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture(params=[WIDE, NARROW], ids=["120x36", "80x24"])
def size(request):
    return request.param


@pytest.fixture(params=[pytest.param(WIDE, marks=pytest.mark.slow), NARROW], ids=["120x36", "80x24"])
def tight_size(request):
    """For long tests: the wide layout, which most others cover, is left to the slow suite."""
    return request.param


@pytest.fixture
def lab(db):
    """Makes sessions that have not started."""
    made = []

    def make(rig=None, **settings):
        made.append(Lab(db, rig, **settings))
        return made[-1]

    yield make
    for each in made:
        each.view.close()


@pytest.fixture
def claude(lab, server):
    """Makes sessions whose model is the loopback server."""
    defaults = {"proposer": "claude", "base_url": server.url, "seed": False}
    return lambda rig=None, **settings: lab(rig, **defaults | settings)


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Makes $EDITOR a shell script, whose file is `$1`."""

    def install(script):
        path = tmp_path / "my editor"
        path.write_text(f"#!/bin/sh\nshift\n{script}\n")
        path.chmod(0o755)
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", f"'{path}' --wait")

    return install
