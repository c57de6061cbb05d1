"""Estimates times without a GPU, from what the compiler built. Good for ranking, not for quoting."""

import math

from kcopilot.analysis.occupancy import resident_blocks
from kcopilot.core.evaluation import KernelProfile
from kcopilot.core.hardware import Gpu
from kcopilot.core.record import Record

LAUNCH_SECONDS = 3e-6
MEMORY_LATENCY_CYCLES = 1000
CYCLES_TO_START_A_BLOCK = 150
BYTES_PER_PROCESSOR_CYCLE = 48
"""What one processor can draw from L2."""
L1_BYTES, L1_BYTES_PER_CYCLE = 2**17, 128
EPILOGUE_SPILL_BYTES = 256
BYTES_IN_FLIGHT_PER_THREAD = 256
L2_OVER_DRAM = 1.8
ACHIEVABLE_BANDWIDTH, ACHIEVABLE_ARITHMETIC = 0.9, 0.7
# Products of split operands: the unit that does them, and how many each takes.
_SPLIT_PRODUCTS = {"tf32x3": ("tf32", 3), "bf16x3": ("bf16", 3), "bf16x6": ("bf16", 6)}


class Work(Record):
    """Of one program."""

    loaded_bytes: int = 0
    stored_bytes: int = 0
    atomic_bytes: int = 0
    sector_bytes: int = 0
    """What the accesses really move, since memory comes in sectors of 32 bytes."""
    operations: int = 0
    dot_flops: int = 0
    iterations: int = 0
    arithmetic: str = "fp32"


class Launch(Record):
    name: str
    blocks: int
    threads: int
    registers: int | None
    spill_bytes: int | None
    shared_bytes: int
    tensor_bytes: int = 0
    work: Work = Work()


class LibraryCall(Record):
    name: str
    bytes: int
    flops: int
    arithmetic: str


class Build(Record):
    """One forward pass at full size, compiled but not run."""

    launches: list[list[Launch]]
    """Each with the configurations that autotuning would choose from."""
    cuda_launches: list[Launch]
    library_calls: list[LibraryCall]
    reference_calls: list[LibraryCall]


def estimate_eager_ms(build: Build, gpu: Gpu) -> float:
    return sum(library_ms(call, gpu) for call in build.reference_calls)


def estimate_kernels(build: Build, gpu: Gpu) -> list[KernelProfile]:
    kernels = [
        KernelProfile(name=call.name, own=False, launches=1, time_ms=library_ms(call, gpu))
        for call in build.library_calls
    ]
    for configurations in filter(None, build.launches):
        best = min(configurations, key=lambda launch: launch_ms(launch, gpu))
        resources = best.model_dump(exclude={"work", "tensor_bytes"})
        kernels.append(KernelProfile(own=True, launches=1, time_ms=launch_ms(best, gpu), **resources))
    merged: dict[str, KernelProfile] = {}
    for kernel in kernels:
        earlier = merged.get(kernel.name)
        totals = (
            {"launches": earlier.launches + 1, "time_ms": earlier.time_ms + kernel.time_ms} if earlier else {}
        )
        merged[kernel.name] = kernel.model_copy(update=totals)
    return list(merged.values())


def library_ms(call: LibraryCall, gpu: Gpu) -> float:
    """Libraries are taken to run near the roofline of each call."""
    moving = call.bytes / _bandwidth(gpu)
    seconds = max(moving, call.flops / _arithmetic_rate(call.arithmetic, gpu))
    if "convolution" in call.name and call.arithmetic != "fp32":
        # For the tensor cores cuDNN puts the channels last and back, which reads and writes it all again.
        seconds += 2 * moving
    return 1000 * (LAUNCH_SECONDS + seconds)


def launch_ms(launch: Launch, gpu: Gpu) -> float:
    work, hertz = launch.work, gpu.clock_ghz * 1e9
    blocks = max(launch.blocks, 1)
    resident, _ = resident_blocks(launch.threads, launch.registers or 32, launch.shared_bytes, gpu)
    per_processor = math.ceil(blocks / gpu.processors)
    steps = max(work.iterations, 1)
    # Spilled registers go out to memory and come back in every step, but a few are a product's epilogue.
    is_epilogue = work.dot_flops and (launch.spill_bytes or 0) <= EPILOGUE_SPILL_BYTES
    spilled = 2 * (launch.spill_bytes or 0) * launch.threads * (1 if is_epilogue else steps)
    requested = work.sector_bytes + work.atomic_bytes + spilled
    traffic = requested - work.sector_bytes * _l1_hit_rate(launch)
    round_trips = max(steps, (work.loaded_bytes + spilled) / launch.threads / BYTES_IN_FLIGHT_PER_THREAD)
    limits = [
        _dram_bytes(launch, min(blocks, resident * gpu.processors), spilled, gpu) / _bandwidth(gpu),
        blocks * traffic / (L2_OVER_DRAM * _bandwidth(gpu)),
        per_processor * traffic / BYTES_PER_PROCESSOR_CYCLE / hertz,
        per_processor * requested / L1_BYTES_PER_CYCLE / hertz,
        per_processor * gpu.processors * 2 * work.operations / _arithmetic_rate("fp32", gpu),
        per_processor * gpu.processors * work.dot_flops / _arithmetic_rate(work.arithmetic, gpu),
        per_processor * CYCLES_TO_START_A_BLOCK / hertz,
        # Products prefetch their operands, so their loops do not wait for memory.
        math.ceil(per_processor / resident)
        * (1 if work.dot_flops else round_trips)
        * MEMORY_LATENCY_CYCLES
        / hertz,
    ]
    # Limits that are nearly equal overlap imperfectly, which a smooth maximum mimics.
    return float(1000 * (LAUNCH_SECONDS + sum(limit**6 for limit in limits) ** (1 / 6)))


def _l1_hit_rate(launch: Launch) -> float:
    """A program that asks for far more than its share of the tensors slides a window over them.

    Not so a product, whose tiles other programs share, nor a few long sweeps, which outlast the cache.
    """
    work = launch.work
    share = launch.tensor_bytes / max(launch.blocks, 1)
    asked = work.loaded_bytes + work.stored_bytes
    if work.dot_flops or not 0 < 2 * share < asked or share > L1_BYTES:
        return 0.0
    # Windows overlap those of the neighbouring programs, so some of the share comes twice.
    return 1 - 2 * share / work.sector_bytes if work.sector_bytes > 2 * share else 0.0


def _dram_bytes(launch: Launch, running: int, spilled: int, gpu: Gpu) -> float:
    """Each tensor once, unless the running programs loop over more data than L2 keeps for a second pass."""
    work, blocks = launch.work, max(launch.blocks, 1)
    requested = blocks * (work.loaded_bytes + work.stored_bytes + work.atomic_bytes)
    once = min(launch.tensor_bytes, requested)
    working_set = running * (once / blocks + spilled / 2)
    missed = max(0.0, 1 - gpu.l2_bytes / max(working_set, 1))
    again = requested - once if work.iterations and not work.dot_flops else 0
    return once + missed * (again + blocks * spilled)


def _bandwidth(gpu: Gpu) -> float:
    assert gpu.bandwidth_gbs is not None, "every target has a datasheet"
    return ACHIEVABLE_BANDWIDTH * gpu.bandwidth_gbs * 1e9


def _arithmetic_rate(arithmetic: str, gpu: Gpu) -> float:
    unit, products = _SPLIT_PRODUCTS.get(arithmetic, (arithmetic, 1))
    return ACHIEVABLE_ARITHMETIC * gpu.tflops.get(unit, gpu.tflops["fp32"]) * 1e12 / products
