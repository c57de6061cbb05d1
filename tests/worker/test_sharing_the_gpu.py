import fcntl
import os
import subprocess
import threading
import time
import uuid
from pathlib import Path

import pytest

from kcopilot.worker.head_start import grace_ms
from kcopilot.worker.locking import gpu_lock, stepping_aside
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


def test_a_timing_goes_ahead_while_a_sharer_steps_aside_and_waits_again_afterwards(gpu):
    order = []
    with gpu_lock(gpu, alone=False):
        with stepping_aside():
            user(gpu, order, "timing", alone=True).join()
        later = user(gpu, order, "later timing", alone=True)
        later.join(0.2)
        order.append("back at work")
    later.join()
    assert order == ["timing", "back at work", "later timing"]


def test_a_timing_never_steps_aside(gpu):
    order = []
    with gpu_lock(gpu, alone=True), stepping_aside():
        check = user(gpu, order, "check", alone=False)
        check.join(0.2)
        order.append("timing")
    check.join()
    assert order == ["timing", "check"]


@pytest.mark.parametrize(
    ("launches", "in_a_loop", "backward", "grace"),
    [
        ([0.6, 0.5, 9.0], 0.1, False, 0.5),
        ([3.0, 3.0, 3.0], 3.0, False, 0.0),
        ([0.1, 0.1, 0.1], 0.2, False, 0.0),
        ([9.0, 9.0, 9.0], 0.1, False, 1.0),
        ([9.0, 9.0, 9.0], 0.1, True, 3.0),
    ],
)
def test_only_the_cost_of_waking_is_added_to_the_head_start(launches, in_a_loop, backward, grace):
    assert grace_ms(launches, in_a_loop, backward) == pytest.approx(grace)
