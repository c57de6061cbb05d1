"""The tasks of a folder, and the flags that choose among them."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kcopilot.core.errors import UserError
from kcopilot.core.textfile import read_text

MAX_FILES = 20_000
_DEFINES_MODEL = re.compile(r"^(class Model\b|Model\s*=)", re.MULTILINE)
_TERM = re.compile(r"(?:(\d{1,9})(?:-(\d{1,9}))?)?(?:/([1-9]\d{0,8}))?")
_NOT_TASKS = ("__pycache__", "site-packages", "node_modules")


@dataclass(frozen=True)
class Problem:
    name: str
    """Its folder and stem, such as `level1/25_Swish`: the same in every checkout."""
    level: str
    number: int
    """The one that its file name begins with, or else its place in its level."""
    path: Path


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key that puts `9_a` before `10_a`."""
    return [(int(digits or 0), text) for digits, text in re.findall(r"(\d{0,18})(\D*)", name)]


def find_problems(folder: Path) -> list[Problem]:
    """Python files that define `Model`. Each folder that has some is a level."""
    folder = Path(os.path.expanduser(folder)).resolve()
    if not folder.is_dir():
        raise UserError(
            f"{folder} is not a folder.", "Name a folder of tasks, such as a KernelBench checkout."
        )
    # A checkout has example models among its own sources too.
    if (folder / "KernelBench" / "level1").is_dir():
        folder /= "KernelBench"
    problems, seen = [], 0
    for parent, children, files in os.walk(folder):
        children[:] = [name for name in children if not name.startswith(".") and name not in _NOT_TASKS]
        if (seen := seen + len(files) + 1) > MAX_FILES:
            raise UserError(
                f"{folder} holds over {MAX_FILES:,} files.", "Name the folder of the tasks itself."
            )
        level = (
            _printable(folder.name if parent == str(folder) else os.path.relpath(parent, folder)) or "root"
        )
        paths = [Path(parent, name) for name in sorted(files, key=natural) if name.endswith(".py")]
        for place, path in enumerate(filter(_is_task, paths), 1):
            number = re.match(r"\d{1,9}", path.name)
            name = f"{level}/{_printable(path.stem)}"
            problems.append(Problem(name, level, int(number[0]) if number else place, path))
    if not problems:
        raise UserError(f"{folder} holds no task.", "A task is a Python file that defines Model.")
    return sorted(problems, key=lambda problem: natural(problem.name))


def select(
    problems: list[Problem],
    *,
    levels: str | None = None,
    only: str | None = None,
    skip: str | None = None,
    shard: str | None = None,
) -> list[Problem]:
    if levels is not None:
        wanted = {_level(word.strip(), problems) for word in levels.split(",")}
        problems = [problem for problem in problems if problem.level in wanted]
    if only is not None:
        is_named = numbers(only, "--problems")
        problems = [problem for problem in problems if is_named(problem.number)]
    if skip is not None:
        is_named = numbers(skip, "--skip")
        problems = [problem for problem in problems if not is_named(problem.number)]
    if not problems:
        raise UserError("No task is left to run.", "Widen --levels, --problems or --skip.")
    return problems if shard is None else _shard(problems, shard)


def numbers(text: str, flag: str) -> Callable[[int], bool]:
    """`3,10-20,/5` names 3, 10 to 20, and every multiple of 5. `10-20/5` is the multiples in that range."""
    spans = []
    for term in text.split(","):
        match = _TERM.fullmatch(term.strip())
        if not match or not match[0] or (match[2] and int(match[2]) < int(match[1])):
            raise UserError(
                f"{flag} cannot read {term[:40]!r}.",
                "Give numbers and ranges, as in 3,10-20, or /5 for every fifth.",
            )
        spans.append((int(match[1] or 0), int(match[2] or match[1] or 10**9), int(match[3] or 1)))
    return lambda number: any(low <= number <= high and number % step == 0 for low, high, step in spans)


def _level(word: str, problems: list[Problem]) -> str:
    known = list(dict.fromkeys(problem.level for problem in problems))
    for name in (word, f"level{word}"):
        if name in known:
            return name
    raise UserError(f"There is no level {word[:40]!r}.", f"The folder has: {', '.join(known[:20])}.")


def _shard(problems: list[Problem], shard: str) -> list[Problem]:
    """Dealt out in turn, so that each shard gets its share of every level."""
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UserError(f"--shard cannot read {shard[:40]!r}.", "Write the second of four as 2/4.")
    return problems[int(match[1]) - 1 :: int(match[2])]


def _is_task(path: Path) -> bool:
    """A file that cannot be read is taken for one, so that it is reported and not passed over."""
    if path.name.startswith(".") or not path.is_file():
        return False
    try:
        return bool(_DEFINES_MODEL.search(read_text(path)))
    except UserError:
        return True


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)
