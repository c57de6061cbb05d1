import fcntl
import os
import subprocess
import threading
import time
import uuid
from pathlib import Path

import pytest

from kcopilot.worker.locking import gpu_lock
from kcopilot.worker.nvml import is_stranger


def test_only_living_processes_outside_the_worker_are_strangers():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        assert not is_stranger(child.pid)
    assert not is_stranger(child.pid)
    assert not is_stranger(os.getpid())
    assert is_stranger(os.getppid())


@pytest.fixture
def gpu():
    name = uuid.uuid4().hex
    yield name
    for suffix in ("lock", "gate"):
        Path(f"/tmp/kcopilot-gpu-{name}.{suffix}").unlink()


def user(gpu, order, name, alone):
    def use():
        with gpu_lock(gpu, alone=alone):
            order.append(name)

    thread = threading.Thread(target=use, daemon=True)
    thread.start()
    return thread


def await_a_waiter(gpu):
    with open(f"/tmp/kcopilot-gpu-{gpu}.gate") as gate:
        while True:
            try:
                fcntl.flock(gate, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            fcntl.flock(gate, fcntl.LOCK_UN)
            time.sleep(0.01)


def test_work_shares_the_gpu_until_a_timing_waits_and_then_queues_behind_it(gpu):
    order = []
    with gpu_lock(gpu, alone=False):
        user(gpu, order, "early check", alone=False).join()
        timing = user(gpu, order, "timing", alone=True)
        await_a_waiter(gpu)
        late = user(gpu, order, "late check", alone=False)
        late.join(0.2)
        with gpu_lock(gpu, alone=False):
            order.append("nested in the holder")
    timing.join()
    late.join()
    assert order == ["early check", "nested in the holder", "timing", "late check"]
