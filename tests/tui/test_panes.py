"""What the panes show."""

import re
import threading

import pytest
from textual import events

from kcopilot.core.evaluation import WorkloadTiming, WorkloadVerdict
from kcopilot.core.hardware import GpuState
from kcopilot.tui.help import TERMS
from kcopilot.tui.live.shelf import Search
from tests.agent.helpers import Rig, candidate, reply
from tests.proposers.server import Stream
from tests.tui.helpers import NARROW, WIDE, opened, watching
from tests.tui.stored import KERNEL, evaluation, store_session

ENTRIES_AT_FIRST = Search().limit


async def test_before_the_first_verdict_every_pane_says_why_it_is_empty(lab):
    async with watching(lab(Rig(gate=threading.Semaphore(0)))) as user:
        await user.sees(
            "is being built and checked", "No profile yet", "not timed yet", "depends on the verdict"
        )


async def test_a_redraw_right_after_a_key_does_not_undo_it(tmp_path, monkeypatch):
    session = store_session(tmp_path / "k.db", monkeypatch)
    monkeypatch.setattr("kcopilot.tui.live.link.Link._start_driver", lambda *_: None)
    async with opened(tmp_path / "k.db", Rig(), session) as user:
        await user.reaches("paused")
        table = user.table("attempts")
        below = table.items[table.cursor + 1].number
        table.action_move(1)
        table.parent.draw(table.parent.snapshot)
        await user.sees(f"showing #{below}")


async def test_estimates_and_the_proposer_are_named(lab, size):
    made = lab()
    made.step()
    async with watching(made, size) as user:
        await user.reaches("paused")
        await user.sees("no GPU: ~times are H100 estimates", "proposer writes the kernels, as no Anthropic")
        for pane in "34":
            await user.press(pane)
            await user.sees("~500 µs", "~2.00x")
            assert not re.search(
                r"(?<![~\d.])[\d.]+ (µs|ms|GB/s)|(?<![~\d.])[\d.]+(x eager|% (of )?peak)", user.screen
            )
        assert "Nsight" not in user.keybar


async def test_measurements_have_a_spread_rivals_and_the_live_gpu(lab, monkeypatch):
    state = GpuState(utilisation_pct=97, memory_used_bytes=3 * 2**30, temperature_c=61)
    monkeypatch.setattr("kcopilot.evaluation.monitor.GpuMonitor.read", lambda _: {"gpu0": state})
    async with watching(lab(Rig(source="measured"), steps=1)) as user:
        await user.reaches("finished")
        await user.sees("500 µs ±2.0%", "2.00x eager · 1.60x compile", "20% peak", "GPU 97%  3 GiB  61°C")
        await user.reads("#profile", "800 µs 1.25x", "~100 µs", user.snapshot.diagnosis.summary)
        assert "no GPU" not in user.screen


async def test_selecting_an_attempt_shows_it_everywhere_until_escape(claude, server, tight_size):
    server.script = [
        reply(candidate(0.5), idea="First"),
        reply(candidate(0.7, "build_error"), idea="Broken", skill="tune-warps", gain=1.3),
        reply(candidate(0.25), idea="Mended"),
    ]
    made = claude(steps=3)
    made.run()
    async with watching(made, tight_size) as user:
        await user.reaches("finished")
        await user.sees("#3 · ★ best · diff against #2", "- SCRIPT = (0.7", "1+ SCRIPT = (0.25")
        await user.press("d")
        await user.until(lambda: "SCRIPT = (0.7" not in user.screen)

        await user.press("3")
        await user.sees("★  3  fix 2", "predicted 1.30x · estimated ~2.00x over #1")
        await user.press("down")
        await user.sees("showing #2")
        await user.press("enter")
        await user.reads(
            ".dialog", "Broken", "eager → #1 → #2 tune-warps", "✓ ", "Skills ruled out", "needs "
        )
        await user.press("escape", "1")
        await user.sees("1✗ SCRIPT = (0.7", "line 1: Scripted fault 0.7.")
        await user.press("4")
        await user.sees("#1 · estimated · #2 has none")
        await user.press("2", "enter")
        await user.reads(".dialog", "Traceback [x]")
        await user.press("escape", "escape", "1")
        await user.sees("#3 · ★ best")


async def test_a_reply_is_shown_while_it_streams(claude, server):
    server.script = [Stream("Idea: Fuse it\n\n```python\nimport triton\nhalf_a_li", ending="stall")]
    made = claude()
    async with watching(made) as user:
        await user.sees("Candidate · writing", "Idea: Fuse it", "1  import triton", "2  half_a_li")
    assert made.status() == "paused"


async def test_the_exact_next_prompt_is_a_key_away(claude, server):
    server.script = [reply(candidate())]
    made = claude()
    made.view.send("pause")
    made.run()
    async with watching(made, (200, 50)) as user:
        await user.reaches("paused")
        await user.press("v")
        await user.until(lambda: user.app.screen.page.max_scroll_y)
        shown = user.text_of(".dialog")
        await user.press("y")
        await user.press("escape", "n")
        await user.reaches("paused", attempts=1)
        assert user.app.clipboard == server.prompts[0]
    assert "".join(shown.split()) == "".join(server.prompts[0].split())


