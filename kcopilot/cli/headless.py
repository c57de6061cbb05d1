"""Drives a session without the screen, and reports how it ends."""

import shlex
import signal
import time
from pathlib import Path

import typer

from kcopilot.agent import Driver, History, LeaseHeldError, View, advise
from kcopilot.agent.reports import result_json
from kcopilot.cli.progress import Progress
from kcopilot.cli.shared import plain, print_json, stdout
from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.settings import load_settings
from kcopilot.core.site import SiteOptions

_POLL_SECONDS = 0.05


def drive(
    database: Path,
    session: int,
    *,
    as_json: bool,
    defer: bool = False,
    since: int | None = None,
    where: SiteOptions | None = None,
) -> None:
    """Until the session pauses, waits, finishes or fails. Progress is shown from the event after `since`."""
    driver = Driver(database, session, defer=defer, where=where)
    status = 0
    with View(database, session) as view:
        began = view.last_event() if since is None else since
        try:
            with Progress(view, since) as progress:
                _follow(driver, view, progress)
        except (KeyboardInterrupt, SystemExit) as interruption:
            status = int(getattr(interruption, "code", 128 + signal.SIGINT))
        finally:
            driver.stop()
        if driver.error and not _is_a_failed_run(driver, view, began):
            raise driver.error
        history = view.history()
    if as_json:
        print_json(result_json(history))
    else:
        stdout.print(plain("\n".join(_summary(history, database))))
    raise typer.Exit(status or int(history.session.status == "failed"))


def _follow(driver: Driver, view: View, progress: Progress) -> None:
    """If the session has a driver elsewhere, such as a live screen, that one does the work."""
    while True:
        try:
            driver.start()
            break
        except LeaseHeldError:
            progress.update()
            if not view.pending_commands() and view.history().session.status != "running":
                return
    while driver.alive:
        progress.update()
        time.sleep(_POLL_SECONDS)
    progress.update()


def _is_a_failed_run(driver: Driver, view: View, since: int) -> bool:
    """A known failure is the session's result. So is a mistake that shows only after a reply was taken."""
    if driver.has_discarded or not isinstance(driver.error, KcopilotError):
        return False
    history = view.history()
    asked = {call.id for call in history.calls if call.state != "dropped" and not call.plan.seed}
    has_worked = any(event.kind == "reply" and event.call in asked for event in view.events(since))
    return history.session.status == "failed" and (has_worked or not isinstance(driver.error, UserError))


def _summary(history: History, database: Path) -> list[str]:
    session, options = history.session, history.session.options
    lines = [f"Session {session.id} is {session.status}. {session.reason or ''}".rstrip()]
    if history.leader or session.status == "finished":
        lines.append(advise(history))
    if history.usage.prompt:
        usage, cost = history.usage, history.cost_usd
        about = "" if usage.complete else "about "
        dollars = "an unknown price" if cost is None else f"{about}${cost:.3f}"
        lines.append(f"Used {usage.prompt:,} tokens in and {about}{usage.output:,} out, at {dollars}.")
    elsewhere = "" if database == load_settings().db else f" --db {shlex.quote(str(database))}"
    which = f"{session.id}{elsewhere}"
    if history.best and session.status == "finished":
        lines.append(f"To export the best kernel: kcopilot export {which} --out DIR")
    if history.best and options.out and Path(options.out).exists():
        lines.append(f"The best kernel is in {options.out}.")
    elif history.best and session.status == "finished":
        lines.append(f"Or save the kernel alone: kcopilot resume {which} --out best.py")
    elif options.out and session.status == "finished":
        lines.append(f"Nothing was written to {options.out}.")
    if history.awaits_confirmation:
        lines.append(f"Calls are confirmed on the live screen: run `kcopilot resume {which}` in a terminal.")
    elif len(history.open_prompts) > 1:
        lines.append(
            f"Read them with `kcopilot prompt {which} --all`"
            f" and answer each with `kcopilot reply {which} FILE --prompt ID`."
        )
    elif session.status == "waiting":
        lines.append(f"Read it with `kcopilot prompt {which}` and answer with `kcopilot reply {which} FILE`.")
    elif session.status != "finished":
        lines.append(f"Carry on with: kcopilot resume {which}")
    if session.status == "waiting" and history.unjudged:
        lines.append(f"Attempt #{history.unjudged.number} is evaluated by: kcopilot resume {which}")
    return lines
