"""The keys that tell the agent what to do next, or ask it something."""

import pytest

from tests.agent.helpers import candidate, reply
from tests.proposers.server import Stream
from tests.tui.helpers import HOSTILE, HOSTILE_ON_SCREEN, NARROW, watching


@pytest.fixture
def two_tried(claude, server):
    """A paused session in which #2 has beaten #1. The model's next reply is ready too."""
    server.script = [reply(candidate(ms)) for ms in (0.5, 0.25, 0.4)]
    made = claude(frugal=True, sweep=False, steps=9)
    made.step()
    made.step()
    return made


async def test_a_hint_a_forced_skill_and_a_branch_shape_the_next_prompt(two_tried, server):
    async with watching(two_tried) as user:
        await user.reaches("paused", attempts=2)
        await user.press("i")
        await user.answer("Mind the heron[i]")
        await user.sees("hint Mind the heron[i]", "hints ~")

        await user.press("f")
        await user.answer("no such skill")
        await user.sees("There is no memory entry")
        await user.answer("cache-hints")
        await user.sees("skill cache-hints")

        await user.press("3", "down")
        await user.sees("showing #1")
        await user.press("B")
        await user.sees("branch from #1", "on #1 · cache-hints")
        await user.press("n")
        await user.reaches("paused", attempts=3)
        assert "branch from" not in user.screen, "it holds for one step"
    history = two_tried.view.history()
    plan = next(call.plan for call in history.calls if call.id == history.latest.call)
    assert (history.latest.parent, plan.skill, plan.forced) == (1, "cache-hints", True)
    assert "heron[i]" in server.prompts[-1] and "SCRIPT = (0.5" in server.prompts[-1]


@pytest.mark.slow
async def test_each_wish_can_be_withdrawn(two_tried):
    for command in [("hint", None, "Mind the heron"), ("force_skill", None, "cache-hints"), ("branch", 2)]:
        two_tried.view.send(*command)
    async with watching(two_tried, NARROW) as user:
        await user.reaches("paused")
        await user.sees("Steering: skill cache-hints · branch from #2 · hint Mind the heron")
        await user.press("B", "i")
        await user.answer("")
        await user.until(lambda: "heron" not in user.screen)
        await user.press("f")
        await user.sees("withdraw cache-hints")
        await user.press("enter")
        await user.until(lambda: "Steering" not in user.screen)
    history = two_tried.view.history()
    assert (history.hints, history.forced_skill, history.branch) == ([], None, None)
    assert "heron" not in two_tried.view.preview().working_set.text


async def test_an_edit_is_judged_as_a_new_attempt_and_none_is_lost(two_tried, editor, monkeypatch):
    async with watching(two_tried) as user:
        await user.reaches("paused", attempts=2)
        editor('echo "# abandoned" >> "$1"; exit 1')
        await user.press("e")
        await user.sees("nothing to judge")

        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("e")
        await user.sees("no-such-editor cannot be started")

        editor('sed -i s/0.25/0.125/ "$1"')
        with monkeypatch.context() as patch:
            patch.setattr("kcopilot.agent.commands.MAX_BYTES", 10)
            await user.press("e")
            await user.sees("over the limit")
        editor("true")
        await user.press("e")
        await user.sees("#3 · ★ best · diff against #2", "your edit")
    history = two_tried.view.history()
    mine = history.best
    assert (mine.number, mine.proposer, mine.parent, mine.source) == (3, "engineer", 2, candidate(0.125))
    assert history.session.status == "paused" and len(history.calls) == 3, "no model was asked"


async def test_an_edit_that_fails_is_shown_although_the_session_has_finished(lab, editor):
    made = lab(steps=1)
    made.run()
    editor("""echo "SCRIPT = (0.7, 'wrong', None)" > "$1" """)
    async with watching(made, NARROW) as user:
        await user.reaches("finished")
        await user.press("e")
        await user.sees("Compiler · #2 · wrong", "★ #1")


