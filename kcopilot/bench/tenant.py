"""A task's worker on a GPU that other tasks use too."""

import functools
import math
import re
import threading
from collections.abc import Callable
from typing import Any

from kcopilot.bench.room import HaltedError, Room
from kcopilot.core.errors import KcopilotError, SiteLostError
from kcopilot.core.evaluation import Evaluation, Verdict
from kcopilot.evaluation.evaluator import Evaluator

HANDOVER_SECONDS = 1.0
"""The processes of the task that left give their memory back a moment after it."""
# cuBLAS and cuDNN report a failed allocation in words of their own.
_SHORT_OF_MEMORY = re.compile(
    r"out of memory|OutOfMemory|GPU memory|memory runs out|unable to find an engine"
    r"|_STATUS_(ALLOC_FAILED|NOT_INITIALIZED|INTERNAL_ERROR)",
    re.IGNORECASE,
)


class Tenant:
    """Stands in for an Evaluator. It waits for room before the task allocates.

    The first sign that memory is short may be a neighbour's doing, so it is never passed on: the request is
    repeated on a fresh worker that has the GPU to itself, and keeps it.
    """

    def __init__(self, make: Callable[[], Evaluator], room: Room, halt: threading.Event) -> None:
        self._make, self._room, self._halt = make, room, halt
        self._lock = threading.Lock()
        self._evaluator: Evaluator | None = None
        self._admitted = self._is_busy = False
        self.alone = False

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return functools.partial(self._call, method)

    def close(self) -> None:
        """A session closes its evaluator when it ends. An idle one stays, to time the winner again."""
        if self._halt.is_set() or self._is_busy:
            self.leave()

    def leave(self) -> None:
        """Safe from any thread; it aborts a request in flight."""
        with self._lock:
            evaluator, self._evaluator, self._admitted = self._evaluator, None, False
        if evaluator:
            evaluator.close()
        self._room.leave(self)

    def _call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        self._is_busy = True
        try:
            return self._request(method, *arguments, **keywords)
        finally:
            self._is_busy = False

    def _request(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        while True:
            try:
                result = getattr(self._admit(), method)(*arguments, **keywords)
                if self.alone or not _lacked_memory(result):
                    return result
            except KcopilotError as error:
                if self._halt.is_set():  # The halt closed the worker under this request.
                    raise HaltedError from error
                if self.alone or isinstance(error, SiteLostError) or not _SHORT_OF_MEMORY.search(str(error)):
                    raise
            self.leave()
            self.alone = True

    def _admit(self) -> Evaluator:
        with self._lock:
            if self._halt.is_set():
                raise HaltedError
            evaluator = self._evaluator = self._evaluator or self._make()
        if not self._admitted:
            # This also starts the worker, which imports torch while the task waits.
            needed, total = evaluator.weigh()
            share = math.inf if self.alone else needed / total if total else 0.0
            if self._room.enter(self, share, urgent=self.alone) and total:
                self._halt.wait(HANDOVER_SECONDS)
            self._admitted = True
        return evaluator


def _lacked_memory(result: object) -> bool:
    """Also when the candidate ran, but torch.compile's baseline had no room."""
    if not isinstance(result, Evaluation):
        return False
    texts = [result.message, *result.warnings]
    return result.verdict == Verdict.OUT_OF_MEMORY or any(map(_SHORT_OF_MEMORY.search, texts))
