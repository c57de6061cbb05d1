"""A terminal copilot for GPU kernels. The command line is the public interface; the modules are internal."""

__version__ = "0.1.0"
__all__ = ["__version__"]
