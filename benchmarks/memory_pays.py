"""Does memory pay? docs/bench.md describes the method.

python benchmarks/memory_pays.py record KERNELBENCH TABLE --levels 1,2 --problems /3
python benchmarks/memory_pays.py replay KERNELBENCH TABLE --measure
python benchmarks/memory_pays.py train KERNELBENCH TABLE knowledge/gains/h100.yaml --skip /5
"""

import json
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from kcopilot.bench.arms import make_stock
from kcopilot.bench.experiment.summary import describe, summarise
from kcopilot.bench.experiment.survey import survey
from kcopilot.bench.experiment.table import Table
from kcopilot.bench.experiment.training import combined, lessons
from kcopilot.bench.experiment.trial import Trial
from kcopilot.bench.pool import Pool, jobs_for
from kcopilot.bench.suite import find_problems, numbers, select
from kcopilot.cli.options import JUDGING, MACHINES, takes
from kcopilot.core.errors import KcopilotError, SiteLostError, UserError
from kcopilot.core.settings import Settings
from kcopilot.evaluation.sites import find_sites
from kcopilot.memory.sharing import export_file

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, help=__doc__)
Choice = Annotated[str | None, typer.Option(help="As for `kcopilot bench`.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Tasks at once on each GPU.")]
Minutes = Annotated[float | None, typer.Option(help="Stop after these minutes. The same command goes on.")]


@app.command()
@takes(JUDGING, MACHINES)
def record(
    settings: Settings,
    folder: Path,
    table: Path,
    levels: Choice = None,
    problems: Choice = None,
    skip: Choice = None,
    shard: Choice = None,
    most: Annotated[int, typer.Option(min=1, help="Go no deeper after this many evaluations.")] = 20,
    jobs: Jobs = None,
    time_limit: Minutes = None,
):
    """Survey the built-in proposer's moves on each task."""
    deadline, done = _deadline(time_limit), []
    chosen = select(find_problems(folder), levels=levels, only=problems, skip=skip, shard=shard)

    def work(problem, card):
        try:
            found = survey(problem, table, settings.judge_options(), card, most)
            news = f"{len(found.recording.evaluations)} evaluations, {found.recording.machine.source}"
        except KcopilotError as error:
            if isinstance(error, SiteLostError) or card.halt.is_set():
                raise
            news = f"left out. {error}"
        done.append(problem)
        _say(f"[{len(done)}/{len(chosen)}] {problem.name}: {news}")

    _pool(settings, jobs).run(chosen, work, deadline)
    _require_all(done, chosen)


@app.command()
@takes(MACHINES)
def replay(
    settings: Settings,
    folder: Path,
    table: Path,
    held_out: Annotated[
        str | None, typer.Option(help="Test on these, as in /5. Else on each in turn.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1)] = 5,
    most: Annotated[int, typer.Option(min=1, help="The evaluations that a session may use.")] = 16,
    measure: Annotated[bool, typer.Option("--measure", help="Add the drafts that the table lacks.")] = False,
    jobs: Jobs = None,
    time_limit: Minutes = None,
    out: Annotated[Path | None, typer.Option(help="Write the figures here too, as JSON.")] = None,
):
    """Count the evaluations that each policy needs."""
    deadline, efforts = _deadline(time_limit), {}
    is_held_out = numbers(held_out, "--held-out") if held_out else None
    trial = Trial(_tables(find_problems(folder), table), is_held_out, seeds, most)

    def note(each, found):
        efforts[each.problem.name] = found
        _say(f"[{len(efforts)}/{len(trial.tested)}] {each.problem.name}")

    def work(each, card):
        with card.evaluator(each.task, each.recording.options) as live:
            note(each, trial.efforts(each, live))

    if measure:
        _pool(settings, jobs).run(trial.tested, work, deadline)
    else:
        for each in trial.tested:
            note(each, trial.efforts(each))
    _require_all(efforts, trial.tested)
    summary = summarise(trial, efforts)
    print(describe(summary))
    if out:
        out.write_text(json.dumps(summary, indent=1) + "\n")


@app.command()
def train(folder: Path, table: Path, out: Path, levels: Choice = None, skip: Choice = None):
    """Write the gains that the surveys teach, for `knowledge/gains/` or `memory import`."""
    tables = _tables(select(find_problems(folder), levels=levels, skip=skip), table)
    stock = make_stock(trained=False).content
    for each in tables:
        each.require_machine(tables[0].recording.machine)
    parts = [found for each in tables if (found := lessons(each, stock))]
    if not parts:
        raise UserError(f"{table} holds no move to learn from.", "Record other tasks.")
    gains = combined(parts)
    out.parent.mkdir(parents=True, exist_ok=True)
    export_file([], out, [gains])
    print(f"{out}: {gains.entry('', 'active').text}")


def _tables(problems, folder):
    tables = [found for problem in problems if (found := Table.load(problem, folder))]
    if complete := [each for each in tables if each.recording.complete]:
        return complete
    raise UserError(f"{folder} holds no finished survey of these tasks.", "Run `record` first.")


def _pool(settings, jobs):
    sites = find_sites(settings.site_options())
    return Pool(sites, jobs or jobs_for(settings.site_options(), sites), _say)


def _deadline(minutes):
    return None if minutes is None else time.monotonic() + 60 * minutes


def _require_all(done, wanted):
    if len(done) < len(wanted):
        raise KcopilotError(
            f"Stopped with {len(wanted) - len(done)} tasks left.", "The same command goes on."
        )


def _say(text):
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        app()
    except KcopilotError as error:
        sys.exit(str(error))
