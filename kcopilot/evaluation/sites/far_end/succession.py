"""Ends the worker of a link that died unnoticed here, whose GPU memory its successor needs."""

import contextlib
import fcntl
import os
import shutil
import time
from pathlib import Path

_MOST_SECONDS = 15.0


def occupy(folder: Path) -> None:
    """Until this process ends."""
    with contextlib.suppress(OSError):
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)


def is_replaced(folder: Path) -> bool:
    return (folder / "replaced").exists()


def replace(folder: Path) -> None:
    """Asks that folder's supervisor to leave, and waits for it. One that was killed left its files."""
    deadline = time.monotonic() + _MOST_SECONDS
    with contextlib.suppress(OSError):
        (folder / "replaced").touch()
        descriptor = os.open(folder, os.O_RDONLY)
        while time.monotonic() < deadline:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return shutil.rmtree(folder)
            except BlockingIOError:
                time.sleep(0.05)
    return None
