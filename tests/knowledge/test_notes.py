"""Every reference note is well formed, and what it says of the compilers is what they do.

The snippet of an error note is broken. It ends with `FIXES`, edits (old text: new text) that each repair
it as the note advises, and perhaps `OTHER_FORMS`, edits that give the note's other messages. The snippet of
a note without `errors` is the advice itself, and builds as it stands.
"""

import re
from pathlib import Path
from typing import Literal

import pytest
import torch
import yaml
from pydantic import BaseModel, Field

from kcopilot.analysis.conditions import parse
from kcopilot.analysis.diagnosis import FACTS
from kcopilot.memory.tokens import estimate_tokens
from tests.knowledge.compiler_errors import compiler_errors

FOLDER = Path(__file__).parents[2] / "knowledge" / "notes"
MOST_TOKENS = 250


class Note(BaseModel, extra="forbid"):
    title: str = Field(min_length=1)
    languages: list[Literal["triton", "cuda"]] = Field(min_length=1)
    errors: list[str] = []
    operators: list[str] = []
    when: list[str] = []
    body: str


def read_note(path):
    _, front_matter, body = path.read_text(encoding="utf-8").split("---\n", 2)
    return Note(**yaml.safe_load(front_matter), body=body)


NOTES = {path.stem: read_note(path) for path in sorted(FOLDER.glob("*.md"))}
ERROR_NOTES = [name for name, note in NOTES.items() if note.errors]


def edited(source, edits):
    for old, new in edits.items():
        assert old in source, f"{old!r} is not in:\n{source}"
        source = source.replace(old, new)
    return source


def read_snippet(name):
    """The sources that must fail, and those that must build."""
    text = (FOLDER / "snippets" / f"{name}.py").read_text(encoding="utf-8")
    if name not in ERROR_NOTES:
        return {"broken": [], "sound": [text]}
    source = text[: text.index("\nFIXES = ")]
    lists = {"OTHER_FORMS": []}
    exec(text.removeprefix(source), lists)
    return {
        "broken": [source, *(edited(source, edits) for edits in lists["OTHER_FORMS"])],
        "sound": [edited(source, edits) for edits in lists["FIXES"]],
    }


def compile_all():
    """The compiler's answers, by note and then by `broken` or `sound`."""
    sources = {
        f"{name} {kind} {number}": source
        for name in NOTES
        for kind, group in read_snippet(name).items()
        for number, source in enumerate(group)
    }
    found = {name: {"broken": [], "sound": []} for name in NOTES}
    for label, error in compiler_errors(sources).items():
        name, kind, _ = label.split()
        found[name][kind].append(error)
    return found


def notes_matching(error):
    return [name for name, note in NOTES.items() if any(fragment in error for fragment in note.errors)]


def test_notes_and_snippets_pair_up():
    assert len(NOTES) >= 40
    assert {path.stem for path in (FOLDER / "snippets").glob("*.py")} == set(NOTES)
    assert len({note.title for note in NOTES.values()}) == len(NOTES)


@pytest.mark.parametrize("name", NOTES)
def test_note_is_short_and_complete(name):
    body = NOTES[name].body
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)
    assert re.findall(r"^(\w+): \S", body, re.MULTILINE) == ["Symptom", "Cause", "Fix", "Check"]
    assert estimate_tokens(body) <= MOST_TOKENS


@pytest.mark.parametrize("name", NOTES)
def test_note_is_keyed_on_real_facts_and_operators(name):
    assert {clause.fact for condition in NOTES[name].when for clause in parse(condition)} <= set(FACTS)
    assert [operator for operator in NOTES[name].operators if not hasattr(torch.ops.aten, operator)] == []


def faults(note_name, broken, sound):
    for error in broken:
        if error is None:
            yield "a broken snippet builds"
        elif (matches := notes_matching(error)) != [note_name]:
            yield f"this error matches {matches}:\n{error}"
    for fragment in NOTES[note_name].errors:
        if not any(fragment in error for error in broken if error):
            yield f"no snippet produces {fragment!r}"
    if not sound:
        yield "no fix is given"
    yield from (f"the advice does not build:\n{error}" for error in sound if error)


def test_errors_are_real_and_specific_and_fixes_build():
    # One test, so that parallel runs do not each compile everything.
    found = [
        f"{name}: {fault}" for name, outcome in compile_all().items() for fault in faults(name, **outcome)
    ]
    assert not found, "\n\n".join(found)
