"""Dropped links, and what reaches a worker, with stand-ins for ssh and the worker."""

import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from kcopilot.core.errors import SiteLostError, WorkerError
from kcopilot.core.site import SiteOptions
from kcopilot.evaluation import connection
from kcopilot.evaluation.sites import find_sites, link
from tests.sites.helpers import eventually, processes_with, write_files

TASK = {"source": "import helper", "path": None}
DROP = "os.kill(os.getppid(), signal.SIGKILL); sys.exit()"


@pytest.fixture
def remote(stand_in, fake_ssh, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with closing(find_sites(SiteOptions(remote="box"))[0].connect()) as connected:
        yield connected


def once(tmp_path, source):
    flag = f"Path({str(tmp_path / 'flag')!r})"
    return f"if not {flag}.exists():\n    {flag}.touch(); {source}\n"


def test_after_a_drop_the_task_is_opened_as_it_was_and_the_request_repeated(remote, tmp_path):
    write_files(tmp_path, {"project/helper.py": "before"})
    remote.request("open", task=TASK | {"path": str(tmp_path / "project" / "task.py")})
    write_files(tmp_path, {"project/helper.py": "after"})
    stages = []
    read = "result = Path(opened['path']).with_name('helper.py').read_text()"
    assert remote.request("evaluate", stages.append, run=once(tmp_path, DROP) + read) == "before"
    assert stages == ["reconnecting"]
    assert len(list(tmp_path.glob("kcopilot-site-*"))) == 1


def test_a_silent_link_counts_as_dropped(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(link, "BEAT_SECONDS", 0.05)
    remote.request("open", task=TASK)
    monkeypatch.setattr(link, "SILENCE_SECONDS", 0.5)
    stages = []

    def note(stage):
        stages.append(stage)
        monkeypatch.setattr(link, "SILENCE_SECONDS", 60)

    freeze = once(tmp_path, "os.kill(os.getppid(), signal.SIGSTOP); sys.exit()")
    assert remote.request("evaluate", note, run=freeze + "result = 7") == 7
    assert stages == ["reconnecting"]


def test_a_host_that_stays_away_is_lost_with_the_reason(remote, tmp_path):
    remote.request("open", task=TASK)
    (tmp_path / "down").touch()
    stages = []
    with pytest.raises(SiteLostError, match=r"box is lost.*Connection refused"):
        remote.request("evaluate", stages.append, run=DROP)
    assert stages == ["reconnecting"] * len(connection.PAUSES)


def test_a_request_that_always_takes_the_link_down_is_given_up(remote, monkeypatch):
    monkeypatch.setattr(connection, "MOST_REPEATS", 1)
    remote.request("open", task=TASK)
    with pytest.raises(SiteLostError):
        remote.request("evaluate", run=DROP)


def test_a_host_that_comes_back_with_another_toolchain_is_not_used(remote, tmp_path):
    remote.request("open", task=TASK)
    (tmp_path / "version").write_text("2.14")
    with pytest.raises(SiteLostError, match=r"now no GPU, torch 2\.14.*was no GPU, torch 2\.11"):
        remote.request("evaluate", run=once(tmp_path, DROP))


def test_a_workers_own_failure_is_reported_and_not_repeated(remote):
    remote.request("open", task=TASK)
    stages = []
    with pytest.raises(WorkerError, match=r"status 1\. out of luck"):
        remote.request("evaluate", stages.append, run="sys.exit('out of luck')")
    assert not stages


def test_closing_ends_the_wait_for_a_host(remote, tmp_path, monkeypatch):
    remote.request("open", task=TASK)
    monkeypatch.setattr(connection, "PAUSES", (3600,))
    with pytest.raises(WorkerError, match="was stopped"):
        remote.request("evaluate", lambda _: threading.Thread(target=remote.close).start(), run=DROP)


def test_large_messages_pass_and_closing_leaves_nothing(remote, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_MARKER", f"marker{tmp_path}")
    text = f"é\n{link.MARK}" * 200_000
    assert remote.request("evaluate", source=text)["request"]["source"] == text
    assert processes_with(f"marker{tmp_path}") and list(tmp_path.glob("kcopilot-site-*"))
    remote.close()
    assert eventually(lambda: not processes_with(f"marker{tmp_path}"))
    assert not list(tmp_path.glob("kcopilot-site-*"))


def test_the_boxs_own_secrets_do_not_reach_its_worker(remote, monkeypatch):
    for name in ("HF_TOKEN", "TORCH_HUB_TOKEN", "CUDA_LAUNCH_BLOCKING", "CUDA_HOME"):
        monkeypatch.setenv(name, "made-up")
    environment = remote.request("evaluate")["environment"]
    assert [name for name, value in environment.items() if value == "made-up"] == ["CUDA_HOME"]


@pytest.mark.parametrize("remote_host", [None, "box"])
def test_a_path_stays_text(stand_in, fake_ssh, tmp_path, monkeypatch, remote_host):
    monkeypatch.chdir(tmp_path)
    python = Path('-x it\'s "$(touch ran)" `touch ran`; é \\ ! *') / "a=python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    site = find_sites(SiteOptions(remote=remote_host, python=str(python)))[0]
    with closing(site.connect()) as connected:
        assert connected.request("evaluate")["python"] == str(tmp_path / python)
    assert not Path("ran").exists()
