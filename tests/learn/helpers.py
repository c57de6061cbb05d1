"""A stand-in for the evaluator, a teacher's lesson, and a learner at the real screen."""

import shutil
import threading
from contextlib import asynccontextmanager
from pathlib import Path

from kcopilot.core.errors import WorkerError
from kcopilot.core.evaluation import Evaluation, KernelProfile, Profile, Timing, Verdict
from kcopilot.core.hardware import TARGETS
from kcopilot.core.resources import config_folder
from kcopilot.core.task import Machine
from kcopilot.learn import load_course
from kcopilot.tui.app import CopilotApp
from kcopilot.tui.course import CourseScreen
from tests.tui.helpers import WIDE, User

SHIPPED = Path(__file__).parents[2] / "knowledge" / "lessons"


def lesson_named(name):
    return load_course().find(name)


def teachers_copy(name, of="03-fusion"):
    folder = config_folder() / "knowledge" / "lessons" / name
    return Path(shutil.copytree(SHIPPED / of, folder, ignore=shutil.ignore_patterns("recorded.json")))


def rewrite(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def evaluation(ms=0.2, launches=1, source="estimated", gpu="H100", verdict=Verdict.CORRECT, **resources):
    kernel = KernelProfile(name="kernel", own=True, launches=launches, time_ms=ms, **resources)
    return Evaluation(
        verdict=verdict,
        message="It matches the reference.",
        timing=Timing(
            source=source, gpu=gpu, precision="as-written", candidate_ms=ms, eager_ms=0.4, speedup=0.4 / ms
        ),
        profile=Profile(source=source, kernels=[kernel], bandwidth_gbs=536 / ms, bandwidth_pct=16 / ms),
    )


class Judge:
    """Its figures are made up, for the fusion lesson: one launch for each `[grid]` in the source."""

    def __init__(self, source="estimated", gpu="H100"):
        card = TARGETS["H100"].model_copy(update={"name": gpu})
        self.machine = Machine(source=source, gpu=card, torch="2.11.0", triton="3.6.0")
        self.judged = []
        self.outcome = None
        """An evaluation to give, or an error to raise, in place of the usual."""
        self.gate = threading.Event()
        self.gate.set()
        self.running = False

    def __call__(self, lesson, settings):
        self.running = True
        return self

    def open(self):
        return self.machine, None

    def close(self):
        self.running = False

    def evaluate(self, source, *, on_stage=None):
        self.judged.append(source)
        if on_stage:
            on_stage("build")
        while not self.gate.wait(0.01):
            if not self.running:
                raise WorkerError("The worker was stopped.")
        if isinstance(self.outcome, Exception):
            raise self.outcome
        launches = source.count("[grid]")
        where = {"source": self.machine.source, "gpu": self.machine.gpu.name}
        return self.outcome or evaluation(0.1 + 0.1 * launches, launches, **where, blocks=512, registers=32)

    remeasure = evaluate


class Learner(User):
    @property
    def editor(self):
        return self.app.screen.query_one("#editor")

    async def settles(self):
        await self.until(lambda: self.app.screen.desk.is_idle)
        await self.pilot.pause(0)

    async def pastes(self, source):
        await self.press("e")
        self.editor.select_all()
        self.editor.replace(source, *self.editor.selection)


@asynccontextmanager
async def studying(settings, judge=None, lesson=None, size=WIDE):
    app = CopilotApp(settings)
    app.animation_level = "none"
    async with app.run_test(size=size, notifications=True) as pilot:
        await app.push_screen(CourseScreen(settings, lesson, **({"evaluator": judge} if judge else {})))
        learner = Learner(pilot)
        await learner.sees("4 Review" if lesson else " passed ")
        yield learner
