"""Moves records in and out of rows. Table and column names come from the code, never from input."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from sqlite_utils import Database


def encode(value: Any) -> Any:
    """Records, lists and dictionaries become JSON."""
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return json.dumps(value) if isinstance(value, dict | list) else value


def insert(db: Database, table: str, row: Mapping[str, Any], *, replace: bool = False) -> int:
    """Returns the new row's id."""
    verb = "REPLACE" if replace else "INSERT"
    statement = f"{verb} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return db.execute(statement, [encode(value) for value in row.values()]).lastrowid or 0


def select(
    db: Database, query: str, parameters: Sequence[Any] | dict[str, Any] = (), as_json: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """All rows, with the columns named in `as_json` decoded."""
    cursor = db.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    rows = [dict(zip(names, values, strict=True)) for values in cursor]
    for row in rows:
        for name in as_json:
            if row[name] is not None:
                row[name] = json.loads(row[name])
    return rows
