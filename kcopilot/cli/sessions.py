"""`kcopilot sessions`."""

import time

from rich.console import Console
from rich.table import Table

from kcopilot.agent import list_sessions
from kcopilot.cli.shared import DbOption, JsonOption, plain, print_json, stdout
from kcopilot.core.settings import load_settings

_UNLIMITED = 10_000


def sessions(db: DbOption = None, as_json: JsonOption = False) -> None:
    """List the stored sessions, oldest first."""
    found = list_sessions(load_settings(db=db).db)
    if as_json:
        print_json(
            [{"session": s.id, "task": s.task, "status": s.status, "attempts": s.attempts} for s in found]
        )
        return
    if not found:
        stdout.print("No sessions yet. Start one with `kcopilot softmax`.")
        return
    table = Table("Session", "Started", "Task", "Proposer", "Status", "Attempts", "Over eager", box=None)
    for column in table.columns:
        column.overflow = "fold"
    for item in found:
        started = time.strftime("%b %d %H:%M", time.localtime(item.created_at))
        best = f"{item.best.speedup:.2f}x {item.best.source}" if item.best else "-"
        table.add_row(
            str(item.id), started, plain(item.task), item.proposer, item.status, str(item.attempts), best
        )
    # Piped, a session keeps to one line, so that grep and awk can read it.
    (stdout if stdout.is_terminal else Console(markup=False, emoji=False, width=_UNLIMITED)).print(table)
