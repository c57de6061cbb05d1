"""A session's candidates, with their verdicts and measurements on each machine that judged them."""

from typing import Any

from sqlite_utils import Database

from kcopilot.core.evaluation import Evaluation, Timing
from kcopilot.core.session import Attempt
from kcopilot.core.task import Machine, Precision
from kcopilot.store.rows import insert, select

# The row for the task as a whole has a name that no workload can have.
_WHOLE_TASK = "*"
_RESULTS = """
    evaluations LEFT JOIN (SELECT * FROM measurements WHERE workload = :workload)
    USING (session, attempt, source, gpu, toolchain, precision)
"""
_HERE = "(source = :source AND gpu = :gpu AND toolchain = :toolchain)"


def _key(machine: Machine) -> dict[str, str]:
    return {"source": machine.source, "gpu": machine.gpu.name, "toolchain": machine.toolchain}


class Attempts:
    def __init__(self, db: Database, session: int) -> None:
        self._db = db
        self._session = session

    def add(self, attempt: Attempt) -> None:
        row = attempt.model_dump(exclude={"evaluation", "promoted"})
        insert(self._db, "attempts", row | {"session": self._session})

    def judge(
        self, number: int, evaluation: Evaluation, machine: Machine, precision: Precision, *, promoted: bool
    ) -> None:
        """Stores a result, in place of an earlier one from the same machine."""
        key = _key(machine) | {"session": self._session, "attempt": number, "precision": precision}
        verdict = {
            "verdict": evaluation.verdict.value,
            "promoted": promoted,
            "evaluation": evaluation.model_dump_json(exclude={"timing", "profile"}),
        }
        insert(self._db, "evaluations", key | verdict, replace=True)
        self._db.execute(f"DELETE FROM measurements WHERE {' AND '.join(f'{k} = :{k}' for k in key)}", key)
        timing = evaluation.timing
        # The backward pass is timed together with the forward pass that it needs.
        case = key | {"pass": "backward" if timing and timing.backward else "forward"}
        whole = {"workload": _WHOLE_TASK, "timing": timing, "profile": evaluation.profile}
        insert(self._db, "measurements", case | whole)
        for workload in timing.workloads if timing else []:
            insert(self._db, "measurements", case | {"workload": workload.name, "timing": workload})

    def all(self, machine: Machine | None, first: int = 1) -> list[Attempt]:
        """Those numbered `first` and up, as `machine` sees them.

        Times never carry over from another machine, so what ran or built elsewhere comes back unjudged.
        A failure stays a failure.
        """
        results = self._results(machine, first) if machine else {}
        query = "SELECT * FROM attempts WHERE session = ? AND number >= ? ORDER BY number"
        rows = select(self._db, query, [self._session, first], as_json=("cited", "recipe"))
        return [Attempt(**row, **results.get(row["number"], {})) for row in rows]

    def best_timing(self, machine: Machine) -> Timing | None:
        query = (
            f"SELECT timing FROM {_RESULTS} WHERE session = :session AND {_HERE}"
            " AND promoted AND verdict = 'correct' ORDER BY attempt DESC LIMIT 1"
        )
        rows = select(self._db, query, self._parameters(machine), as_json=("timing",))
        return Timing(**rows[0]["timing"]) if rows else None

    def _results(self, machine: Machine, first: int) -> dict[int, dict[str, Any]]:
        query = (
            f"SELECT attempt, promoted, evaluation, timing, profile FROM {_RESULTS}"
            " WHERE session = :session AND attempt >= :first"
            f" AND ({_HERE} OR verdict NOT IN ('correct', 'no_kernel', 'unverified'))"
            f" ORDER BY {_HERE}"  # Last, so that this machine's result replaces any other.
        )
        parameters = self._parameters(machine) | {"first": first}
        return {
            row["attempt"]: {
                "promoted": row["promoted"],
                "evaluation": row["evaluation"] | {"timing": row["timing"], "profile": row["profile"]},
            }
            for row in select(self._db, query, parameters, as_json=("evaluation", "timing", "profile"))
        }

    def _parameters(self, machine: Machine) -> dict[str, Any]:
        return _key(machine) | {"workload": _WHOLE_TASK, "session": self._session}
