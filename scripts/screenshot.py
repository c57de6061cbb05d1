"""Runs a real session through the real app, without a terminal, and saves its screen as an SVG.

    python -m scripts.screenshot rmsnorm screen.svg --steps 6 --keys 3 p

The session has a database of its own, so nothing stored is shown or changed. Settings such as the
precision come from the environment and kcopilot.toml, as they do for `kcopilot`.
"""

import argparse
import asyncio
import re
import sys
import tempfile
from html import unescape
from pathlib import Path

from kcopilot.agent import start_session
from kcopilot.core.errors import KcopilotError
from kcopilot.core.settings import load_settings
from kcopilot.evaluation.tasks import load_task
from kcopilot.tui.app import CopilotApp
from kcopilot.tui.session_screen import SessionScreen

FONTS = "ui-monospace, SFMono-Regular, Menlo, 'DejaVu Sans Mono', Consolas, monospace"
ABSOLUTE_PATH = re.compile(r"(?<![\w.~/])/[\w.-]+/[\w./-]+")
SETTLE_SECONDS = 1.5


def self_contained(svg: str) -> str:
    """Without the web font that Rich links to, so that showing the picture fetches nothing."""
    svg = re.sub(r"@font-face\s*{[^}]*}\s*|<!--.*?-->", "", svg)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # Some viewers drop indentation without it.
    svg = svg.replace(
        "font-size: 20px", "font-size: 20.25px"
    )  # These fonts are a little narrower than Rich's.
    return re.sub(r"font-family: Fira Code[^;]*;", f"font-family: {FONTS};", svg)


def refuse_paths(svg: str) -> None:
    shown = unescape(" ".join(re.findall(r"<text[^>]*>([^<]*)</text>", svg)))
    if path := ABSOLUTE_PATH.search(shown):
        raise KcopilotError(f"The screen shows a path of this machine, {path[0]}.", "Use other --keys.")


async def capture(app: CopilotApp, size: tuple[int, int], keys: list[str], title: str) -> str:
    async with app.run_test(size=size) as pilot:
        screen = app.screen
        assert isinstance(screen, SessionScreen)
        while not (screen.snapshot and screen.snapshot.phase in ("finished", "failed", "waiting")):
            if app.return_value:
                raise app.return_value
            await asyncio.sleep(0.2)
        if screen.snapshot.phase == "failed":
            raise KcopilotError(f"The session failed. {screen.snapshot.session.reason}")
        for key in keys:
            await pilot.press(key)
            await pilot.pause(SETTLE_SECONDS / 3)
        await pilot.pause(SETTLE_SECONDS)
        return app.export_screenshot(title=title, simplify=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", help="a task file or the name of an example")
    parser.add_argument("out", type=Path, help="the SVG to write")
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--size", type=int, nargs=2, default=(120, 36), metavar=("COLUMNS", "ROWS"))
    parser.add_argument("--keys", nargs="*", default=[], help="pressed once the session has finished")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings(db=Path(folder) / "screenshot.db", steps=options.steps)
        task = load_task(options.task)
        app = CopilotApp(settings, start_session(settings, task))
        svg = asyncio.run(capture(app, tuple(options.size), options.keys, f"kcopilot {task.name}"))
    refuse_paths(svg)
    options.out.write_text(self_contained(svg), encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except KcopilotError as error:
        sys.exit(f"Error: {error}")
