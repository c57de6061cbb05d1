"""The help: the focused pane first, then every key, then the profiler's terms."""

from collections.abc import Iterator

from textual.dom import DOMNode

from kcopilot.tui.board import Board
from kcopilot.tui.keys import described
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import ACCENT, Block, blank, heading, paragraph

_MOVING = {
    "1-6 tab": "Go to a pane",
    "↑↓ j k": "Move or scroll; also page up and down, g and G, and the mouse",
    ": ctrl+p": "Search the commands that apply now",
}

TERMS = {
    "~": "An estimate. Without a GPU, kernels are checked in Triton's interpreter at small sizes and their "
    "times are modelled from the compiled code. Token counts are estimates until a prompt is sent.",
    "eager": "The task as PyTorch runs it, one operator at a time. Speed-ups are over this.",
    "compile": "The task under torch.compile: the rival to beat before a kernel is worth keeping.",
    "±": "Half the 95% confidence interval of the speed-up. A gain inside it, or under 1%, counts as none.",
    "roofline": "The least time that the card could take: the task's bytes at peak bandwidth, or its matrix "
    "arithmetic at peak throughput, whichever is longer.",
    "ridge": "On the roofline plot, the arithmetic intensity (FLOP/B: operations for each byte moved) "
    "at which the sloping memory roof meets the flat compute roof. Left of it, bytes are what counts.",
    "workload": "One of the sets of sizes that a task lists. Times are their mean, by the weights.",
    "memory": "Inputs, weights and outputs, each counted once, over the time taken, as a share of peak "
    "bandwidth. A plain copy reaches about 90%.",
    "compute": "The arithmetic of matrix products and convolutions over the time taken, in TFLOP/s (TF/s) "
    "and as a share of the peak. Tasks with neither have no such row.",
    "warp": "32 threads that execute together. While one waits for memory, the processor runs another.",
    "SM": "A streaming multiprocessor: one of the GPU's processors, which runs whole blocks of warps.",
    "regs": "Registers for each thread. The more it takes, the fewer warps fit on an SM.",
    "spills": "Values that did not fit in registers and went to slow local memory. Smaller blocks or more "
    "warps usually cure them.",
    "shared": "On-chip memory that a block's threads share. It too limits how many blocks fit on an SM.",
    "occupancy": "The warps that fit on an SM, as a share of the most it can hold, with what limits them in "
    "brackets. Achieved occupancy is what Nsight Compute saw. More helps only while warps wait on latency.",
    "DRAM L2 L1": "How busy the main memory and the two caches were, as a share of their peaks. Hits are the "
    "requests that a cache served itself.",
    "stalls": "Why warps waited: long_scoreboard for global memory, short_scoreboard for shared memory or "
    "special functions, barrier for each other, and a throttle for a full queue or pipeline.",
    "divergence": "Threads of one warp taking different branches, which then run one after the other.",
    "PTX SASS": "The compiler's portable assembly, and the card's own machine code made from it. "
    "ld.global.v4 and LDG.E.128 load 16 bytes at once; LDL and STL are spills; wgmma, HGMMA and HMMA use "
    "the tensor cores.",
    "skill": "One optimisation. Its gates are conditions on the task, code and profile that must all hold, "
    "and any veto rules it out. Its predicted gain is learned from earlier attempts.",
    "ledger": "How often an entry was shown in a prompt, said by the model to be used, and followed by a "
    "gain or a repair.",
    "verdicts": "correct; no kernel (matches, with library calls only); wrong (outputs differ); invalid "
    "(interferes with the measurement); unverified (builds, but cannot run here, the GPU is too busy to "
    "confirm its time, or the reference is too sensitive to judge it); build error, crashed, timeout and out "
    "of memory.",
}


def session_help(screen: DOMNode, board: Board) -> Iterator[Block]:
    yield from _pane(board.current)
    yield heading("Everywhere")
    yield from (_key(key, meaning) for key, meaning in _MOVING.items())
    yield from _keys(screen)
    yield from _keys(screen.app)
    yield from (blank, *_terms(), blank)
    for pane in board.panes:
        if pane is not board.current:
            yield from _pane(pane)


def picker_help(screen: DOMNode) -> Iterator[Block]:
    yield from (heading("Keys"), *_keys(screen), *_keys(screen.app), blank, *_terms())


def _terms() -> Iterator[Block]:
    yield heading("Terms")
    yield from (paragraph(meaning, lead=(f"{term:<12}", "bold")) for term, meaning in TERMS.items())


def _pane(pane: Pane) -> Iterator[Block]:
    yield from (heading(f"{pane.number} {pane.TITLE}"), paragraph(pane.ABOUT), *_keys(pane), blank)


def _keys(owner: DOMNode) -> Iterator[Block]:
    return (_key(key, binding.tooltip) for key, binding in described(owner))


def _key(key: str, meaning: str) -> Block:
    return paragraph(meaning, lead=(f"{key:<12}", f"bold {ACCENT}"))
