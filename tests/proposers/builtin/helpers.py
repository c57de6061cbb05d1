import json
import subprocess
import sys
import textwrap

import pytest

from kcopilot.core.hardware import TARGETS
from kcopilot.core.task import Task, TaskSpec
from kcopilot.proposers.builtin import drafts, why_nothing
from kcopilot.proposers.builtin.recipe import Method

H100 = TARGETS["H100"]
_PLAIN = Method().model_dump()
_ARITHMETIC = {"float32": "fp32", "float16": "fp16", "bfloat16": "bf16"}
FEW_BYTES = 64
"""ptxas may spill this much by choice, to fit one more program on a processor."""


def task_of(forward, inputs="torch.randn(A, B)", *, init="pass", arguments="x", **sizes):
    """A task whose forward is the given lines, or returns the given expression."""
    forward = textwrap.dedent(forward).strip()
    forward = forward if "return " in forward else f"return {forward}"
    sizes = {"A": 48, "B": 320, "C": 24} | sizes
    lines = [
        "import math\nimport torch\nimport torch.nn.functional as F\nfrom torch import nn",
        *(f"{name} = {value}" for name, value in sizes.items()),
        "class Model(nn.Module):\n    def __init__(self, a, b, c):\n        super(Model, self).__init__()",
        textwrap.indent(textwrap.dedent(init).strip(), " " * 8),
        f"    def forward(self, {arguments}):",
        textwrap.indent(forward, " " * 8),
        f"def get_inputs():\n    return [{inputs}]\ndef get_init_inputs():\n    return [A, B, C]\n",
    ]
    return Task(name="task", source="\n".join(lines))


def kernels_in(draft):
    return draft.source.count("num_warps=")


class Bench:
    """The client of bench.py."""

    def __init__(self, mode):
        command = [sys.executable, "-m", "tests.proposers.builtin.bench", mode]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def close(self):
        self._process.communicate()

    def spec(self, task, dtype="float32", arithmetic=None, sizes=None):
        described = self._ask("describe", task=task.source, dtype=dtype, sizes=sizes or {})
        return TaskSpec(**described, arithmetic=arithmetic or _ARITHMETIC[dtype])

    def skills(self, task):
        return [draft.skill for draft in drafts(task, self.spec(task), H100, None)]

    def after(self, task, *skills, dtype="float32", arithmetic=None):
        """The draft that these steps lead to."""
        spec, draft = self.spec(task, dtype, arithmetic), None
        for skill in skills:
            # Recipes come back from the database as JSON.
            found = drafts(task, spec, H100, draft and json.loads(json.dumps(draft.recipe)))
            assert skill in [draft.skill for draft in found], why_nothing(spec, task)
            draft = next(draft for draft in found if draft.skill == skill)
        return draft

    def first(self, task, dtype="float32"):
        """The draft that fuses what it can and leaves the products to the library."""
        spec = self.spec(task, dtype)
        found = [draft for draft in drafts(task, spec, H100, None) if draft.recipe["method"] == _PLAIN]
        assert found, why_nothing(spec, task)
        return found[0]

    def check(self, task, draft, sizes=None, dtype="float32", elementwise=False, tolerance=None):
        """Fails unless the draft matches the task at those sizes, which default to its SMALL_SIZES."""
        options = {"sizes": sizes, "dtype": dtype, "elementwise": elementwise, "tolerance": tolerance}
        self._ask("compare", task=task.source, source=draft.source, **options)

    def check_after_new_weights(self, task, draft, sizes):
        """The launches of a first call, a second, and one after the weights changed."""
        return self._ask("count_launches", task=task.source, source=draft.source, sizes=sizes)

    def backward_spec(self, task, precision="as-written"):
        return TaskSpec(**self._ask("describe_backward", task=task.source, precision=precision))

    def check_backward(self, task, draft, sizes, dtype="float32"):
        self._ask("compare_backward", task=task.source, source=draft.source, sizes=sizes, dtype=dtype)

    def compile(self, task, draft, dtype="float32"):
        return self._ask("compile_for_gpu", task=task.source, source=draft.source, dtype=dtype)

    def _ask(self, do, **request):
        print(json.dumps({"do": do, **request}), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        if "error" in reply:
            pytest.fail(
                "\n".join([request["task"], request.get("source", ""), reply["error"]]), pytrace=False
            )
        return reply["result"]
