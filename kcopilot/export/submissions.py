"""Submissions to KernelBench, GPU MODE and SOL-ExecBench or flashinfer-bench."""

import ast
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kcopilot.core.errors import UserError
from kcopilot.core.python_syntax import parse_module
from kcopilot.core.task import JudgeOptions, Task
from kcopilot.export.interface import Interface
from kcopilot.export.rendering import identifier, render, top_level_literal

# KernelBench's static checker searches the text, less its comments, for these.
_PASS = re.compile(r"^[^#\n]*\bpass\b", re.MULTILINE)
_TRY = re.compile(r"^[^#\n]*\b(try\s*:|except\s+\w)", re.MULTILINE)


@dataclass
class Submission:
    text: str
    """The file's."""
    code: str
    entry: str = ""
    """The call that runs `code` on the task's `args`."""
    notes: list[str] = field(default_factory=list)


def submission_name(form: str, task: Task) -> str:
    if form != "kernelbench":
        return "submission.py" if form == "gpumode" else "solution.json"
    level = re.fullmatch(r"level(\d+)", Path(task.path or "").parent.name)
    if level and (problem := re.match(r"(\d+)_", task.name)):
        return f"level_{level[1]}_problem_{problem[1]}_sample_0_kernel.py"
    return f"{identifier(task.name)}_kernel.py"


def write_submission(
    form: str, task: Task, judge: JudgeOptions, interface: Interface, source: str
) -> Submission:
    if any(call.kwargs for call in interface.calls):
        raise UserError(
            f"The task has keyword inputs, which {form} cannot pass.", "Move them into get_inputs()."
        )
    if form == "kernelbench":
        return _kernelbench(judge, interface, source)
    arguments = [value.source for value in interface.init_inputs]
    if interface.has_weights or None in arguments:
        raise UserError(
            f"The task's model has state, but a {form} submission is a function of its inputs.",
            "Make the weights inputs of the task, or leave out --format.",
        )
    origin = top_level_literal(task.source, "ORIGIN")
    origin = origin if isinstance(origin, dict) else {}
    name = str(origin.get("name", task.name))
    common = {"source": source.rstrip(), "arguments": arguments, "prepares": _prepares(source)}
    if form == "gpumode":
        return _gpumode(name, bool(origin.get("unpacked", len(interface.calls[0].args) > 1)), common)
    parameters = [parameter.name for parameter in interface.parameters][: len(interface.calls[0].args)]
    return _sol(name, origin.get("format") == "flashinfer", parameters or ["*inputs"], common)


def _prepares(source: str) -> bool:
    return any(isinstance(n, ast.FunctionDef) and n.name == "prepare" for n in ast.walk(parse_module(source)))


def _kernelbench(judge: JudgeOptions, interface: Interface, source: str) -> Submission:
    if _PASS.search(source):
        source = ast.unparse(_WithoutPass().visit(parse_module(source)))
    code = render("kernelbench.py", source=source.rstrip(), prepares=_prepares(source))
    is_triton, call = "@triton." in code, interface.calls[0]
    precision = judge.precision if judge.precision in ("bf16", "fp16") else "fp32"
    cast = {"bf16": "bfloat16", "fp16": "float16", "fp32": "float32"}[precision]
    faults = {
        "its static checker refuses try and except": _TRY.search(code),
        "its static checker wants CUDA C++ built with load_inline": not is_triton
        and "load_inline" not in code,
        "it compares one output tensor only": call.result.kind != "tensor",
        f"it casts every input to {cast}": any(arg.dtype not in (None, cast) for arg in call.args),
        "it leaves dropout on": "Dropout" in code,
        "it runs the original without TF32 in matrix products": judge.precision == "tf32",
    }
    notes = [f"In KernelBench, use backend={'triton' if is_triton else 'cuda'} and precision={precision}."]
    notes += [f"KernelBench may reject it: {fault}." for fault, applies in faults.items() if applies]
    return Submission(code, code, notes=notes)


class _WithoutPass(ast.NodeTransformer):
    """KernelBench takes the word for a cheat, even in a docstring."""

    def visit_Pass(self, node: ast.Pass) -> ast.AST:
        return ast.Expr(ast.Constant(...))

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            return ast.Expr(ast.Constant(re.sub(r"\bpass\b", "sweep", node.value.value)))
        return node


def _gpumode(name: str, unpacked: bool, common: dict[str, Any]) -> Submission:
    leaderboard = re.sub(r"[^\w.-]", "_", name)
    code = render(
        "function.py",
        **common,
        leaderboard=leaderboard,
        function="custom_kernel",
        parameters=["data"],
        passed="*data" if unpacked else "data",
    )
    note = f"Its first line names the leaderboard {leaderboard}, after the problem's folder. Check that name."
    return Submission(code, code, "custom_kernel(args)" if unpacked else "custom_kernel(*args)", [note])


def _sol(definition: str, is_flashinfer: bool, parameters: list[str], common: dict[str, Any]) -> Submission:
    function = "run_solution"
    code = render(
        "function.py",
        **common,
        leaderboard=None,
        function=function,
        parameters=parameters,
        passed=", ".join(parameters),
    )
    is_triton = "triton" in code
    if is_flashinfer:
        spec: dict[str, Any] = {"language": "triton" if is_triton else "python", "target_hardware": ["cuda"]}
    else:
        spec = {"languages": ["triton" if is_triton else "pytorch"], "target_hardware": ["LOCAL"]}
    solution = {
        "name": f"{identifier(definition)}_kcopilot",
        "definition": definition,
        "author": "kcopilot",
        "spec": spec
        | {
            "entry_point": f"kernel.py::{function}",
            "dependencies": ["torch", "triton"] if is_triton else ["torch"],
            "destination_passing_style": False,
        },
        "sources": [{"path": "kernel.py", "content": code}],
    }
    return Submission(json.dumps(solution, indent=2) + "\n", code, f"{function}(*args)")
