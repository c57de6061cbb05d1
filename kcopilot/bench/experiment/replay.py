"""One ordinary session of the built-in proposer, with the table in place of its worker."""

from typing import Any, NamedTuple, cast

from kcopilot.agent import Driver, reopen_session, start_session
from kcopilot.analysis.features import fingerprint
from kcopilot.bench.experiment.table import NEAR_BEST, Table
from kcopilot.bench.experiment.training import scratch
from kcopilot.core.errors import KcopilotError
from kcopilot.core.evaluation import Evaluation, Verdict
from kcopilot.core.settings import load_settings
from kcopilot.core.task import Machine, TaskSpec
from kcopilot.evaluation.evaluator import Evaluator

_STEPS_FOR_EACH_EVALUATION = 4
"""A draft that the table lacks takes a step too."""


class Effort(NamedTuple):
    evaluations: int
    """Until one was near the best known time, or one more than the most allowed if none was."""
    reached: bool
    unrecorded: int
    """Drafts that were passed over at no cost, because the table lacks them."""


class _OverError(KcopilotError):
    """Ends a session whose count is known."""


class _Reader:
    def __init__(self, table: Table, most: int, live: Evaluator | None) -> None:
        self._table, self._most, self._live = table, most, live
        self.effort = Effort(0, False, 0)

    def open(self, **_: Any) -> tuple[Machine, TaskSpec]:
        return self._table.recording.machine, self._table.recording.spec

    def docstrings(self) -> dict[str, str]:
        return {}

    def close(self) -> None:
        """The live evaluator serves the task's other sessions too."""

    def evaluate(self, source: str, **_: Any) -> Evaluation:
        table, mark = self._table, fingerprint(source)
        count, _reached, unrecorded = self.effort
        if mark not in table.recording.evaluations:
            if self._live is None:
                self.effort = Effort(count, False, unrecorded + 1)
                return Evaluation(verdict=Verdict.UNVERIFIED, message="It is not in the table.")
            table.require_machine(self._live.open()[0])
            table.add(mark, self._live.evaluate(source))
        self.effort = Effort(count + 1, table.speedup(mark) * NEAR_BEST >= table.best, unrecorded)
        if self.effort.reached or self.effort.evaluations >= self._most:
            raise _OverError("The replay is over.")
        return table.recording.evaluations[mark]

    def remeasure(self, source: str, **_: Any) -> Evaluation:
        return self._table.recording.evaluations[fingerprint(source)]


def replay(table: Table, stock: bytes, most: int, *, memory: bool, live: Evaluator | None = None) -> Effort:
    """With `live`, a draft that the table lacks is evaluated and added to it."""
    reader = _Reader(table, most, live)
    plain = {"proposer": "builtin", "language": "triton", "width": 1, "sweep": False, "ncu": False}
    with scratch(stock) as database:
        settings = load_settings(db=database, memory=memory, auto_approve=False, **plain)
        settings = settings.model_copy(update=dict(table.recording.options) | {"max_minutes": None})
        session = start_session(settings, table.task)
        # Steps that are asked for are taken, even when gains have flattened.
        reopen_session(database, session, steps=most * _STEPS_FOR_EACH_EVALUATION)
        with Driver(database, session, evaluator=lambda *_: cast(Evaluator, reader)) as driver:
            driver.wait()
    if driver.error and not isinstance(driver.error, _OverError):
        raise driver.error
    return reader.effort if reader.effort.reached else reader.effort._replace(evaluations=most + 1)
