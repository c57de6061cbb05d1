"""Starts a worker from this folder alone, under any Python that has torch: `python -P __main__.py`."""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    spec = importlib.util.spec_from_file_location("kcopilot_worker", folder / "__init__.py")
    assert spec is not None
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    entry = "nsight" if sys.argv[1:2] == ["--under-nsight"] else "server"
    importlib.import_module(f"{spec.name}.{entry}").main()
