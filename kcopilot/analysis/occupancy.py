"""How many blocks of a kernel fit on one processor, and which resource sets that number."""

from kcopilot.core.evaluation import KernelProfile
from kcopilot.core.hardware import Gpu

_MOST_BLOCKS = {"86": 16, "89": 24, "75": 16}
_REGISTER_GRANULE = 8
_RESERVED_SHARED_BYTES = 1024


def resident_blocks(threads: int, registers: int, shared_bytes: int, gpu: Gpu) -> tuple[int, str]:
    lanes = _round_up(threads, gpu.warp_size)
    reserved = _RESERVED_SHARED_BYTES if gpu.backend == "cuda" else 0
    limits = {
        "warps": gpu.threads_per_processor // lanes,
        "blocks": _MOST_BLOCKS.get(gpu.arch, 32),
        "registers": gpu.registers_per_processor // (lanes * _round_up(max(registers, 1), _REGISTER_GRANULE)),
        "shared memory": gpu.shared_per_processor // max(shared_bytes + reserved, 1),
    }
    limit = min(limits, key=limits.__getitem__)
    return max(limits[limit], 1), limit


def with_occupancy(kernel: KernelProfile, gpu: Gpu) -> KernelProfile:
    if not kernel.threads or kernel.registers is None:
        return kernel
    blocks, limit = resident_blocks(kernel.threads, kernel.registers, kernel.shared_bytes or 0, gpu)
    percent = 100 * blocks * _round_up(kernel.threads, gpu.warp_size) / gpu.threads_per_processor
    return kernel.model_copy(update={"occupancy_pct": percent, "occupancy_limit": limit})


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple
