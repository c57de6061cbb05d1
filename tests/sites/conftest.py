import os
import sys

import pytest

from kcopilot.cli.app import execute
from kcopilot.evaluation import connection
from kcopilot.evaluation.sites import bundle
from tests.cli.harness import Result
from tests.sites.helpers import write_files, write_program

# It answers like a worker, in no time. `torch` reads a file, so that a test can change the toolchain.
_STAND_IN = """
import json, os, signal, sys
from pathlib import Path

for request in map(json.loads, sys.stdin):
    result = {"request": request, "environment": dict(os.environ), "python": sys.executable}
    if request["op"] == "open":
        opened = request["task"]
        version = Path(os.environ["TORCH_FOLDER"], "version").read_text()
        result["machine"] = {"source": "estimated", "torch": version, "triton": "3"}
    elif "run" in request:
        exec(request["run"])
    print(json.dumps({"result": result}), flush=True)
"""


@pytest.fixture
def kcopilot(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("KCOPILOT_DB", str(tmp_path / "kcopilot.db"))
    return lambda *arguments: Result(execute(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Sends that script in the worker's place."""
    write_files(tmp_path, {"stand_in/__main__.py": _STAND_IN, "version": "2.11"})
    monkeypatch.setenv("TORCH_FOLDER", str(tmp_path))
    monkeypatch.setattr(bundle, "_WORKER", tmp_path / "stand_in")
    monkeypatch.setattr(connection, "PAUSES", (0, 0, 0))
    bundle.bundle.cache_clear()
    yield
    bundle.bundle.cache_clear()


@pytest.fixture
def fake_ssh(tmp_path, monkeypatch):
    """It runs the command in a shell here, unless the file `down` exists."""
    write_program(
        tmp_path / "bin" / "ssh",
        f"""test -e {tmp_path}/down && echo 'ssh: connect to host box: Connection refused' >&2 && exit 255
        while [ $# -gt 1 ]; do shift; done
        echo Welcome; printf 'no line break'
        exec sh -c "$1" """,
    )
    path = [str(tmp_path / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(path))