async def test_a_call_in_flight_is_cancelled_and_each_paid_one_confirmed(claude, server):
    server.script = [Stream("Idea: Slow", ending="stall"), reply(candidate(0.5)), reply(candidate(0.4))]
    made = claude(frugal=True, sweep=False, steps=2)
    async with watching(made, NARROW) as user:
        await user.sees("Idea: Slow", "X cancel call")
        await user.press("X")
        await user.reaches("paused", attempts=0)
        await user.until(lambda: [call.state for call in made.view.history().calls] == ["dropped"])

        await user.press("dollar_sign")
        await user.sees("each paid call is confirmed")
        await user.press("space")
        await user.sees("CONFIRM", "up to $", "space allow the call")
        assert len(server.requests) == 1
        await user.press("space")
        await user.until(lambda: user.snapshot.history.best and user.snapshot.history.awaits_confirmation)
        assert len(server.requests) == 2
        await user.press("dollar_sign")
        await user.reaches("finished", attempts=2)


async def test_why_is_answered_from_the_diagnosis_and_machine_code_is_a_key_away(lab):
    made = lab(steps=1, sweep=False)
    made.run()
    async with watching(made) as user:
        await user.reaches("finished")
        await user.press("4", "w")
        await user.sees("at no cost", "▌Why is bandwidth at ~20% of peak?")
        await user.press("enter")
        await user.reads(".dialog", "Why is bandwidth", "It takes 0.5 ms", "no model was asked")
        await user.press("escape", "3", "enter")
        await user.reads(".dialog", "You asked", "It takes 0.5 ms")

        await user.press("escape", "P")
        await user.sees("Machine code of #1 · PTX", ".visible .entry kernel(")
        await user.press("tab")
        await user.sees("· SASS", "LDG.E.128 R4, [R2.64] ;", "1 instruction · LDG.E.128 ×1")
    [answer] = made.events("answer")
    assert (answer.attempt, answer.data["question"]) == (1, "Why is bandwidth at ~20% of peak?")
    assert (made.rig.count("assembly"), made.status()) == (1, "finished")


@pytest.mark.slow
async def test_a_question_of_ones_own_goes_to_the_model(two_tried, server):
    server.script = [f"Because of {HOSTILE}"]
    async with watching(two_tried, NARROW) as user:
        await user.reaches("paused")
        await user.press("w")
        await user.sees("paid call")
        await user.answer("Why not a heron?")
        await user.reads(".dialog", "Why not a heron?", f"Because of {HOSTILE_ON_SCREEN}", "Answered by")
    assert "Why not a heron?" in server.prompts[-1]
    assert len(two_tried.view.history().attempts) == 2


async def test_notes_are_added_edited_filtered_and_undone(lab, editor):
    made = lab()
    made.step()

    def prompt():
        return user.snapshot.preview.working_set.text

    async with watching(made) as user:
        await user.reaches("paused")
        await user.press("6", "N")
        await user.write_note("Herons", "")
        await user.sees("needs a title and a text")
        user.app.focused.text = "Mind the heron."
        await user.press("ctrl+s")
        await user.until(
            lambda: "Mind the heron." in prompt() and user.table("memory").current.kind == "note"
        )
        note = user.table("memory").current
        assert note.scope.session == made.id

        editor('sed -i s/heron/otter/ "$1"')
        await user.press("e")
        await user.sees("Mind the heron.")
        await user.press("ctrl+o", "ctrl+s")
        await user.until(lambda: "Mind the otter." in prompt())
        assert made.memory.get(note.id).text == "Mind the otter."
        await user.press("u")
        await user.until(lambda: "Mind the heron." in prompt())
        await user.press("u")
        await user.until(lambda: "heron" not in prompt())

        await user.press("A")
        await user.write_note("For all", "Everywhere.")
        await user.until(lambda: user.table("memory").current.title == "For all")
        assert user.table("memory").current.scope.session is None

        table = user.table("memory")
        await user.press("1", "I")
        await user.until(lambda: table.items == made.memory.entries(made.id, status="proposed"))
        assert table.has_focus and table.items
        await user.press("right_square_bracket")
        await user.until(lambda: [e.id for e in table.items] == user.snapshot.preview.working_set.included)
        await user.press("right_square_bracket")
        await user.sees("Nothing is pinned.")
        await user.press("escape")
        await user.until(lambda: len(table.items) > 20)
