"""Assembles the file: imports, helpers, kernels and `ModelNew`."""

import ast
import re
import textwrap
from collections.abc import Sequence

from kcopilot.proposers.builtin.functions import HELPER_NAMES
from kcopilot.proposers.builtin.fusion import Step
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.lowering import Program
from kcopilot.proposers.builtin.recipe import Recipe, Tuning
from kcopilot.proposers.builtin.source.reference import Reference, names_bound
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import Value
from kcopilot.proposers.builtin.writing import ahead, autograd
from kcopilot.proposers.builtin.writing.forward import Forward
from kcopilot.proposers.builtin.writing.host import Host
from kcopilot.proposers.builtin.writing.kernels import Written, write_kernel
from kcopilot.proposers.builtin.writing.text import IMPORTED, WIDTH, Names, indented, literal

_IMPORTS = {
    "math": "import math",
    "torch": "import torch",
    "F": "import torch.nn.functional as F",
    "triton": "import triton",
    "tl": "import triton.language as tl",
    "libdevice": "from triton.language.extra import libdevice",
}
_INDEX_TYPE = '''
def index_type(*counts):
    """32-bit indices are cheaper, but wrap at 2**31. The margin is for the padding of the last tile."""
    return tl.int32 if max(counts) < 2**31 - 2**26 else tl.int64
'''
_LAUNCH_VARIABLES = ("_", "index_type", "n_cols", "n_elements", "n_programs", "n_rows", "n_splits")
_PLUMBING = "abs add arange cast cat div eq ge gt le lt mul ne neg pow sub where"
"""Operators that say little about what a kernel is for."""


class Kernels:
    """Writes each kernel once, however many drafts hold it. Those of one form become one function."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._written: dict[tuple[Kernel, str], Written] = {}

    def written(self, kernel: Kernel, tuning: Tuning) -> Written:
        if (key := (kernel, tuning.model_dump_json())) not in self._written:
            self._written[key] = write_kernel(kernel, tuning)
        return self._written[key]

    def names(self, tunings: dict[Kernel, Tuning]) -> dict[Kernel, str]:
        names, by_form, chosen = Names(_task_names(self._reference)), dict[str, str](), {}
        for kernel, tuning in tunings.items():
            if (form := self.written(kernel, tuning).form) not in by_form:
                by_form[form] = names.fresh(f"{'_'.join(_words(kernel))[:30]}_kernel")
            chosen[kernel] = by_form[form]
        return chosen


def _words(kernel: Kernel) -> list[str]:
    if kernel.splits:
        return ["partial", kernel.folds[-1].name]
    operators = list(dict.fromkeys(kernel.operators))
    telling = [name for name in operators if name not in _PLUMBING.split()]
    return (telling if len(operators) > 2 else [])[:3] or operators[:3] or [kernel.writes[0].name]


def write_module(
    reference: Reference,
    program: Program,
    steps: Sequence[Step],
    tunings: dict[Kernel, Tuning],
    recipe: Recipe,
    writer: Kernels,
) -> str:
    names = writer.names(tunings)
    reserved = autograd.NAMES if program.backward else ahead.NAMES
    if program.backward and (hidden := reserved & _task_names(reference)):
        raise Unsupported(f"the task's own `{min(hidden)}` hides a name that the generated code needs")
    taken = Names([*_task_names(reference), *names.values(), *_LAUNCH_VARIABLES, *reserved])
    host, kernels = Host(program.inputs, program.weights, taken), dict[str, Written]()

    def body(part: Sequence[Step], results: Sequence[Value]) -> tuple[list[list[str]], list[str]]:
        forward = Forward(host, results)
        for step in part:
            if isinstance(step, Kernel):
                written = writer.written(step, tunings[step])
                shared = kernels.setdefault(names[step], written)
                forward.launch(step, tunings[step], names[step], written.signature, shared.signature)
            else:
                forward.library(step)
        return forward.paragraphs, forward.spell(results)

    if program.backward:
        function, work = autograd.write_function(program, steps, reference, host, taken, body)
        helpers, members, classes = list[str](), list[list[str]](), [function]
    else:
        (helpers, members, work), classes = ahead.write_methods(program, steps, recipe.method, host, body), []
    opening = [f"assert {_is_still(name, value)}" for name, value in program.fixed_arguments.items()]
    opening += [f"assert {condition}" for condition in dict.fromkeys(program.requirements)]
    signature = f"def forward({ast.unparse(reference.forward.args)}):"
    members.append([signature, *indented([*opening, *[""] * bool(opening), *work])])
    helpers = [
        _INDEX_TYPE,
        *helpers,
        *(helper for kernel in kernels.values() for helper in kernel.signature.helpers),
    ]
    functions = [written.named(name) for name, written in kernels.items()]
    ours = [*map(str.strip, dict.fromkeys(helpers)), *functions, *classes, _model(reference, members)]
    imports = [node for node in reference.definitions if isinstance(node, ast.Import | ast.ImportFrom)]
    theirs = [ast.unparse(node) for node in reference.definitions if node not in imports]
    heading = f"{_heading(recipe.steps)}\n\n{_imports(imports, ours)}"
    return "\n\n\n".join([heading, *theirs, *ours]) + "\n"


def _task_names(reference: Reference) -> set[str]:
    """The names that the copied code brings along. They must not hide any of ours."""
    for node in reference.definitions:
        for name in names_bound(node) & {*IMPORTED, *HELPER_NAMES, "find_tile", "index_type", "ModelNew"}:
            is_same_import = isinstance(node, ast.Import | ast.ImportFrom) and name in IMPORTED
            if not is_same_import:
                raise Unsupported(f"the task's own `{name}` hides a name that the generated code needs")
    if hidden := {*IMPORTED, *_LAUNCH_VARIABLES} & set(reference.parameters) - {"_"}:
        raise Unsupported(f"forward's parameter `{min(hidden)}` hides a name that the generated code needs")
    return {*reference.parameters, *(name for node in reference.definitions for name in names_bound(node))}


def _is_still(name: str, value: object) -> str:
    return f"{name} {'is' if value is None or isinstance(value, bool) else '=='} {literal(value)}"


def _heading(history: list[str]) -> str:
    lines = ["Written by kcopilot's built-in proposer from the task's traced graph."]
    for number, step in enumerate(history, 1):
        lines += textwrap.wrap(f"{number}. {step}.", WIDTH - 2, subsequent_indent="   ")
    return "\n".join(f"# {''.join(filter(str.isprintable, line))}" for line in lines)


def _imports(theirs: Sequence[ast.stmt], code: list[str]) -> str:
    used = set(re.findall(r"\b(\w+)\.", "\n".join(code)))
    lines = {line for name, line in _IMPORTS.items() if name in used} | set(map(ast.unparse, theirs))
    return "\n".join(
        sorted(lines, key=lambda line: ("__future__" not in line, line.startswith("from"), line))
    )


def _model(reference: Reference, ours: list[list[str]]) -> str:
    bases = ", ".join(map(ast.unparse, reference.model.bases))
    members = [*(ast.unparse(member).split("\n") for member in reference.members), *ours]
    lines = [line for member in members for line in ("", *member)][1:]
    return "\n".join([f"class ModelNew({bases}):", *indented(lines)])
