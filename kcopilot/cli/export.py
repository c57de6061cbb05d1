"""`kcopilot export`: a session's kernel as a module that can be shipped."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from kcopilot.agent import History
from kcopilot.cli.options import MACHINES, SessionArgument, takes
from kcopilot.cli.shared import JsonOption, plain, print_json, stderr, stdout
from kcopilot.core.errors import UserError
from kcopilot.core.session import Attempt
from kcopilot.core.settings import Settings
from kcopilot.store.sessions import SessionStore


@takes(MACHINES)
def export(
    session: SessionArgument,
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder to write into.")],
    settings: Settings,
    form: Annotated[
        str, Option("--format", metavar="NAME", help="module, or a submission: kernelbench, gpumode or sol.")
    ] = "module",
    attempt: Annotated[int | None, Option("--attempt", metavar="N", help="Instead of the best.")] = None,
    force: Annotated[bool, Option("--force", help="Replace files of an earlier export.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write a session's best kernel as a drop-in module, with tests, a benchmark and a report."""
    from kcopilot.export import FORMATS, export_attempt

    if form not in FORMATS:
        raise UserError(f"There is no format named {form}.", f"Choose from {', '.join(FORMATS)}.")
    with closing(SessionStore.open(settings.db, session)) as store:
        history = History.load(store)
    chosen = _choose(history, attempt)
    with stderr.status("checking the export") as status:
        done = export_attempt(
            history.session,
            history.lineage(chosen.number),
            out,
            form=form,
            overwrite=force,
            where=settings.site_options(),
            on_stage=lambda stage: status.update(f"checking the export: {stage}"),
        )
    if as_json:
        print_json(
            {
                "session": session,
                "attempt": chosen.number,
                "format": form,
                "files": list(map(str, done.files)),
                "verdict": done.check.verdict.value,
                "checked_on": done.check.checked_on,
                "timing": done.timing.as_json() if done.timing else None,
                "notes": done.notes,
            }
        )
        return
    checked = f", checked on the {done.check.checked_on}" if done.check.verdict.matches_reference else ""
    stdout.print(f"Attempt {chosen.number} is exported{plain(checked)}:")
    for path in dict.fromkeys(
        path.parent if path.parent != done.files[-1].parent else path for path in done.files
    ):
        stdout.print(f"  {plain(str(out / path.name))}{'/' * path.is_dir()}")
    for note in done.notes:
        stdout.print(plain(note))


def _choose(history: History, number: int | None) -> Attempt:
    session = history.session.id
    if number is None:
        if history.best:
            return history.best
        remedy = f"Go on with `kcopilot resume {session}`."
        if library := history.best_without_kernel:
            remedy += f" Or export attempt {library.number}, which uses library calls only, with --attempt."
        raise UserError(f"Session {session} has no correct kernel to export.", remedy)
    attempt = history.attempt(number)
    if attempt is None:
        raise UserError(f"Session {session} has no attempt {number}.", f"It has {len(history.attempts)}.")
    if not (attempt.verdict and attempt.verdict.matches_reference):
        raise UserError(
            f"Attempt {number} is {attempt.verdict or 'not judged yet'}, so it cannot be exported.",
            "Choose one that matches the reference, or leave out --attempt.",
        )
    return attempt
