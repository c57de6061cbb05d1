"""Starts, reopens and lists sessions. None of this waits for a worker."""

from contextlib import closing
from pathlib import Path
from typing import Any

from kcopilot.agent.commands import after_commands, check_candidate, limits_of
from kcopilot.agent.history import History
from kcopilot.agent.output import check_destination, write_candidate
from kcopilot.core.errors import UserError
from kcopilot.core.session import Command, SessionOptions, SessionSummary
from kcopilot.core.settings import Settings, load_settings
from kcopilot.core.task import Task
from kcopilot.core.textfile import read_text
from kcopilot.proposers.roster import choose_proposer
from kcopilot.store import sessions
from kcopilot.store.database import open_database
from kcopilot.store.lease import Lease
from kcopilot.store.sessions import SessionStore

CHANGEABLE = ("budget", "max_minutes", "width", "frugal", "sweep")
_OVERTAKEN = ("pause", "step", "resume", "cancel", "budget", "more_steps")


def start_session(settings: Settings, task: Task, out: Path | None = None, start: Path | None = None) -> int:
    """A new session's id. It is `running`, and begins once it has a `Driver`, from the kernel in `start`."""
    first = check_candidate(read_text(start, "start file")) if start else None
    options = SessionOptions(
        **choose_proposer(settings),
        language=settings.language,
        steps=settings.steps,
        budget=settings.budget,
        max_minutes=settings.max_minutes,
        width=settings.width,
        frugal=settings.frugal,
        confirm=settings.confirm,
        sweep=settings.sweep,
        use_memory=settings.memory,
        seed=settings.seed,
        auto_approve=settings.auto_approve,
        ncu=settings.ncu,
        judge=settings.judge_options(),
        out=str(check_destination(out, task, settings.db)) if out else None,
    )
    with closing(open_database(settings.db)) as db:
        session = sessions.create_session(db, task, options)
        if first:
            SessionStore(db, session).commands.add(Command(kind="submit", text=first))
        if options.model and options.model.price is None:
            notice = f"The price of {options.model.name} is unknown, so only the step limit bounds the cost."
            SessionStore(db, session).events.add("notice", notice)
    return session


def reopen_session(
    database: Path,
    session: int,
    *,
    steps: int | None = None,
    out: Path | None = None,
    **flags: Any,
) -> bool:
    """Sets a session running again, and says so: a finished one asked only for `out` stays finished.

    It keeps each of its own options that is None here. `steps` and `max_minutes` count from where it
    stands. `flags` are the settings in `CHANGEABLE`, and those that choose the proposer and its model.
    """
    given = {name: value for name, value in flags.items() if value is not None}
    load_settings(steps=steps, **given)  # For its checks.
    changes = {name: given.pop(name) for name in CHANGEABLE if name in given}
    is_changed = bool(changes or given or steps)
    with (
        closing(SessionStore.open(database, session)) as store,
        Lease(database, session),
        store.transaction(),
    ):
        # A long history is slow to read, and a plain resume comes before a screen's first frame.
        history = History.load(store) if out or steps else History(store.session(), [], [])
        if out:
            destination = check_destination(out, history.session.task, database)
            changes["out"] = str(destination)
            if history.best:
                write_candidate(destination, history.best.source)
                if history.session.status == "finished" and not is_changed:
                    store.set_options(history.session.options.model_copy(update=changes))
                    return False
        if steps:
            changes |= {"steps": len(history.steps) + steps, "stop_early": False}
        if "max_minutes" in changes or history.session.status == "finished":
            store.restart_clock()
        # A pause left for a driver that is gone must not stop this one, but a change of budget holds.
        pending = {n: c for n, c in store.commands.pending().items() if c.kind in _OVERTAKEN}
        for command in pending:
            store.commands.mark_obeyed(command)
        options = after_commands(history.session, pending.values()).options
        store.set_options(options.model_copy(update=changes | _proposer_changes(options, given)))
        store.events.add("command", "resume", was=limits_of(history.session.options))
        store.set_status("running")
    return True


def list_sessions(database: Path) -> list[SessionSummary]:
    """Oldest first. One whose driver was killed is `paused`."""
    with closing(open_database(database)) as db:
        return [
            summary.model_copy(update={"status": "paused"})
            if summary.status == "running" and not Lease(database, summary.id).is_held()
            else summary
            for summary in sessions.list_sessions(db)
        ]


def _proposer_changes(options: SessionOptions, given: dict[str, Any]) -> dict[str, Any]:
    if options.model is None and "proposer" not in given:
        if given.keys() - {"max_cost"}:
            cause = f"The session has the {options.proposer} proposer, which calls no model."
            raise UserError(cause, "Add --proposer claude to hand it over.")
        return {}
    kept: dict[str, Any] = {"proposer": options.proposer, "language": options.language}
    if model := options.model:
        kept |= {"model": model.name, "base_url": model.base_url, "max_cost": model.max_cost}
        own_models = {role: own.name for role, own in model.roles.items()} | given.get("role_models", {})
        given = given | {"role_models": own_models}
        # Prices and max_tokens are read afresh, as changing them is the remedy for some failures.
        prices = {name: price for name, price in model.models.items() if price} | load_settings().prices
        kept |= {"effort": model.effort, "prices": prices}
    settings = load_settings(**kept | given)
    # Having none is kept too, or a settings file here could send the session and its key elsewhere.
    unset = {name: None for name in ("base_url", "effort") if (kept | given).get(name, "") is None}
    return choose_proposer(settings.model_copy(update=unset))
