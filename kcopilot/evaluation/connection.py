"""Requests to a site's worker. A link that drops is made again, and the request repeated."""

import re
import threading
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from kcopilot.core.errors import SiteLostError, UserError, WorkerError
from kcopilot.core.resources import cache_folder

OnStage = Callable[[str], None] | None

PAUSES = (0.0, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 30.0, 30.0)
"""Seconds before each try to reconnect."""
# A candidate that takes its machine down would otherwise be repeated for ever.
MOST_REPEATS = 5

# Candidates are model-written code, so the worker gets only the variables that a toolchain needs.
PASSED_VARIABLES = (
    r"(?!.*(KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH)|TRITON_INTERPRET$|CUDA_LAUNCH_BLOCKING$)"
    r"(PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|VIRTUAL_ENV|CONDA_PREFIX|PYTHON(PATH|HOME|USERBASE)|CC|CXX|CPATH"
    r"|(LD_)?LIBRARY_PATH|MAX_JOBS|(CUDA|CUBLAS|CUDNN|NVIDIA|TORCH|TORCHINDUCTOR|PYTORCH|TRITON|OMP|MKL|OPENBLAS)_\w+)"
)


def worker_environment(environment: Mapping[str, str]) -> dict[str, str]:
    caches = {
        "TRITON_CACHE_DIR": str(cache_folder() / "triton"),
        "TORCHINDUCTOR_CACHE_DIR": str(cache_folder() / "inductor"),
    }
    return caches | {
        name: value for name, value in environment.items() if re.fullmatch(PASSED_VARIABLES, name)
    }


class LinkDownError(WorkerError):
    """The way to a worker on another machine failed. Trying again may help."""


class UnusableSiteError(UserError, SiteLostError):
    """Its Python lacks something. That is for the user to mend, and no fault of the task."""


class Channel(Protocol):
    """One life of one worker."""

    def request(self, op: str, on_stage: OnStage = None, **arguments: Any) -> Any: ...

    def close(self) -> None: ...


class Connection:
    """Requests come from one thread at a time; `close` may come from any.

    `open` is the only request that changes a worker, so repeating it is all that a new one needs.
    """

    def __init__(self, name: str, start: Callable[[], Channel]) -> None:
        self._name, self._start = name, start
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._channel: Channel | None = None
        self._opening: dict[str, Any] | None = None

    def request(self, op: str, on_stage: OnStage = None, **arguments: Any) -> Any:
        pauses, sent = iter(PAUSES), 0
        while True:
            try:
                channel = self._channel or self._connect()
                if self._opening is not None:  # The task is open again, so the site is back.
                    pauses, sent = iter(PAUSES), sent + 1
                result = channel.request(op, on_stage, **arguments)
            except LinkDownError as error:
                self._hang_up()
                self._refuse_if_closed()
                pause = next(pauses, None)
                if pause is None or sent > MOST_REPEATS:
                    raise SiteLostError(
                        f"The connection to {self._name} is lost. {error.cause}",
                        "Nothing that was judged is lost: resume when it is back, or on another machine.",
                    ) from None
                if on_stage is not None:
                    on_stage("reconnecting")
                self._closed.wait(pause)
            else:
                if op == "open":
                    self._opening = arguments
                return result

    def close(self) -> None:
        self._closed.set()
        self._hang_up()

    def _connect(self) -> Channel:
        with self._lock:
            self._refuse_if_closed()
            channel = self._channel = self._start()
        if self._opening is not None:
            channel.request("open", **self._opening)
        return channel

    def _hang_up(self) -> None:
        with self._lock:
            channel, self._channel = self._channel, None
        if channel is not None:
            channel.close()

    def _refuse_if_closed(self) -> None:
        if self._closed.is_set():
            raise WorkerError("The worker was stopped.")
