"""The drop-in module, with its tests and benchmark."""

import ast
import os
import re
from pathlib import Path
from typing import Any

from kcopilot.core.errors import UserError
from kcopilot.core.python_syntax import parse_module
from kcopilot.core.session import Session
from kcopilot.core.task import Task, TaskSpec
from kcopilot.export.forms import Forms
from kcopilot.export.interface import Interface, literal
from kcopilot.export.rendering import identifier, render, top_level_literal

_TEMPLATED = (
    "__init__",
    "verified",
    "_blueprint",
    "_layer",
    "_likeness",
    "_operator",
    "_twins",
    "_workloads",
)
_CASTS = {"bf16": "torch.bfloat16", "fp16": "torch.float16"}


def package_name(task: Task) -> str:
    return f"fast_{identifier(task.name).removesuffix('_task')}"


def file_names(task: Task) -> list[str]:
    package = package_name(task)
    inside = [f"{package}/{name}.py" for name in (*_TEMPLATED, "kernel", "original")]
    return [*inside, f"test_{package}.py", f"benchmark_{package}.py", f"{package}.md"]


def write_package(
    session: Session, spec: TaskSpec, interface: Interface, source: str, folder: Path
) -> dict[str, str]:
    """Every file but the report, by its path inside `folder`."""
    task, judge, package = session.task, session.options.judge, package_name(session.task)
    if interface.stores:
        raise UserError(
            f"The task's forward changes self.{interface.stores[0]}, and no kernel is checked for that.",
            "Have it return the value instead, or capture a layer inside it.",
        )
    forms = Forms(interface, source)
    values: dict[str, Any] = {
        "package": package,
        "judge": judge,
        "interface": interface,
        "forms": forms.forms,
        "signature": forms.signature,
        "imports": forms.imports,
        "cast": _CASTS.get(judge.precision),
        "tf32": judge.precision == "tf32" or spec.arithmetic == "tf32",
        "reads_mode": bool(re.search(r"\.training\b", task.source)),
        "uses_triton": "triton" in source,
        "interpretable": not re.search(r"libdevice|inline_asm|__global__", source),
        "uses_nvrtc": "_compile_kernel" in source,
        "replays_graphs": forms.replays_graphs,
        "alignment": 16 if "__global__" in source else 1,
        "workloads": {w.name: _tuples(w.sizes) for w in spec.workloads} or {"default": {}},
        "import_paths": [os.path.relpath(path, folder) for path in project_folders(task, source)],
    }
    return {f"{package}/{name}.py": render(f"package/{name}.py", **values) for name in _TEMPLATED} | {
        f"{package}/kernel.py": source,
        f"{package}/original.py": _with_sizes(task.source, judge.sizes),
        f"test_{package}.py": render("test.py", **values),
        f"benchmark_{package}.py": render("benchmark.py", **values),
    }


def project_folders(task: Task, source: str) -> list[Path]:
    """Those that the task or the kernel imports from."""
    if task.path is None:
        return []
    home, imported = Path(task.path).parent, set()
    for node in (node for text in (task.source, source) for node in ast.walk(parse_module(text))):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported.add(node.module.partition(".")[0])
    folders = [*(home / entry for entry in top_level_literal(task.source, "IMPORT_PATHS") or []), home]
    return [
        folder
        for folder in dict.fromkeys(folder.resolve() for folder in folders)
        if any(os.path.isdir(folder / name) or os.path.isfile(folder / f"{name}.py") for name in imported)
    ]


def _tuples(value: Any) -> Any:
    """As the worker gives a task its sizes."""
    if isinstance(value, dict):
        return {key: _tuples(item) for key, item in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list | tuple) else value


def _with_sizes(source: str, sizes: dict[str, Any]) -> str:
    """With each value from `--set` assigned right after the task's own, so that derived values follow."""
    lines = [line.encode() for line in source.split("\n")]
    for statement in reversed(parse_module(source).body):
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            names = [
                n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store
            ]
            added = "".join(f"; {name} = {literal(_tuples(sizes[name]))}" for name in names if name in sizes)
            last, end = (statement.end_lineno or 0) - 1, statement.end_col_offset
            lines[last] = lines[last][:end] + added.encode() + lines[last][end:]
    return b"\n".join(lines).decode()
