"""Optimises KernelBench problems, exports them, and has KernelBench's own code judge the submissions.

    python benchmarks/kernelbench_export.py KERNELBENCH_CHECKOUT level1/25 level2/12

Without a GPU its evaluator refuses to start, so its loader and its comparison are called directly, in
Triton's interpreter and with each large size of the problem cut down.
"""

import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import torch

# KernelBench imports these for its model calls, which judging does not need.
UNUSED = ("dotenv", "litellm", "openai", "requests", "tqdm")


def submission(problem, folder):
    def command(*arguments):
        line = [sys.executable, "-m", "kcopilot", *map(str, arguments), "--db", folder / "db", "--json"]
        return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)

    session = command("run", problem, "--proposer", "builtin", "--steps", 1, "--no-memory")["session"]
    return Path(
        command("export", session, "--out", folder, "--format", "kernelbench")["files"][0]
    ).read_text()


def on_cpu(judge, reference, code):
    small = re.sub(r"(?m)^(\w+ = )\d{3,}\b", r"\g<1>96", reference)
    model, get_init_inputs, get_inputs = judge.load_original_model_and_inputs(small, {})
    with mock.patch.dict(os.environ, TRITON_INTERPRET="1"), mock.patch("torch.cuda.synchronize"):
        models = []
        for kind in (model, judge.load_custom_model_with_tempfile(code)[0]):
            judge.set_seed(42)
            models.append(kind(*get_init_inputs()))
        return judge.run_and_check_correctness(*models, get_inputs, {}, 3, device="cpu", backend="triton")


def main(checkout, *problems):
    sys.path.insert(0, str(Path(checkout) / "src"))
    sys.modules |= {name: mock.MagicMock() for name in UNUSED if not importlib.util.find_spec(name)}
    judge, rules = (importlib.import_module(f"kernelbench.{n}") for n in ("eval", "kernel_static_checker"))
    passed = True
    for name in problems:
        (problem,) = (Path(checkout) / "KernelBench").glob(f"{name}_*.py")
        with tempfile.TemporaryDirectory() as folder:
            reference, code = problem.read_text(), submission(problem, Path(folder))
        valid, errors, _ = rules.validate_kernel_static(code, backend="triton", precision="fp32")
        if torch.cuda.is_available():
            result = judge.eval_kernel_against_ref(reference, code, num_correct_trials=3, backend="triton")
        else:
            result = on_cpu(judge, reference, code)
        print(
            f"{problem.stem}: static rules {errors or 'met'}, correct {result.correctness}, {result.metadata}"
        )
        passed &= valid and result.correctness
    sys.exit(not passed)


if __name__ == "__main__":
    main(*sys.argv[1:])
