from functools import partial

import pytest

from kcopilot.agent import Driver
from kcopilot.cli.app import execute
from tests.agent.fixtures import db, server, stocked
from tests.agent.helpers import SWISH, Rig
from tests.cli.harness import Result

__all__ = ["db", "server", "stocked"]


@pytest.fixture
def task(tmp_path):
    path = tmp_path / "swish [é].py"
    path.write_text(SWISH.source)
    return path


@pytest.fixture
def kcopilot(db, capsys, monkeypatch):
    """Runs a command line in this process, on the test's database."""
    monkeypatch.setenv("KCOPILOT_DB", str(db))

    def run(*arguments):
        status = execute(list(map(str, arguments)))
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def rig(monkeypatch):
    """Puts the stand-in in the evaluator's place."""
    stand_in = Rig()
    monkeypatch.setattr("kcopilot.cli.headless.Driver", partial(Driver, evaluator=stand_in))
    return stand_in
