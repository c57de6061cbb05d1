"""The course's help: how a lesson goes, the keys, and the terms that its results use."""

from collections.abc import Iterator

from textual.dom import DOMNode

from kcopilot.tui.help import TERMS
from kcopilot.tui.keys import described
from kcopilot.tui.text import ACCENT, MUTED, Block, blank, heading, paragraph

_STEPS = {
    "Read": "a page that counts the bytes and FLOPs of one task",
    "Predict": "what a kernel will do, and learn why",
    "Edit": "it until the real evaluator says that it meets the goal",
    "Review": "a worked solution. Your answers and drafts are kept as you go",
}
HOW = [paragraph((what, MUTED), lead=f"{step} ") for step, what in _STEPS.items()]
_TERMS = {
    "~": "An estimate. Without a GPU, the real compiler builds your kernel for an H100, Triton's interpreter "
    "checks it at small sizes, and its time is modelled from the compiled code.",
    "recorded": "Measured earlier on the GPU that is named, for this very starter and solution.",
    "bandwidth": "The task's inputs and outputs, each counted once, over the time, as a share of the peak.",
    "launches": "How many kernels one call starts, PyTorch's own included.",
    "program": "One run of a kernel, on one block of the data. CUDA calls it a thread block.",
}
_SHARED_TERMS = ("compute", "roofline", "warp", "SM", "spills", "shared", "occupancy", "verdicts")


def course_help(screen: DOMNode, editor: DOMNode | None = None) -> Iterator[Block]:
    yield from (*HOW, blank, heading("Keys"), *_keys(screen), *_keys(screen.app), blank)
    if editor:
        yield from (heading("In the editor"), *_keys(editor), blank)
    yield heading("Terms")
    terms = _TERMS | {term: TERMS[term] for term in _SHARED_TERMS}
    yield from (paragraph(meaning, lead=(f"{term:<12}", "bold")) for term, meaning in terms.items())


def _keys(owner: DOMNode) -> Iterator[Block]:
    return (
        paragraph(binding.tooltip, lead=(f"{key:<12}", f"bold {ACCENT}")) for key, binding in described(owner)
    )
