"""Every policy on every held-out task. A seed decides which other tasks memory is trained on."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kcopilot.bench.arms import make_stock
from kcopilot.bench.experiment.orders import Walk, best_order
from kcopilot.bench.experiment.replay import Effort, replay
from kcopilot.bench.experiment.table import Table
from kcopilot.bench.experiment.training import lessons, with_gains, with_order
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import SMALLEST_GAIN
from kcopilot.evaluation.evaluator import Evaluator

OFF, UNTRAINED, TRAINED = "memory off", "untrained", "trained"
FIXED, HINDSIGHT = "best fixed order", "best fixed order, in hindsight"
POLICIES = (OFF, UNTRAINED, FIXED, HINDSIGHT, TRAINED)
FOLDS = 4

Efforts = dict[str, list[Effort]]
"""On one task, by policy: one for each seed."""


class _Split(NamedTuple):
    tested: list[Table]
    trained: bytes
    ordered: bytes


class Trial:
    def __init__(
        self, tables: Sequence[Table], is_held_out: Callable[[int], bool] | None, seeds: int, most: int
    ) -> None:
        """Without `is_held_out`, which takes a problem's number, each task is held out in its turn."""
        # Only the survey decides who takes part, so that later evaluations change no split.
        tables = [table for table in tables if any(table.speedup(node.mark) for node in table.nodes())]
        self._held_out = [t for t in tables if not is_held_out or is_held_out(t.problem.number)]
        self.tested = list(filter(_can_win, self._held_out))
        others = [table for table in tables if table not in self._held_out]
        if not self.tested or not (others if is_held_out else tables[1:]):
            raise UserError("There is nothing to train on, or nothing to test on.", "Record more tasks.")
        for table in tables:
            table.require_machine(tables[0].recording.machine)
        self.seeds, self.most = seeds, most
        self._stock = stock = make_stock(trained=False).content
        self._lessons = {table: lessons(table, stock) for table in tables}
        self._walks = {table: Walk(table, stock, most) for table in tables}
        self.order = best_order([self._walks[table] for table in self.tested])
        self._hindsight = with_order(stock, self.order)
        self._splits = [split for seed in range(seeds) for split in self._draw(random.Random(seed), others)]

    def efforts(self, table: Table, live: Evaluator | None = None) -> Efforts:
        """A policy that finds a better time raises the bar, so then all are replayed again."""
        splits = [split for split in self._splits if table in split.tested]

        def run(stock: bytes, memory: bool = True) -> Effort:
            return replay(table, stock, self.most, memory=memory, live=live)

        while True:
            best = table.best
            efforts = {
                OFF: [run(self._stock, memory=False)] * self.seeds,
                UNTRAINED: [run(self._stock)] * self.seeds,
                FIXED: [run(split.ordered) for split in splits],
                HINDSIGHT: [run(self._hindsight)] * self.seeds,
                TRAINED: [run(split.trained) for split in splits],
            }
            if table.best == best:
                return efforts

    def _draw(self, shuffler: random.Random, others: list[Table]) -> Iterator[_Split]:
        if others:
            yield self._split(shuffler.choices(others, k=len(others)), self.tested)
            return
        shuffled = shuffler.sample(self._held_out, len(self._held_out))
        for fold in filter(None, (shuffled[start::FOLDS] for start in range(FOLDS))):
            yield self._split([table for table in shuffled if table not in fold], fold)

    def _split(self, training: list[Table], tested: list[Table]) -> _Split:
        gains = [found for table in training if (found := self._lessons[table])]
        order = best_order([self._walks[table] for table in training if _can_win(table)])
        return _Split(tested, with_gains(self._stock, gains), with_order(self._stock, order))


def _can_win(table: Table) -> bool:
    """Where no draft beats eager, eager has the best known time and there is nothing to find."""
    return any(table.speedup(node.mark) > SMALLEST_GAIN for node in table.nodes())
