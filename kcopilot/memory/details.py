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

    languages: list[Language] = Field(default_factory=list)
    """Empty for any."""
    category: str | None = Field(None, alias="class")
    states: list[str] = Field(default_factory=list)
    """The bottlenecks that it is meant for or was learned in."""
    gate: list[str] = Field(default_factory=list)
    vetoes: list[str] = Field(default_factory=list)
    moves: list[str] = Field(default_factory=list)
    gain: Gain | None = None
    """A skill's prior guess, or what an insight or a kernel achieved."""
    errors: list[str] = Field(default_factory=list)
    """Fragments of the messages that it explains."""
    operators: list[str] = Field(default_factory=list)
    when: list[str] = Field(default_factory=list)
    source: TimeSource | None = None
    """Whether it was learned from measurements or from estimates."""
    favours: list[str] = Field(default_factory=list)
    opposes: list[str] = Field(default_factory=list)
    """Skills that it speaks for and against, once approved."""
    trained_on: list[str] = Field(default_factory=list)
    """The tasks behind a set of trained gains."""
    defines_state: StateName | None = None
    """A trait that a diagnosis gains when all of `when` hold."""

    @staticmethod
    def of(entry: Entry) -> "Details":
        return Details.model_validate(entry.data) if entry.data else _NONE

    def as_data(self) -> dict[str, Any]:
        return {name: value for name, value in self.model_dump(by_alias=True).items() if value}


_NONE = Details()


class CheckedDetails(Details):
    """Details from a file or a model, whose conditions have yet to be checked."""

    gate: list[Condition] = Field(default_factory=list)
    vetoes: list[Condition] = Field(default_factory=list)
    when: list[Condition] = Field(default_factory=list)


def signature(spec: TaskSpec) -> list[str]:
    """The operators that characterise a task, sorted."""
    return sorted({name.strip("_") for name in spec.operators} - _PLUMBING)


def first_problem(error: ValidationError) -> str:
    """For example `gate.0: Input should be a valid string`."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}".removeprefix(": ").rstrip(".")
