"""Gains that were learned somewhere else: shipped in `knowledge/gains/`, or imported.

Each set has an entry that says where it came from. It counts as a prior while that entry is active and not
evicted, so the engineer rules on it as on anything else in memory.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from kcopilot.core.memory import Entry, Scope, Status
from kcopilot.core.task import TimeSource
from kcopilot.memory.catalogue import digest, make_id, new_entry, plain, slug
from kcopilot.memory.details import Details
from kcopilot.store.learning import Tally, WayTally
from kcopilot.store.memory import MemoryStore

_DIGITS = 4
_MOST_LOG_GAIN = 2.1

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Count = Annotated[int, Field(ge=0, le=10**9)]


class _Trials(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    state: Word
    kind: Word
    after: Annotated[str, StringConstraints(max_length=1000)] = ""
    skill: Word
    trials: Annotated[Count, Field(ge=1)]
    wins: Count = 0
    failures: Count = 0
    foreseen: Count = 0
    log_gain: float = 0.0
    log_upside: Annotated[float, Field(ge=0)] = 0.0

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        counts = max(self.wins + self.failures, self.foreseen)
        _require_possible(self.trials, counts, self.log_gain, self.log_upside)
        return self


class _WayTrials(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    skill: Word
    way: Word
    kind: Word
    trials: Annotated[Count, Field(ge=1)] = 1
    wins: Count = 0
    log_gain: float = 0.0
    log_upside: Annotated[float, Field(ge=0)] = 0.0

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        _require_possible(self.trials, self.wins, self.log_gain, self.log_upside)
        return self


def _require_possible(trials: int, count: int, log_gain: float, log_upside: float) -> None:
    if max(count, abs(log_gain) / _MOST_LOG_GAIN, log_upside / _MOST_LOG_GAIN) > trials:
        raise ValueError(f"its figures are too large for {trials} trials")


class GainSet(BaseModel):
    """The tallies from one GPU and one time source, with their origin."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    source: TimeSource
    gpu: Word
    toolchains: list[Word] = Field(min_length=1)
    tasks: list[Word] = Field(min_length=1)
    tallies: list[_Trials] = Field(min_length=1)
    ways: list[_WayTrials] = []

    @property
    def id(self) -> str:
        return make_id("gains", slug(self.gpu, 24), digest(self.model_dump_json()))

    def as_value(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def entry(self, origin: str, status: Status, entry_id: str | None = None) -> Entry:
        trials = sum(tally.trials for tally in self.tallies if not tally.after)
        how = "measured on" if self.source == "measured" else "estimated, not measured, for"
        return new_entry(
            entry_id or self.id,
            "insight",
            f"Trained gains, {how} {self.gpu}",
            f"{_some(trials, 'trial')} on {_some(len(self.tasks), 'task')}, {how} {self.gpu} with"
            f" {' and '.join(self.toolchains)}. They are a prior for the choice of skills.",
            origin=origin,
            status=status,
            scope=Scope(gpu=plain(self.gpu)),
            evidence=self.toolchains,
            details=Details(source=self.source, trained_on=list(map(plain, self.tasks))),
        )

    def store_under(self, store: MemoryStore, entry_id: str) -> None:
        tallies = [Tally(**self._row(tally)) for tally in self.tallies]
        store.learning.set_trained(entry_id, tallies, [WayTally(**self._row(way)) for way in self.ways])

    def _row(self, trials: BaseModel) -> dict[str, Any]:
        row = {"source": self.source, "gpu": self.gpu} | trials.model_dump()
        return {name: plain(value) if isinstance(value, str) else value for name, value in row.items()}


def in_force(store: MemoryStore, session: int | None) -> list[Entry]:
    """The entries of the sets that count."""
    entries = (store.entries.get(entry_id, session) for entry_id in store.learning.trained_sets())
    return [e for e in entries if e and e.status == "active" and e.override != "evicted" and not e.stale]


def own_gains(store: MemoryStore) -> list[GainSet]:
    """What this database's sessions have taught it."""
    tallies = defaultdict(list)
    for tally in store.learning.all_tallies():
        tallies[tally.source, tally.gpu].append(tally)
    ways = store.learning.ways()
    return [_gain_set(found, ways, *store.learning.origin(*key)) for key, found in tallies.items()]


def stored_gains(store: MemoryStore, entry: Entry) -> GainSet:
    tallies, ways = store.learning.trained([entry.id]), store.learning.ways([entry.id])
    return _gain_set(tallies, ways, entry.evidence, Details.of(entry).trained_on)


def _gain_set(tallies: list[Tally], ways: list[WayTally], toolchains: list[str], tasks: list[str]) -> GainSet:
    source, gpu = tallies[0].source, tallies[0].gpu
    origin = {"source": source, "gpu": gpu, "toolchains": toolchains, "tasks": [t or "?" for t in tasks]}
    same = [way for way in ways if (way.source, way.gpu) == (source, gpu)]
    return GainSet.model_validate(origin | {"tallies": _rounded(tallies), "ways": _rounded(same)})


def _rounded(tallies: Sequence[Tally | WayTally]) -> list[dict[str, Any]]:
    return [
        tally._asdict() | {name: round(getattr(tally, name), _DIGITS) for name in ("log_gain", "log_upside")}
        for tally in sorted(tallies)
    ]


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
