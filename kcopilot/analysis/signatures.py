"""The decision table: what a kernel's facts look like in each state.

The first signature that holds names the kernel's state, and later ones become traits. Evidence comes
before inference: the last group guesses from the roofline and the code, and only where there are no
counters to ask.
"""

from collections.abc import Mapping
from typing import NamedTuple

from kcopilot.analysis.conditions import holds
from kcopilot.core.facts import FactValue


class Signature(NamedTuple):
    state: str
    conditions: list[str]
    reason: str
    """What the kernel does, as a template over the facts that the conditions need."""

    def matches(self, facts: Mapping[str, FactValue]) -> bool:
        return all(holds(condition, facts) for condition in self.conditions)


# Tensor-core kernels trade occupancy for large tiles on purpose.
_NEEDS_OCCUPANCY = "not product or not uses_dot"
# A light product, such as a depthwise convolution, that streams well needs neither tiles nor tensor cores.
_HELD_BY_PRODUCT = "compute_heavy or bandwidth_pct < 50"

OBSERVED = [
    Signature("host_transfers", ["transfer"], "crosses the bus to the host"),
    Signature("api_overhead", ["launch_us <= 10", "launches >= 10"],
              "runs for {launch_us:.1f} us, among {launches:.0f} launches"),
    Signature("api_overhead", ["launch_us <= 5", "megabytes < 4"], "runs for only {launch_us:.1f} us"),
    # At a limit. A full memory bus is only good news when it carries bytes that the task needs.
    Signature("poor_caching", ["dram_pct >= 80", "traffic_ratio >= 1.5", "kernel_pct >= 90"],
              "fills DRAM with {traffic_ratio:.1f} times the bytes that the task needs"),
    Signature("wasted_work", ["dram_pct >= 80", "traffic_ratio >= 1.5", "kernel_pct < 90"],
              "fills DRAM, and the call moves {traffic_ratio:.1f} times the bytes that the task needs"),
    Signature("bandwidth_saturated", ["dram_pct >= 80"], "keeps DRAM at {dram_pct:.0f}% of its peak"),
    Signature("bandwidth_saturated", ["bandwidth_pct >= 80"],
              "moves the task's bytes at {bandwidth_pct:.0f}% of peak bandwidth"),
    Signature("compute_saturated", ["compute_pct >= 65"], "reaches {compute_pct:.0f}% of peak arithmetic"),
    # Held back by what the compiler or the launch chose.
    Signature("register_limited", ["spill_bytes >= 32"], "spills {spill_bytes:.0f} bytes a thread"),
    Signature("low_parallelism", ["blocks_per_sm < 0.75"],
              "launches {blocks_per_sm:.2g} blocks for each multiprocessor"),
    Signature("low_parallelism", ["blocks_per_sm < 2", "threads <= 256", "not product"],
              "launches {blocks_per_sm:.2g} blocks of {threads:.0f} threads for each multiprocessor"),
    # Seen by the counters.
    Signature("bank_conflicts", ["shared_stall_pct >= 30", "shared_bytes > 0", "l1_pct >= 50"],
              "spends {shared_stall_pct:.0f}% of warp time waiting for shared memory"),
    Signature("poor_caching", ["l1_pct >= 70", "dram_pct < 40", "l2_pct < 40", "sm_pct < 40 or product"],
              "keeps L1 at {l1_pct:.0f}% of its peak with DRAM at {dram_pct:.0f}%"),
    Signature("poor_caching", ["l2_pct >= 80", "dram_pct < 60", "not fits_l2 or product"],
              "keeps L2 at {l2_pct:.0f}% of its peak with DRAM at {dram_pct:.0f}%"),
    Signature("divergence", ["divergent_pct >= 5", "dram_pct < 60", "l2_pct < 60"],
              "diverges at {divergent_pct:.0f}% of its branches"),
    Signature("compute_saturated", ["sm_pct >= 70", "dram_pct < 60", "product", "uses_dot or not own"],
              "keeps the multiprocessors at {sm_pct:.0f}% of their peak"),
    Signature("instruction_mix",
              ["sm_pct >= 55", "sm_pct >= 70 or launch_us >= 50", "dram_pct < 60", _NEEDS_OCCUPANCY],
              "keeps the multiprocessors at {sm_pct:.0f}% of their peak with DRAM at {dram_pct:.0f}%"),
    Signature("register_limited", ["occupancy_limit == registers", "registers >= 96", _NEEDS_OCCUPANCY],
              "needs {registers:.0f} registers a thread"),
    Signature("shared_memory_limited",
              ["occupancy_limit == shared_memory", "occupancy_pct < 50", _NEEDS_OCCUPANCY],
              "is held to {occupancy_pct:.0f}% occupancy by its shared memory"),
    Signature("mixed_memory_compute", ["dram_pct >= 50", "sm_pct >= 50"],
              "keeps DRAM at {dram_pct:.0f}% and the multiprocessors at {sm_pct:.0f}% of their peaks"),
    Signature("mixed_latency_occupancy", ["memory_stall_pct >= 30", "occupancy_pct < 40"],
              "waits on memory for {memory_stall_pct:.0f}% of warp time at {occupancy_pct:.0f}% occupancy"),
    Signature("memory_latency", ["memory_stall_pct >= 30", "dram_pct < 80"],
              "waits on memory for {memory_stall_pct:.0f}% of warp time with DRAM at {dram_pct:.0f}%"),
    # Hopper's products run apart from the warps, whose wait for them is counted as a barrier's.
    Signature("mixed_memory_compute",
              ["product", "uses_dot or not own", "top_stall == barrier or top_stall == gmma", "sm_pct < 70"],
              "waits for its tensor-core products, with the multiprocessors at {sm_pct:.0f}% of their peak"),
]  # fmt: skip

