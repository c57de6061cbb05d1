"""What is sent to a site's interpreter, so that it needs nothing of kcopilot installed."""

import base64
import functools
import importlib.util
import io
import zipfile
from pathlib import Path

BOOT_COMMAND = "import sys;exec(eval(sys.stdin.readline()))"
"""For `python -c`. All else travels on stdin, clear of any shell."""

_FAR_END = Path(__file__).resolve().with_name("far_end")
_WORKER = _FAR_END.parents[2] / "worker"


@functools.cache
def boot_line() -> bytes:
    return ascii((_FAR_END / "boot.py").read_text()).encode() + b"\n"


@functools.cache
def bundle() -> str:
    """A zip file, in base64. With NVML's binding in it, throttling is noticed on any box."""
    files = {
        f"{name}/{path.relative_to(folder)}": path
        for name, folder in (("kcopilot_far_end", _FAR_END), ("worker", _WORKER))
        for path in folder.rglob("*.py")
    }
    nvml = importlib.util.find_spec("pynvml")
    assert nvml is not None and nvml.origin is not None
    files["vendored/pynvml.py"] = Path(nvml.origin)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in files.items():
            archive.writestr(name, path.read_bytes())
    return base64.b64encode(packed.getvalue()).decode()
