"""Against a real sshd on loopback, whose Python has torch and Triton but no kcopilot."""

import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from kcopilot.core.site import SiteOptions
from kcopilot.evaluation.sites import find_sites, link
from tests.cli.harness import ROOT, finish, spawn
from tests.sites.box import SSH, SSHD, Box
from tests.sites.helpers import eventually, make_python, processes_with, rows, write_files

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not (SSH and SSHD), reason="needs ssh and sshd")]

PROJECT = {
    "my tasks/task.py": """
import torch
from layers.gates import gate
from sizes import ROWS

IMPORT_PATHS = ["../src"]

class Model(torch.nn.Module):
    def forward(self, x):
        return torch.softmax(gate(x), -1)

def get_inputs():
    return [torch.randn(ROWS, 1000)]

def get_init_inputs():
    return []
""",
    "my tasks/sizes.py": "ROWS = 64",
    "my tasks/.env": "made-up-secret",
    "src/layers/gates.py": "def gate(x):\n    return x * x.sigmoid()",
}
# A Mac has neither, and the client must not need them.
AS_A_MAC = """
import sys
import kcopilot.cli.app, kcopilot.agent
sys.platform = "darwin"
assert not {"torch", "triton"} & set(sys.modules)
sys.modules.update(torch=None, triton=None)
sys.exit(kcopilot.cli.app.execute(sys.argv[1:]))
"""


@pytest.fixture
def box(tmp_path_factory, monkeypatch):
    with closing(Box(tmp_path_factory.mktemp("box"))) as started:
        monkeypatch.setenv("PATH", f"{started.folder / 'bin'}:{os.environ['PATH']}")
        yield started


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    found = make_python(tmp_path_factory.mktemp("python") / "it's $(a) `venv`; é")
    assert subprocess.run([found, "-Ic", "import kcopilot"], capture_output=True).returncode == 1
    return found


def test_a_session_finishes_although_the_connection_is_cut(box, python, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-secret")
    write_files(tmp_path, PROJECT)
    db = tmp_path / "kcopilot.db"
    flags = [
        "--remote",
        "box",
        "--python",
        python,
        "--db",
        db,
        "--proposer",
        "builtin",
        "--steps",
        "2",
        "--json",
    ]
    with subprocess.Popen(
        [sys.executable, "-c", AS_A_MAC, "run", tmp_path / "my tasks" / "task.py", *flags],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as client:
        building = "SELECT 1 FROM events WHERE kind = 'stage' AND text = 'build' AND attempt = 1"
        eventually(lambda: rows(db, building) or client.poll() is not None)
        box.cable.freeze()  # The verdict must not slip through while the box is looked at.
        on_the_box = {path.name for path in (box.folder / "tmp").glob("*/mirror/**/*") if path.is_file()}
        with_the_key = set(processes_with("made-up-secret")) & set(processes_with(box.marker))
        box.cable.cut()
        result = finish(client)

    assert result.status == 0, result.err
    assert (on_the_box, with_the_key) == ({"task.py", "sizes.py", "gates.py"}, set())
    assert (result.json["status"], result.json["attempts"]) == ("finished", 2)
    assert rows(db, "SELECT attempt FROM events WHERE text = 'reconnecting'") == [(1,)]
    assert "reconnecting" in result.err.lower()
    assert rows(db, "SELECT attempt, verdict FROM evaluations") == [(1, "correct"), (2, "correct")]
    assert rows(db, "SELECT attempt FROM events WHERE kind = 'verdict'") == [(1,), (2,)]
    assert eventually(box.is_clean)


@pytest.mark.parametrize("how", ["freeze", "reset"])
def test_the_worker_of_a_dead_link_ends_before_the_next_starts(box, stand_in, monkeypatch, how):
    monkeypatch.setattr(link, "SILENCE_SECONDS", 3600)  # The box would wait for hours by itself.
    stages = []

    def note(stage):
        stages.append(stage)
        monkeypatch.setattr(link, "SILENCE_SECONDS", 3600)

    with closing(find_sites(SiteOptions(remote="box", python=sys.executable))[0].connect()) as connected:
        first = connected.request("evaluate", run="result = os.getpid()")
        getattr(box.cable, how)()
        monkeypatch.setattr(link, "SILENCE_SECONDS", 1)
        assert first in processes_with(box.marker)
        assert connected.request("evaluate", note, run=f"result = os.path.exists('/proc/{first}')") is False
    assert stages == ["reconnecting"]
    assert eventually(box.is_clean)


def test_the_box_cleans_up_after_a_client_that_falls_silent(box, stand_in, monkeypatch):
    monkeypatch.setattr(link, "BEAT_SECONDS", 0.2)
    monkeypatch.setattr(link, "SILENCE_SECONDS", 3)
    with closing(find_sites(SiteOptions(remote="box", python=sys.executable))[0].connect()) as connected:
        connected.request("evaluate")
        box.cable.freeze()
        assert not box.is_clean()
        assert eventually(box.is_clean)
        box.cable.cut()


def test_a_killed_client_leaves_nothing_on_the_box(box, python, tmp_path):
    write_files(tmp_path, {"hang.py": f"open({str(tmp_path / 'running')!r}, 'w')\nwhile True: pass"})
    client = spawn("check", "softmax", tmp_path / "hang.py", "--remote", "box", "--python", python)
    assert eventually((tmp_path / "running").exists)
    client.send_signal(signal.SIGKILL)
    finish(client)
    assert eventually(box.is_clean)


def test_the_doctor_goes_through_a_jump_host(box, python, kcopilot):
    result = kcopilot("doctor", "--remote", "jumped", "--python", python, "--json")
    assert result.status == 0, result.out
    found = result.json["findings"][0]
    assert found["site"].startswith("jumped") and str(python) in found["detail"]
    assert eventually(box.is_clean)


def test_a_login_that_is_open_stands_in_for_a_prompt(box, stand_in):
    with subprocess.Popen(
        ["ssh", "-N", "-i", box.folder / "user", "keyless"], stdin=subprocess.DEVNULL
    ) as login:
        try:
            assert eventually((box.folder / "master").exists)
            with closing(
                find_sites(SiteOptions(remote="keyless", python=sys.executable))[0].connect()
            ) as connected:
                assert connected.request("evaluate", run="result = 7") == 7
            assert eventually(box.is_clean)
        finally:
            login.terminate()


@pytest.mark.parametrize(
    ("host", "cause", "remedy"),
    [
        ("closed", "Connection refused", "`ssh closed` logs in"),
        ("stranger", "Host key verification failed", "Run `ssh stranger` once"),
        ("keyless", "Permission denied", "ssh-copy-id keyless"),
    ],
)
def test_a_host_that_cannot_be_reached_gets_one_message(box, kcopilot, host, cause, remedy):
    result = kcopilot("run", "softmax", "--remote", host)
    assert result.status == 2
    assert result.err.count(cause) == 1 and result.err.count(remedy) == 1
    assert f"Error: {host} cannot be reached" in result.err
    assert kcopilot("sessions", "--json").json == []
