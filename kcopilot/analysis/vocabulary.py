"""The names that skills are written in: states, classes and facts. Stored gains and gates depend on them."""

NO_KERNEL_YET = "no_kernel_yet"

STATES = {
    NO_KERNEL_YET: "No kernel has been timed yet",
    "wasted_work": "Time goes on work or traffic that the result does not need",
    "bandwidth_saturated": "Memory bandwidth is the limit",
    "memory_latency": "Warps wait on memory while bandwidth is spare",
    "bank_conflicts": "Shared-memory accesses queue up",
    "poor_caching": "The same bytes are fetched many times",
    "compute_saturated": "Arithmetic throughput is the limit",
    "instruction_mix": "Costly or needless instructions fill the issue slots",
    "divergence": "Threads of a warp take different branches",
    "register_limited": "Registers limit occupancy or spill",
    "shared_memory_limited": "Shared memory limits occupancy",
    "low_parallelism": "There are too few blocks to fill the GPU",
    "mixed_memory_compute": "Memory and arithmetic both matter and neither is at its limit",
    "mixed_latency_occupancy": "Too few warps are resident to hide memory latency",
    "mixed_kernels": "No single bottleneck holds most of the time",
    "api_overhead": "Launching costs more than the work launched",
    "host_transfers": "The GPU waits on copies to or from the host",
}

CLASSES = (
    "bandwidth", "gemm", "l1", "latency", "compute", "registers", "divergence", "launch", "fallback", "graph",
)  # fmt: skip

TASK_FACTS = {
    "traced": "The task's graph is known",
    "arithmetic": "The fastest arithmetic that products may use",
    "half_precision": "An input is fp16 or bf16",
    "megabytes": "Inputs, parameters and outputs, each counted once",
    "fits_l2": "Those bytes fit in the L2 cache",
    "compute_heavy": "At the card's peaks, the products take longer than moving those bytes",
    "backend": "The GPU's software stack",
    "sm": "NVIDIA compute capability, such as 90",
}

GRAPH_FACTS = {
    "structure": "The most demanding access pattern in the graph",
    "pointwise_ops": "Elementwise operators",
    "reductions": "Reductions, counting softmax and norms",
    "matmuls": "Matrix products",
    "convolutions": "Convolutions",
    "dense_convolutions": "Those that are not depthwise",
    "has_softmax": "A softmax, log-softmax or log-sum-exp",
    "has_variance": "A variance, or a norm that takes one",
    "has_attention": "A softmax between two products",
    "has_pooling": "A pooling window",
    "has_depthwise": "A convolution with one filter for each channel",
    "has_scan": "A cumulative sum, product or extremum",
    "has_gather": "Reads or writes at addresses that come from data",
    "has_concat": "A concatenation",
    "has_transpose": "Activations are permuted, other than as the operand of a product",
    "constant_mask": "Activations meet a mask that no input changes, such as a causal one",
    "has_epilogue": "A product's result feeds elementwise work, a reduction or a pool",
    "affine_epilogue": "A product with weights is then scaled or shifted by constants",
    "summed_product": "A product's result is summed or averaged with only linear steps between",
    "sibling_products": "Two products with weights read the same activation",
    "pooled_pointwise": "A maximum or minimum is taken of an elementwise result",
    "weight_only_ops": "Operators that depend on weights but on no input",
    "shortest_row": "Elements combined into one result, in the shortest reduction or scan",
    "longest_row": "The same, in the longest",
    "rows_per_sm": "Results of that longest one, for each multiprocessor",
    "strided_reduction": "A reduction or scan leaves out the contiguous axis",
    "gemm_min_side": "The smaller side of the largest matrix product's result",
    "gemm_k": "Its inner dimension",
    "gemm_tiles_per_sm": "Its 128x128 result tiles, for each multiprocessor",
}

HOST_FACTS = {
    "language": "What the candidate's kernels are written in",
    "own_kernels": "Kernels that the candidate defines",
    "host_sync": "The forward pass reads a value back or waits for the GPU",
    "host_loop": "The forward pass has a Python loop",
    "host_copies": "The forward pass copies or casts a tensor",
    "cuda_graph": "The candidate captures a CUDA graph",
    "channels_last": "The candidate uses a channels-last layout",
    "library_attention": "The candidate calls `scaled_dot_product_attention`",
}

