"""GPUs: the limits of a card, the targets that can be compiled for, and live readings."""

from kcopilot.core.record import Record


class Gpu(Record):
    name: str
    backend: str = "cuda"
    arch: str
    """`90` for sm_90, or an AMD name such as `gfx942`."""
    processors: int
    memory_bytes: int
    l2_bytes: int
    shared_per_block: int
    shared_per_processor: int
    threads_per_processor: int
    registers_per_processor: int = 65536
    warp_size: int = 32
    clock_ghz: float
    bandwidth_gbs: float | None = None
    tflops: dict[str, float] = {}
    """Dense peak by arithmetic: `fp32`, `tf32`, `bf16`, `fp16`. A missing key is unknown."""


class GpuState(Record):
    """One NVML reading. What the driver does not report is None."""

    utilisation_pct: int | None = None
    memory_used_bytes: int | None = None
    clock_mhz: int | None = None
    temperature_c: int | None = None
    power_w: float | None = None
    throttling: list[str] = []


KIB, MIB, GIB = 2**10, 2**20, 2**30


def _peaks(fp32: float, tf32: float, half: float) -> dict[str, float]:
    return {"fp32": fp32, "tf32": tf32, "bf16": half, "fp16": half}


# Datasheet figures of the SXM or OAM boards, without sparsity.
TARGETS: dict[str, Gpu] = {
    "H100": Gpu(
        name="H100", arch="90", processors=132, memory_bytes=80 * GIB, l2_bytes=50 * MIB,
        shared_per_block=227 * KIB, shared_per_processor=228 * KIB, threads_per_processor=2048,
        clock_ghz=1.98, bandwidth_gbs=3350, tflops=_peaks(67, 495, 989),
    ),
    "A100": Gpu(
        name="A100", arch="80", processors=108, memory_bytes=80 * GIB, l2_bytes=40 * MIB,
        shared_per_block=163 * KIB, shared_per_processor=164 * KIB, threads_per_processor=2048,
        clock_ghz=1.41, bandwidth_gbs=2039, tflops=_peaks(19.5, 156, 312),
    ),
    "L40S": Gpu(
        name="L40S", arch="89", processors=142, memory_bytes=48 * GIB, l2_bytes=96 * MIB,
        shared_per_block=99 * KIB, shared_per_processor=100 * KIB, threads_per_processor=1536,
        clock_ghz=2.52, bandwidth_gbs=864, tflops=_peaks(91.6, 183, 362),
    ),
    "B200": Gpu(
        name="B200", arch="100", processors=148, memory_bytes=180 * GIB, l2_bytes=126 * MIB,
        shared_per_block=227 * KIB, shared_per_processor=228 * KIB, threads_per_processor=2048,
        clock_ghz=1.97, bandwidth_gbs=7700, tflops=_peaks(75, 1100, 2250),
    ),
    "MI300X": Gpu(
        name="MI300X", backend="hip", arch="gfx942", processors=304, memory_bytes=192 * GIB,
        l2_bytes=32 * MIB, shared_per_block=64 * KIB, shared_per_processor=64 * KIB,
        threads_per_processor=2048, registers_per_processor=131072, warp_size=64,
        clock_ghz=2.1, bandwidth_gbs=5300, tflops=_peaks(163, 654, 1307),
    ),
}  # fmt: skip
