"""What `kcopilot memory` prints, for people and as JSON."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kcopilot.cli.shared import plain, print_json, stderr, stdout
from kcopilot.core.memory import Entry

if TYPE_CHECKING:
    from kcopilot.memory.catalogue import Report
    from kcopilot.store.learning import Tally

_SUMMARY = {"id", "kind", "title", "status", "override", "tokens", "ledger", "stale"}
_HEADER = ("ID", "KIND", "STATE", "TOKENS", "SHOWN", "USED", "HELPED", "SPENT", "TITLE")
_NUMBER_COLUMNS = range(3, 8)
_WIDEST_ID_COLUMN = 36
_SHORTEST_TITLE = 20
_SKIPS_SHOWN = 10


def summary(entry: Entry) -> dict[str, Any]:
    return entry.model_dump(mode="json", include=_SUMMARY)


def counted(number: int) -> str:
    return f"{number} {'entry' if number == 1 else 'entries'}"


def standing(entry: Entry, session: int | None) -> str:
    where = f" in session {session}" if session else " everywhere"
    return f"{entry.id} is {entry.status}{f' and {entry.override}{where}' if entry.override else ''}."


def print_result(value: Any, sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        print(plain(sentence))


def print_list(entries: list[Entry]) -> None:
    """Plain columns: an id is never cut, and a hundred thousand rows print in a moment."""
    if not entries:
        stderr.print("No entries match.")
        return
    rows = [_HEADER, *map(_row, entries)]
    widths = [min(max(map(len, column)), _WIDEST_ID_COLUMN) for column in zip(*rows, strict=True)]
    columns = stdout.width if stdout.is_terminal else None
    for *cells, title in rows:
        start = " ".join(
            cell.rjust(width) if place in _NUMBER_COLUMNS else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(cells, widths, strict=False))
        )
        room = max(columns - len(start) - 2, _SHORTEST_TITLE) if columns else len(title)
        print(plain(f"{start}  {title if len(title) <= room else title[: room - 1] + '…'}"))


def _row(entry: Entry) -> tuple[str, ...]:
    ledger = entry.ledger
    state = entry.override or ("stale" if entry.stale and entry.status == "active" else entry.status)
    figures = (entry.tokens, ledger.shown, ledger.used, ledger.helped, ledger.tokens_spent)
    return (entry.id, entry.kind, state, *map(str, figures), entry.title)


def gains(tallies: "list[Tally]") -> list[dict[str, Any]]:
    return [
        {
            name: getattr(tally, name)
            for name in ("source", "gpu", "state", "kind", "trials", "wins", "failures")
        }
        | {"after": tally.after.split(), "gain": round(math.exp(tally.log_gain / tally.trials), 3)}
        for tally in tallies
    ]


def print_entry(entry: Entry, learned: list[dict[str, Any]]) -> None:
    scope = [f"{name} {value}" for name, value in entry.scope.model_dump(exclude_none=True).items()]
    facts = {
        "id": [entry.id],
        "state": [", ".join(filter(None, [entry.kind, entry.status, entry.override, "stale" * entry.stale]))],
        "origin": [entry.origin],
        "scope": ["; ".join(scope) or "anywhere"],
        "tokens": [f"{entry.tokens} (estimated)"],
        "ledger": [", ".join(f"{name.replace('_', ' ')} {count}" for name, count in entry.ledger)],
        **{
            name: ["; ".join(value) if isinstance(value, list) else str(value)]
            for name, value in entry.data.items()
        },
        "evidence": entry.evidence,
        "learned": [_gain_line(row) for row in learned],
    }
    lines = [
        f"{'' if i else name:<14}{line}" for name, block in facts.items() for i, line in enumerate(block)
    ]
    print(plain("\n".join([entry.title, "", *lines, "", entry.text])))


def _gain_line(row: dict[str, Any]) -> str:
    after = f" after {', '.join(row['after'])}" if row["after"] else ""
    return (
        f"{row['gain']:.2f}x {row['source']}, {row['gpu']}, {row['state']}{after} ({row['kind']}): "
        f"faster in {row['wins']} of {row['trials']}, failed in {row['failures']}"
    )


def print_report(report: "Report", as_json: bool) -> None:
    """`id` is the first entry that the source holds."""
    for cause in report.skipped[:_SKIPS_SHOWN]:
        stderr.print(plain(f"Skipped: {cause}"))
    counts = {name: len(ids) for name, ids in vars(report).items()}
    sentence = ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none"
    first = next(iter(report.added + report.updated + report.unchanged), None)
    print_result({"id": first} | counts, f"Entries: {sentence}.", as_json)


@contextmanager
def progress_bar() -> Iterator[Callable[[list[Path]], Iterable[Path]]]:
    """On stderr, and only on a terminal."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("Reading", BarColumn(), MofNCompleteColumn(), "files", TimeRemainingColumn())
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        yield progress.track
