"""Turns an exception from a candidate into a verdict, with the cause first and the candidate's line."""

import re
import traceback
from collections.abc import Iterator
from pathlib import Path

import torch

from .protocol import CANDIDATE_FILE, Rejection

_LOG_LIMIT, _MESSAGE_LIMIT = 32 * 1024, 1200
_OUT_OF_MEMORY = re.compile(r"out of memory|can't allocate memory|ALLOC_FAILED|Cannot allocate memory")
_NATIVE_BUILD = re.compile(r"Kernel compilation failed|Error building extension")
_NATIVE_ERROR = re.compile(r"^.*\berror\b.*:.*(?:\n +(\S.*))?", re.MULTILINE)
# Where Triton checks a launch's options, and binds its arguments with a function that it generates.
_BEFORE_COMPILING = {("jit.py", "_pack_args"), ("jit.py", "compute_cache_key"), ("<string>", "dynamic_func")}


class NeedsGpu(BaseException):
    """Not an Exception, so that a candidate's own fallback does not hide that its kernel never ran."""


class OutOfBounds(BaseException):
    """Carries a verdict out through a candidate's exception handlers."""

    def __init__(self, verdict: str, message: str) -> None:
        super().__init__(message)
        self.verdict = verdict


def diagnose(error: BaseException, source: str, loading: bool) -> Rejection:
    if isinstance(error, Rejection):
        return error
    chain = list(_causes(error))
    frames = [frame for link in chain for frame in traceback.extract_tb(link.__traceback__)]
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == CANDIDATE_FILE]
    line = lines[-1] if lines else None
    cause = _sentence(chain[-1])

    if isinstance(error, NeedsGpu):
        verdict, cause = "unverified", f"It cannot be run without a GPU: {error}."
    elif isinstance(error, OutOfBounds):
        verdict, cause = error.verdict, str(error)
    elif any(
        isinstance(link, MemoryError | torch.OutOfMemoryError) or _OUT_OF_MEMORY.search(str(link))
        for link in chain
    ):
        verdict = "out_of_memory"
    elif isinstance(error, SyntaxError):
        verdict, line, cause = "build_error", error.lineno, f"SyntaxError: {error.msg}"
    elif _NATIVE_BUILD.search(str(error)):
        verdict = "build_error"
        if found := _NATIVE_ERROR.search(str(error)):
            cause, line = found[0], _line_of(found[1], source) or line
    elif _from_tritons_compiler(error, frames) or _is_refused_launch(error):
        verdict, line = "build_error", _triton_line(chain, source) or line
    else:
        verdict = "build_error" if loading else "crashed"
    place = f"{CANDIDATE_FILE}:{line}: " if line else ""
    return Rejection(
        verdict, place + cause[:_MESSAGE_LIMIT], line, _log(error), isinstance(error, OutOfBounds)
    )


def _from_tritons_compiler(error: BaseException, frames: list[traceback.FrameSummary]) -> bool:
    if type(error).__name__ in ("OutOfResources", "PTXASError"):
        return True
    return "[CUDA]" not in str(error) and any("triton/compiler/" in frame.filename for frame in frames)


def _is_refused_launch(error: BaseException) -> bool:
    """Whether Triton would not build a kernel for these options and arguments, so that nothing ran."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename.rpartition("/triton/runtime/")[2], frame.name) for frame in frames]
    if any(place in _BEFORE_COMPILING for place in places) or str(error).startswith("dynamic_func()"):
        return True
    if places and places[-1][0] == "autotuner.py":
        return isinstance(error, TypeError | ValueError)  # Not a CUDA error that surfaced in its hooks.
    return places[-1:] == [("jit.py", "__call__")]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(20):
        if error is None:
            return
        yield error
        error = error.__cause__


def _sentence(error: BaseException) -> str:
    # Triton's errors begin with an excerpt of the source; the cause is in error_message.
    text = str(getattr(error, "error_message", None) or error).strip()
    if text.startswith("CUDA error"):
        text = text.partition("\n")[0]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _triton_line(chain: list[BaseException], source: str) -> int | None:
    """Triton counts lines from the `def` of the innermost function that it was compiling."""
    for link in reversed(chain):
        function, node = getattr(link, "src", None), getattr(link, "node", None)
        if function and hasattr(node, "lineno") and (first := _line_of(function.partition("\n")[0], source)):
            return first + int(node.lineno) - 1  # type: ignore[union-attr]
    return None


def _line_of(text: str | None, source: str) -> int | None:
    lines = [line.strip() for line in source.splitlines()]
    return lines.index(text.strip()) + 1 if text and text.strip() in lines else None


def _log(error: BaseException) -> str:
    """The traceback with the candidate's frames only: the rest are the worker's and the libraries'."""
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link is not None:
        link.stack[:] = [frame for frame in link.stack if Path(frame.filename).name == CANDIDATE_FILE]
        link = link.__cause__ or link.__context__
    return "".join(report.format()).replace(f"{Path.cwd()}/", "")[:_LOG_LIMIT]
