import sqlite3
from contextlib import closing

import pytest

from kcopilot.worker.doctor import read_nsight
from tests.sites.helpers import make_python, versions


def by_check(result):
    findings = result.json["findings"]
    assert all((finding["remedy"] is None) == (finding["status"] == "ok") for finding in findings)
    return {finding["check"]: finding for finding in findings}


@pytest.mark.slow
def test_this_machine_is_ready(kcopilot):
    result = kcopilot("doctor", "--json")
    found = by_check(result)
    assert (result.status, result.json["ready"]) == (0, True)
    assert {"gpu", "driver", "torch", "triton", "nvrtc", "ncu", "credentials", "database"} <= set(found)


def test_every_fault_is_listed_and_no_key_shown(kcopilot, tmp_path, fake_ssh, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-secret")
    python = make_python(tmp_path / "[env]", versions(torch=None, triton="2.1.0"))
    flags = ("--remote", "box", "--python", python)
    result = kcopilot("doctor", *flags, "--json")
    found = by_check(result)
    assert (result.status, result.json["ready"]) == (1, False)
    assert [found[name]["status"] for name in ("python", "torch", "triton")] == ["ok", "problem", "problem"]
    assert found["torch"]["site"].startswith("box") and found["database"]["site"] is None
    assert "ANTHROPIC_API_KEY" in found["credentials"]["detail"] and "made-up" not in result.out
    assert not (tmp_path / "kcopilot.db").exists()
    shown = kcopilot("doctor", *flags).out
    assert "problem  triton" in shown and "Not ready" in shown


def test_the_rest_is_checked_when_the_host_is_away(kcopilot, tmp_path, fake_ssh):
    (tmp_path / "down").touch()
    with closing(sqlite3.connect(tmp_path / "kcopilot.db")) as foreign:
        foreign.execute("CREATE TABLE theirs (x)")
    found = by_check(kcopilot("doctor", "--remote", "box", "--json"))
    assert "box cannot be reached" in found["worker"]["detail"]
    assert "another program's" in found["database"]["detail"]
    assert found["credentials"]["status"] == "warning"


def test_nsight_computes_answers():
    refused = read_nsight("ncu", 1, "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission")
    assert "NVreg_RestrictProfilingToAdminUsers" in refused["remedy"]
    assert read_nsight("ncu", 0, "==ERROR== Too old a driver.")["detail"] == "Too old a driver."
    assert read_nsight("ncu", 0, "==PROF== Disconnected")["status"] == "ok"
