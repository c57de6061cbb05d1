"""The live state of the session's GPUs. A driver can be slow to give a reading, so nothing waits for one."""

import asyncio
import threading
from contextlib import closing

from kcopilot.core.hardware import GpuState
from kcopilot.core.site import SiteOptions

_SECONDS_APART = 1.0


class Gauges:
    def __init__(self, where: SiteOptions) -> None:
        self._where = where
        self._latest: dict[str, GpuState] = {}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="kcopilot-gauges", daemon=True)

    def latest(self) -> dict[str, GpuState]:
        """By site. The first call starts the readings."""
        if self._thread.ident is None:
            self._thread.start()
        return self._latest

    async def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            await asyncio.to_thread(self._thread.join, _SECONDS_APART)

    def _watch(self) -> None:
        from kcopilot.evaluation.monitor import GpuMonitor

        with closing(GpuMonitor(self._where)) as monitor:
            while not self._stop.is_set():
                self._latest = monitor.read()
                self._stop.wait(_SECONDS_APART)
