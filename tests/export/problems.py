"""Small problems of our own in other tools' formats."""

import json

import yaml

AWKWARD = 'Says """ and {{ 1 }}\nraise SystemExit\r\x1b[31m \\'

REFERENCE = """
import torch
from helpers import HALF, unused
from kinds import pair_t


def ref_kernel(data: pair_t):
    a, b, out = data
    out[...] = (a + b) * HALF
    return out


def generate_input(size: int, seed: int, spread: str = "narrow"):
    source = torch.Generator(device="cuda")
    source.manual_seed(seed)
    a, b = (torch.randn(size, 8, device="cuda", generator=source) for _ in "ab")
    return a * (9 if spread == "wide" else 1), b, torch.empty(size, 8, device="cuda")


check_implementation = unused(ref_kernel)
"""


def gpumode(root, **changes):
    folder = root / "average_py"
    folder.mkdir(parents=True)
    (root / "shared.py").write_text("import nowhere\nHALF = 0.5\n\ndef unused(f):\n    nowhere.run()\n")
    (folder / "kinds.py").write_text("pair_t = tuple\n")
    (folder / "reference.py").write_text(REFERENCE)
    names = {"submission": "@SUBMISSION@", "helpers": "../shared.py", "kinds": "kinds.py"}
    problem = {
        "files": [
            {"name": f"{n}.py", "source": s} for n, s in (names | {"reference": "reference.py"}).items()
        ],
        "description": AWKWARD,
        "tests": [{"size": 3, "seed": 1}],
        "benchmarks": [{"size": 16, "seed": 2}, {"size": 48, "seed": 3, "spread": "wide"}],
    }
    (folder / "task.yml").write_text(yaml.safe_dump(problem | changes))
    return folder


def definition(**changes):
    return {
        "name": "scaled gate/1",
        "description": AWKWARD,
        "axes": {
            "both": {"type": "expr", "expression": "2 * half"},
            "rows": {"type": "var"},
            "half": {"type": "const", "value": 8},
        },
        "inputs": {
            "x": {"shape": ["rows", "both"], "dtype": "float32"},
            "scale": {"shape": None, "dtype": "float32"},
            "rstd": {"shape": ["rows", "1"], "dtype": "float32"},
        },
        "outputs": {"y": {"shape": ["rows", "both"], "dtype": "float32"}},
        "reference": "import torch\n\ndef run(x, scale, rstd):\n    return torch.sigmoid(x) * scale * rstd\n",
    } | changes


def workload(rows):
    return {"uuid": str(rows), "axes": {"rows": rows}, "inputs": {"scale": {"type": "scalar", "value": 0.5}}}


def sol(folder, lines=None, **changes):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "definition.json").write_text(json.dumps(definition(**changes)))
    lines = [workload(4), workload(12)] if lines is None else lines
    (folder / "workload.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return folder


def flashinfer(root):
    path, traces = root / "definitions/gate/one.json", root / "workloads/gate/one.jsonl"
    lines = [{"definition": "one", "workload": workload(rows), "solution": None} for rows in range(1, 31)]
    for file, text in ((path, json.dumps(definition())), (traces, "\n".join(map(json.dumps, lines)))):
        file.parent.mkdir(parents=True)
        file.write_text(text)
    return path
