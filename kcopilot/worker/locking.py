"""The lock on a GPU that every kcopilot on the machine takes part in."""

import contextlib
import fcntl
import os
import threading
from collections.abc import Iterator

_held: dict[tuple[str, int], tuple[int, bool]] = {}
"""For each GPU and thread: the lock's descriptor, and whether it is held alone."""


@contextlib.contextmanager
def gpu_lock(uuid: str | None, *, alone: bool) -> Iterator[None]:
    """Timing holds the GPU alone, and other work on it shares.

    Work that arrives after a timing queues behind it. So whoever holds the lock must never wait for
    another process that has yet to take it. A thread that holds it already goes straight on.
    """
    if uuid is None or (holder := (uuid, threading.get_ident())) in _held:
        yield
        return
    with _opened(f"/tmp/kcopilot-gpu-{uuid}.lock") as lock:
        _take(uuid, lock, alone)
        _held[holder] = lock, alone
        try:
            yield
        finally:
            del _held[holder]


@contextlib.contextmanager
def stepping_aside() -> Iterator[None]:
    """Lets go of this thread's share of a GPU during work on the CPU, which no timing should wait for."""
    shares = [
        (uuid, lock)
        for (uuid, thread), (lock, alone) in list(_held.items())
        if thread == threading.get_ident() and not alone
    ]
    for _, lock in shares:
        fcntl.flock(lock, fcntl.LOCK_UN)
    try:
        yield
    finally:
        for uuid, lock in shares:
            _take(uuid, lock, alone=False)


def _take(uuid: str, lock: int, alone: bool) -> None:
    # flock lets new sharers past a waiting writer, so each waits its turn inside a gate for one.
    with _opened(f"/tmp/kcopilot-gpu-{uuid}.gate") as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)
        fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)


@contextlib.contextmanager
def _opened(path: str) -> Iterator[int]:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    except FileNotFoundError:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_CREAT, 0o644)
        os.fchmod(descriptor, 0o644)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
