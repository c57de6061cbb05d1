"""Gains that were learned somewhere else: shipped in `knowledge/gains/`, or imported.

Each set has an entry that says where it came from. It counts as a prior while that entry is active and not
evicted, so the engineer rules on it as on anything else in memory.
"""

from collections import defaultdict
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from kcopilot.core.memory import Entry, Scope, Status
from kcopilot.core.task import TimeSource
from kcopilot.memory.catalogue import digest, make_id, new_entry, plain, slug
from kcopilot.memory.details import Details
from kcopilot.store.learning import Tally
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
        if max(counts, abs(self.log_gain) / _MOST_LOG_GAIN, self.log_upside / _MOST_LOG_GAIN) > self.trials:
            raise ValueError(f"its figures are too large for {self.trials} trials")
        return self


class GainSet(BaseModel):
    """The tallies from one GPU and one time source, with their origin."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    source: TimeSource
    gpu: Word
    toolchains: list[Word] = Field(min_length=1)
    tasks: list[Word] = Field(min_length=1)
    tallies: list[_Trials] = Field(min_length=1)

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
        rows = [{"source": self.source, "gpu": self.gpu} | tally.model_dump() for tally in self.tallies]
        cleaned = [{k: plain(v) if isinstance(v, str) else v for k, v in row.items()} for row in rows]
        store.learning.set_trained(entry_id, [Tally(**row) for row in cleaned])  # type: ignore[arg-type]


def in_force(store: MemoryStore, session: int | None) -> list[Entry]:
    """The entries of the sets that count."""
    entries = (store.entries.get(entry_id, session) for entry_id in store.learning.trained_sets())
    return [e for e in entries if e and e.status == "active" and e.override != "evicted" and not e.stale]


def own_gains(store: MemoryStore) -> list[GainSet]:
    """What this database's sessions have taught it."""
    tallies = defaultdict(list)
    for tally in store.learning.all_tallies():
        tallies[tally.source, tally.gpu].append(tally)
    return [_gain_set(found, *store.learning.origin(*key)) for key, found in tallies.items()]


def stored_gains(store: MemoryStore, entry: Entry) -> GainSet:
    return _gain_set(store.learning.trained([entry.id]), entry.evidence, Details.of(entry).trained_on)


def _gain_set(tallies: list[Tally], toolchains: list[str], tasks: list[str]) -> GainSet:
    rows = [
        tally._asdict() | {name: round(getattr(tally, name), _DIGITS) for name in ("log_gain", "log_upside")}
        for tally in sorted(tallies)
    ]
    origin = {"source": tallies[0].source, "gpu": tallies[0].gpu, "toolchains": toolchains}
    return GainSet.model_validate(origin | {"tasks": [task or "?" for task in tasks], "tallies": rows})


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
