"""What the engineer should do with a session's result."""

from kcopilot.agent.history import History
from kcopilot.core.evaluation import SMALLEST_GAIN, Timing


def advise(history: History) -> str:
    """A sentence or two. It says to keep torch.compile, or eager PyTorch, whenever that is the truth."""
    best, library = history.best, history.best_without_kernel
    sentences = []
    if best and best.timing:
        sentences.append(_about_kernel(best.number, best.timing))
    else:
        sentences.append("No kernel has been verified: keep eager PyTorch or torch.compile.")
    if library and library.timing and library.timing.beats() and library is history.leader:
        sentences.append(f"Attempt #{library.number} has no kernel of its own, but {_speed(library.timing)}.")
    timing = history.leader.timing if history.leader else None
    if timing and timing.source == "estimated":
        sentences.append("These are estimates: measure it against torch.compile on a GPU first.")
    return " ".join(sentences)


def _about_kernel(number: int, timing: Timing) -> str:
    slowest = timing.interval[0] if timing.interval else timing.speedup
    compile_speedup = timing.eager_ms / timing.compile_ms if timing.compile_ms else None
    if compile_speedup and compile_speedup > SMALLEST_GAIN and slowest <= compile_speedup * SMALLEST_GAIN:
        return f"Keep torch.compile: the best kernel, #{number}, {_speed(timing)}."
    if not timing.beats():
        return f"Keep eager PyTorch: the best kernel, #{number}, {_speed(timing)}."
    uncompared = timing.source == "measured" and timing.compile_ms is None
    unknown = " It has not been compared with torch.compile." if uncompared else ""
    return f"Use attempt #{number}: it {_speed(timing)}.{unknown}"


def _speed(timing: Timing) -> str:
    against_compile = (
        f" and {timing.compile_ms / timing.candidate_ms:.2f}x torch.compile" if timing.compile_ms else ""
    )
    return f"runs at {timing.speedup:.2f}x eager{against_compile}"
