"""The evaluations of the built-in proposer's drafts for one task."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kcopilot.analysis.diagnosis import diagnose
from kcopilot.analysis.features import fingerprint
from kcopilot.bench.results import MAX_BYTES, write_whole
from kcopilot.bench.suite import Problem
from kcopilot.bench.task_run import digest_of
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import Evaluation
from kcopilot.core.memory import Situation
from kcopilot.core.record import Record
from kcopilot.core.task import JudgeOptions, Machine, Task, TaskSpec
from kcopilot.core.textfile import read_text
from kcopilot.evaluation.tasks import load_task
from kcopilot.proposers.builtin import Draft, drafts

NEAR_BEST = 1.05
_AGAIN = "Record into another folder, or remove the file."


class Recording(Record):
    """It holds no source: drafts are written again, and looked up by fingerprint."""

    digest: str
    options: JudgeOptions
    machine: Machine
    spec: TaskSpec
    evaluations: dict[str, Evaluation]
    surveyed: list[str]
    """The drafts whose every neighbour is among the evaluations. The empty string is the bare task."""
    complete: bool = False


@dataclass(eq=False)
class Node:
    """A draft, or at the root the bare task."""

    mark: str = ""
    draft: Draft | None = None
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @property
    def skills(self) -> list[str]:
        return [*self.parent.skills, self.draft.skill] if self.parent and self.draft else []


class Table:
    def __init__(self, problem: Problem, task: Task, recording: Recording, path: Path) -> None:
        self.problem, self.task, self.recording, self._path = problem, task, recording, path

    @classmethod
    def load(cls, problem: Problem, folder: Path) -> "Table | None":
        path = file_of(problem, folder)
        if not path.exists():
            return None
        try:
            recording = Recording.model_validate_json(read_text(path, "table", MAX_BYTES))
        except ValidationError:
            raise UserError(f"{path} is not a table of moves.", _AGAIN) from None
        table = cls(problem, load_task(str(problem.path)), recording, path)
        if digest_of(table.task) != recording.digest:
            raise UserError(f"{path} was recorded for another version of {problem.name}.", _AGAIN)
        return table

    def save(self, **changes: Any) -> None:
        self.recording = self.recording.model_copy(update=changes)
        write_whole(self._path, self.recording.model_dump_json(exclude_none=True))

    def add(self, mark: str, evaluation: Evaluation) -> None:
        self.save(evaluations=self.recording.evaluations | {mark: evaluation.model_copy(update={"log": ""})})

    def require_machine(self, machine: Machine) -> None:
        there, here = ((m.source, m.gpu.name, m.toolchain) for m in (self.recording.machine, machine))
        if there != here:
            raise UserError(f"{self._path} has times that were {', '.join(there)}, unlike these.", _AGAIN)

    def speedup(self, mark: str) -> float:
        """Zero for what failed or is not recorded."""
        evaluation = self.recording.evaluations.get(mark)
        return evaluation.timing.speedup if evaluation and evaluation.timing else 0.0

    def gains(self, node: Node, over: Node | None) -> bool:
        """Whether it is faster beyond noise. Any kernel that works gains over none."""
        new, old = (self.recording.evaluations.get(each.mark) if each else None for each in (node, over))
        return bool(new and new.timing and (not old or not old.timing or new.timing.beats(old.timing)))

    @property
    def best(self) -> float:
        return max(map(self.speedup, self.recording.evaluations), default=0.0)

    @property
    def fewest_evaluations(self) -> int | None:
        """By the shortest way in the survey to a time near the best. None if it has no such time."""
        best = self.best
        return next((len(n.skills) for n in self.nodes() if self.speedup(n.mark) * NEAR_BEST >= best), None)

    def neighbours(self, node: Node) -> list[Node]:
        recording, recipe = self.recording, node.draft.recipe if node.draft else None
        found = drafts(self.task, recording.spec, recording.machine.gpu, recipe)
        return [Node(fingerprint(draft.source), draft, node) for draft in found]

    @cached_property
    def root(self) -> Node:
        """The survey as a tree, in which a draft that was met twice has its children once."""
        root = Node()
        nodes = {root.mark: root}
        for mark in self.recording.surveyed:
            children = self.neighbours(nodes[mark]) if mark in nodes else None
            if children is None or any(child.mark not in self.recording.evaluations for child in children):
                raise UserError(f"{self._path} was recorded with another built-in proposer.", _AGAIN)
            nodes[mark].children = children
            nodes = {child.mark: child for child in reversed(children)} | nodes
        return root

    def nodes(self) -> Iterator[Node]:
        """Parents first, the root among them."""
        level = [self.root]
        while level:
            yield from level
            level = [child for node in level for child in node.children]

    def situation(self, node: Node) -> Situation:
        recording, source = self.recording, node.draft.source if node.draft else None
        evaluation = recording.evaluations.get(node.mark)
        return Situation(
            session=1,
            task=self.task,
            spec=recording.spec,
            machine=recording.machine,
            language="triton",
            diagnosis=diagnose(recording.spec, recording.machine.gpu, source, evaluation),
            previous_skills=node.skills,
        )


def file_of(problem: Problem, folder: Path) -> Path:
    return folder / f"{problem.name}.json"
