"""Real Triton and NVRTC errors for many snippets, from one subprocess and without a GPU.

A snippet is Python source. It is imported and, if it defines `ModelNew`, called as
`ModelNew()(*get_inputs())`; without `get_inputs`, the one input is a 64 x 1000 float32 tensor. Tensors live
on the meta device. The compilers are the installed ones, targeting an H100; only the driver is a stand-in,
so kernels are built and their launches checked, but nothing runs.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

_CHILD = Path(__file__).with_name("compile_snippets.py")


def compiler_errors(snippets: Mapping[str, str], *, python: str = sys.executable) -> dict[str, str | None]:
    """Each snippet's error text by name, or None where it built and launched a kernel.

    The text is the exception and its causes, outermost first, then whatever the compiler wrote to stderr.
    It never holds the snippet's name, which would give the answer away in a test of retrieval.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sources.json").write_text(json.dumps(list(snippets.values())))
        (folder / "errors.jsonl").touch()
        environment = {key: value for key, value in os.environ.items() if not key.startswith("TRITON_")}
        environment |= {"TRITON_CACHE_DIR": str(folder / "cache"), "CUDA_VISIBLE_DEVICES": ""}
        child = subprocess.run(
            [python, "-P", str(_CHILD), name], env=environment, capture_output=True, text=True, timeout=560
        )
        lines = (folder / "errors.jsonl").read_text().splitlines()
    if len(lines) < len(snippets):
        culprit = list(snippets)[len(lines)]
        raise RuntimeError(f"the compiler exited with {child.returncode} at {culprit}:\n{child.stderr}")
    return dict(zip(snippets, map(json.loads, lines), strict=True))
