import os
import subprocess
import threading
import uuid
from pathlib import Path

from kcopilot.worker.nvml import is_stranger
from kcopilot.worker.stopwatch import gpu_lock


def test_only_living_processes_outside_the_worker_are_strangers():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        assert not is_stranger(child.pid)
    assert not is_stranger(child.pid)
    assert not is_stranger(os.getpid())
    assert is_stranger(os.getppid())


def test_timing_waits_for_other_work_and_other_work_does_not():
    gpu, order = uuid.uuid4().hex, []

    def use(name, alone):
        with gpu_lock(gpu, alone=alone):
            order.append(name)

    timing = threading.Thread(target=use, args=("timing", True))
    with gpu_lock(gpu, alone=False):
        timing.start()
        timing.join(0.2)
        use("check", alone=False)
    timing.join()
    Path(f"/tmp/kcopilot-gpu-{gpu}.lock").unlink()
    assert order == ["check", "timing"]
