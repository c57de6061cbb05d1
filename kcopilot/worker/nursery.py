"""Forks runners from a process that has imported torch but never touched CUDA, and cleans up after them."""

import contextlib
import ctypes
import gc
import json
import os
import resource
import shutil
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

Serve = Callable[[int], None]

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_LARGEST_FILE = 4 * 2**30


class Nursery:
    """The judge's end. `preload` runs once in the nursery and returns the function that each child runs."""

    def __init__(self, preload: Callable[[], Serve], scratch: Path) -> None:
        self._socket, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._tickets = 0
        if os.fork() == 0:
            _exit_after(lambda: _tend(_keep_only(far_end.detach()), preload, scratch))
        far_end.close()

    def spawn(self, channel: int, output: int, status: int) -> int:
        """Starts a child on these descriptors, without waiting. Its exit code is written to `status`."""
        self._tickets += 1
        socket.send_fds(self._socket, [json.dumps(self._tickets).encode()], [channel, output, status])
        return self._tickets

    def stop(self, ticket: int) -> None:
        self._socket.send(json.dumps(ticket).encode())


def parent_of(pid: int) -> int | None:
    try:
        return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return None


def _tend(channel: int, preload: Callable[[], Serve], scratch: Path) -> None:
    # Orphans come here instead of to init, so a candidate's daemon cannot slip away.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    judge = socket.socket(fileno=channel)
    children: dict[int, tuple[int, int]] = {}
    try:
        serve = preload()
        gc.freeze()
        while True:
            data, descriptors, _, _ = socket.recv_fds(judge, 64, 3)
            if not data:
                return
            ticket = json.loads(data)
            folder = scratch / f"{os.getpid()}-{ticket}"
            if descriptors:
                children[ticket] = _fork(serve, folder, *descriptors[:2]), descriptors[2]
                continue
            pid, status = children.pop(ticket)
            code = _kill(pid)
            _kill_children(keep={pid for pid, _ in children.values()})
            shutil.rmtree(folder, ignore_errors=True)
            with contextlib.suppress(BrokenPipeError):
                os.write(status, str(code).encode())
            os.close(status)
    except ConnectionResetError:
        return
    finally:
        _kill_children(keep=set())
        shutil.rmtree(scratch, ignore_errors=True)


def _fork(serve: Serve, folder: Path, channel: int, output: int) -> int:
    pid = os.fork()
    if pid == 0:
        _exit_after(lambda: serve(_isolate(folder, channel, output)))
    os.close(channel)
    os.close(output)
    return pid


def _isolate(folder: Path, channel: int, output: int) -> int:
    os.setsid()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    os.dup2(output, 1)
    os.dup2(output, 2)
    folder.mkdir()
    os.chdir(folder)
    os.environ.update(HOME=str(folder), TMPDIR=str(folder), TORCH_EXTENSIONS_DIR=str(folder / "extensions"))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_FILE, _LARGEST_FILE))
        Path("/proc/self/oom_score_adj").write_text("1000")
    return _keep_only(channel)


def _keep_only(channel: int) -> int:
    """Closes every inherited socket and pipe but this one, so that hang-ups are seen and none is forged."""
    gc.freeze()  # Inherited objects must not be collected and close a descriptor that is in use again.
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            if (
                int(name) > 2
                and int(name) != channel
                and os.readlink(f"/proc/self/fd/{name}").startswith(("socket:", "pipe:"))
            ):
                os.close(int(name))
    os.set_inheritable(channel, False)
    return channel


def _exit_after(work: Callable[[], None]) -> NoReturn:
    """Nothing may unwind into the parent's frames, which would tidy up what the parent still uses."""
    code = 1
    try:
        work()
        code = 0
    except BaseException:
        traceback.print_exc()  # This fails in its turn once the reader has hung up.
    finally:
        with contextlib.suppress(BaseException):
            sys.stderr.flush()
        os._exit(code)


def _kill(pid: int) -> int:
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _kill_children(keep: set[int]) -> None:
    while True:
        pids = {int(name) for name in os.listdir("/proc") if name.isdigit()} - keep
        strays = [pid for pid in pids if parent_of(pid) == os.getpid()]
        if not strays:
            return
        for pid in strays:
            _kill(pid)
