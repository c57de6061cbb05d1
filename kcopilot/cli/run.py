"""`kcopilot [TASK]`, `run` and `resume`."""

import sys
from typing import Annotated, Any

import typer

from kcopilot.agent import LeaseHeldError, reopen_session, start_session
from kcopilot.cli import options, shared
from kcopilot.cli.headless import drive
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings, load_settings
from kcopilot.evaluation.tasks import load_task

_TASK_HELP = "A KernelBench-style file, or the name of a bundled example."


def run(
    context: typer.Context,
    task: Annotated[str, typer.Argument(metavar="TASK", help=_TASK_HELP)],
    out: options.OutOption = None,
    proposer: options.ProposerOption = None,
    language: options.LanguageOption = None,
    steps: options.StepsOption = None,
    budget: options.BudgetOption = None,
    no_memory: options.NoMemoryOption = False,
    no_seed: options.NoSeedOption = False,
    auto_approve: options.AutoApproveOption = False,
    no_ncu: options.NoNcuOption = False,
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    max_cost: options.MaxCostOption = None,
    precision: shared.PrecisionOption = None,
    target: shared.TargetOption = None,
    sizes: shared.SetOption = None,
    atol: shared.AtolOption = None,
    rtol: shared.RtolOption = None,
    timeout: shared.TimeoutOption = None,
    db: shared.DbOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Optimise a task without the live screen."""
    settings = _settings(context.params)
    session = start_session(settings, load_task(task), out)
    drive(settings.db, session, as_json=as_json)


def open_screen(
    context: typer.Context,
    task: Annotated[str | None, typer.Argument(metavar="TASK", help=_TASK_HELP)] = None,
    out: options.OutOption = None,
    proposer: options.ProposerOption = None,
    language: options.LanguageOption = None,
    steps: options.StepsOption = None,
    budget: options.BudgetOption = None,
    no_memory: options.NoMemoryOption = False,
    no_seed: options.NoSeedOption = False,
    auto_approve: options.AutoApproveOption = False,
    no_ncu: options.NoNcuOption = False,
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    max_cost: options.MaxCostOption = None,
    precision: shared.PrecisionOption = None,
    target: shared.TargetOption = None,
    sizes: shared.SetOption = None,
    atol: shared.AtolOption = None,
    rtol: shared.RtolOption = None,
    timeout: shared.TimeoutOption = None,
    db: shared.DbOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Open the live screen on a task, or on a picker."""
    settings = _settings(context.params)
    loaded = None if task is None else load_task(task)
    if as_json or not _has_terminal():
        cause = "The live screen prints no JSON." if as_json else "The live screen needs a terminal."
        raise UserError(cause, "Use `kcopilot run TASK`; `kcopilot --help` lists the commands.")
    if out and not loaded:
        raise UserError("--out needs a task.", "Name one: `kcopilot softmax --out best.py`.")
    _launch(settings, start_session(settings, loaded, out) if loaded else None)


def resume(
    session: options.SessionArgument,
    out: options.OutOption = None,
    proposer: options.ProposerOption = None,
    steps: options.StepsOption = None,
    budget: options.BudgetOption = None,
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    max_cost: options.MaxCostOption = None,
    db: shared.DbOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Carry on with a session: on the live screen, or without it when piped or given `--json`.

    It keeps its own options, but for those given here. `--steps` counts from where it stands.
    """
    settings = load_settings(db=db)
    on_screen = _has_terminal() and not as_json
    changes: dict[str, Any] = {"out": out, "steps": steps, "budget": budget}
    changes |= {"proposer": proposer, "model": model, "base_url": base_url, "max_cost": max_cost}
    try:
        on_screen &= reopen_session(settings.db, session, **changes)
    except LeaseHeldError:
        # The screen can watch and steer a session that another process drives.
        if not on_screen or any(value is not None for value in changes.values()):
            raise
    if on_screen:
        _launch(settings, session)
    else:
        drive(settings.db, session, as_json=as_json)


def _settings(flags: dict[str, Any]) -> Settings:
    """From the flags named after settings. A switch that was not given leaves its setting alone."""
    named = {name: value for name, value in flags.items() if name in Settings.model_fields}
    named |= {name: False for name in ("memory", "seed", "ncu") if flags[f"no_{name}"]}
    named |= {"auto_approve": flags["auto_approve"] or None, "sizes": shared.parse_sizes(flags["sizes"])}
    return load_settings(**named)


def _has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def _launch(settings: Settings, session: int | None) -> None:
    from kcopilot.tui.launch import launch

    launch(settings, session=session)
