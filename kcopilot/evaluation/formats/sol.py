"""SOL-ExecBench's and flashinfer-bench's definitions: axes, typed inputs, a `run` function and workloads."""

import ast
import json
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, FiniteFloat, NonNegativeInt

from kcopilot.core.errors import UserError
from kcopilot.core.python_syntax import parse_expression
from kcopilot.core.task import Task
from kcopilot.core.textfile import read_text
from kcopilot.evaluation.formats import writing
from kcopilot.evaluation.formats.sol_inputs import random_input

_LARGEST_WORKLOAD_FILE = 32 * 2**20
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Name, ast.Load)


class _Axis(BaseModel):
    type: Literal["const", "var", "expr"]
    value: NonNegativeInt | None = None
    expression: str | None = None


class _Tensor(BaseModel):
    shape: list[str | NonNegativeInt] | None = None
    dtype: str
    description: str | None = None


class _Definition(BaseModel):
    name: str
    axes: dict[str, _Axis]
    inputs: dict[str, _Tensor]
    outputs: dict[str, _Tensor]
    reference: str
    description: str | None = None
    op_type: str | None = None
    custom_inputs_entrypoint: str | None = None


class _Input(BaseModel):
    type: Literal["random", "scalar", "safetensors", "custom"] = "random"
    value: bool | int | FiniteFloat | None = None
    path: str = ""
    tensor_key: str = ""


class _Workload(BaseModel):
    axes: dict[str, NonNegativeInt]
    inputs: dict[str, _Input] = {}


def read(path: Path) -> Task:
    definition = writing.validated(_Definition, _json(read_text(path, "definition"), str(path)), str(path))
    code = definition.reference.strip()
    defined = {
        n for node in writing.parsed(code, f"The reference in {path}").body for n in writing.names_bound(node)
    }
    custom = definition.custom_inputs_entrypoint
    if missing := {"run", custom or "run"} - defined:
        raise UserError(f"The reference in {path} does not define {min(missing)!r}.", "Add it.")
    for name in [*definition.axes, *definition.inputs]:
        if not writing.is_name(name) or name == "run":
            raise UserError(f"In {path}, {name!r} cannot name an axis or an input.", "Rename it.")
    for name, axis in definition.axes.items():
        field = {"const": "value", "expr": "expression", "var": "type"}[axis.type]
        if getattr(axis, field) in (None, ""):
            raise UserError(f"In {path}, the axis {name} has no {field}.", "Give it one.")
    cases, kinds, is_trace = _cases(definition, path)
    formulas = {name: axis.expression or "" for name, axis in definition.axes.items() if axis.type == "expr"}
    names = writing.free_names([*cases[0], *formulas], code)
    sizes, workloads = writing.workloads([{names[key]: case[key] for key in case} for case in cases])
    source = writing.render(
        "sol.py.jinja",
        origin={
            "format": "flashinfer" if is_trace else "sol",
            "name": definition.name,
            "outputs": list(definition.outputs),
        },
        description=definition.description or "",
        code=code,
        sizes=sizes,
        formulas=_in_order({names[n]: _formula(text, names, path) for n, text in formulas.items()}, path),
        workloads=workloads,
        inputs={name: _draw(definition, name, kind, names, path) for name, kind in kinds.items()},
        custom=custom if "custom" in kinds.values() else None,
        names=names,
        loads_files="safetensors" in kinds.values(),
    )
    return Task(name=writing.task_name(definition.name), source=source)


def _json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise UserError(f"{where} is not valid JSON: {error}.", "Correct it.") from None


def _workload_file(path: Path) -> Path:
    path = path.resolve()
    places = [path.with_suffix(".jsonl"), path.with_name("workload.jsonl")]
    for folder in (folder for folder in path.parents if folder.name == "definitions"):
        places.append(folder.with_name("workloads") / path.relative_to(folder).with_suffix(".jsonl"))
    for place in places:
        if place.exists():
            return place
    raise UserError(
        f"The definition {path} has no workloads.", f"Put them in {' or '.join(map(str, places))}."
    )


