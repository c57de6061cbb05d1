"""The lock on a GPU that every kcopilot on the machine takes part in."""

import contextlib
import fcntl
import functools
import os
import struct
import threading
from collections.abc import Iterator

_RECORD_LOCK = struct.Struct("hhqqi4x")
_MOST_PIDS = 2**31

_held: dict[tuple[str, int], tuple[int, bool]] = {}
"""For each GPU and thread: the lock's descriptor, and whether it is held alone."""


@contextlib.contextmanager
def gpu_lock(uuid: str | None, *, alone: bool) -> Iterator[None]:
    """Timing holds the GPU alone, and other work on it shares.

    Work that arrives after a timing queues behind it, and behind any that join it. So whoever holds the lock
    must never wait for another process that has yet to take it. A thread that holds it goes straight on.
    """
    if uuid is None or (holder := (uuid, threading.get_ident())) in _held:
        yield
        return
    enrol(uuid)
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


def enrol(uuid: str) -> None:
    """For as long as it lives, a process that respects the lock holds the roll's byte of its own number."""
    fcntl.lockf(_roll(uuid), fcntl.LOCK_SH, 1, os.getpid())


def enrolled(uuid: str) -> set[int]:
    """The processes that keep off the GPU during a timing."""
    found, unsearched = {os.getpid()}, [(0, _MOST_PIDS)]
    while unsearched:
        start, end = unsearched.pop()
        query = _RECORD_LOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, start, end - start, 0)
        kind, _, pid, _, _ = _RECORD_LOCK.unpack(fcntl.fcntl(_roll(uuid), fcntl.F_GETLK, query))
        if kind != fcntl.F_UNLCK and start <= pid < end:
            found.add(pid)
            unsearched += [(low, high) for low, high in ((start, pid), (pid + 1, end)) if low < high]
    return found


@functools.cache
def _roll(uuid: str) -> int:
    """Never closed, as closing it would release the byte."""
    return _open(f"/tmp/kcopilot-gpu-{uuid}.roll")


def _take(uuid: str, lock: int, alone: bool) -> None:
    # flock lets new sharers past a waiting writer, so timings hold a gate shut until the last has begun.
    # Back to back, they wait once for the slowest sharer, and not once each.
    with _opened(f"/tmp/kcopilot-gpu-{uuid}.gate") as gate:
        fcntl.flock(gate, fcntl.LOCK_SH if alone else fcntl.LOCK_EX)
        fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)


@contextlib.contextmanager
def _opened(path: str) -> Iterator[int]:
    descriptor = _open(path)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _open(path: str) -> int:
    try:
        return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    except FileNotFoundError:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_CREAT, 0o644)
        os.fchmod(descriptor, 0o644)
        return descriptor
