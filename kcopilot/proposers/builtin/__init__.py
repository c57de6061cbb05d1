"""The built-in proposer: writes Triton from a task's traced graph, with no model and no torch.

source      the constructor to copy, and where the graph's numbers came from
lowering    ATen operators -> a few primitives, and calls that stay with the library
fusion      primitives -> kernels
methods     the steps that change what is computed, or by whom
tuning      first launch parameters; `moves` lists the steps that change them
writing     kernels and calls -> one file that defines ModelNew
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any

from pydantic import ValidationError

from kcopilot.core.hardware import TARGETS, Gpu
from kcopilot.core.memory import Offer
from kcopilot.core.record import Record
from kcopilot.core.task import Task, TaskSpec
from kcopilot.proposers.builtin.fusion import Step, plan, tensors_read
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.lowering import Program, is_arithmetic, lower
from kcopilot.proposers.builtin.lowering.builder import Choices
from kcopilot.proposers.builtin.methods import other_methods
from kcopilot.proposers.builtin.moves import Move, moves, traffic
from kcopilot.proposers.builtin.recipe import Recipe, Tuning
from kcopilot.proposers.builtin.source.arguments import Arguments
from kcopilot.proposers.builtin.source.reference import Reference
from kcopilot.proposers.builtin.traits import traits
from kcopilot.proposers.builtin.tuning import first_tuning
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import Call
from kcopilot.proposers.builtin.writing import ahead
from kcopilot.proposers.builtin.writing.module import Kernels, write_module
from kcopilot.proposers.builtin.writing.text import listing

__all__ = ["Draft", "drafts", "why_nothing"]

_MOST_NODES = 5000
_WORTH_KEEPING = 2**18
"""Elements derived from weights."""
_MODEST = ("tensor-core-dot", "skinny-product", "channels-last")
_REWRITES = ("scaled-float16", "one-pass-variance", "coalesce-access")
"""Methods that change some of a draft's kernels, and leave its other calls as they are."""
_SECOND_THOUGHTS = (*_REWRITES, "precompute-from-weights", "cuda-graphs")
"""Skills that improve on a draft, and make no first one."""
_MOST_OPERATORS_NAMED = 6


class Draft(Record):
    offer: Offer
    idea: str
    source: str
    recipe: dict[str, Any]

    @property
    def skill(self) -> str:
        return self.offer.skill


def drafts(task: Task, spec: TaskSpec, gpu: Gpu, recipe: dict[str, Any] | None) -> list[Draft]:
    """The first drafts, or else the recipe's neighbours: each one skill away, the most promising first."""
    try:
        generator = _generator_for(*(record.model_dump_json() for record in (task, spec, gpu)))
        chosen = generator.first() if recipe is None else generator.neighbours(Recipe.model_validate(recipe))
        return [generator.draft(move) for move in chosen]
    except (Unsupported, ValidationError, RecursionError):
        return []


def why_nothing(spec: TaskSpec, task: Task | None = None) -> str:
    """Why there is no first draft. The task lets it name an obstacle that only the source shows."""
    try:
        _check_graph(spec)
        if task:
            generator = _Generator(task, spec, TARGETS["H100"])
            generator.draft(generator.first()[0])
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


@dataclass(frozen=True)
class _Plan:
    choices: Choices
    program: Program
    steps: list[Step]

    @property
    def kernels(self) -> list[Kernel]:
        return [step for step in self.steps if isinstance(step, Kernel)]


