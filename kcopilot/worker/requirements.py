"""What the worker needs of its Python, checked without the seconds that importing it takes."""

import contextlib
import importlib.metadata
import importlib.util
import re
import shlex
import sys
from pathlib import Path

Refusal = tuple[str, str]
"""A cause and its remedy."""

OLDEST = {"torch": (2, 11), "triton": (3, 6)}
_NAMES = {"torch": "torch", "triton": "Triton"}
_VERSION_FILES = ("version.py", "__init__.py")


def first_unmet() -> Refusal | None:
    return next(filter(None, map(unmet, OLDEST)), None) or lack_of_numpy()


def lack_of_numpy() -> Refusal | None:
    """Triton's interpreter computes with it, and on a GPU torch needs it to wrap the shared memory."""
    if importlib.util.find_spec("numpy") is None:
        return f"{sys.executable} has no NumPy.", install("numpy")
    return None


def unmet(package: str) -> Refusal | None:
    oldest = ".".join(map(str, OLDEST[package]))
    version = installed_version(package)
    if version is None:
        return f"{sys.executable} has no {_NAMES[package]}.", install(f"{package}>={oldest}")
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if numbers and numbers < OLDEST[package]:
        # Each torch pins the Triton that it was built for, so the two are upgraded together.
        return (
            f"{sys.executable} has {_NAMES[package]} {version}, and the worker needs {oldest} or newer.",
            install(*(f"{name}>={major}.{minor}" for name, (major, minor) in OLDEST.items())),
        )
    return None


def broken(error: Exception) -> Refusal:
    """For an import that failed although the versions looked right."""
    if isinstance(error, ModuleNotFoundError) and error.name in OLDEST:
        return f"{sys.executable} has no {_NAMES[error.name]}.", install(error.name)
    why = str(error).strip().partition("\n")[0].rstrip(".")[:300]
    return f"{sys.executable} cannot load torch and Triton: {why}.", install("--force-reinstall", "torch")


def install(*arguments: str) -> str:
    command = shlex.join([sys.executable, "-m", "pip", "install", *arguments])
    return f"Run `{command}`, or name another interpreter with --python."


def installed_version(package: str) -> str | None:
    """None when it is missing. Its own files come first, as Triton is distributed under several names."""
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        return None
    for name in _VERSION_FILES:
        with contextlib.suppress(OSError):
            text = Path(spec.origin).with_name(name).read_text(errors="replace")
            if found := re.search(r"""^__version__\b[^=\n]*= *['"]([^'"]+)""", text, re.MULTILINE):
                return found[1]
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return "of unknown version"
