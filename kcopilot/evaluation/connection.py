"""A worker process on this machine, and the JSON lines to and from it."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kcopilot.core.errors import UserError, WorkerError
from kcopilot.core.resources import cache_folder

_WORKER = Path(__file__).resolve().parent.parent / "worker" / "__main__.py"
_EXIT_SECONDS = 5.0

# Candidates are model-written code, so the worker gets only the variables that a toolchain needs.
_PASSED = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|VIRTUAL_ENV|CONDA_PREFIX|PYTHON(PATH|HOME|USERBASE)|CC|CXX|CPATH"
    r"|(LD_)?LIBRARY_PATH|MAX_JOBS|(CUDA|CUBLAS|CUDNN|NVIDIA|TORCH|TORCHINDUCTOR|PYTORCH|TRITON|OMP|MKL|OPENBLAS)_\w+"
)
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH")
_MISLEADING = ("TRITON_INTERPRET", "CUDA_LAUNCH_BLOCKING")


def worker_environment(environment: Mapping[str, str]) -> dict[str, str]:
    caches = {
        "TRITON_CACHE_DIR": str(cache_folder() / "triton"),
        "TORCHINDUCTOR_CACHE_DIR": str(cache_folder() / "inductor"),
    }
    return caches | {
        name: value
        for name, value in environment.items()
        if _PASSED.fullmatch(name) and not _SECRET.search(name) and name not in _MISLEADING
    }


class Connection:
    """The worker ends when its input closes, so it cannot outlive this process however that ends."""

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise UserError(
                "Kernels can be evaluated only on Linux, where Triton runs.", "Use Linux or WSL 2."
            )
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(_WORKER)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=worker_environment(os.environ),
            start_new_session=True,
        )

    def request(self, op: str, on_stage: Callable[[str], None] | None = None, **arguments: Any) -> Any:
        assert self._process.stdin is not None and self._process.stdout is not None
        with contextlib.suppress(
            OSError, ValueError
        ):  # A worker that is gone shows below, as the end of its output.
            self._process.stdin.write(json.dumps({"op": op, **arguments}).encode() + b"\n")
            self._process.stdin.flush()
        for message in map(json.loads, self._process.stdout):
            if "result" in message:
                return message["result"]
            if "task_error" in message:
                raise UserError(*message["task_error"])
            if "worker_error" in message:
                raise WorkerError(f"The worker failed: {_last_lines(message['worker_error'])}")
            if on_stage is not None:
                on_stage(message["stage"])
        raise WorkerError(
            f"The worker stopped with status {self._process.wait()}. {self._last_words()}".strip()
        )

    def close(self) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _last_words(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        return _last_lines(os.pread(self._log.fileno(), 4096, max(0, size - 4096)).decode(errors="replace"))


def _last_lines(text: str) -> str:
    return "\n".join(text.strip().splitlines()[-12:])
