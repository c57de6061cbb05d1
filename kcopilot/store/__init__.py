"""SQLite: the schema, its migrations and every query."""

import importlib
import sys


def _import_sqlite_utils() -> None:
    """It imports numpy and pandas if it can, to know their types, which slows every start for nothing."""
    hidden = [name for name in ("numpy", "pandas") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module("sqlite_utils")
    finally:
        for name in hidden:
            del sys.modules[name]


_import_sqlite_utils()
