"""Puts a campaign into one small file that holds none of KernelBench's code and no path, and back.

python benchmarks/campaign_archive.py pack FOLDER KERNELBENCH FILE
python benchmarks/campaign_archive.py unpack FOLDER KERNELBENCH FILE
"""

import argparse
import hashlib
import json
import lzma
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from kcopilot.bench.suite import find_problems
from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.textfile import read_text

_MARK = "<KernelBench "
_NAME, _SOURCE = "json_extract(task, '$.name')", "json_extract(task, '$.source')"
_QUOTING_COLUMNS = (("sessions", "task"), ("calls", "briefing"))


def pack(folder: Path, kernelbench: Path, file: Path) -> None:
    database = folder / "campaign.db"
    if not database.exists():
        raise UserError(f"{folder} holds no campaign.", "Begin with `campaign.py start`.")
    with closing(sqlite3.connect(database)) as original:
        image = original.serialize()
    with closing(_in_memory(image)) as db:
        _replace(db, kernelbench, restore=False)
        _require_none(db, f"instr({_SOURCE}, '{_MARK}') = 0", kernelbench)
        db.execute("VACUUM")  # Freed pages would still hold the code.
        file.write_bytes(lzma.compress(db.serialize()))


def unpack(folder: Path, kernelbench: Path, file: Path) -> None:
    database = folder / "campaign.db"
    if database.exists():
        raise UserError(f"{folder} holds a campaign already.", "Name another folder.")
    try:
        image = lzma.decompress(file.read_bytes())
    except (OSError, lzma.LZMAError) as error:
        raise UserError(f"{file} cannot be read: {error}.", "Name a file that `pack` wrote.") from None
    with closing(_in_memory(image)) as db:
        _replace(db, kernelbench, restore=True)
        _require_none(db, f"instr({_SOURCE}, '{_MARK}') > 0", kernelbench)
        folder.mkdir(parents=True, exist_ok=True)
        database.write_bytes(db.serialize())


def _in_memory(image: bytes) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    # SQLite deserialises no image in WAL mode, which these two bytes of the header stand for.
    db.deserialize(image[:18] + b"\1\1" + image[20:])
    return db


def _replace(db: sqlite3.Connection, kernelbench: Path, *, restore: bool) -> None:
    names = {name for (name,) in db.execute(f"SELECT {_NAME} FROM sessions")}
    for problem in (problem for problem in find_problems(kernelbench) if problem.path.stem in names):
        source = read_text(problem.path, "task").strip()
        mark = f"{_MARK}{problem.name} {hashlib.sha256(source.encode()).hexdigest()[:16]}>"
        quoted = json.dumps(source, ensure_ascii=False)[1:-1]
        for table, column in _QUOTING_COLUMNS:
            pair = (mark, quoted) if restore else (quoted, mark)
            db.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", pair)
    db.execute("UPDATE sessions SET task = json_set(task, '$.path', NULL)")


def _require_none(db: sqlite3.Connection, condition: str, kernelbench: Path) -> None:
    if found := db.execute(f"SELECT {_NAME} FROM sessions WHERE {condition}").fetchone():
        raise UserError(
            f"{kernelbench} does not have {found[0]} as the campaign had it.",
            "Check out the commit of KernelBench that the campaign ran on.",
        )


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=("pack", "unpack"))
    for name in ("folder", "kernelbench", "file"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args(words)
    try:
        (pack if arguments.command == "pack" else unpack)(
            arguments.folder, arguments.kernelbench, arguments.file
        )
    except KcopilotError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
