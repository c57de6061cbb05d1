"""The right to drive a session, which one process has at a time.

It is a lock on a file beside the database rather than a row, because the operating system frees a lock
the moment its holder dies: there is no expiry to wait for, and a copied database carries no lease.
"""

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path

from kcopilot.core.errors import UserError

# `is_held` takes the lock for an instant, which must not turn a driver away.
_PATIENCE_SECONDS = 0.25


class LeaseHeldError(UserError):
    """Another process, or another driver in this one, has the session."""


class Lease:
    def __init__(self, database: Path, session: int) -> None:
        real = database.resolve()
        self._path = real.with_name(f"{real.name}-lease-{session}")
        self._session = session
        self._descriptor: int | None = None

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def acquire(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._try_to_lock():
            if time.monotonic() > deadline:
                raise LeaseHeldError(
                    f"Session {self._session} is being driven by {self._holder()}.", "Stop that one first."
                )
            time.sleep(0.01)

    def release(self) -> None:
        if self._descriptor is not None:
            self._path.unlink(missing_ok=True)
            os.close(self._descriptor)
            self._descriptor = None

    def is_held(self) -> bool:
        try:
            with self._path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except OSError:
            pass
        return False

    def _try_to_lock(self) -> bool:
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed the file between our opening and locking it.
            if os.path.samestat(os.fstat(descriptor), self._path.stat()):
                os.ftruncate(descriptor, 0)
                os.write(descriptor, str(os.getpid()).encode())
                self._descriptor = descriptor
                return True
        os.close(descriptor)
        return False

    def _holder(self) -> str:
        with suppress(OSError, ValueError):
            return f"process {int(self._path.read_bytes())}"
        return "another process"
