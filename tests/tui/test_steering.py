"""Each key, and its effect on the store or on the next step."""

import threading

from kcopilot.agent.correspondence import accept_reply
from tests.agent.helpers import Rig, candidate, reply
from tests.tui.helpers import watching


def held():
    """Its evaluations wait for `gate.release()`."""
    return Rig(gate=threading.Semaphore(0))


async def test_pause_step_resume_and_more_steps(lab, size):
    made = lab(held(), steps=3)
    async with watching(made, size) as user:
        await user.sees("RUNNING", "judging…" if size[0] >= 100 else "build", "space pause")
        await user.until(lambda: made.rig.count("evaluate"))
        await user.press("space")
        await user.sees("PAUSING")
        made.rig.gate.release(100)
        await user.reaches("paused", attempts=1)

        await user.press("n")
        await user.reaches("paused", attempts=2)
        await user.press("space")
        await user.reaches("finished", attempts=3)
        await user.sees("FINISHED", "m more steps")
        assert "space" not in user.keybar

        await user.press("m")
        await user.answer("0")
        await user.sees("out of range")
        await user.answer("1")
        await user.reaches("finished", attempts=4)
    assert made.view.history().session.options.steps == 4


async def test_a_pin_and_an_eviction_during_an_evaluation_change_the_very_next_prompt(claude, server, size):
    server.script = [reply(candidate(0.5)), reply(candidate(0.4))]
    made = claude(held(), steps=2)
    unwanted = made.memory.add_note("Unwanted", "Mentions a heron.", session=made.id)
    wanted = made.memory.add_note("Wanted", "Mentions an otter.")
    async with watching(made, size) as user:
        await user.until(lambda: made.rig.count("evaluate"))
        await user.select_entry(wanted.id)
        await user.press("p")
        await user.sees("p unpin")
        await user.select_entry(unwanted.id)
        await user.press("x")
        await user.sees("x restore")
        await user.press("5")
        await user.reads("#context", f"+ {wanted.id} pinned", f"- {unwanted.id} evicted")
        made.rig.gate.release(100)
        await user.reaches("finished", attempts=2)
        await user.sees("$0.04 of $5.00")
    first, second = server.prompts
    assert "heron" in first and "otter" not in first
    assert "otter" in second and "heron" not in second
    assert made.memory.get(wanted.id).override is None, "the pin is for this session alone"


async def test_evicting_the_planned_skill_changes_the_built_in_proposers_next_step(lab):
    made = lab()
    made.step()
    planned = made.view.preview().plan.skill
    async with watching(made) as user:
        await user.reaches("paused")
        await user.select_entry(planned)
        await user.press("x")
        await user.until(lambda: user.snapshot.preview.plan.skill != planned)
        instead = user.snapshot.preview.plan.skill
        await user.reads("#context", f"Next: optimiser on #1 · {instead}")
        await user.press("n")
        await user.reaches("paused", attempts=2)
    assert made.view.history().latest.skill == instead


async def test_a_proposal_raises_a_badge_and_can_be_approved_rejected_and_undone(lab, size):
    made = lab(steps=1)
    async with watching(made, size) as user:
        await user.reaches("finished")
        proposals = made.memory.entries(status="proposed")
        await user.sees(f"{len(proposals)} to approve" if size[0] >= 100 else f"Memory {len(proposals)} new")
        assert user.app.focused.id == "code"

        await user.press("6")
        entry = user.table("memory").current
        assert entry.id == proposals[0].id
        await user.reads("#memory", "evidence:", "shown 0, used 0, helped 0")
        for key, status in [("a", "active"), ("r", "rejected"), ("u", "active"), ("u", "proposed")]:
            await user.press(key)
            await user.until(lambda status=status: user.table("memory").current.status == status)
            assert made.memory.get(entry.id).status == status
            assert user.table("memory").cursor == 0, "the row stays under the cursor"


async def test_the_budget_bounds_the_next_prompt_and_refuses_a_pin_that_does_not_fit(lab, tight_size):
    made = lab()
    made.step()
    long = made.memory.add_note("Long", "Many different words. " * 2000)
    async with watching(made, tight_size) as user:
        await user.reaches("paused")
        await user.press("b")
        await user.answer("lots")
        await user.sees("not a whole number")
        await user.answer("3.5k")
        await user.sees("of 3.5k")
        assert made.view.preview().working_set.budget == 3500

        await user.select_entry(long.id)
        await user.press("p")
        await user.sees("cannot be pinned")
        assert made.memory.get(long.id, made.id).override is None

        await user.press("b")
        await user.answer("10")
        await user.sees("over budget")
        assert "v prompt" not in user.keybar


async def test_saving_asks_before_replacing_a_file_and_spares_the_database(lab, tmp_path):
    made = lab(Rig(generated_ms=[0.5, 0.2, 0.9]), steps=3)
    best = made.run().best
    path = tmp_path / "best.py"
    path.write_text("mine")
    async with watching(made) as user:
        await user.reaches("finished")
        await user.press("s")
        await user.answer(str(made.db))
        await user.sees("overwrite")
        await user.answer(str(path))
        await user.sees("replace")
        assert path.read_text() == "mine"
        await user.press("enter")
        await user.sees("Saved #2")
    assert path.read_text() == best.source


async def test_nsight_compute_runs_on_request(lab):
    made = lab(Rig(source="measured"), steps=1, ncu=False)
    async with watching(made) as user:
        await user.reaches("finished")
        assert "DRAM" not in user.text_of("#profile")
        await user.press("c")
        await user.reads("#profile", "Nsight Compute", "DRAM 42%", "long_scoreboard 62%")
    assert made.rig.count("deepen") == 1


async def test_the_palette_lists_what_applies_and_runs_it(lab):
    made = lab()
    made.step()
    async with watching(made) as user:
        await user.reaches("paused")
        titles = [command.title for command in user.app.get_system_commands(user.app.screen)]
        assert "Resume the session" in titles and "Approve the selected entry" in titles
        assert not any(title.startswith(("Pause", "Run Nsight", "Unpin")) for title in titles)
        await user.press("colon")
        await user.until(lambda: hasattr(user.app.focused, "value"))
        user.app.focused.value = "take one step"
        await user.until(lambda: "Take one step" in user.screen and "Resume the" not in user.screen)
        await user.pilot.press("enter")
        await user.reaches("paused", attempts=2)


async def test_it_watches_and_steers_a_session_that_another_driver_runs(lab):
    made = lab()
    made.step()
    with made.driver(linger=True):
        async with watching(made) as user:
            await user.reaches("paused")
            await user.sees("run by another process")
            await user.press("n")
            await user.reaches("paused", attempts=2)
        assert made.view.has_driver(), "quitting stops only the screen's own driver"


async def test_an_external_session_waits_and_goes_on_when_its_reply_comes(lab):
    made = lab(proposer="external", seed=False, steps=1)
    async with watching(made) as user:
        await user.sees("WAITING", f"kcopilot reply {made.id} FILE")
        accept_reply(made.db, made.id, reply(candidate()))
        await user.reaches("finished", attempts=1)
