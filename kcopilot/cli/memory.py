"""`kcopilot memory`: list, add, steer and share what the agent remembers."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from kcopilot.cli import memory_output as output
from kcopilot.cli.shared import DASH, DbOption, JsonOption, input_path, print_json, stderr
from kcopilot.core.errors import UserError
from kcopilot.core.memory import Action, Kind, Status
from kcopilot.core.settings import load_settings

if TYPE_CHECKING:
    from kcopilot.memory.memory import Memory

app = Typer(no_args_is_help=True, help="List, add, steer and share what the agent remembers.")

SessionOption = Annotated[
    int | None, Option("--session", metavar="S", help="For this session only, instead of everywhere.")
]
IdArgument = Annotated[str, Argument(metavar="ID", help="An entry's id, from `memory list`.")]

_ACTIONS: dict[Action, str] = {
    "pin": "Put entries in every prompt. Pinning a proposal approves it.",
    "unpin": "Let pinned entries compete for their place again.",
    "evict": "Keep entries out of every prompt and choice.",
    "restore": "Lift an eviction, or turn a rejected entry back into a proposal.",
    "approve": "Let proposals enter prompts and steer the choice of skills.",
    "reject": "Turn entries down. They are kept, and are not proposed again.",
}


@contextmanager
def _opened(db: Path | None, session: int | None = None) -> Iterator["Memory"]:
    from kcopilot.memory.memory import Memory
    from kcopilot.store.database import open_database
    from kcopilot.store.sessions import SessionStore

    with closing(open_database(load_settings(db=db).db)) as database:
        if session is not None:
            SessionStore(database, session).session()
        memory = Memory(database)
        memory.sync()
        yield memory


@app.command("list")
def list_entries(
    query: Annotated[str, Argument(help="Words or identifiers that an entry must hold.")] = "",
    kind: Annotated[Kind | None, Option(help="Only entries of this kind.")] = None,
    status: Annotated[Status | None, Option(help="Only entries with this status.")] = None,
    session: Annotated[int | None, Option(metavar="S", help="As this session sees them.")] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """List entries with their tokens and ledgers: proposals first, then pins."""
    with _opened(db, session) as memory:
        entries = memory.entries(session, query=query, kind=kind, status=status)
    if as_json:
        print_json([output.summary(entry) for entry in entries])
    else:
        output.print_list(entries)


@app.command()
def show(
    entry_id: IdArgument,
    session: Annotated[int | None, Option(metavar="S", help="As this session sees it.")] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one entry: its text, scope, evidence, ledger and, for a skill, its learned gains."""
    with _opened(db, session) as memory:
        entry = memory.get(entry_id, session)
        gains = output.gains(memory.store.learning.tallies_of(entry.id))
    if as_json:
        print_json(entry.model_dump(mode="json") | {"gains": gains})
    else:
        output.print_entry(entry, gains)


@app.command()
def add(
    path: Annotated[Path | None, Argument(help="A document, or a folder of them.", readable=False)] = None,
    title: Annotated[str | None, Option(metavar="T", help="The title of a note.")] = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="The note itself.")] = None,
    session: SessionOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a note, or Markdown, reST, text, HTML, Python and CUDA files. Adding again updates."""
    if path is None and title is not None and text is not None:
        with _opened(db, session) as memory:
            note = memory.add_note(title, text, session=session)
        output.print_result(output.summary(note), f"Added {note.id} ({note.tokens} tokens).", as_json)
    elif path is not None and title is None and text is None and session is None:
        from kcopilot.memory.ingest import ingest

        with _opened(db) as memory, output.progress_bar() as track:
            report = ingest(memory.store, path, track)
        output.print_report(report, as_json)
    else:
        raise UserError("`memory add` takes a note or a path.", "Give --title and --text, or PATH alone.")


def _add_action(action: Action, description: str) -> None:
    @app.command(action, help=description)
    def command(
        ids: Annotated[list[str], Argument(metavar="ID...", help="Entries' ids, from `memory list`.")],
        session: SessionOption = None,
        db: DbOption = None,
        as_json: JsonOption = False,
    ) -> None:
        with _opened(db, session) as memory:
            room = None
            if action == "pin":
                from kcopilot.cli.memory_pins import room_for_pins

                room = room_for_pins(memory, load_settings(db=db), session)
            entries = memory.act_on_all(action, ids, session=session, room=room)
        summaries = [output.summary(entry) for entry in entries]
        sentences = "\n".join(output.standing(entry, session) for entry in entries)
        output.print_result(summaries[0] if len(ids) == 1 else summaries, sentences, as_json)


for _action, _description in _ACTIONS.items():
    _add_action(_action, _description)


@app.command()
def undo(
    session: Annotated[int | None, Option(metavar="S", help="Pass over other sessions' actions.")] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back the latest pin, eviction, approval, rejection or note."""
    with _opened(db, session) as memory:
        undone = memory.undo(session)
    output.print_result({"undone": undone}, f"Undid: {undone}." if undone else "Nothing to undo.", as_json)


@app.command("export")
def export_entries(
    file: Annotated[Path | None, Argument(help="Where to write; stdout by default.", readable=False)] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the approved notes, documents, insights, kernels and skills, and the learned gains, as YAML."""
    from kcopilot.memory import sharing

    with _opened(db) as memory:
        entries, gains = sharing.shareable(memory.store), sharing.shareable_gains(memory.store)
        waiting = len(memory.entries(status="proposed"))
    if file is not None and file != DASH:
        sharing.export_file(entries, file, gains)
        result = {"file": str(file), "entries": len(entries), "gains": len(gains)}
        what = output.counted(len(entries)) + " and the learned gains" * bool(gains)
        output.print_result(result, f"Wrote {what} to {file}.", as_json)
    elif as_json:
        print_json(sharing.export_value(entries, gains))
    else:
        # UTF-8 whatever the locale, since this is a file and not a message.
        sys.stdout.buffer.write(sharing.export_text(entries, gains).encode())
    if waiting:
        stderr.print(f"Left out, as not yet approved: {output.counted(waiting)}.")


@app.command("import")
def import_entries(
    file: Annotated[Path, Argument(help="A file from `memory export`; - for stdin.", readable=False)],
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read an exported file. Its entries arrive as proposals."""
    from kcopilot.memory.sharing import import_file

    with _opened(db) as memory:
        report = import_file(memory.store, input_path(file))
    output.print_report(report, as_json)
    if report.added or report.updated:
        stderr.print("Review them with `kcopilot memory list --status proposed`.")
