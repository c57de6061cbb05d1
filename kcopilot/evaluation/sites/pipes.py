"""Bytes to and from a far interpreter's stdin and stdout."""

import contextlib
import os
import signal
import subprocess
import tempfile
from typing import Protocol

_TAIL = 4096


class Pipe(Protocol):
    """One thread sends and one receives. `end` may come from any, and frees both."""

    def send(self, data: bytes) -> None: ...

    def stop_sending(self) -> None: ...

    def receive(self) -> bytes:
        """Nothing once the other side is gone."""

    def end(self, patience: float) -> str:
        """Waits that long for the other side to leave, then cuts it off. Returns its last words."""

    @property
    def status(self) -> int:
        """The exit status, once it has ended."""


class ProcessPipe:
    def __init__(
        self, command: list[str], environment: dict[str, str], inherits: tuple[int, ...] = ()
    ) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own it has no terminal to prompt on, and Ctrl-C is ours alone.
        self._process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            pass_fds=inherits,
            start_new_session=True,
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._input, self._output = self._process.stdin, self._process.stdout

    @property
    def status(self) -> int:
        return self._process.wait()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def send(self, data: bytes) -> None:
        while data:
            data = data[self._input.write(data) :]

    def stop_sending(self) -> None:
        self._input.close()

    def receive(self) -> bytes:
        return self._output.read(2**16)

    def end(self, patience: float) -> str:
        try:
            self._process.wait(patience)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)  # With the ssh of any jump host.
            self._process.wait()
        return self.last_words()

    def last_words(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), _TAIL, max(0, size - _TAIL)).decode(errors="replace")
