import functools
from types import SimpleNamespace

import pytest

from kcopilot.bench import arms
from kcopilot.cli.app import execute
from tests.bench.fakes import Farm, write_suite

_make_stock = functools.cache(arms.make_stock)


@pytest.fixture
def farm(monkeypatch):
    farm = Farm()
    monkeypatch.setattr("kcopilot.bench.pool.Evaluator", farm)
    monkeypatch.setattr("kcopilot.evaluation.sites.find_sites", farm.sites)
    monkeypatch.setattr("kcopilot.bench.tenant.HANDOVER_SECONDS", 0)
    # Reading the shipped knowledge is the slow part of a test.
    for module in ("arms", "run", "experiment.trial"):
        monkeypatch.setattr(f"kcopilot.bench.{module}.make_stock", _make_stock)
    return farm


@pytest.fixture
def suite(tmp_path):
    return write_suite(tmp_path / "suite", "level1/1_a", "level1/2_b", "level2/1_c")


@pytest.fixture
def command(farm, tmp_path, capsys):
    def run(*arguments):
        status = execute([*map(str, arguments), "--db", str(tmp_path / "own.db")])
        output = capsys.readouterr()
        return SimpleNamespace(status=status, out=output.out, err=output.err)

    return run


@pytest.fixture
def bench(command, suite, tmp_path):
    """Runs `kcopilot bench` on the suite, one step a task unless told otherwise."""
    return lambda *flags: command("bench", suite, "--out", tmp_path / "run", "--steps", 1, "--json", *flags)
