"""An installed kcopilot works away from the checkout. Dependencies are borrowed from this environment."""

import json
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.cli.harness import ROOT

pytestmark = pytest.mark.slow
SOURCES = ("kcopilot", "prompts", "knowledge", "pyproject.toml", "README.md", "LICENSE", ".gitignore")


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """A copy of the working tree, so that uncommitted changes are what is tested."""
    copy = tmp_path / "checkout"
    copy.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, copy / name)
    return copy


def as_wheel(checkout):
    call(sys.executable, "-m", "build", "--outdir", checkout.parent, cwd=checkout)
    return next(checkout.parent.glob("*.whl"))


def as_git_url(checkout):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        call("git", *command, cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_it_runs_once_installed(checkout, tmp_path, package):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python, script = home / "bin/python", home / "bin/kcopilot"
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        package(checkout),
        cwd=tmp_path,
    )
    shutil.rmtree(checkout)
    # A folder named in a .pth file comes last and has its own .pth files ignored: no checkout shows through.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    assert str(home) in call(python, "-c", "import kcopilot; print(kcopilot.__file__)", cwd=elsewhere)

    run = ("run", "swiglu", "--proposer", "external", "--no-ncu", "--out", "best.py")
    result = json.loads(call(script, "--db", "k.db", "--json", *run, cwd=elsewhere))
    assert (result["status"], result["best"]["attempt"]) == ("waiting", 1)
    assert "@triton.jit" in (elsewhere / "best.py").read_text()
    call(script, "--db", "k.db", "memory", "pin", "cache-hints", cwd=elsewhere)
    prompt = json.loads(call(script, "--db", "k.db", "--json", "prompt", 1, cwd=elsewhere))
    assert "cache-hints" in prompt["included"]
