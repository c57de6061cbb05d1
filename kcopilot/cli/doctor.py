"""`kcopilot doctor`: whether kcopilot can work here, and what to do where it cannot."""

import itertools
import os
from contextlib import closing
from pathlib import Path

from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from typer import Exit

from kcopilot.cli.options import MACHINES, takes
from kcopilot.cli.shared import JsonOption, plain, print_json, stderr, stdout
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings
from kcopilot.core.site import Finding
from kcopilot.proposers.credentials import credentials_source
from kcopilot.store.database import open_database

_STYLES = {"ok": "green", "warning": "yellow", "problem": "bold red"}


@takes(MACHINES)
def doctor(settings: Settings, as_json: JsonOption = False) -> None:
    """Check the GPU, the toolchain, the credentials and the database. It contacts no API."""
    from kcopilot.evaluation.sites.checkup import examine_sites

    with stderr.status("examining"):
        findings = [*examine_sites(settings.site_options()), _credentials(settings), _database(settings.db)]
    is_ready = all(finding.status != "problem" for finding in findings)
    if as_json:
        print_json({"ready": is_ready, "findings": [finding.model_dump() for finding in findings]})
    else:
        _show(findings)
        stdout.print("Ready." if is_ready else "Not ready: mend the problems above.", style="bold")
    if not is_ready:
        raise Exit(1)


def _credentials(settings: Settings) -> Finding:
    if source := credentials_source():
        return Finding(check="credentials", status="ok", detail=f"from {source}; not tried")
    if settings.base_url:
        return Finding(check="credentials", status="ok", detail=f"none, for {settings.base_url}; not tried")
    return Finding(
        check="credentials",
        status="problem" if settings.proposer == "claude" else "warning",
        detail="There are none for Claude. The built-in proposer needs none.",
        remedy="Set ANTHROPIC_API_KEY.",
    )


def _database(path: Path) -> Finding:
    try:
        if os.path.exists(path):
            with closing(open_database(path)):
                return Finding(check="database", status="ok", detail=str(path))
        folder = next(parent for parent in path.parents if os.path.exists(parent))
        if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
            raise UserError(
                f"{path} cannot be made: {folder} is not a writable folder.",
                "Name another file with --db or KCOPILOT_DB.",
            )
    except UserError as error:
        return Finding(check="database", status="problem", detail=error.cause, remedy=error.remedy)
    return Finding(check="database", status="ok", detail=f"{path}, to be made by the first session")


def _show(findings: list[Finding]) -> None:
    for site, found in itertools.groupby(findings, lambda finding: finding.site):
        table = Table.grid(padding=(0, 2))
        table.add_column(width=len("problem"))
        table.add_column(width=len("credentials"))
        table.add_column(overflow="fold")
        for finding in found:
            words = Text(plain(finding.detail))
            if finding.remedy:
                words.append(f"\n{plain(finding.remedy)}", style="italic")
            table.add_row(Text(finding.status, style=_STYLES[finding.status]), finding.check, words)
        stdout.print("kcopilot" if site is None else f"Worker on {plain(site)}", style="bold")
        stdout.print(Padding.indent(table, 2), soft_wrap=False)
        stdout.print()
