"""The memories that tasks begin with. Each task gets a copy, so none teaches another."""

import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kcopilot.core.settings import MAX_BUDGET, Settings
from kcopilot.core.task import TimeSource
from kcopilot.memory.details import Details
from kcopilot.memory.memory import Memory
from kcopilot.memory.sharing import import_file
from kcopilot.memory.trained import in_force
from kcopilot.store.database import open_database

DEFAULT = "default"
_OTHER_BUDGETS = (0.5, 2)


@dataclass(frozen=True)
class Stock:
    """A database that holds no session."""

    content: bytes
    trained_on: dict[TimeSource | None, set[str]]
    """The names of the tasks behind its trained gains."""


@dataclass(frozen=True)
class Arm:
    name: str
    settings: Settings
    stock: Stock | None
    """None runs in the engineer's own database."""
    needs_training: bool = False


def make_stock(*, trained: bool, exported: Path | None = None) -> Stock:
    """The shipped knowledge, and with `trained` its gains and all that is in the `exported` memory."""
    with tempfile.TemporaryDirectory(prefix="kcopilot-") as folder:
        path = Path(folder, "stock.db")
        with closing(open_database(path)) as db:
            memory = Memory(db)
            memory.sync()
            if not trained:
                memory.act_on_all("evict", [entry.id for entry in in_force(memory.store, None)])
            elif exported:
                memory.act_on_all("approve", import_file(memory.store, exported).added)
            trained_on: dict[TimeSource | None, set[str]] = {}
            for details in map(Details.of, in_force(memory.store, None)):
                trained_on.setdefault(details.source, set()).update(details.trained_on)
        return Stock(path.read_bytes(), trained_on)


def ablation(settings: Settings, has_model: bool, exported: Path | None) -> list[Arm]:
    """The trained arm is left out when there is nothing to train it with."""
    untrained, trained = make_stock(trained=False), make_stock(trained=True, exported=exported)

    def arm(name: str, stock: Stock, **changes: Any) -> Arm:
        changed = settings.model_copy(update={"memory": True} | changes)
        return Arm(name, changed, stock, needs_training=stock is trained and not exported)

    arms = [arm("memory-off", untrained, memory=False), arm("untrained", untrained)]
    arms += [arm("trained", trained)] if trained.trained_on or exported else []
    fullest = arms[-1]
    assert fullest.stock
    budgets = [min(max(round(settings.budget * factor), 1), MAX_BUDGET) for factor in _OTHER_BUDGETS]
    others = [budget for budget in budgets if has_model and budget != settings.budget]
    return arms + [arm(f"{fullest.name}-{budget}", fullest.stock, budget=budget) for budget in others]
