"""Every character on the screen, for a fixed session. UPDATE_SNAPSHOTS=1 writes them anew."""

import asyncio
import os
from pathlib import Path

from tests.agent.helpers import Rig
from tests.tui.helpers import opened
from tests.tui.stored import store_session

FOLDER = Path(__file__).with_name("snapshots")


async def looks_like(user, name):
    path = FOLDER / f"{name}-{user.app.size.width}x{user.app.size.height}.txt"

    def seen():
        return "".join(f"{row.rstrip()}\n" for row in user.screen.splitlines())

    if os.environ.get("UPDATE_SNAPSHOTS"):
        await asyncio.sleep(2)
        path.write_text(seen(), encoding="utf-8")
    await user.until(lambda: seen() == path.read_text(encoding="utf-8"))


async def test_the_panes(tmp_path, monkeypatch, size):
    session = store_session(tmp_path / "k.db", monkeypatch)
    monkeypatch.setattr("kcopilot.tui.live.link.Link._start_driver", lambda *_: None)
    async with opened(tmp_path / "k.db", Rig(), session, size) as user:
        await user.reaches("paused")
        await looks_like(user, "error")
        await user.press("3", "down", "down")
        await user.sees("showing #4")
        await looks_like(user, "attempts")
        for name, keys in {
            "plot": ["p"],
            "findings": ["1"],
            "profile": ["4"],
            "roofline": ["enter"],
            "context": ["escape", "5"],
            "memory": ["6"],
            "why": ["w"],
        }.items():
            await user.press(*keys)
            await looks_like(user, name)


async def test_a_replay(tmp_path, monkeypatch, size):
    session = store_session(tmp_path / "k.db", monkeypatch)
    async with opened(tmp_path / "k.db", Rig(), session, size, opening="replay") as user:
        await user.sees("REPLAY")
        await user.press(*["right"] * 5)
        await looks_like(user, "replay")
