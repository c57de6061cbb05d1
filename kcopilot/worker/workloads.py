"""The sets of sizes at which a task is used, each as a task of its own."""

import dataclasses
import math
import re
from dataclasses import dataclass
from typing import Any

from torch.utils._pytree import tree_leaves

from .describe import Outline, describe, outline
from .graph import module_state
from .protocol import Json, TaskError
from .source import TaskSource, top_level_literal

MOST_WORKLOADS = 8
NEARBY = "nearby shape"
_NAME = re.compile(r"[\w.=,-]{1,40}", re.ASCII)
_FORM = 'Write each as {"name": "seq128", "weight": 3, "sizes": {"seq": 128}}.'


@dataclass(frozen=True, eq=False)
class Workload:
    name: str
    """Empty for the only one of a task that lists none."""
    weight: float
    sizes: dict[str, Any]
    sketch: Outline

    def __str__(self) -> str:
        sizes = ", ".join(f"{name}={value}" for name, value in self.sizes.items())
        what = "a shape near the workloads" if self.name == NEARBY else f"workload {self.name}"
        return f"{what} ({sizes[:200]})" if sizes else what


def outline_workloads(source: TaskSource) -> list[Workload]:
    """In the task's order."""
    entries = top_level_literal(source.source, "WORKLOADS")
    if entries is None:
        return [Workload("", 1.0, {}, outline(source))]
    _validate(entries, source.sizes)
    workloads = [
        outline_workload(source, entry["name"], entry.get("weight", 1), entry.get("sizes", {}))
        for entry in entries
    ]
    for workload in workloads[1:]:
        if not same_model(workload.sketch, workloads[0].sketch):
            raise different_models(f"Workloads {workloads[0].name} and {workload.name}")
    return workloads


def outline_workload(source: TaskSource, name: str, weight: float, sizes: dict[str, Any]) -> Workload:
    try:
        return Workload(name, weight, sizes, outline(dataclasses.replace(source, sizes=source.sizes | sizes)))
    except TaskError as error:
        cause, remedy = error.args
        raise TaskError(f"{cause} That was in workload {name}.", remedy) from None


def heaviest_first(workloads: list[Workload]) -> list[Workload]:
    """By their likely share of the time."""
    return sorted(workloads, key=lambda workload: -workload.weight * workload.sketch.bytes_moved)


def same_model(one: Outline, other: Outline) -> bool:
    return _construction(one) == _construction(other)


def different_models(which: str) -> TaskError:
    return TaskError(
        f"{which} construct different models, but one model must serve them all.",
        "Let workloads vary only the inputs, and make a task for each model.",
    )


def describe_workloads(workloads: list[Workload]) -> Json:
    """The fields of `core.task.TaskSpec`."""
    sketches = [workload.sketch for workload in heaviest_first(workloads)]
    spec = describe(sketches[0])
    if not workloads[0].name:
        return spec
    general = min(sketches, key=lambda sketch: sum(shape.count(1) for shape in sketch.shapes))
    if general is not sketches[0]:
        other = describe(general)
        spec |= {f"general_{graph}": other[graph] for graph in ("graph", "backward_graph")}
    listed: list[Json] = [
        {"name": workload.name, "weight": workload.weight, "sizes": workload.sizes}
        | workload.sketch.summary()
        for workload in workloads
    ]
    total = sum(workload.weight for workload in workloads)
    means = {
        figure: round(sum(entry["weight"] / total * entry[figure] for entry in listed))
        for figure in ("bytes_moved", "flops")
    }
    return spec | means | {"workloads": listed}


def _construction(sketch: Outline) -> tuple[list[Any], Json]:
    arguments = [leaf for leaf in tree_leaves(sketch.task.init_inputs()) if _is_size(leaf)]
    return arguments, {name: (t.shape, t.dtype) for name, t in module_state(sketch.model).items()}


def _validate(entries: Any, overrides: dict[str, Any]) -> None:
    if not isinstance(entries, list | tuple) or not entries:
        raise TaskError("WORKLOADS is not a list of at least one workload.", _FORM)
    if len(entries) > MOST_WORKLOADS:
        raise TaskError(
            f"The task lists {len(entries)} workloads, over the limit of {MOST_WORKLOADS}.",
            "Keep the ones that take the most time, and the smallest and the largest.",
        )
    for number, entry in enumerate(entries, 1):
        if fault := _fault(entry, [earlier["name"] for earlier in entries[: number - 1]]):
            raise TaskError(f"Entry {number} of WORKLOADS {fault}.", _FORM)
        if both := sorted(set(entry.get("sizes", {})) & set(overrides)):
            raise TaskError(
                f"Both --set and workload {entry['name']} give {both[0]} a value.",
                "Leave it out of --set, or change WORKLOADS in the task.",
            )


def _fault(entry: Any, taken: list[str]) -> str | None:
    if not isinstance(entry, dict):
        return "is not a dict"
    name, weight, sizes = entry.get("name"), entry.get("weight", 1), entry.get("sizes", {})
    if unknown := [key for key in entry if key not in ("name", "weight", "sizes")]:
        return f"has the unknown key {unknown[0]!r:.40}"
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        return "needs a name of up to 40 letters, digits and _.=,-"
    if name in taken:
        return f"repeats the name {name}"
    if type(weight) not in (int, float) or not 0 < weight < 1e18:
        return "needs a weight above zero and below 1e18"
    if not isinstance(sizes, dict) or not all(isinstance(k, str) and _is_size(v) for k, v in sizes.items()):
        return "needs sizes that give top-level names numbers, strings or lists of them"
    return None


def _is_size(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_size, value))
    return (
        value is None or isinstance(value, int | str) or (isinstance(value, float) and not math.isnan(value))
    )
