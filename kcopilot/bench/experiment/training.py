"""What memory learns from surveys, and the memories that replayed sessions begin with."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from kcopilot.bench.experiment.table import Table
from kcopilot.core.memory import Step
from kcopilot.memory.catalogue import file_entry
from kcopilot.memory.details import Details
from kcopilot.memory.memory import Memory
from kcopilot.memory.trained import GainSet, own_gains
from kcopilot.store.database import open_database


@contextmanager
def scratch(stock: bytes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="kcopilot-") as folder:
        path = Path(folder, "replay.db")
        path.write_bytes(stock)
        yield path


def lessons(table: Table, stock: bytes) -> GainSet | None:
    """Each surveyed move goes through `Memory.learn`, as a step of a session would."""
    evaluations, numbers = table.recording.evaluations, {node: n for n, node in enumerate(table.nodes())}
    with scratch(stock) as path, closing(open_database(path)) as db:
        memory = Memory(db)
        for parent in (node for node in numbers if node.children):
            situation = table.situation(parent)
            predicted = {choice.id: choice.predicted_gain for choice in memory.choose_skills(situation)}
            for child in parent.children:
                assert child.draft
                step = Step(
                    attempt=numbers[child],
                    parent=numbers[parent] or None,
                    situation=situation,
                    skill=child.draft.skill,
                    predicted_gain=predicted.get(child.draft.skill),
                    idea=child.draft.idea,
                    source=child.draft.source,
                    evaluation=evaluations[child.mark],
                    parent_evaluation=evaluations.get(parent.mark),
                    previous_skills=parent.skills,
                    offer=child.draft.offer.at(evaluations.get(parent.mark)),
                )
                memory.learn(step)
        return next(iter(own_gains(memory.store)), None)


def combined(parts: Sequence[GainSet]) -> GainSet:
    """Of sets from one GPU and time source. Tallies add, so the order of the tasks does not matter."""
    return GainSet.model_validate(
        {
            "source": parts[0].source,
            "gpu": parts[0].gpu,
            "toolchains": sorted({toolchain for part in parts for toolchain in part.toolchains}),
            "tasks": sorted({task for part in parts for task in part.tasks}),
            "tallies": _summed(tally for part in parts for tally in part.tallies),
            "ways": _summed(way for part in parts for way in part.ways),
        }
    )


def _summed(tallies: Iterable[BaseModel]) -> list[dict[str, Any]]:
    """Those that agree in their words become one."""
    sums: dict[tuple[tuple[str, str], ...], dict[str, float]] = defaultdict(lambda: defaultdict(int))
    for tally in tallies:
        total = sums[tuple((name, value) for name, value in tally if isinstance(value, str))]
        for name, value in tally:
            if not isinstance(value, str):
                total[name] = round(total[name] + value, 4)
    return [dict(key) | total for key, total in sorted(sums.items())]


def with_gains(stock: bytes, parts: Sequence[GainSet]) -> bytes:
    """They enter as shipped gains do."""

    def install(memory: Memory) -> None:
        gains = combined(parts)
        file_entry(memory.store, gains.entry("training", "active"))
        gains.store_under(memory.store, gains.id)

    return _altered(stock, install) if parts else stock


def with_order(stock: bytes, order: Sequence[str]) -> bytes:
    """Gates hold as ever, but priors follow `order` in every state, and nothing is learned.

    The skills that it leaves out come last, in the order of their shipped priors.
    """

    def rank(memory: Memory) -> None:
        memory.freeze()
        for skill in memory.store.entries.skills(None):
            shipped = Details.of(skill)
            named = 2 + (len(order) - order.index(skill.id)) / len(order) if skill.id in order else None
            gain = named or 2 - 1 / max(shipped.gain or 1, 1)
            details = shipped.model_copy(update={"states": [], "category": None, "gain": gain})
            file_entry(memory.store, skill.model_copy(update={"data": details.as_data()}))

    return _altered(stock, rank)


def _altered(stock: bytes, change: Callable[[Memory], None]) -> bytes:
    with scratch(stock) as path:
        with closing(open_database(path)) as db:
            memory = Memory(db)
            with memory.store.transaction():
                change(memory)
        return path.read_bytes()
