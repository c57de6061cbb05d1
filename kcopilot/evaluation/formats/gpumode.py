"""GPU MODE's problem folders: `task.yml`, and a `reference.py` with `generate_input` and `ref_kernel`."""

import ast
import re
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, Field, FiniteFloat

from kcopilot.core.errors import UserError
from kcopilot.core.python_syntax import parse_module
from kcopilot.core.task import Task
from kcopilot.core.textfile import read_text
from kcopilot.evaluation.formats import writing
from kcopilot.evaluation.formats.inlining import inlined

_ENTRIES = ("generate_input", "ref_kernel")
_BY_HAND = "Write a task file for it (see docs/formats.md)."

_Case = dict[str, bool | int | FiniteFloat | str | Annotated[list[int], Field(max_length=1024)]]


class _File(BaseModel):
    name: str
    source: str


class _Problem(BaseModel):
    files: Annotated[list[_File], Field(max_length=64)]
    description: str = ""
    multi_gpu: bool = False
    tests: Annotated[list[_Case], Field(max_length=1024)] = []
    benchmarks: Annotated[list[_Case], Field(max_length=1024)] = []


def read(path: Path) -> Task:
    try:
        data = yaml.safe_load(read_text(path, "problem", max_bytes=2**18))
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}.", "Correct it.") from None
    problem = writing.validated(_Problem, data, str(path))
    if problem.multi_gpu:
        raise UserError(f"The problem {path} spans several GPUs.", "Choose one that runs on a single GPU.")
    files = {
        file.name.removesuffix(".py"): path.parent / file.source
        for file in problem.files
        if file.name.endswith(".py") and file.source != "@SUBMISSION@"
    }
    if "reference" not in files:
        raise UserError(f"{path} lists no reference.py under files.", _BY_HAND)
    code = _adapted(inlined("reference", set(_ENTRIES), files))
    functions = {node.name: node for node in parse_module(code).body if isinstance(node, ast.FunctionDef)}
    if missing := [name for name in _ENTRIES if name not in functions]:
        raise UserError(f"{files['reference']} does not define {missing[0]}.", _BY_HAND)
    cases = _cases(problem.benchmarks or problem.tests, functions["generate_input"], path)
    names = writing.free_names(cases[0], code)
    sizes, workloads = writing.workloads([{names[key]: case[key] for key in names} for case in cases])
    parts = _unpacked(functions["ref_kernel"])
    name = writing.task_name(path.resolve().parent.name.removesuffix("_py"))
    source = writing.render(
        "gpumode.py.jinja",
        origin={"format": "gpumode", "name": name, "unpacked": bool(parts)},
        description=problem.description,
        code=code,
        sizes=sizes,
        workloads=workloads,
        parts=parts,
        names=names,
        seeded=any("seed" in case for case in problem.benchmarks or problem.tests),
    )
    return Task(name=name, source=source)


def _cases(cases: list[_Case], generate: ast.FunctionDef, path: Path) -> list[dict[str, Any]]:
    """Each with the same keys, and without its seed: the evaluator needs fresh values for every call."""
    if not cases:
        raise UserError(f"{path} lists neither benchmarks nor tests.", "Add at least one.")
    pairs = zip(reversed(generate.args.args), reversed(generate.args.defaults), strict=False)
    defaults = {argument.arg: value.value for argument, value in pairs if isinstance(value, ast.Constant)}
    keys = dict.fromkeys(key for case in cases for key in case if key != "seed")
    for key in keys:
        if not writing.is_name(key):
            raise UserError(f"In {path}, {key!r} cannot be an argument of generate_input.", "Rename it.")
        if key not in defaults and any(key not in case for case in cases):
            raise UserError(f"In {path}, some cases give {key} and others do not.", "Give it in each.")
    return [{key: _unquoted(case.get(key, defaults.get(key))) for key in keys} for case in cases]


def _unquoted(value: Any) -> Any:
    """GPU MODE passes cases on as text, so a number in quotes is a number there."""
    return int(value) if isinstance(value, str) and re.fullmatch(r"[+-]?[0-9]{1,18}", value) else value


def _unpacked(kernel: ast.FunctionDef) -> list[str]:
    """The names in `a, b, out = data`, which become forward's arguments."""
    data = [argument.arg for argument in kernel.args.args][:1]
    for node in ast.walk(kernel):
        match node:
            case ast.Assign([ast.Tuple(items)], ast.Name(name)) if [name] == data:
                names = [item.id if isinstance(item, ast.Name) else "" for item in items]
                if all(map(writing.is_name, names)) and "ref_kernel" not in names:
                    return [f"unused{n}" if name == "_" else name for n, name in enumerate(names)]
    return []


def _without_output_buffer(node: ast.AST) -> str | None:
    """GPU MODE checks only what is returned, so a kernel need not write where `out[...] = value` does."""
    match node:
        case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant(index))], value) if index is ...:
            return f"{name} = ({ast.unparse(value)}).to({name}.dtype).expand_as({name})"
    return None


def _adapted(code: str) -> str:
    """A CUDA generator cannot be made without a GPU, and an uninitialised input would differ at each draw."""
    edits: list[tuple[ast.expr | ast.stmt, str]] = []
    for node in ast.walk(parse_module(code)):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "torch.Generator":
            edits.append((node, "torch.Generator()"))
        elif isinstance(node, ast.keyword) and node.arg == "generator":
            edits.append((node.value, "None"))
        elif isinstance(node, ast.FunctionDef) and node.name == "ref_kernel":
            statements = (n for n in ast.walk(node) if isinstance(n, ast.stmt))
            edits += [(n, text) for n in statements if (text := _without_output_buffer(n))]
        elif isinstance(node, ast.FunctionDef) and node.name == "generate_input":
            empties = (n for n in ast.walk(node) if isinstance(n, ast.Attribute) and n.attr == "empty")
            edits += [(n, "torch.zeros") for n in empties if ast.unparse(n) == "torch.empty"]
    data = code.encode()
    starts = [0]
    for line in data.split(b"\n"):
        starts.append(starts[-1] + len(line) + 1)
    pieces, done = [], 0
    for edited, text in sorted(edits, key=lambda edit: (edit[0].lineno, edit[0].col_offset)):
        start = starts[edited.lineno - 1] + edited.col_offset
        if start >= done:
            pieces += [data[done:start].decode(), text]
            done = starts[(edited.end_lineno or 0) - 1] + (edited.end_col_offset or 0)
    return "".join([*pieces, data[done:].decode()])
