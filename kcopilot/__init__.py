"""A terminal copilot for GPU kernels. The command line and `capture` are public; the modules are internal."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kcopilot.worker.capture import capture

__version__ = "0.1.0"
__all__ = ["__version__", "capture"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, since it imports torch.
    if name == "capture":
        from kcopilot.worker.capture import capture

        return capture
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
