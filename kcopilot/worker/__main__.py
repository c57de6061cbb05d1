"""Starts a worker from this folder alone, under any Python that has torch: `python -P __main__.py`."""

import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path

_ENTRIES = {"--under-nsight": "nsight", "--doctor": "doctor"}

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    sys.path.insert(0, str(folder.with_name("vendored")))  # NVML's binding, where it was sent along.
    spec = importlib.util.spec_from_file_location("kcopilot_worker", folder / "__init__.py")
    assert spec is not None
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if entry := _ENTRIES.get("".join(sys.argv[1:2])):
        importlib.import_module(f"{spec.name}.{entry}").main()
        sys.exit()

    requirements = importlib.import_module(f"{spec.name}.requirements")
    replies = os.dup(1)  # The server points stdout at the log.
    refusal = requirements.first_unmet()
    if refusal is None:
        try:
            importlib.import_module(f"{spec.name}.server").main()
        except ImportError as error:
            refusal = requirements.broken(error)
    os.write(replies, json.dumps({"unusable": refusal}).encode() + b"\n")
