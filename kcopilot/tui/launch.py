"""Runs the app in the terminal, and says afterwards how to carry on."""

import asyncio
import shlex
import signal
import sys
from contextlib import suppress

from kcopilot.agent import View, advise, list_sessions
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings, load_settings
from kcopilot.tui.app import CopilotApp
from kcopilot.tui.pacing import favour_the_screen
from kcopilot.tui.text import plain

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


def launch(settings: Settings, *, session: int | None = None) -> None:
    """On `session`, or else on the picker. Bad input raises UserError."""
    if session is None:
        list_sessions(settings.db)  # A database that cannot be used is refused before the screen opens.
    _show(settings, CopilotApp(settings, session))


def replay(settings: Settings, session: int) -> None:
    View(settings.db, session).close()  # So is a session that does not exist.
    _show(settings, CopilotApp(settings, session, opening="replay"))


def course(settings: Settings, lesson: str | None) -> None:
    list_sessions(settings.db)
    _show(settings, CopilotApp(settings, opening="course", lesson=lesson))


def _show(settings: Settings, app: CopilotApp) -> None:
    favour_the_screen()
    if error := asyncio.run(_run(app)):
        raise error
    if app.session is not None:
        # A session that never started is not kept, and a terminal that hung up takes no output.
        with suppress(UserError, OSError):
            print(plain(_farewell(settings, app.session)), flush=True)
    if app.return_code:
        sys.exit(app.return_code)


async def _run(app: CopilotApp) -> UserError | None:
    """A signal quits as `q` does, which restores the terminal and stops the worker."""
    loop = asyncio.get_running_loop()
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            loop.add_signal_handler(number, app.exit, None, 128 + number)
    return await app.run_async()


def _farewell(settings: Settings, session: int) -> str:
    with View(settings.db, session) as view:
        history = view.history()
    elsewhere = "" if settings.db == load_settings().db else f" --db {shlex.quote(str(settings.db))}"
    advice = f" {advise(history)}" if history.leader else ""
    return (
        f"Session {session} is {history.session.status}.{advice}\n"
        f"Open it again with: kcopilot resume {session}{elsewhere}"
    )
