"""The sites of a Ray cluster. Ray itself runs in `ray_relay`, one process for each cluster."""

import atexit
import contextlib
import functools
import importlib.util
import json
import re
import shutil
import socket
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.evaluation.connection import LinkDownError
from kcopilot.evaluation.sites.bundle import BOOT_COMMAND
from kcopilot.evaluation.sites.link import MARK, STARTUP_SECONDS
from kcopilot.evaluation.sites.pipes import Pipe, ProcessPipe
from kcopilot.evaluation.sites.routes import Route, carrier_environment, check_printable, last_line
from kcopilot.evaluation.sites.site import Site

_RELAY = Path(__file__).with_name("ray_relay.py")
_ADDRESS = re.compile(r"auto|(ray://)?(\w[\w.-]*|\[[0-9a-fA-F:]+\]):[0-9]{1,5}")
_CONNECT_SECONDS = 15.0
_REMEDY = "Check it with `ray status`. From a machine that is not one of its nodes, use ray://HOST:10001."


def cluster_sites(address: str, python: str | None) -> list[Site]:
    """One for each GPU; in a cluster with none, one for each node that takes work."""
    python = python and check_printable(python)
    nodes = sorted(_living_nodes(address), key=lambda node: (node["host"], node["id"]))
    has_gpus = any(node["gpus"] for node in nodes)
    sites = []
    for node in nodes:
        place = f"{node['host']} ({node['id'][:6]})"
        for gpu in range(node["gpus"]) if has_gpus else [None] * bool(node["cpus"]):
            route = RayRoute(place, _relay(address), node=node["id"], gpu=gpu, python=python)
            sites.append(Site(f"{place} GPU {gpu}" if has_gpus else place, route, has_gpu=has_gpus))
    if not sites:
        raise UserError(f"The Ray cluster at {address} has no node that takes work.", "Start a worker node.")
    return sites


class _Relay:
    """It takes each job on a socket in a private folder, and ends when this process does."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._lock = threading.Lock()
        self._running: tuple[ProcessPipe, str] | None = None

    def open(self, **job: Any) -> "_SocketPipe":
        with self._lock:
            if self._running is None or not self._running[0].is_running:
                self._running = self._start()
            process, path = self._running
        connected = socket.socket(socket.AF_UNIX)
        with contextlib.suppress(OSError):  # Had it just died, the pipe would read as ended.
            connected.connect(path)
            connected.sendall(json.dumps(job).encode() + b"\n")
        return _SocketPipe(connected, process)

    def _start(self) -> tuple[ProcessPipe, str]:
        folder = tempfile.mkdtemp(prefix="kcopilot-ray-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        with socket.create_server(f"{folder}/relay", family=socket.AF_UNIX) as door:
            arguments = [self._address, str(door.fileno()), MARK, BOOT_COMMAND]
            environment = carrier_environment() | {"RAY_USAGE_STATS_ENABLED": "0"}
            command = [sys.executable, "-P", str(_RELAY), *arguments]
            return ProcessPipe(command, environment, inherits=(door.fileno(),)), door.getsockname()


_relay = functools.cache(_Relay)


class _SocketPipe:
    status = 1

    def __init__(self, connected: socket.socket, relay: ProcessPipe) -> None:
        self._socket, self.relay = connected, relay
        self._ended = threading.Event()

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def stop_sending(self) -> None:
        self._socket.shutdown(socket.SHUT_WR)

    def receive(self) -> bytes:
        data = b""
        with contextlib.suppress(OSError):
            data = self._socket.recv(2**16)
        if not data:
            self._ended.set()
        return data

    def end(self, patience: float) -> str:
        self._ended.wait(patience)
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        return self.relay.last_words()


class RayRoute(Route):
    def __init__(self, place: str, relay: _Relay, **job: Any) -> None:
        self.place, self._relay, self._job = place, relay, job

    def open(self) -> Pipe:
        return self._relay.open(**self._job)

    def failure(self, status: int, last_words: str) -> KcopilotError:
        return LinkDownError(f"{self.place} cannot be reached: {last_line(last_words, status)}", _REMEDY)


def _living_nodes(address: str) -> list[dict[str, Any]]:
    if not _ADDRESS.fullmatch(address):
        raise UserError(
            f"{address[:200]!r} is not the address of a Ray cluster.",
            "Give --ray HOST:PORT, ray://HOST:PORT or auto.",
        )
    if importlib.util.find_spec("ray") is None:
        raise UserError(
            "--ray needs Ray, which is not installed.",
            "Install kcopilot with its `ray` extra, at the cluster's version of Ray.",
        )
    try:
        if address != "auto":
            # Ray would go on trying a closed port for minutes.
            parts = urlsplit(f"//{address.removeprefix('ray://')}")
            socket.create_connection((parts.hostname, parts.port or 0), _CONNECT_SECONDS).close()
        return _ask_for_nodes(_relay(address).open())
    except (OSError, ValueError) as error:
        why = last_line(getattr(error, "strerror", None) or str(error), 1)
        raise UserError(f"The Ray cluster at {address} cannot be reached: {why}", _REMEDY) from None


def _ask_for_nodes(pipe: _SocketPipe) -> list[dict[str, Any]]:
    limit = threading.Timer(STARTUP_SECONDS, pipe.relay.end, [0])
    limit.daemon = True
    limit.start()
    answer = b"".join(iter(pipe.receive, b"")).decode().partition(MARK)[2]
    limit.cancel()
    match json.loads(answer or "null"):
        case {"result": nodes}:
            return list(nodes)
        case {"down": [cause, _]}:
            raise ConnectionError(cause)
    raise ConnectionError(pipe.end(0).strip() or f"it did not answer for {STARTUP_SECONDS:g} s")