async def test_tabs_zoom_help_and_themes(lab):
    async with watching(lab(steps=1)) as user:

        def frames():
            return re.findall(r"[━─] (\d) [A-Z]", user.screen)

        await user.reaches("finished")
        await user.until(lambda: len(frames()) == 6)
        await user.sees("reached.", "@triton.jit")
        code = user.app.screen.query_one("#code")
        place = code.scroll_y
        await user.press("plus")
        await user.until(lambda: frames() == ["1"] and code.size.height > 20)
        await user.press("plus")
        await user.until(lambda: len(frames()) == 6 and code.scroll_y == place > 0)
        await user.press("5", "plus")
        await user.until(lambda: frames() == ["5"])
        await user.press("escape")
        await user.until(lambda: len(frames()) == 6)
        for cramped in [(99, 36), (120, 29), (20, 6)]:
            await user.pilot.resize_terminal(*cramped)
            await user.until(lambda: user.app.screen.board.cramped)
            await user.pilot.resize_terminal(*WIDE)
            await user.until(lambda: len(frames()) == 6)
        await user.pilot.resize_terminal(*NARROW)
        await user.press("tab")
        await user.until(lambda: frames() == ["6"])
        await user.click("#tabs", offset=(4, 0))
        await user.until(lambda: frames() == ["1"])

        await user.press("question_mark")
        await user.reads(".dialog", TERMS["occupancy"], "Pin the selected entry")
        await user.press("escape", "t")
        await user.until(lambda: not user.app.current_theme.dark)


async def test_without_colour_the_budget_bar_is_lettered(lab, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with watching(lab(steps=1)) as user:
        await user.reaches("finished")
        await user.until(lambda: re.search(r"R+T+K+P+H+M+·+", user.screen))
        await user.sees("R rules", "▌")


async def test_a_large_memory_is_loaded_as_it_is_needed_and_searched_whole(lab):
    made = lab(steps=1)
    made.run()
    with made.memory.store.transaction():
        notes = [made.memory.add_note(f"Note {n}", f"About topic{n}x.") for n in range(3 * ENTRIES_AT_FIRST)]
    async with watching(made) as user:
        await user.reaches("finished")
        table = user.table("memory")
        assert notes[0] not in table.items
        await user.press("6", "end")
        await user.until(lambda: len(table.items) >= 2 * ENTRIES_AT_FIRST)

        await user.press("slash")
        await user.answer("topic0x")
        await user.until(lambda: table.items == [notes[0]])
        await user.press("slash")
        await user.answer('no "such" [thing]')
        await user.sees("No entry matches")
        await user.press("escape")
        await user.until(lambda: len(table.items) >= ENTRIES_AT_FIRST)


async def test_the_diff_goes_round_and_the_shown_or_the_best_kernel_is_copied(tmp_path, monkeypatch):
    session = store_session(tmp_path / "k.db", monkeypatch)
    async with opened(tmp_path / "k.db", Rig(), session, (200, 50), opening="replay") as user:
        await user.sees("REPLAY")
        await user.press("greater_than_sign")
        await user.sees("6 tried", "roofline", " attempt", "predicted 1.20x")
        await user.click("#attempts Table", offset=(20, 2))
        await user.sees("#5 · diff against #2 · +1 -1", "since #2 31.6% less time")
        await user.press("1", "d")
        await user.sees("#5 · diff against the best, #4", "tl.arange(0, 1024)")
        await user.press("d")
        await user.until(lambda: "diff against" not in user.screen)
        for key, block in [("y", 256), ("Y", 1024)]:
            await user.press(key)
            assert user.app.clipboard == KERNEL.format(block)


async def test_each_workload_has_its_time_and_its_verdict(tmp_path, monkeypatch):
    def judge(ms, block):
        result = evaluation(ms, block)
        if ms is None:
            verdicts = {"short": "correct", "long": "wrong", "nearby shape": None}
            tried = [WorkloadVerdict(name=name, verdict=verdict) for name, verdict in verdicts.items()]
            return result.model_copy(update={"workloads": tried})
        short = WorkloadTiming(name="short", weight=3, candidate_ms=0.01, eager_ms=0.04, speedup=4)
        long = WorkloadTiming(name="long", candidate_ms=0.5, eager_ms=0.4, compile_ms=0.25, speedup=0.8)
        timing = result.timing.model_copy(update={"workloads": [short, long], "backward": True})
        return result.model_copy(update={"timing": timing})

    session = store_session(tmp_path / "k.db", monkeypatch, judge)
    async with opened(tmp_path / "k.db", Rig(), session, opening="replay") as user:
        await user.sees("REPLAY")
        await user.press("greater_than_sign")
        await user.reads("#profile", "short 75% 10.0 µs 4.00x -", "long 25% 500 µs 0.80x 0.50x")
        await user.sees("with backward", "✓ short  ✗ long: wrong  nearby shape: not tried")


@pytest.mark.slow
async def test_the_mouse_scrolls_drags_and_presses_keys_and_the_theme_is_kept(lab):
    made = lab(steps=1)
    made.run()
    async with watching(made) as user:
        await user.sees("reached.", "@triton.jit", "next prompt")
        code = user.app.screen.query_one("#code")
        await user.click(code, offset=(code.outer_size.width - 1, 0))
        await user.until(lambda: code.scroll_y == 0)
        code.post_message(events.MouseScrollDown(code, 5, 5, 0, 0, 0, False, False, False))
        await user.until(lambda: 0 < code.scroll_y < code.max_scroll_y)
        await user.click(code, offset=(code.outer_size.width - 1, code.size.height - 1))
        await user.until(lambda: code.scroll_y == code.max_scroll_y)
        await user.click("KeyBar", offset=(user.keybar.index("? help"), 0))
        await user.sees("Everywhere")
        await user.press("escape", "t")
    async with watching(made) as user:
        assert not user.app.current_theme.dark
