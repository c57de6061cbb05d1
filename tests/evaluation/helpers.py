from pathlib import Path

import pytest

from kcopilot.core.task import JudgeOptions, Task
from kcopilot.evaluation.evaluator import Evaluator

VERDICTS = Path(__file__).parents[1] / "verdicts"
BOTH_MACHINES = ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)]


def verdict_task(name):
    return (VERDICTS / "tasks" / f"{name}.py").read_text()


def verdict_candidate(name):
    return (VERDICTS / "candidates" / f"{name}.py").read_text()


def open_evaluator(source, machine="cpu", **options):
    evaluator = Evaluator(Task(name="task", source=source), JudgeOptions(**options))
    with pytest.MonkeyPatch.context() as patch:
        if machine == "cpu":
            patch.setenv("CUDA_VISIBLE_DEVICES", "")
        evaluator.open()
    return evaluator


class OneWorker:
    """Keeps the latest worker running, since starting one takes seconds."""

    def __init__(self):
        self._key = self._evaluator = None

    def on(self, source, machine="cpu", **options):
        if self._key != (source, machine, options):
            self.__exit__()
            self._evaluator = open_evaluator(source, machine, **options)
            self._key = (source, machine, options)
        return self._evaluator

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._evaluator:
            self._evaluator.close()
        self._key = self._evaluator = None
