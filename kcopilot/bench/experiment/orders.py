"""Searches for the fixed order of skills that needs the fewest evaluations.

Thousands of orders are tried, so each is scored by a walk over the survey. The one that wins is then
replayed in real sessions like any other policy.
"""

import random
from collections.abc import Sequence
from contextlib import closing

from kcopilot.bench.experiment.table import NEAR_BEST, Node, Table
from kcopilot.bench.experiment.training import scratch
from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database

_RESTARTS = 8


class Walk:
    """A task's survey, with only the moves that their gates allow."""

    def __init__(self, table: Table, stock: bytes, most: int) -> None:
        self._most, self._root = most, table.root
        self._moves: dict[str, list[tuple[str, Node]]] = {}
        with scratch(stock) as path, closing(open_database(path)) as db:
            for node in (node for node in table.nodes() if node.children):
                choices = Memory(db).choose_skills(table.situation(node))
                allowed = {choice.id for choice in choices if choice.eligible}
                skills = ((child.skills[-1], child) for child in node.children)
                self._moves[node.mark] = [(skill, child) for skill, child in skills if skill in allowed]
        self._speedups = {node.mark: table.speedup(node.mark) for node in table.nodes()}
        self._target = max(self._speedups.values()) / NEAR_BEST
        self.skills = {skill for moves in self._moves.values() for skill, _ in moves}

    def cost(self, places: dict[str, int]) -> int:
        """Always from the fastest kernel that has a move left."""
        tried: set[str] = set()
        parents = [self._root.mark]
        while parents and len(tried) < self._most:
            untried = [move for move in self._moves.get(parents[-1], []) if move[1].mark not in tried]
            if not untried:
                parents.pop()
                continue
            mark = min(untried, key=lambda move: places[move[0]])[1].mark
            tried.add(mark)
            if self._speedups[mark] >= self._target:
                return len(tried)
            if mark in self._moves:
                parents = sorted([*parents, mark], key=self._speedups.__getitem__)
        return self._most + 1


def best_order(walks: Sequence[Walk]) -> list[str]:
    """Moves one skill at a time to its best place, from several random starts."""
    skills = sorted({skill for walk in walks for skill in walk.skills})
    known: dict[tuple[Walk, tuple[str, ...]], int] = {}

    def cost(order: list[str]) -> int:
        keys = [(walk, tuple(skill for skill in order if skill in walk.skills)) for walk in walks]
        for walk, own in (key for key in keys if key not in known):
            known[walk, own] = walk.cost({skill: place for place, skill in enumerate(own)})
        return sum(known[key] for key in keys)

    def climb(order: list[str]) -> list[str]:
        while True:
            before = cost(order)
            for skill in skills:
                rest = [other for other in order if other != skill]
                order = min([order, *([*rest[:i], skill, *rest[i:]] for i in range(len(skills)))], key=cost)
            if cost(order) == before:
                return order

    shuffler = random.Random(0)
    return min((climb(shuffler.sample(skills, len(skills))) for _ in range(_RESTARTS)), key=cost)
