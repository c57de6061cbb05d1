"""The edits that the update critic may ask for, and how they are read out of its reply."""

import itertools
import json
import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints, TypeAdapter, ValidationError

from kcopilot.core.errors import UserError
from kcopilot.memory.details import Condition, StateName, first_problem

MAX_EDITS = 12
REMEDY = 'Reply with one JSON object of the form {"edits": [...]}.'
_MAX_OPENINGS = 50
_OPENING = re.compile(r'\{\s*"')

Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
Gain = Annotated[float, Field(ge=0.1, le=10)]


class Predict(BaseModel):
    op: Literal["predict"]
    skill: Title
    state: Title
    gain: Gain
    confidence: Annotated[float, Field(ge=0, le=1)]
    why: Text


class NewSkill(BaseModel):
    op: Literal["skill"]
    title: Title
    text: Text
    gate: list[Condition] = []
    vetoes: list[Condition] = []
    states: list[Title] = []
    gain: Gain
    why: Text


class NewInsight(BaseModel):
    op: Literal["insight"]
    title: Title
    text: Text
    skill: Title | None = None
    stance: Literal["for", "against"] | None = None
    states: list[Title] = []
    why: Text


class NewState(BaseModel):
    op: Literal["state"]
    name: StateName
    within: Title
    when: Annotated[list[Condition], Field(min_length=1)]
    text: Text
    why: Text


class Deprecate(BaseModel):
    op: Literal["deprecate"]
    skill: Title
    states: list[Title] = []
    why: Text


TextEdit = NewSkill | NewInsight | NewState | Deprecate
Edit = Annotated[Predict | TextEdit, Field(discriminator="op")]


class Update(BaseModel):
    edits: Annotated[list[Edit], Field(max_length=MAX_EDITS)]


def _without_titles(schema: Any) -> Any:
    """The schema is quoted in a prompt, where pydantic's labels only cost tokens."""
    if isinstance(schema, list):
        return [_without_titles(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    labels = {"discriminator"} | ({"title"} if isinstance(schema.get("title"), str) else set())
    return {key: _without_titles(value) for key, value in schema.items() if key not in labels}


UPDATE_SCHEMA: dict[str, Any] = _without_titles(Update.model_json_schema())
_EDIT: TypeAdapter[Predict | TextEdit] = TypeAdapter(Edit)


def parse(reply: str) -> tuple[list[Predict | TextEdit], list[str]]:
    """The valid edits, and what is wrong with each of the others."""
    parsed, problems = [], []
    for item in _find_edits(reply)[:MAX_EDITS]:
        try:
            parsed.append(_EDIT.validate_python(item))
        except ValidationError as error:
            problems.append(first_problem(error))
    return parsed, problems


def _find_edits(reply: str) -> list[Any]:
    """Of the last object that has any: a model may think aloud, or fence its answer."""
    found, end = None, 0
    openings = (opening.start() for opening in _OPENING.finditer(reply) if opening.start() >= end)
    for start in itertools.islice(openings, _MAX_OPENINGS):
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(reply, start)
        except (ValueError, RecursionError):
            continue
        if isinstance(value.get("edits"), list):
            found = value["edits"]
    if found is None:
        raise UserError("The critic's reply holds no JSON object with a list of edits.", REMEDY)
    return list(found)