def _cases(definition: _Definition, path: Path) -> tuple[list[dict[str, Any]], dict[str, str], bool]:
    """Each workload's values, how each input is made, and whether the lines are flashinfer-bench's traces."""
    file = _workload_file(path)
    cases, kinds, is_trace = [], dict[str, str](), False
    for number, line in enumerate(read_text(file, "workload file", _LARGEST_WORKLOAD_FILE).split("\n"), 1):
        if not line.strip():
            continue
        where = f"{file}, line {number}"
        data = _json(line, where)
        is_trace = isinstance(data, dict) and "workload" in data
        workload = writing.validated(_Workload, data["workload"] if is_trace else data, where)
        case: dict[str, Any] = {
            name: axis.value if axis.type == "const" else workload.axes.get(name)
            for name, axis in definition.axes.items()
            if axis.type != "expr"
        }
        for name in definition.inputs:
            given = workload.inputs.get(name, _Input())
            if kinds.setdefault(name, given.type) != given.type:
                raise UserError(
                    f"In {where}, {name} is {given.type}, but was {kinds[name]} before.",
                    "Put each kind of workload in a file of its own.",
                )
            if given.type == "scalar":
                case[name] = given.value
            elif given.type == "safetensors":
                case |= {f"{name}_file": str(_blob(given.path, file)), f"{name}_key": given.tensor_key}
        if unknown := [name for name, value in case.items() if value is None]:
            raise UserError(f"In {where}, {unknown[0]} has no value.", "Give it one.")
        cases.append(case)
    if not cases:
        raise UserError(f"The workload file {file} is empty.", "Add a line for each workload.")
    return cases, kinds, is_trace


def _blob(name: str, beside: Path) -> Path:
    """Paths start from the data set's root, or from a folder above it."""
    parts = Path(name.replace("\0", "")).parts
    for start in range(len(parts)):
        for folder in [*beside.parents, Path.cwd()]:
            if (place := folder.joinpath(*parts[start:])).is_file():
                return place
    raise UserError(
        f"The workloads in {beside} read {name}, which is missing.",
        "Download the data set's blob folder too, into a folder above the workload file.",
    )


def _formula(text: str, names: dict[str, str], path: Path) -> str:
    try:
        tree = parse_expression(text.strip())
    except (SyntaxError, ValueError):
        tree = ast.Constant(None)
    for node in ast.walk(tree):
        is_number = isinstance(node, ast.Constant) and type(node.value) in (int, float)
        if not (is_number or isinstance(node, _ARITHMETIC)) or (
            isinstance(node, ast.Name) and node.id not in names
        ):
            raise UserError(f"In {path}, {text[:80]!r} is not arithmetic on the axes.", "Correct it.")
        if isinstance(node, ast.Name):
            node.id = names[node.id]
    is_whole = not any(isinstance(node, ast.Div) for node in ast.walk(tree))
    return ast.unparse(tree) if is_whole else f"int({ast.unparse(tree)})"


def _in_order(formulas: dict[str, str], path: Path) -> dict[str, str]:
    uses = {name: formulas.keys() & re.findall(r"\w+", formula) for name, formula in formulas.items()}
    try:
        return {name: formulas[name] for name in TopologicalSorter(uses).static_order()}
    except CycleError as error:
        raise UserError(f"In {path}, the axis {error.args[1][0]} depends on itself.", "Correct it.") from None


def _draw(definition: _Definition, name: str, kind: str, names: dict[str, str], path: Path) -> str:
    tensor = definition.inputs[name]
    if kind == "scalar":
        return names[name]
    if kind == "safetensors":
        return f"load_file({names[f'{name}_file']})[{names[f'{name}_key']}]"
    if kind == "custom":
        if not definition.custom_inputs_entrypoint:
            raise UserError(f"{path} has custom inputs, but no custom_inputs_entrypoint.", "Add it.")
        return f"custom[{name!r}]"
    shape = None if tensor.shape is None else [_formula(str(axis), names, path) for axis in tensor.shape]
    return random_input(name, shape, tensor.dtype, tensor.description or "", definition.op_type)