CODE_FACTS = {
    "loops": "Loops in the kernel",
    "rereads": "Two separate loops read the same pointer",
    "k_loop": "A loop accumulates products of two operands",
    "unrolled": "A loop is unrolled on request",
    "persistent": "A loop strides by the size of the grid",
    "masks": "Accesses are masked or bounds-checked",
    "branches": "Control flow depends on run-time values, beyond a bounds check",
    "uses_dot": "`tl.dot`, or a tensor-core instruction",
    "split_precision": "Products are split into several narrower ones",
    "uses_tma": "Tensor descriptors or bulk tensor copies",
    "atomics": "Atomic updates",
    "cache_hints": "Eviction policies, cache modifiers or streaming accesses",
    "transcendentals": "Exponentials, logarithms, error or trigonometric functions",
    "fast_math": "Their approximate or base-2 forms",
    "divides": "The `/` operator",
    "index_division": "Integer remainders, or in Triton floor division",
    "doubles": "Double-precision variables or, in CUDA, literals",
    "autotuned": "`triton.autotune` (Triton only)",
    "alignment_hints": "`tl.multiple_of` or `tl.max_contiguous` (Triton only)",
    "shared_arrays": "`__shared__` arrays (CUDA only)",
    "vector_access": "Vector types such as `float4` (CUDA only)",
    "shuffles": "Warp shuffles (CUDA only)",
    "async_copy": "`cp.async` or its wrappers (CUDA only)",
}

CALL_FACTS = {
    "state": "The diagnosed state",
    "timed": "The candidate has a profile",
    "estimated": "Its times are estimates",
    "time_us": "Time of one call",
    "over_eager": "Its speed-up over eager PyTorch",
    "roofline_pct": "The roofline's time as a share of that",
    "headroom": "`high` below 60% of the roofline, `low` above 80%",
    "launches": "Launches in one call",
    "library_pct": "Share of kernel time spent in library kernels",
    "idle_pct": "Share of the call in which no kernel runs",
}

KERNEL_FACTS = {
    "own": "The candidate wrote this kernel",
    "product": "It computes a matrix product or a convolution",
    "transfer": "It is a copy between host and device",
    "kernel_pct": "Its share of kernel time",
    "launch_us": "Time of one of its launches",
    "bandwidth_pct": "The task's bytes over its time, as a share of peak, if it dominates or is a product",
    "compute_pct": "The task's FLOPs over the time of all products, as a share of peak, if it is one",
    "blocks_per_sm": "Blocks in its grid, for each multiprocessor",
    "threads": "Threads in a block",
    "registers": "Registers for each thread",
    "spill_bytes": "Bytes spilled to local memory, for each thread",
    "shared_bytes": "Shared memory for each block",
    "occupancy_pct": "Resident warps as a share of the most: achieved if counted, else allowed",
    "occupancy_limit": "The resource that limits occupancy",
    "has_counters": "Nsight Compute's counters are present",
}

COUNTER_FACTS = {
    "dram_pct": "DRAM throughput as a share of peak",
    "l2_pct": "L2 throughput as a share of peak",
    "l1_pct": "L1 throughput as a share of peak",
    "sm_pct": "Multiprocessor throughput as a share of peak",
    "l2_hit_pct": "L2 hit rate",
    "divergent_pct": "Share of branches that diverge",
    "memory_stall_pct": "Share of warp time on the long and short scoreboards",
    "shared_stall_pct": "Share of warp time on the short scoreboard and the MIO queue",
    "top_stall": "The most frequent stall reason",
    "traffic_ratio": "DRAM traffic of the counted kernels over the bytes that the task must move",
}

FACTS = TASK_FACTS | GRAPH_FACTS | HOST_FACTS | CODE_FACTS | CALL_FACTS | KERNEL_FACTS | COUNTER_FACTS

# The facts whose value is a word, with the words. No words means that the set is open.
WORDS: dict[str, tuple[str, ...]] = {
    "arithmetic": ("fp32", "tf32", "bf16", "fp16"),
    "backend": ("cuda", "hip"),
    "structure": ("streaming", "reduction", "irregular", "reuse"),
    "language": ("triton", "cuda", "none"),
    "headroom": ("high", "medium", "low"),
    "occupancy_limit": ("registers", "shared_memory", "warps", "blocks"),
    "state": (),
    "top_stall": (),
}
