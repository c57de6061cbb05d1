"""`kcopilot bench`."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from kcopilot.cli.options import CLAUDE, JUDGING, MACHINES, SEARCH, takes
from kcopilot.cli.shared import JsonOption, plain, print_json, stderr
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings

if TYPE_CHECKING:
    from kcopilot.bench.results import Results
    from kcopilot.bench.run import Run

_PATHS_HELP = "A folder of tasks, such as a KernelBench checkout. Or results.json files, to merge."


def _tasks(flag: str, metavar: str, description: str) -> Any:
    return Option(flag, metavar=metavar, help=description, rich_help_panel="Tasks")


def _run(flag: str, metavar: str | None, description: str, **limits: Any) -> Any:
    return Option(flag, metavar=metavar, help=description, rich_help_panel="The run", **limits)


@takes(SEARCH.without("ncu"), CLAUDE, JUDGING, MACHINES)
def bench(
    settings: Settings,
    paths: Annotated[list[Path], Argument(metavar="FOLDER", help=_PATHS_HELP, readable=False)],
    levels: Annotated[str | None, _tasks("--levels", "L[,L]", "Only these levels, such as 1,2.")] = None,
    problems: Annotated[
        str | None, _tasks("--problems", "LIST", "Only these of each level: 3,10-20, or /5 for every fifth.")
    ] = None,
    skip: Annotated[str | None, _tasks("--skip", "LIST", "All but these, written as for --problems.")] = None,
    shard: Annotated[str | None, _tasks("--shard", "I/N", "The Ith of N parts of those tasks.")] = None,
    out: Annotated[Path | None, _run("--out", "FOLDER", "Where sessions and results are kept.")] = None,
    jobs: Annotated[int | None, _run("--jobs", "N", "Tasks at once on each GPU.", min=1, max=64)] = None,
    time_limit: Annotated[
        float | None, _run("--time-limit", "MINUTES", "Stop then. The same command goes on.", min=0)
    ] = None,
    ablate: Annotated[bool, _run("--ablate", None, "Compare memory off, untrained and trained.")] = False,
    memory_from: Annotated[
        Path | None, _run("--memory-from", "FILE", "Begin each task with this `memory export`.")
    ] = None,
    learn: Annotated[bool, _run("--learn", None, "Run in your own database, and teach its memory.")] = False,
    ncu: Annotated[bool, _run("--ncu", None, "Run Nsight Compute on each new best.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Run a proposer over a folder of tasks, and report how it did. Run it again to resume."""
    deadline = None if time_limit is None else time.monotonic() + 60 * time_limit
    from kcopilot.bench.results import merge, read_results
    from kcopilot.bench.run import Run, absolute, write_reports
    from kcopilot.bench.suite import find_problems, select

    paths = list(map(absolute, paths))
    if not any(map(os.path.isdir, paths)) and all(path.suffix == ".json" for path in paths):
        if any(choice is not None for choice in (levels, problems, skip, shard)):
            raise UserError("Results are merged whole.", "Leave out the flags that choose tasks.")
        results = merge(list(map(read_results, paths)))
        if out:
            write_reports(results, absolute(out))
        _show(results, as_json)
        return
    if len(paths) > 1:
        raise UserError("`bench` runs one folder at a time.", "Name one folder, or only results.json files.")
    chosen = select(find_problems(paths[0]), levels=levels, only=problems, skip=skip, shard=shard)
    settings = settings.model_copy(update={"ncu": ncu, "confirm": False})
    run = Run(paths[0], chosen, settings, out, ablate=ablate, learn=learn, exported=memory_from)
    if ablate and not any(arm.name == "trained" for arm in run.arms):
        stderr.print("There is no trained arm, as there are no trained gains. Give some with --memory-from.")
    try:
        _work(run, settings, jobs, deadline)
    finally:
        write_reports(run.results(), run.folder)
        left = sum(job.result.status == "unfinished" for job in run.jobs)
        more = f" The same command goes on with the {left} unfinished." if left else ""
        stderr.print(plain(f"Results, plot and sessions are in {run.folder}.{more}"))
    _show(run.results(), as_json)


def _work(run: "Run", settings: Settings, jobs: int | None, deadline: float | None) -> None:
    from kcopilot.bench.pool import Pool, jobs_for
    from kcopilot.cli.bench_progress import BenchProgress
    from kcopilot.evaluation.sites import find_sites

    if not run.left:
        stderr.print("Every task had finished already. To run them afresh, name a new folder with --out.")
        return
    sites = find_sites(settings.site_options())
    at_once = jobs or jobs_for(settings.site_options(), sites)
    with BenchProgress(run, at_once * len(sites)) as progress:
        run.work(Pool(sites, at_once, progress.say), deadline, progress.start, progress.end)


def _show(results: "Results", as_json: bool) -> None:
    from kcopilot.bench.scores import as_json as figures
    from kcopilot.bench.tables import report

    if as_json:
        print_json(figures(results))
    else:
        print(plain(report(results)), end="")
