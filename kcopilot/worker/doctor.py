"""Examines this Python and its machine. Each finding has a status and, unless all is well, a remedy."""

import contextlib
import importlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from . import requirements
from .protocol import Json, send

_NSIGHT_SECONDS = 180
_ONE_KERNEL = "import torch; torch.ones(1, device='cuda'); torch.cuda.synchronize()"
_WITHOUT_GPU = "Until then kernels are checked in Triton's interpreter, and times are estimates."


def main() -> None:
    replies = os.dup(1)
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    send(replies, {"result": list(examine())})


def examine() -> Iterator[Json]:
    yield _ok("python", f"{platform.python_version()} at {sys.executable}")
    packages = [_package(name) for name in requirements.OLDEST]
    yield from packages
    driver = _driver_version()
    if driver is None:
        yield _warning("driver", "No NVIDIA driver answers.", "If there is a GPU, make `nvidia-smi` work.")
    else:
        yield _ok("driver", driver)
    if any(finding["status"] != "ok" for finding in packages):
        return
    gpu = _guarded("gpu", lambda: _gpu(driver))
    has_gpu = gpu["status"] == "ok"
    yield gpu
    yield _numpy()
    if has_gpu:
        yield _guarded("compiler", _c_compiler)
    yield _guarded("nvrtc", lambda: _nvrtc(has_gpu), "warning")
    yield _guarded("ncu", lambda: _nsight(has_gpu), "warning")


def _package(name: str) -> Json:
    refusal = requirements.unmet(name)
    if refusal is None:
        try:
            return _ok(name, str(importlib.import_module(name).__version__))
        except Exception as error:
            refusal = requirements.broken(error)
    return _finding(name, "problem", *refusal)


def _driver_version() -> str | None:
    with contextlib.suppress(Exception):
        import pynvml

        pynvml.nvmlInit()
        cuda = pynvml.nvmlSystemGetCudaDriverVersion()
        return f"{pynvml.nvmlSystemGetDriverVersion()}, for CUDA up to {cuda // 1000}.{cuda % 1000 // 10}"
    return None


def _gpu(driver: str | None) -> Json:
    import torch

    if torch.version.hip:
        return _warning("gpu", "AMD GPUs are compiled for, but not run on.", "Use --target MI300X.")
    if driver is None:
        return _warning("gpu", "There is none.", f"Name a machine that has one with --remote. {_WITHOUT_GPU}")
    if torch.version.cuda is None:
        return _finding(
            "gpu", "problem", "This torch was built without CUDA.", "Install a CUDA build of torch."
        )
    if not torch.cuda.is_available():
        if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
            return _warning(
                "gpu", f"None is usable with CUDA_VISIBLE_DEVICES={listed!r}.", f"Unset it. {_WITHOUT_GPU}"
            )
        return _finding(
            "gpu",
            "problem",
            f"torch, built for CUDA {torch.version.cuda}, finds none with driver {driver}.",
            "Update the driver, or install a torch built for its CUDA.",
        )
    torch.ones(1, device="cuda").item()  # A torch without code for this card fails only here.
    card, (free, total) = torch.cuda.get_device_properties(0), torch.cuda.mem_get_info()
    return _ok("gpu", f"{card.name}, sm_{card.major}{card.minor}, {free >> 30} of {total >> 30} GiB free")


def _c_compiler() -> Json:
    """Triton builds a small Python extension before its first launch."""
    compiler = shutil.which(os.environ.get("CC") or "gcc") or shutil.which("clang")
    if compiler is None:
        return _finding("compiler", "problem", "Triton needs a C compiler.", "Install gcc, or set CC.")
    schemes = (sysconfig.get_default_scheme(), "posix_prefix")
    if not any(Path(sysconfig.get_path("include", scheme), "Python.h").exists() for scheme in schemes):
        return _finding("compiler", "problem", "Triton needs Python.h.", "Install python3-dev.")
    return _ok("compiler", compiler)


def _numpy() -> Json:
    if refusal := requirements.lack_of_numpy():
        return _finding("numpy", "problem", *refusal)
    return _ok("numpy", requirements.installed_version("numpy") or "")


def _nvrtc(has_gpu: bool) -> Json:
    import torch

    if torch.version.cuda is None:
        return _warning(
            "nvrtc", "This torch has none.", "For --language cuda, install a CUDA build of torch."
        )
    from torch.cuda._utils import _nvrtc_compile

    from . import cuda_cpp

    cuda_cpp.find_headers()
    arch = "".join(map(str, torch.cuda.get_device_capability(0))) if has_gpu else "90"
    _nvrtc_compile('#include <cuda_fp16.h>\nextern "C" __global__ void nothing() {}', "nothing", arch)
    return _ok("nvrtc", f"CUDA {torch.version.cuda}; it built a kernel for sm_{arch}")


def _nsight(has_gpu: bool) -> Json:
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    ncu = shutil.which("ncu") or shutil.which("ncu", path=f"{toolkit}/bin")
    if ncu is None:
        return _warning(
            "ncu",
            "Nsight Compute is not on the PATH, so profiles lack hardware counters.",
            "Install it, or set CUDA_HOME.",
        )
    if not has_gpu:
        return _ok("ncu", f"{ncu}; its permission cannot be tried without a GPU")
    command = [ncu, "--clock-control", "none", "--section", "SpeedOfLight", sys.executable, "-P", "-c"]
    done = subprocess.run(
        [*command, _ONE_KERNEL], capture_output=True, text=True, errors="replace", timeout=_NSIGHT_SECONDS
    )
    return read_nsight(ncu, done.returncode, done.stdout + done.stderr)


def read_nsight(ncu: str, status: int, output: str) -> Json:
    if "ERR_NVGPUCTRPERM" in output:
        return _warning(
            "ncu",
            "This user may not read the GPU's counters, so profiles lack them.",
            "Run as root, give the container CAP_SYS_ADMIN, or load the driver with "
            "NVreg_RestrictProfilingToAdminUsers=0. --no-ncu stops the trying.",
        )
    errors = [line.removeprefix("==ERROR==").strip() for line in output.splitlines() if "==ERROR==" in line]
    if status or errors:
        why = errors[0] if errors else f"It ended with status {status}."
        return _warning("ncu", why, "Install an Nsight Compute that suits the driver, or use --no-ncu.")
    return _ok("ncu", f"{ncu}; it read the GPU's counters")


def _guarded(name: str, check: Callable[[], Json], status: str = "problem") -> Json:
    try:
        return check()
    except Exception as error:
        why = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:300]}"
        return _finding(
            name, status, why, "See that the GPU is free, and that torch's CUDA suits it and the driver."
        )


def _ok(name: str, detail: str) -> Json:
    return _finding(name, "ok", detail, None)


def _warning(name: str, detail: str, remedy: str) -> Json:
    return _finding(name, "warning", detail, remedy)


def _finding(name: str, status: str, detail: str, remedy: str | None) -> Json:
    return {"check": name, "status": status, "detail": detail, "remedy": remedy}
