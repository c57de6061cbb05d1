"""The built-in proposer: writes Triton from a task's traced graph, with no model and no torch.

source      the constructor to copy, and where the graph's numbers came from
lowering    ATen operators -> a few primitives, and calls that stay with the library
fusion      primitives -> kernels
tuning      first launch parameters; `moves` lists a recipe's neighbours
writing     kernels and calls -> one file that defines ModelNew
"""

from typing import Any

from pydantic import ValidationError

from kcopilot.core.hardware import TARGETS, Gpu
from kcopilot.core.record import Record
from kcopilot.core.task import Task, TaskSpec
from kcopilot.proposers.builtin.fusion import Step, plan, tensors_read
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.lowering import is_arithmetic, lower
from kcopilot.proposers.builtin.moves import Move, moves
from kcopilot.proposers.builtin.recipe import Recipe, Tuning
from kcopilot.proposers.builtin.source.reference import Reference
from kcopilot.proposers.builtin.tuning import first_tuning
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import Call
from kcopilot.proposers.builtin.writing.module import kernel_names, write_module
from kcopilot.proposers.builtin.writing.text import listing

__all__ = ["Draft", "drafts", "why_nothing"]

_MOST_NODES = 5000
_MOST_OPERATORS_NAMED = 6


class Draft(Record):
    skill: str
    idea: str
    source: str
    recipe: dict[str, Any]


def drafts(task: Task, spec: TaskSpec, gpu: Gpu, recipe: dict[str, Any] | None) -> list[Draft]:
    """The first draft, or else the recipe's neighbours: each one skill away, the most promising first."""
    try:
        generator = _Generator(task, spec, gpu)
        chosen = (
            [generator.first()] if recipe is None else generator.neighbours(Recipe.model_validate(recipe))
        )
        return [generator.draft(move) for move in chosen]
    except (Unsupported, ValidationError, RecursionError):
        return []


def why_nothing(spec: TaskSpec, task: Task | None = None) -> str:
    """Why there is no first draft. The task lets it name an obstacle that only the source shows."""
    try:
        _check_graph(spec)
        if task:
            generator = _Generator(task, spec, TARGETS["H100"])
            generator.draft(generator.first())
        reason = "it is all library calls, or its source has a form that the generator cannot follow"
    except Unsupported as obstacle:
        reason = str(obstacle)
    except RecursionError:
        reason = "its expressions are nested too deeply"
    return f"The built-in proposer has nothing to offer here: {reason}."


def _check_graph(spec: TaskSpec) -> None:
    if spec.graph is None:
        raise Unsupported("the task could not be traced to a graph")
    if len(spec.graph.nodes) > _MOST_NODES:
        raise Unsupported(f"its graph has more than {_MOST_NODES} nodes")
    if not any(map(is_arithmetic, spec.graph.nodes)):
        raise _all_library(spec)


def _all_library(spec: TaskSpec) -> Unsupported:
    if any(output.dtype == "float64" for output in spec.outputs):
        return Unsupported("it computes in float64, and the generated kernels compute in float32")
    if not spec.operators:
        return Unsupported("forward computes nothing")
    return Unsupported(f"it has no pointwise work or reduction to fuse, only {_some_of(spec.operators)}")


def _some_of(operators: list[str]) -> str:
    distinct = list(dict.fromkeys(operators))
    if len(distinct) > _MOST_OPERATORS_NAMED:
        distinct[_MOST_OPERATORS_NAMED - 1 :] = ["more"]
    return listing(distinct)


class _Generator:
    def __init__(self, task: Task, spec: TaskSpec, gpu: Gpu) -> None:
        _check_graph(spec)
        assert spec.graph is not None
        self._spec, self._gpu, self._reference = spec, gpu, Reference(task.source)
        self._program = lower(spec.graph, spec.inputs, self._reference)
        self._plans: dict[frozenset[tuple[str, int]], list[Step]] = {}

    def first(self) -> Move:
        steps, tunings = self._plan(Recipe())
        if not tunings:
            raise _all_library(self._spec)
        products = [step.results for step in steps if isinstance(step, Call) and step.is_product]
        if any(tensor in products for kernel in tunings for tensor in tensors_read(kernel)):
            skill = "epilogue-fusion"
        else:
            skill = "fuse-reduction" if any(kernel.columns for kernel in tunings) else "fuse-pointwise"
        operators = _some_of([operator for kernel in tunings for operator in kernel.operators])
        idea = f"Compute {operators} in {f'{len(tunings)} kernels' if len(tunings) > 1 else 'one kernel'}"
        idea += " after the library's product" if skill == "epilogue-fusion" else ""
        return Move(skill, idea, Recipe(steps=[f"{skill}: {idea}"]))

    def neighbours(self, recipe: Recipe) -> list[Move]:
        _, tunings = self._plan(recipe)
        return list(moves(recipe, tunings, kernel_names(list(tunings), self._reference), self._gpu))

    def draft(self, move: Move) -> Draft:
        source = write_module(self._reference, self._program, *self._plan(move.recipe), move.recipe.steps)
        return Draft(skill=move.skill, idea=move.idea, source=source, recipe=move.recipe.model_dump())

    def _plan(self, recipe: Recipe) -> tuple[list[Step], dict[Kernel, Tuning]]:
        # Most moves only retune a kernel, so they share their parent's steps.
        if (splits := frozenset(recipe.splits.items())) not in self._plans:
            self._plans[splits] = plan(self._program, self._gpu, recipe.splits)
        steps = self._plans[splits]
        kernels = [step for step in steps if isinstance(step, Kernel)]
        return steps, {k: recipe.tunings.get(k.key) or first_tuning(k, self._gpu) for k in kernels}
