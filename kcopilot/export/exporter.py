"""Writes an export's files, but only once the evaluator has passed them."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.evaluation import Evaluation, Timing, Verdict
from kcopilot.core.session import Attempt, Session
from kcopilot.core.site import SiteOptions
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.sites import find_sites
from kcopilot.export import package, report, submissions
from kcopilot.export.interface import Interface
from kcopilot.export.rendering import render

FORMATS = ("module", "kernelbench", "gpumode", "sol")
_REMEDIES = {
    "module": "Whatever a kernel derives from weights must be made in prepare(), and only there.",
    "kernelbench": "KernelBench matches weights by seed, so ModelNew must create them in Model's order.",
}


@dataclass(frozen=True)
class Export:
    files: list[Path]
    check: Evaluation
    """Of the files as written."""
    timing: Timing | None
    notes: list[str]


def export_attempt(
    session: Session,
    lineage: list[Attempt],
    folder: Path,
    *,
    form: str = "module",
    overwrite: bool = False,
    where: SiteOptions | None = None,
    on_stage: Callable[[str], None] | None = None,
) -> Export:
    """Exports the last of `lineage`, which matches the reference."""
    task, attempt, folder = session.task, lineage[-1], Path(os.path.abspath(os.path.expanduser(folder)))
    is_module = form == "module"
    names = package.file_names(task) if is_module else [submissions.submission_name(form, task)]
    _require_free([folder / name for name in names], overwrite)
    # The other tools call the forward pass alone.
    judge = (
        session.options.judge if is_module else session.options.judge.model_copy(update={"backward": False})
    )
    with Evaluator(task, judge, find_sites(where or SiteOptions())[0]) as evaluator:
        _, spec = evaluator.open(on_stage=on_stage)
        interface = Interface(**evaluator.interface())
        if is_module:
            files, notes = package.write_package(session, spec, interface, attempt.source, folder), []
            module, entry = package.package_name(task), ""
            judged = {name: text for name, text in files.items() if name.startswith(f"{module}/")}
        else:
            submission = submissions.write_submission(form, task, judge, interface, attempt.source)
            files, notes = {names[0]: submission.text}, submission.notes
            module, entry = "submitted.kernel", submission.entry
            judged = {"submitted/kernel.py": submission.code}
        candidate = render("check.py", files=judged, format=form, module=module, entry=entry)
        check = evaluator.remeasure(candidate, wait_for_compile=is_module, on_stage=on_stage)
    if check.verdict not in (attempt.verdict, Verdict.CORRECT, Verdict.UNVERIFIED):
        raise KcopilotError(
            f"Exported, attempt {attempt.number} is {check.verdict}, so nothing was written. {check.message}",
            f"{_REMEDIES.get(form, '')} Mend it for `kcopilot run --start`, or name an --attempt.".lstrip(),
        )
    if check.verdict is Verdict.UNVERIFIED:
        notes.append(f"The export could not be checked here. {check.message}")
    timing = check.timing if check.timing and check.timing.source == "measured" else attempt.timing
    if is_module:
        files[names[-1]] = report.write_report(session, spec, interface, lineage, check, timing)
        notes.append(report.advice(timing))
    _require_free([folder / name for name in names], overwrite)
    _write({folder / name: text for name, text in files.items()})
    return Export([folder / name for name in names], check, timing, notes)


def _require_free(paths: list[Path], overwrite: bool) -> None:
    for path in paths:
        if os.path.isdir(path):
            raise UserError(f"{path} is a folder, where the export has a file.", "Choose another --out.")
        if os.path.lexists(path) and not overwrite:
            raise UserError(f"{path} exists.", "Choose another --out, or replace the export with --force.")
        nearest = next(parent for parent in path.parents if os.path.lexists(parent))
        if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK | os.X_OK):
            raise UserError(f"{nearest} is not a folder that can be written.", "Choose another --out.")


def _write(files: dict[Path, str]) -> None:
    """All are written before any is replaced, so that a full disk leaves an earlier export whole."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in files}
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_text(text, encoding="utf-8", errors="replace")
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        for draft in filter(os.path.lexists, drafts.values()):
            draft.unlink()
        raise UserError(
            f"{error.filename or 'The export'} cannot be written: {error.strerror}.", "Choose another --out."
        ) from None
