import fcntl
import os
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path
from unittest.mock import MagicMock

import pytest
import torch

from kcopilot.core.hardware import Gpu
from kcopilot.worker.head_start import grace_ms
from kcopilot.worker.locking import enrolled, gpu_lock, stepping_aside
from kcopilot.worker.nvml import Card, has_strangers, is_stranger
from kcopilot.worker.sharing import Arena


def test_a_card_states_every_limit_that_the_compilers_may_read(monkeypatch):
    monkeypatch.setattr("torch.cuda.get_device_properties", MagicMock())
    assert set(Card().limits()) == set(Gpu.model_fields) - {"tflops"}


@pytest.mark.parametrize(("elements", "mib"), [(1, 2), (2**19, 4), (2**32, 2**14 + 2)])
def test_shared_gpu_memory_is_a_whole_number_of_large_pages(monkeypatch, tmp_path, elements, mib):
    monkeypatch.setattr("kcopilot.worker.sharing.driver", driver := MagicMock(side_effect=MemoryError))
    with pytest.raises(MemoryError):
        Arena.create([torch.empty(elements, device="meta")], 512, torch.device("cuda"), tmp_path)
    function, _, size = driver.call_args.args
    assert (function, size.value) == ("cuMemAlloc_v2", mib * 2**20)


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
    for path in Path("/tmp").glob(f"kcopilot-gpu-{name}.*"):
        path.unlink()


def test_the_workers_of_other_sessions_are_known_while_they_live_and_are_no_strangers(gpu):
    code = f"from kcopilot.worker.locking import enrol; enrol({gpu!r}); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    others = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(3)]
    for other in others:
        other.stdout.readline()
    assert enrolled(gpu) == {os.getpid(), *(other.pid for other in others)}
    for other in others:
        other.communicate(b"\n")
    assert enrolled(gpu) == {os.getpid()}
    here, parent = os.getpid(), os.getppid()
    assert has_strangers([here, parent], {here}) and not has_strangers([here, parent], {here, parent})
    assert has_strangers([-1, -1], {here}) and not has_strangers([-1, -1], {here, parent})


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


def test_timings_that_wait_go_one_after_another_before_any_other_work(gpu):
    order = []
    with gpu_lock(gpu, alone=False):
        users = [user(gpu, order, "timing", alone=True)]
        await_a_waiter(gpu)
        for name in ("check", "timing"):
            users.append(user(gpu, order, name, alone=name == "timing"))
            users[-1].join(0.2)
    for each in users:
        each.join()
    assert order == ["timing", "timing", "check"]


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
