"""The Python files that a task imports from its folder or IMPORT_PATHS, found without running any."""

import ast
import base64
import itertools
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kcopilot.core.errors import UserError
from kcopilot.core.python_syntax import parse_module

MOST_FILES = 500
MOST_BYTES = 4 * 2**20

_THE_SITES_OWN = sys.stdlib_module_names | {"torch", "triton", "numpy"}
_SECRET_TEXT = re.compile(
    rb"sk-ant-[\w-]{20,}|-----BEGIN [A-Z ]*PRIVATE KEY-----|\b(hf|ghp)_[A-Za-z0-9]{30,}|\bAKIA[0-9A-Z]{16}\b"
)
_SECRET_VARIABLE = re.compile(r".*(KEY|TOKEN|SECRET|PASSWORD)")
_SHORTEST_SECRET = 12


@dataclass(frozen=True)
class TaskFiles:
    source: str
    """The task, with its IMPORT_PATHS leading to the copies."""
    files: dict[Path, bytes]

    def encoded(self) -> dict[str, str]:
        return {str(path): base64.b64encode(content).decode() for path, content in self.files.items()}


def find_task_files(source: str, path: str | None) -> TaskFiles:
    task = source.encode(errors="replace")
    _refuse_secrets(task, path or "The task")
    if path is None:
        return TaskFiles(source, {})
    folder, listed = Path(path).parent, _import_paths(_parse(task))
    roots = [folder, *(Path(os.path.normpath(folder / str(entry.value))) for entry in listed)]
    files, unread, size = {Path(path): task}, [Path(path)], len(task)
    while unread:
        importer = unread.pop()
        for file in _imported_files(_parse(files[importer]), importer, roots):
            if file not in files and (content := _read(file)) is not None:
                files[file], size = content, size + len(content)
                if len(files) > MOST_FILES or size > MOST_BYTES:
                    raise UserError(
                        f"The task imports over the limit of {MOST_FILES} files or {MOST_BYTES >> 20} MiB.",
                        "Install that package on the other machine, and take its folder out of IMPORT_PATHS.",
                    )
                _refuse_secrets(content, str(file))
                unread.append(file)
    return TaskFiles(_with_relative_paths(task, listed, folder).decode(), files)


def _with_relative_paths(task: bytes, listed: list[ast.Constant], folder: Path) -> bytes:
    """An absolute folder that does not exist here is left alone: it means one on the other machine."""
    starts = [0, *itertools.accumulate(map(len, task.splitlines(keepends=True)))]
    for entry in reversed(listed):
        path, last_line = str(entry.value), entry.end_lineno or entry.lineno
        if os.path.isabs(path) and os.path.isdir(path):
            start, end = (
                starts[entry.lineno - 1] + entry.col_offset,
                starts[last_line - 1] + (entry.end_col_offset or 0),
            )
            relative = ascii(os.path.relpath(path, folder)) + "\n" * (last_line - entry.lineno)
            task = task[:start] + relative.encode() + task[end:]
    return task


def _parse(content: bytes) -> ast.Module:
    """A file that does not parse is sent all the same, for the worker to report if it is ever imported."""
    try:
        return parse_module(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _import_paths(tree: ast.Module) -> list[ast.Constant]:
    """The worker explains a malformed list."""
    value = None
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name("IMPORT_PATHS")]) | ast.AnnAssign(ast.Name("IMPORT_PATHS")):
                value = statement.value
    entries = value.elts if isinstance(value, ast.List | ast.Tuple) else []
    return [entry for entry in entries if isinstance(entry, ast.Constant) and isinstance(entry.value, str)]


def _imported_files(tree: ast.Module, importer: Path, roots: list[Path]) -> Iterator[Path]:
    """Every file that an import could mean, with the packages above it. Most do not exist."""
    for level, dotted in _imports(tree):
        parts = [part for part in dotted.split(".") if part]
        if not all(map(str.isidentifier, parts)) or (not level and parts and parts[0] in _THE_SITES_OWN):
            continue
        for folder in importer.parents[level - 1 : level] if level else roots:
            if level:
                yield folder / "__init__.py"
            for part in parts:
                yield from (folder / f"{part}.py", folder / part / "__init__.py")
                folder /= part


def _imports(tree: ast.Module) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from ((0, alias.name) for alias in names)
            case ast.ImportFrom(module, names, level):
                for alias in names:
                    yield level, f"{module or ''}.{alias.name.strip('*')}"
            case ast.Call(
                ast.Name("import_module" | "__import__") | ast.Attribute(_, "import_module"),
                [ast.Constant(str(name)), *_],
            ):
                yield len(name) - len(name.lstrip(".")), name


def _read(file: Path) -> bytes | None:
    """None unless it is a Python file, also at the end of any link."""
    if not os.path.isfile(file) or not os.path.realpath(file).endswith(".py"):
        return None
    try:
        with file.open("rb") as stream:
            return stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise UserError(
            f"{file}, which the task imports, cannot be read: {error.strerror}.", "Check its permissions."
        ) from None


def _refuse_secrets(content: bytes, name: str) -> None:
    secrets = [
        os.fsencode(value)
        for variable, value in os.environ.items()
        if _SECRET_VARIABLE.fullmatch(variable) and len(value) >= _SHORTEST_SECRET
    ]
    if _SECRET_TEXT.search(content) or any(secret in content for secret in secrets):
        raise UserError(
            f"{name} seems to hold a key or a token, so the task was not sent.",
            "Move the secret out of the files that the task imports.",
        )