INFERRED = [
    Signature("poor_caching",
              ["product", "not uses_dot", "not shared_arrays or language == triton", _HELD_BY_PRODUCT],
              "multiplies without tiles, so it probably fetches each operand many times"),
    Signature("instruction_mix", ["product", "not uses_dot", "arithmetic != fp32", _HELD_BY_PRODUCT],
              "multiplies without the tensor cores that the precision allows"),
    Signature("mixed_memory_compute", ["compute_pct >= 20"], "reaches {compute_pct:.0f}% of peak arithmetic"),
    Signature("instruction_mix", ["doubles"], "computes in double precision"),
    Signature("wasted_work", ["not product", "kernel_pct < 70"],
              "is one of {launches:.0f} launches that probably pass intermediates through memory"),
    Signature("wasted_work", ["not product", "not own"], "is a library kernel that nothing is fused into"),
    Signature("poor_caching", ["rereads", "not product"], "reads its input in more than one pass"),
    Signature("mixed_latency_occupancy", ["bandwidth_pct < 80", "occupancy_pct < 40", _NEEDS_OCCUPANCY],
              "reaches {bandwidth_pct:.0f}% of peak bandwidth at {occupancy_pct:.0f}% occupancy"),
    Signature("memory_latency", ["bandwidth_pct < 80", "not product or not compute_heavy"],
              "reaches {bandwidth_pct:.0f}% of peak bandwidth, probably with too few loads in flight"),
]  # fmt: skip

# Where a state founded on a stall reason borrows its first skills from.
RELATED_BY_STALL = {
    "barrier": "mixed_latency_occupancy",
    "branch_resolving": "divergence",
    "dispatch_stall": "instruction_mix",
    "lg_throttle": "poor_caching",
    "math_pipe_throttle": "instruction_mix",
    "mio_throttle": "bank_conflicts",
    "no_instruction": "instruction_mix",
    "tex_throttle": "poor_caching",
    "wait": "instruction_mix",
}


def matching(facts: Mapping[str, FactValue]) -> list[Signature]:
    """The signatures that hold, the deciding one first. A guess is made only when nothing was observed."""
    observed = [signature for signature in OBSERVED if signature.matches(facts)]
    if observed or "dram_pct" in facts:
        return observed
    return [signature for signature in INFERRED if signature.matches(facts)]
