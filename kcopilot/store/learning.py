"""What steps have taught: the replay buffer, tallies of gains, and priors revised by the critics."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlite_utils import Database

LEARNED_HERE = ""
"""Stands where the ways of a trained set have the id of its entry."""


class Experience(NamedTuple):
    """One step in the replay buffer. Its code is the attempt's, in the session's own tables."""

    session: int
    attempt: int
    parent: int | None
    task: str
    source: str
    gpu: str
    toolchain: str
    state: str
    skill: str | None
    idea: str
    verdict: str
    message: str
    predicted: float | None
    gain: float | None
    """Time before over time after. None when the attempt failed."""
    reward: float
    way: str = ""
    share: float = 1.0
    """Both of the offer that it took, if it took one."""


class Tally(NamedTuple):
    source: str
    gpu: str
    state: str
    kind: str
    """Of task."""
    after: str
    """The skills that came just before, joined by spaces. Empty in the tally of all of a skill's trials."""
    skill: str
    trials: int
    wins: int
    failures: int
    foreseen: int
    """Trials whose gain was close to the prediction."""
    log_gain: float
    """Summed over the trials."""
    log_upside: float
    """Summed over those that were faster."""


class WayTally(NamedTuple):
    """The trials of one way to apply a skill. Its gains are those of the kernels that it changed."""

    source: str
    gpu: str
    kind: str
    skill: str
    way: str
    trials: int
    wins: int
    log_gain: float
    log_upside: float


class RevisedPrior(NamedTuple):
    source: str
    gpu: str
    bottleneck: str
    skill: str
    gain: float
    confidence: float
    why: str


_TALLY = ", ".join(Tally._fields)
_WAY = ", ".join(WayTally._fields)
_EXPERIENCE = ", ".join(Experience._fields)


def _holes(row: tuple[object, ...]) -> str:
    return ", ".join("?" * len(row))


class LearningStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add_experience(self, experience: Experience) -> bool:
        """False when the attempt is in the buffer already."""
        statement = f"INSERT OR IGNORE INTO replay_buffer ({_EXPERIENCE}) VALUES ({_holes(experience)})"
        return self._db.execute(statement, experience).rowcount == 1

    def experience(self, session: int, attempt: int) -> Experience | None:
        row = self._db.execute(
            f"SELECT {_EXPERIENCE} FROM replay_buffer WHERE session = ? AND attempt = ?", [session, attempt]
        ).fetchone()
        return Experience(*row) if row else None

    def steps_of(self, session: int) -> list[Experience]:
        rows = self._db.execute(f"SELECT {_EXPERIENCE} FROM replay_buffer WHERE session = ?", [session])
        return [Experience(*row) for row in rows]

    def unreviewed(self, source: str, gpu: str, limit: int) -> list[Experience]:
        """The latest steps that the critics have not seen, oldest first."""
        rows = self._db.execute(
            f"""SELECT {_EXPERIENCE} FROM replay_buffer WHERE source = ? AND gpu = ? AND NOT reviewed
                ORDER BY number DESC LIMIT ?""",
            [source, gpu, limit],
        )
        return [Experience(*row) for row in rows][::-1]

    def mark_reviewed(self, source: str, gpu: str) -> None:
        self._db.execute(
            "UPDATE replay_buffer SET reviewed = 1 WHERE source = ? AND gpu = ? AND NOT reviewed",
            [source, gpu],
        )

    def add_tally(self, tally: Tally) -> None:
        self._db.execute(
            f"""INSERT INTO gains ({_TALLY}) VALUES ({_holes(tally)})
                ON CONFLICT DO UPDATE SET trials = trials + excluded.trials, wins = wins + excluded.wins,
                    failures = failures + excluded.failures, foreseen = foreseen + excluded.foreseen,
                    log_gain = log_gain + excluded.log_gain, log_upside = log_upside + excluded.log_upside""",
            tally,
        )

    def tallies(self, source: str, bottleneck: str) -> list[Tally]:
        """On every GPU, for the state `bottleneck` and its variants, which are named `bottleneck+trait`."""
        rows = self._db.execute(
            f"""SELECT {_TALLY} FROM gains
                WHERE source = :source AND state >= :state AND state < :state || ','""",
            {"source": source, "state": bottleneck},
        )
        return [Tally(*row) for row in rows]

    def tallies_of(self, skill: str) -> list[Tally]:
        rows = self._db.execute(
            f"SELECT {_TALLY} FROM gains WHERE skill = ? ORDER BY source, gpu, state, kind, after",
            [skill],
        )
        return [Tally(*row) for row in rows]

    def all_tallies(self) -> list[Tally]:
        return [Tally(*row) for row in self._db.execute(f"SELECT {_TALLY} FROM gains ORDER BY source, gpu")]

    def add_way(self, tally: WayTally, entry_id: str = LEARNED_HERE) -> None:
        self._db.execute(
            f"""INSERT INTO way_gains (entry, {_WAY}) VALUES (?, {_holes(tally)})
                ON CONFLICT DO UPDATE SET trials = trials + excluded.trials, wins = wins + excluded.wins,
                    log_gain = log_gain + excluded.log_gain, log_upside = log_upside + excluded.log_upside""",
            [entry_id, *tally],
        )

    def ways(self, entry_ids: Sequence[str] = (LEARNED_HERE,)) -> list[WayTally]:
        rows = self._db.execute(
            f"SELECT {_WAY} FROM way_gains WHERE entry IN (SELECT value FROM json_each(?))",
            [json.dumps(entry_ids)],
        )
        return [WayTally(*row) for row in rows]

    def origin(self, source: str, gpu: str) -> tuple[list[str], list[str]]:
        """The toolchains and the tasks behind the tallies of one GPU."""
        rows = self._db.execute(
            """SELECT DISTINCT toolchain, task FROM replay_buffer
               WHERE source = ? AND gpu = ? AND skill NOTNULL""",
            [source, gpu],
        ).fetchall()
        return sorted({toolchain for toolchain, _ in rows}), sorted({task for _, task in rows})

    def set_trained(self, entry_id: str, tallies: Sequence[Tally], ways: Sequence[WayTally]) -> None:
        self._db.execute("DELETE FROM trained_gains WHERE entry = ?", [entry_id])
        self._db.execute("DELETE FROM way_gains WHERE entry = ?", [entry_id])
        for way in ways:
            self.add_way(way, entry_id)
        for tally in tallies:
            self._db.execute(
                f"REPLACE INTO trained_gains (entry, {_TALLY}) VALUES (?, {_holes(tally)})",
                [entry_id, *tally],
            )

    def trained_sets(self) -> list[str]:
        """The ids of their entries."""
        return [entry for (entry,) in self._db.execute("SELECT DISTINCT entry FROM trained_gains")]

    def trained(self, entry_ids: Sequence[str]) -> list[Tally]:
        rows = self._db.execute(
            f"SELECT {_TALLY} FROM trained_gains WHERE entry IN (SELECT value FROM json_each(?))",
            [json.dumps(entry_ids)],
        )
        return [Tally(*row) for row in rows]

    def revise_prior(self, prior: RevisedPrior) -> None:
        self._db.execute(f"REPLACE INTO revised_priors VALUES ({_holes(prior)})", prior)

    def revised_priors(self, source: str, gpu: str, bottleneck: str) -> dict[str, RevisedPrior]:
        """By skill."""
        rows = self._db.execute(
            "SELECT * FROM revised_priors WHERE source = ? AND gpu = ? AND bottleneck = ?",
            [source, gpu, bottleneck],
        )
        return {prior.skill: prior for prior in map(RevisedPrior._make, rows)}
