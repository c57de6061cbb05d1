"""A view on a thread of its own, since an SQLite connection belongs to the thread that opened it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from kcopilot.agent import View

Result = TypeVar("Result")


class ViewThread:
    """Jobs run one at a time, in the order in which they were asked for."""

    def __init__(self, open_view: Callable[[], View]) -> None:
        self._open_view = open_view
        self._view: View | None = None
        self._executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="kcopilot-view")

    async def run(self, job: Callable[[View], Result]) -> Result:
        """A job is done even if its caller is cancelled, so that a key pressed just before `q` counts."""
        return await asyncio.shield(asyncio.wrap_future(self._executor.submit(lambda: job(self._opened()))))

    async def close(self, last_job: Callable[[], None] | None = None) -> None:
        closed = self._executor.submit(self._close, last_job)
        self._executor.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closed))

    def _opened(self) -> View:
        self._view = self._view or self._open_view()
        return self._view

    def _close(self, last_job: Callable[[], None] | None) -> None:
        if last_job:
            last_job()
        if self._view:
            self._view.close()
