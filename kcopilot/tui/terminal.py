"""Keeps a terminal that has gone away from hanging the app."""

import io
import os
from typing import Any

from textual.drivers.linux_driver import LinuxDriver


class _ForgivingOutput(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any) -> int:
        try:
            return os.write(self._descriptor, data)
        except OSError:
            return len(data)


class ForgivingDriver(LinuxDriver):
    """After a hang-up a write fails. Textual's writer thread would die of it, and its full queue would then
    block the very shutdown that stops the worker."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        assert self._file
        output = io.BufferedWriter(_ForgivingOutput(self._file.fileno()))
        self._file = io.TextIOWrapper(output, encoding=self._file.encoding, errors="replace")
        self._is_suspended = False

    def suspend_application_mode(self) -> None:
        self._is_suspended = True
        super().suspend_application_mode()

    def resume_application_mode(self) -> None:
        """Textual does this at every SIGCONT, and one comes with each hang-up. The threads that it would
        start a second time, even after the app has ended, would keep the process alive for ever."""
        if self._is_suspended:
            self._is_suspended = False
            super().resume_application_mode()
