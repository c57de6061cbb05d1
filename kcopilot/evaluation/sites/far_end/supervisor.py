"""Starts the worker, relays its JSON lines, and ends it when the client hangs up or falls silent."""

import base64
import contextlib
import json
import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from . import gpus, succession

_EXIT_SECONDS = 2.0
_LOG_TAIL = 4096


class Supervisor:
    def __init__(
        self,
        folder: str,
        mark: str,
        passed: str,
        device: str | None,
        beat: float,
        patience: float | None,
        replaces: str | None,
    ) -> None:
        """`mark` starts each line sent, to tell it from a shell's noise. `passed` matches variables."""
        self._folder, self._mark, self._device = Path(folder), mark.encode(), device
        self._beat, self._patience, self._replaces = beat, patience, replaces
        self._environment = {name: value for name, value in os.environ.items() if re.fullmatch(passed, name)}
        self._requests: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._sending = threading.Lock()
        self._done = threading.Event()
        self._heard = time.monotonic()
        self._worker: subprocess.Popen[bytes] | None = None

    def run(self) -> None:
        succession.occupy(self._folder)
        if self._replaces is not None:
            succession.replace(self._folder.with_name(self._replaces))
        self._heard = time.monotonic()
        self._send({"hello": self._folder.name})
        # A dead link or a busy worker can block any of these, so none of them keeps the time.
        for job in (self._listen, self._serve, self._keep_beating):
            self._in_background(job)
        try:
            while not self._done.wait(self._beat) and not succession.is_replaced(self._folder):
                if self._patience is not None and time.monotonic() - self._heard > self._patience:
                    break
        finally:
            self._end_worker()

    def _in_background(self, job: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                job()
            except Exception:
                with contextlib.suppress(OSError):
                    self._send({"worker_error": traceback.format_exc()})
            finally:
                self._done.set()

        threading.Thread(target=guarded, daemon=True).start()

    def _listen(self) -> None:
        for line in sys.stdin:
            self._heard = time.monotonic()
            if line.strip():
                self._requests.put(line)

    def _keep_beating(self) -> None:
        while not self._done.wait(self._beat):
            self._send({"beat": None})

    def _serve(self) -> None:
        while True:
            line = self._requests.get()
            match json.loads(line):
                case {"op": "gpus"}:
                    self._send({"result": gpus.visible()})
                case {"op": "gpu_reading"}:
                    self._send({"gpu_reading": gpus.reading(self._device)})
                case {"op": "mirror", "files": files}:
                    self._send({"result": self._mirror(files)})
                case {"op": op}:
                    worker = self._worker or self._start_worker(["--doctor"] if op == "doctor" else [])
                    assert worker.stdin is not None
                    with contextlib.suppress(OSError, ValueError):  # `_relay` reports a worker that is gone.
                        data = line.encode()
                        while data:
                            data = data[worker.stdin.write(data) :]

    def _mirror(self, files: dict[str, str]) -> str:
        """Writes the client's files under a new root, each at its absolute path, and returns the root."""
        root = self._folder / "mirror"
        for name, content in files.items():
            path = root / name.lstrip("/")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(content))
        return str(root)

    def _start_worker(self, arguments: list[str]) -> "subprocess.Popen[bytes]":
        cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "kcopilot")
        self._environment.setdefault("TRITON_CACHE_DIR", str(cache / "triton"))
        self._environment.setdefault("TORCHINDUCTOR_CACHE_DIR", str(cache / "inductor"))
        # The environment was never activated, and `load_inline` looks for its ninja.
        search_path = self._environment.get("PATH") or os.defpath
        self._environment["PATH"] = search_path + os.pathsep + os.path.dirname(sys.executable)
        if self._device is not None and self._environment.get("CUDA_VISIBLE_DEVICES") != "":
            self._environment["CUDA_VISIBLE_DEVICES"] = self._device
        log = tempfile.TemporaryFile()  # noqa: SIM115
        worker = self._worker = subprocess.Popen(
            [sys.executable, "-P", str(self._folder / "worker" / "__main__.py"), *arguments],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=self._environment,
            start_new_session=True,
        )
        self._in_background(lambda: self._relay(worker, log))
        return worker

    def _relay(self, worker: "subprocess.Popen[bytes]", log: IO[bytes]) -> None:
        assert worker.stdout is not None
        with open(worker.stdout.fileno(), "rb", closefd=False) as replies:
            for line in replies:
                if line.startswith(b'{"') and line.endswith(b"\n"):
                    self._write(line)
        status = worker.wait()
        tail = os.pread(log.fileno(), _LOG_TAIL, max(0, os.fstat(log.fileno()).st_size - _LOG_TAIL))
        self._send({"exited": status, "log": tail.decode(errors="replace")})

    def _end_worker(self) -> None:
        """It ends when its input closes, and its nursery then ends the rest."""
        if (worker := self._worker) is not None:
            assert worker.stdin is not None
            worker.stdin.close()
            try:
                worker.wait(_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()

    def _send(self, message: dict[str, Any]) -> None:
        self._write(json.dumps(message).encode() + b"\n")

    def _write(self, line: bytes) -> None:
        data = self._mark + line
        with self._sending:
            while data:
                data = data[os.write(1, data) :]
