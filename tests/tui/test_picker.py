import subprocess
import sys

from kcopilot.agent import list_sessions
from kcopilot.core.errors import UserError
from kcopilot.evaluation.tasks import examples
from kcopilot.learn import lessons
from tests.agent.helpers import SWISH, Rig
from tests.tui.helpers import opened


async def test_one_key_starts_an_example_and_a_second_press_starts_no_other(db, tight_size):
    async with opened(db, Rig(), size=tight_size, steps=1) as user:
        await user.sees("Examples", "None yet", "proposer writes the kernels")
        user.app.simulate_key("enter")
        user.app.simulate_key("enter")
        await user.reaches("finished", attempts=1)
        await user.press("o")
        await user.sees("Past sessions", "finished", "~2.00x")
    [session] = list_sessions(db)
    assert session.task in examples()


async def test_viewing_runs_nothing_and_resuming_does(lab, db):
    made = lab(steps=2)
    made.step()
    made.rig.log.clear()
    async with opened(db, made.rig) as user:
        await user.sees("1  swish")
        await user.press("3", "v")
        await user.reaches("paused", attempts=1)
        assert not made.view.has_driver() and made.rig.log == []
        await user.press("o")
        await user.sees("enter resume")
        await user.press("enter")
        await user.reaches("finished", attempts=2)


async def test_a_viewed_session_that_was_killed_reads_as_paused_and_takes_a_step(lab, db):
    made = lab()
    assert made.status() == "running"
    async with opened(db, made.rig) as user:
        await user.sees("1  swish")
        await user.press("3", "v")
        await user.sees("PAUSED", "No kernel has been written")
        await user.press("n")
        await user.reaches("paused", attempts=1)


async def test_a_bad_task_file_is_explained_and_the_picker_stays(db, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(SWISH.source)
    async with opened(db, Rig(open_error=UserError("The task defines no Model."))) as user:
        await user.sees("Examples")
        await user.press("f")
        await user.answer("missing.py")
        await user.sees("missing.py does not exist")
        await user.answer(str(path))
        await user.sees("The task defines no Model.", "Examples")
    assert list_sessions(db) == []


async def test_lessons_are_listed_and_opened(db):
    second = lessons()[1]
    async with opened(db, Rig()) as user:
        await user.sees("2 Lessons", second.title)
        await user.press("tab", "down", "enter")
        await user.sees(f"Lesson {second.number}  {second.title}")
        await user.press("escape")
        await user.sees("esc examples")
        await user.press("escape")
        await user.sees("Past sessions")


def test_the_screen_opens_without_the_slow_imports():
    code = "import sys, kcopilot.cli.app, kcopilot.cli.run, kcopilot.tui.launch; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    slow = {"torch", "numpy", "anthropic", "jinja2"}
    slow |= {"kcopilot.agent.loop", "kcopilot.memory", "kcopilot.proposers.builtin"}
    assert not slow & set(loaded.split())
