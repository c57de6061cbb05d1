"""The ways to start an interpreter whose stdin and stdout are ours: here, or over ssh."""

import os
import re
import shutil
import sys
from abc import ABC, abstractmethod

from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.evaluation.connection import LinkDownError, UnusableSiteError, worker_environment
from kcopilot.evaluation.sites.bundle import BOOT_COMMAND
from kcopilot.evaluation.sites.pipes import Pipe, ProcessPipe

_HOST = re.compile(r"(ssh://)?(\w[\w.+@-]*@)?[\w\[:][\w.:%+\[\]-]*")
_SSH_OPTIONS = (
    "BatchMode=yes",  # A prompt would be drawn over the screen.
    "ConnectTimeout=15",
    "ServerAliveInterval=10",
    "ServerAliveCountMax=3",
    # What suits a login in the user's config must not apply: model-written code runs there.
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "ControlMaster=no",  # A master that is open is used, but none is left behind.
)
_SSH_FAILED = 255
_NOT_STARTED = (126, 127)
_SSH_REMEDIES = {
    "Host key verification failed": "Run `ssh {host}` once, to check its key and accept it.",
    "Permission denied": "No password can be asked for: run `ssh-copy-id {host}`, or `ssh-add` your key.",
    "Could not resolve": "Check the name, or give it a Host entry in ~/.ssh/config.",
}


class Route(ABC):
    place: str
    """The machine, as messages name it."""
    is_far = True
    """Whether its files are not ours, and the link to it can drop."""

    @abstractmethod
    def open(self) -> Pipe:
        """To an interpreter that runs BOOT_COMMAND. It does not wait for the network."""

    @abstractmethod
    def failure(self, status: int, last_words: str) -> KcopilotError:
        """Why the pipe ended before the supervisor had answered."""


class LocalRoute(Route):
    place = "this machine"
    is_far = False

    def __init__(self, python: str | None) -> None:
        self._python = sys.executable if python is None else _find_python(python)

    def open(self) -> Pipe:
        if sys.platform != "linux":
            raise UnusableSiteError(
                "Kernels can be evaluated only on Linux, where Triton runs.",
                "Name a Linux machine with --remote HOST.",
            )
        try:
            return ProcessPipe([self._python, "-c", BOOT_COMMAND], worker_environment(os.environ))
        except OSError as error:
            raise self.failure(1, error.strerror or "") from None

    def failure(self, status: int, last_words: str) -> KcopilotError:
        return UnusableSiteError(
            f"{self._python} did not start the worker: {last_line(last_words, status)}",
            "Name a working Python with --python.",
        )


class SshRoute(Route):
    def __init__(self, host: str, python: str | None) -> None:
        # ssh itself pastes the name into shell commands: those of ProxyCommand, ProxyJump and Match exec.
        if not _HOST.fullmatch(host):
            raise UserError(
                f"{host[:200]!r} is not a host.",
                "Give --remote a name from ~/.ssh/config, HOST, USER@HOST or ssh://USER@HOST:PORT.",
            )
        self.place, self._python = host, check_printable(python or "python3")

    def open(self) -> Pipe:
        ssh = shutil.which("ssh")
        if ssh is None:
            raise UserError("--remote needs ssh, which is not on the PATH.", "Install OpenSSH's client.")
        line = f"exec {_as_program(self._python)} -c {_quoted(BOOT_COMMAND)}"
        # The ssh of a jump host does not inherit BatchMode. It has no terminal, and must open no window.
        return ProcessPipe(
            [ssh, "-T", *(f"-o{option}" for option in _SSH_OPTIONS), "--", self.place, line],
            carrier_environment() | {"SSH_ASKPASS_REQUIRE": "never"},
        )

    def failure(self, status: int, last_words: str) -> KcopilotError:
        why = last_line(last_words, status)
        if status == _SSH_FAILED or status < 0:
            remedies = (remedy for sign, remedy in _SSH_REMEDIES.items() if sign in last_words)
            remedy = next(remedies, "Check that it is running, and that `ssh {host}` logs in.")
            return LinkDownError(f"{self.place} cannot be reached: {why}", remedy.format(host=self.place))
        if status in _NOT_STARTED:
            why = "there is no such program."
        return UnusableSiteError(
            f"On {self.place}, {self._python} did not start the worker: {why}",
            "Give --python the full path that `which python` prints there; ssh activates no environment.",
        )


def carrier_environment() -> dict[str, str]:
    """For ssh and Ray, which may need any variable to get through, and can be told to send them on."""
    return {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC_")}


def last_line(words: str, status: int) -> str:
    lines = words.strip().splitlines()
    return f"{lines[-1].strip().rstrip('.')[:300]}." if lines else f"it ended with status {status}."


def check_printable(python: str) -> str:
    if not python.isprintable():
        raise UserError(f"--python {python[:200]!r} holds a control character.", "Give a plain path.")
    return python


def _find_python(name: str) -> str:
    found = shutil.which(os.path.expanduser(check_printable(name)))
    if found is None:
        raise UserError(
            f"There is no program at {name}.", "Give --python an interpreter, such as .venv/bin/python."
        )
    return os.path.abspath(found)  # Not resolved: a virtual environment's python is a link.


def _as_program(path: str) -> str:
    if path.startswith("~/"):
        return f"~/{_quoted(path[2:])}"
    return _quoted(f"./{path}" if path.startswith("-") else path)


def _quoted(text: str) -> str:
    """One word in any login shell. Between single quotes, fish still reads backslashes and csh `!`."""
    return "'" + re.sub(r"['\\!]", lambda match: f"'\\{match[0]}'", text) + "'"