class _Generator:
    def __init__(self, task: Task, spec: TaskSpec, gpu: Gpu) -> None:
        _check_graph(spec)
        self._spec, self._gpu, self._reference = spec, gpu, Reference(task.source)
        self._arguments = Arguments(spec, self._reference)
        self._first_tuning = cache(partial(first_tuning, gpu=gpu))
        self._kernels = Kernels(self._reference)
        self._plans: dict[tuple[str, frozenset[tuple[str, int]]], _Plan] = {}
        # Convolutions use TF32 by default, so next to one the graph cannot tell whether products may.
        self._matmul_tf32 = spec.arithmetic == "tf32" and "convolution" not in spec.operators

    def first(self) -> list[Move]:
        """What fuses around the library's calls, and each way of doing without one of them."""
        plain = self._plan(Recipe())
        fused = [_fusion(plain)] if plain.kernels else []
        others = [move for move in self._other_methods(Recipe()) if move.skill not in _SECOND_THOUGHTS]
        if not fused and not others:
            raise _all_library(self._spec)
        # These rarely beat the library by much, so they come after the draft that keeps its calls.
        modest = [
            move for move in others if move.skill in _MODEST or move.recipe.method.convolutions == "own_split"
        ]
        ordered = [*(move for move in others if move not in modest), *fused, *modest]
        return [self._described(replace(move, way=f"first-{move.way}"), move.recipe) for move in ordered]

    def neighbours(self, recipe: Recipe) -> list[Move]:
        tunings = self._tunings(recipe)
        names = self._kernels.names(tunings)
        methods = [self._described(move, recipe) for move in self._other_methods(recipe)]
        found = [*methods, *moves(recipe, tunings, names, self._gpu)]
        return sorted(found, key=lambda move: move.skill in ("library-product", "cuda-graphs"))

    def draft(self, move: Move) -> Draft:
        plan, tunings = self._plan(move.recipe), self._tunings(move.recipe)
        source = write_module(self._reference, plan.program, plan.steps, tunings, move.recipe, self._kernels)
        offer = Offer(skill=move.skill, way=move.way, kernels=list(move.kernels))
        return Draft(offer=offer, idea=move.idea, source=source, recipe=move.recipe.model_dump())

    def _other_methods(self, recipe: Recipe) -> Iterator[Move]:
        """The kernels change, so their tunings start afresh. A method that fails costs only its own draft."""
        is_split = self._spec.arithmetic in ("fp32", "tf32") and not self._matmul_tf32
        for skill, way, idea, method in other_methods(self._plan(recipe).choices, is_split):
            kept = recipe if skill == "cuda-graphs" else Recipe()
            changed = kept.model_copy(update={"method": method, "steps": [*recipe.steps, f"{skill}: {idea}"]})
            with suppress(Unsupported):
                if self._plan(changed).kernels:
                    yield Move(skill, idea, changed, way)

    def _described(self, move: Move, recipe: Recipe) -> Move:
        """By the heaviest of the recipe's kernels that it rewrites, or else the heaviest of all."""
        before, rewritten = self._tunings(recipe), []
        if move.skill in _REWRITES:
            kept = {self._form(kernel) for kernel in self._plan(move.recipe).kernels}
            rewritten = [kernel for kernel in before if self._form(kernel) not in kept]
        kernel, names = max(rewritten or before, key=traffic), self._kernels.names(before)
        words = traits(kernel, self._first_tuning(kernel), self._gpu)
        return replace(move, way=f"{move.way} {words}", kernels=tuple(names[each] for each in rewritten))

    def _form(self, kernel: Kernel) -> str:
        return self._kernels.written(kernel, self._first_tuning(kernel)).form

    def _tunings(self, recipe: Recipe) -> dict[Kernel, Tuning]:
        kernels = self._plan(recipe).kernels
        return {kernel: recipe.tunings.get(kernel.key) or self._first_tuning(kernel) for kernel in kernels}

    def _plan(self, recipe: Recipe) -> _Plan:
        # Most moves only retune a kernel, so they share their parent's steps.
        key = (recipe.method.model_dump_json(), frozenset(recipe.splits.items()))
        if key not in self._plans:
            choices = Choices(recipe.method, self._gpu, self._matmul_tf32, self._spec.arithmetic == "tf32")
            program = lower(self._arguments, self._reference, choices)
            steps = plan(program, self._gpu, recipe.splits)
            if sum(kernel.count.traced for kernel in ahead.from_weights(program, steps)) >= _WORTH_KEEPING:
                choices.open.add(("prepared", True))
            if ahead.can_replay(program, steps, self._reference) and self._gpu.backend == "cuda":
                choices.open.add(("replayed", True))
            if program.backward or not ahead.has_room(self._reference):
                choices.open.difference_update({("prepared", True), ("replayed", True)})
            self._plans[key] = _Plan(choices, program, steps)
        return self._plans[key]


@lru_cache(maxsize=8)
def _generator_for(task: str, spec: str, gpu: str) -> _Generator:
    """From JSON, so that a session's steps share their plans, which take seconds for a deep network."""
    return _Generator(
        Task.model_validate_json(task), TaskSpec.model_validate_json(spec), Gpu.model_validate_json(gpu)
    )


def _fusion(plain: _Plan) -> Move:
    kernels = plain.kernels
    # These skills' gates know the forward pass only.
    backward = plain.program.backward
    forward = plain.steps[: plain.steps.index(backward.start) if backward else None]
    products = [step.results for step in forward if isinstance(step, Call) and step.is_product]
    if any(tensor in products for k in kernels if k in forward for tensor in tensors_read(k)):
        skill = "epilogue-fusion"
    elif any(kernel.scans for kernel in kernels if kernel in forward):
        skill = "chunked-scan"
    elif any(kernel.windows for kernel in kernels):
        skill = "unroll-window"
    else:
        skill = "fuse-reduction" if any(kernel.folds for kernel in kernels) else "fuse-pointwise"
    operators = _some_of([operator for kernel in kernels for operator in kernel.operators])
    idea = f"Compute {operators} in {f'{len(kernels)} kernels' if len(kernels) > 1 else 'one kernel'}"
    idea += " after the library's product" if skill == "epilogue-fusion" else ""
    return Move(skill, idea, Recipe(steps=[f"{skill}: {idea}"]), "fusion")
