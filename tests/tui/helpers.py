"""Drives the real app by its keys, and reads what is on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from kcopilot.core.settings import load_settings
from kcopilot.tui.app import CopilotApp
from kcopilot.tui.board_screen import BoardScreen
from kcopilot.tui.widgets.page import Page
from kcopilot.tui.widgets.table import Table

WIDE, NARROW = (120, 36), (80, 24)
HOSTILE = "x[i] t[BLOCK] [/x] \x1b[31m"
HOSTILE_ON_SCREEN = r"x[i] t[BLOCK] [/x] \x1b[31m"
_PATIENCE_SECONDS = 60


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def snapshot(self):
        screens = (screen for screen in self.app.screen_stack if isinstance(screen, BoardScreen))
        return next((screen.snapshot for screen in screens), None)

    @property
    def screen(self):
        """The characters in sight, a line for each row."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def keybar(self):
        return self.screen.splitlines()[-1]

    def text_of(self, selector):
        """All that a pane or dialog holds, scrolled out of sight or not, with its wrapping undone."""
        pages = self.app.screen.query(f"{selector} Page, Page{selector}").results(Page)
        return " ".join(" ".join(page.text for page in pages).split())

    def table(self, pane):
        return self.app.screen.query_one(f"#{pane} Table", Table)

    async def press(self, *keys):
        for key in keys:
            self.app.simulate_key(key)
            # Down to the focused widget, back up to the app, and on to what the action set off. Pilot's own
            # `press` waits for the processor to idle instead, which the agent's thread keeps it from.
            for _ in range(3):
                await self.pilot.pause(0)

    async def click(self, target, offset):
        # Pilot takes aim before it lets a pending layout move the target.
        await self.pilot.pause()
        await self.pilot.click(target, offset=offset)

    async def answer(self, text):
        """Replaces what the focused field holds, and confirms."""
        await self.until(lambda: hasattr(self.app.focused, "value"))
        await self.press("end", "ctrl+u")
        self.app.focused.insert_text_at_cursor(text)
        await self.press("enter")

    async def write_note(self, title, text):
        await self.answer(title)
        await self.until(lambda: hasattr(self.app.focused, "text"))
        self.app.focused.text = text
        await self.press("ctrl+s")

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (value := condition()):
            assert self.app.is_running, "the app has stopped"
            assert time.monotonic() < deadline, f"it never happened:\n{self.screen}"
            await asyncio.sleep(0.05)
        return value

    async def sees(self, *fragments):
        await self.until(lambda: all(map(self.screen.__contains__, fragments)))

    async def reads(self, selector, *fragments):
        await self.until(lambda: all(map(self.text_of(selector).__contains__, fragments)))

    async def reaches(self, phase, attempts=None):
        def reached():
            now = self.snapshot
            assert not (now and now.phase == "failed" != phase and "bug" in now.session.reason), self.screen
            settled = now and now.phase == now.session.status == phase and now.preview
            return settled and attempts in (None, len(now.history.attempts))

        await self.until(reached)

    async def select_entry(self, entry_id):
        await self.press("slash")
        await self.answer(entry_id)
        await self.until(lambda: self.snapshot.shelf.search.words == entry_id)
        table = self.table("memory")
        await self.press("home", *["down"] * [entry.id for entry in table.items].index(entry_id))


@asynccontextmanager
async def opened(db, rig, session=None, size=WIDE, opening="live", **settings):
    app = CopilotApp(load_settings(db=db, **settings), session, opening=opening, evaluator=rig)
    app.animation_level = "none"
    async with app.run_test(size=size, notifications=True) as pilot:
        yield User(pilot)


def watching(lab, size=WIDE):
    return opened(lab.db, lab.rig, lab.id, size)
