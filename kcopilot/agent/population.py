"""The kernels worth building on, and whose turn it is. A function of the history, with no chance in it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kcopilot.agent.history import History
from kcopilot.core.session import Attempt, ParentReason

SIZE = 8
NOVELTY_WEIGHT = 0.3
"""The share of its claim that a kernel loses by being a copy of a faster one."""
FATIGUE = 0.7
"""What is left of a claim after each idea that was tried on the kernel."""
FRESH_START = 0.3
"""The claim of beginning again from the task, beside the leader's 1."""
LONGEST_DETOUR = 2
"""How many steps in a row may fail to gain and still be followed, as they prepare another."""


@dataclass(frozen=True)
class Member:
    attempt: Attempt
    share: float
    """Of the leader's speed."""
    novelty: float
    """0 for the code of a faster member, 1 for code that has nothing in common with any."""
    tries: int

    @property
    def claim(self) -> float:
        return self.share * (1 - NOVELTY_WEIGHT * (1 - self.novelty)) * FATIGUE**self.tries


class Choice(NamedTuple):
    parent: Attempt | None
    reason: ParentReason


def population(history: History) -> list[Member]:
    """The leader, then the fastest others. A tuned kernel stands for those that it was tuned from."""
    leader = history.leader
    if leader is None or leader.timing is None:
        return []
    timed = [(a.timing.speedup, a) for a in history.attempts if a.timing]
    timed.sort(key=lambda pair: (pair[1] is not leader, -pair[0]))
    families: dict[int, tuple[float, Attempt]] = {}
    for speedup, attempt in timed:
        families.setdefault(_family(history, attempt.number), (speedup, attempt))
    tries = _tries(history)
    members: list[Member] = []
    for family, (speedup, attempt) in list(families.items())[:SIZE]:
        likeness = max((_likeness(attempt.source, other.attempt.source) for other in members), default=0.0)
        share = min(speedup / leader.timing.speedup, 1.0)
        members.append(Member(attempt, share, 1 - likeness, tries[family]))
    return members


def choose_parent(history: History) -> Choice:
    members, tries = population(history), _tries(history)
    if rollout := next((m for m in members if not m.tries and _is_detour(history, m.attempt)), None):
        return Choice(rollout.attempt, "rollout")
    member = max(members, key=lambda member: member.claim, default=None)
    if member is None or member.claim < FRESH_START * FATIGUE ** max(tries[None] - 1, 0):
        return Choice(None, "fresh")
    return Choice(member.attempt, "leader" if member is members[0] else "diversity")


def _family(history: History, number: int) -> int:
    """0 for all the built-in proposer's kernels."""
    attempt = history.untuned(history.attempts[number - 1])
    return 0 if attempt.proposer == "builtin" else attempt.number


def _tries(history: History) -> Counter[int | None]:
    """By family, the ideas asked for, those still in flight included. None counts fresh starts."""
    parents = (call.plan.parent for call in history.ideas)
    return Counter(parent and _family(history, parent) for parent in parents)


def _is_detour(history: History, attempt: Attempt) -> bool:
    """Whether its plan said that it only prepares another step, and the detour is still short."""
    steps = [step for step in history.lineage(attempt.number) if step.proposer != "sweep"]
    recent = steps[-LONGEST_DETOUR - 1 :]
    is_long = len(recent) > LONGEST_DETOUR and not any(step.promoted for step in recent)
    return bool(steps[-1].prepares) and attempt is not history.leader and not is_long


def _likeness(one: str, other: str) -> float:
    first, second = _phrases(one), _phrases(other)
    return len(first & second) / max(len(first | second), 1)


@lru_cache(maxsize=64)
def _phrases(source: str) -> frozenset[tuple[str, ...]]:
    """Runs of three tokens, without comments or numbers: other block sizes are not another idea."""
    code = re.sub(r"#(?!include|define|pragma).*", "", source)
    tokens = re.findall(r"[A-Za-z_]\w*|[^\w\s]", code)
    return frozenset(zip(tokens, tokens[1:], tokens[2:], strict=False))
