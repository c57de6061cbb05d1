"""Pythons that have little in them, and ways to see what is left running."""

import os
import socket
import sqlite3
import sysconfig
import time
import venv
from contextlib import closing
from pathlib import Path

NOT_ON_A_BOX = ("kcopilot", "pynvml", "nvidia_ml_py", "pydantic", ".pth")


def make_python(folder, packages=None, without=NOT_ON_A_BOX):
    """With `packages`, just those files. Otherwise what is installed here, but for the names in `without`."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    if packages is not None:
        write_files(site, packages)
    else:
        for entry in Path(sysconfig.get_path("purelib")).iterdir():
            if not any(word in entry.name for word in without):
                (site / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


def versions(torch="2.11.0", triton="3.6.0", numpy="2.0.0"):
    """For `make_python`: packages that have a version and nothing else."""
    found = {"torch": torch, "triton": triton, "numpy": numpy}
    return {f"{name}/__init__.py": f"__version__ = {it!r}\n" for name, it in found.items() if it}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_program(path, text):
    write_files(path.parent, {path.name: f"#!/bin/sh\n{text}\n"})
    path.chmod(0o755)
    return path


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def processes_with(marker):
    """Those with it in their environment."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [int(path.parent.name)] * (os.fsencode(marker) in path.read_bytes())
        except OSError:
            continue
    return found


def eventually(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


def rows(database, query):
    """Nothing until the database has its tables."""
    try:
        with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
            return connection.execute(query).fetchall()
    except sqlite3.OperationalError:
        return []
