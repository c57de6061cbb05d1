"""Each mistake in naming a machine gets one message, with a remedy."""

import importlib.util
import sys

import pytest

from tests.evaluation.helpers import VERDICTS
from tests.sites.helpers import make_python, unused_port, versions, write_program

CHECK = ("check", VERDICTS / "tasks" / "leaky_relu.py", VERDICTS / "candidates" / "ok_odd_sizes.py")


def message(result):
    cause, remedy = result.err.splitlines()
    assert result.status == 2 and not result.out
    return f"{cause} {remedy}"


@pytest.mark.parametrize(
    ("packages", "said"),
    [
        (versions(torch=None), "has no torch. Run"),
        (versions(numpy=None), "has no NumPy"),
        (versions(triton=None), "has no Triton. Run"),
        (versions(triton="3.1.0"), "has Triton 3.1.0, and the worker needs 3.6 or newer"),
        (versions(torch="2.9.1+cu128"), "has torch 2.9.1+cu128, and the worker needs 2.11 or newer"),
        (
            versions() | {"torch/__init__.py": "raise ImportError('libcudnn.so.9: cannot open')"},
            "cannot load torch and Triton: libcudnn.so.9",
        ),
    ],
)
def test_a_python_that_lacks_something(kcopilot, tmp_path, packages, said):
    python = make_python(tmp_path / "env", packages)
    assert f"{python} {said}" in message(kcopilot(*CHECK, "--python", python))


def test_a_bench_blames_the_python_and_not_its_tasks(kcopilot, tmp_path):
    python = make_python(tmp_path / "env", {})
    result = kcopilot("bench", VERDICTS / "tasks", "--python", python, "--out", tmp_path / "out")
    assert (result.status, result.err.count("has no torch")) == (2, 1)


def test_the_message_names_the_host(kcopilot, tmp_path, fake_ssh):
    python = make_python(tmp_path / "env", {})
    assert f"On box, {python} has no torch" in message(
        kcopilot(*CHECK, "--remote", "box", "--python", python)
    )


def test_too_old_a_python(kcopilot, tmp_path):
    pretend = "import sys; sys.version_info, sys.version = (3, 8, 10), '3.8.10 (default)'\n"
    python = make_python(tmp_path / "env", {"old.pth": pretend})
    assert "is Python 3.8.10, and the worker needs 3.11" in message(kcopilot(*CHECK, "--python", python))


def test_a_program_that_is_no_python(kcopilot, tmp_path):
    program = write_program(tmp_path / "tool", "echo unknown option >&2; exit 3")
    assert "did not start the worker: unknown option." in message(kcopilot(*CHECK, "--python", program))


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--python", "no/such python"], "There is no program at no/such python."),
        (["--remote", "box", "--python", "/no/such python"], "On box, /no/such python did not start"),
        (["--remote", "box", "--python", "a\nb"], "control character"),
        (["--device", "first"], "names no GPUs"),
        (["--device", "99"], "There is no GPU 99 on this machine"),
        (["--remote", "box", "--device", "99"], "There is no GPU 99 on box"),
        (["--ray", "auto", "--remote", "box"], "does not combine"),
        (["--ray", "local"], "is not the address of a Ray cluster"),
    ],
)
def test_a_mistaken_flag(kcopilot, fake_ssh, flags, said):
    assert said in message(kcopilot(*CHECK, *flags))


@pytest.mark.parametrize(
    "host",
    [
        "my box",
        "box; touch ran",
        "$(touch ran)",
        "`touch ran`",
        "-oProxyCommand=touch ran",
        "a@-b",
        "box\n",
        "",
    ],
)
def test_a_host_stays_text(kcopilot, fake_ssh, tmp_path, monkeypatch, host):
    monkeypatch.chdir(tmp_path)
    assert f"{host!r} is not a host" in message(kcopilot(*CHECK, f"--remote={host}"))
    assert not (tmp_path / "ran").exists()


def test_a_ray_cluster_that_is_not_there(kcopilot):
    if importlib.util.find_spec("ray") is None:
        pytest.skip("needs the ray extra")
    address = f"127.0.0.1:{unused_port()}"
    assert f"{address} cannot be reached: Connection refused" in message(kcopilot(*CHECK, "--ray", address))


def test_ray_that_is_not_installed(kcopilot, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert "`ray` extra" in message(kcopilot(*CHECK, "--ray", f"127.0.0.1:{unused_port()}"))


def test_a_mac_is_pointed_to_remote(kcopilot, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "--remote HOST" in message(kcopilot(*CHECK))
