"""The typed view of `Entry.data`: where an entry applies and what it speaks for."""

from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, ValidationError

from kcopilot.core.memory import Entry
from kcopilot.core.record import Record
from kcopilot.core.task import Language, TaskSpec, TimeSource
from kcopilot.memory.gates import validate_condition

# Operators that only rename or reshape say nothing about what kind of task this is.
_PLUMBING = frozenset(
    {"alias", "clone", "detach", "expand", "permute", "scalar_tensor", "select", "slice", "squeeze", "t"}
    | {"to_copy", "unsafe_view", "unsqueeze", "view"}
)


def _checked(condition: str) -> str:
    validate_condition(condition)
    return condition


Condition = Annotated[str, AfterValidator(_checked)]
Gain = Annotated[float, Field(gt=0, le=1000, allow_inf_nan=False)]
StateName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,59}$")]


class Details(Record):
    model_config = ConfigDict(populate_by_name=True)

    languages: list[Language] = []
    """Empty for any."""
    category: str | None = Field(None, alias="class")
    states: list[str] = []
    """The bottlenecks that it is meant for or was learned in."""
    gate: list[str] = []
    vetoes: list[str] = []
    moves: list[str] = []
    gain: Gain | None = None
    """A skill's prior guess, or what an insight or a kernel achieved."""
    errors: list[str] = []
    """Fragments of the messages that it explains."""
    operators: list[str] = []
    when: list[str] = []
    source: TimeSource | None = None
    """Whether it was learned from measurements or from estimates."""
    favours: list[str] = []
    opposes: list[str] = []
    """Skills that it speaks for and against, once approved."""
    defines_state: StateName | None = None
    """A trait that a diagnosis gains when all of `when` hold."""

    @classmethod
    def of(cls, entry: Entry) -> "Details":
        return cls.model_validate(entry.data)

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_defaults=True)


class CheckedDetails(Details):
    """Details from a file or a model, whose conditions have yet to be checked."""

    gate: list[Condition] = []
    vetoes: list[Condition] = []
    when: list[Condition] = []


def signature(spec: TaskSpec) -> list[str]:
    """The operators that characterise a task, sorted."""
    return sorted({name.strip("_") for name in spec.operators} - _PLUMBING)


def first_problem(error: ValidationError) -> str:
    """For example `gate.0: Input should be a valid string`."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}".removeprefix(": ").rstrip(".")
