"""The live state of the GPUs that a session uses, read through NVML without starting CUDA."""

from kcopilot.core.errors import UserError
from kcopilot.core.hardware import GpuState
from kcopilot.core.site import SiteOptions
from kcopilot.evaluation.sites import find_sites
from kcopilot.evaluation.sites.far_end import gpus
from kcopilot.evaluation.sites.link import open_links


class GpuMonitor:
    """Another machine is read over the links to its workers, so it shows only while this process has one."""

    def __init__(self, where: SiteOptions) -> None:
        self._where = where

    def read(self) -> dict[str, GpuState]:
        """By the site's name. It never waits for the network: a far reading is one call old."""
        if self._where.remote or self._where.ray:
            readings = {link.name: link.gpu_reading() for link in open_links() if link.route.is_far}
        else:
            try:
                readings = {site.name: gpus.reading(site.device) for site in find_sites(self._where)}
            except UserError:
                return {}
        return {name: GpuState(**readings[name] or {}) for name in sorted(readings) if readings[name]}

    def close(self) -> None:
        """It holds nothing of its own."""


def read_gpu_state() -> GpuState | None:
    """Of this machine's first visible GPU. None when there is no NVIDIA GPU."""
    reading = gpus.reading(None)
    return GpuState(**reading) if reading else None
