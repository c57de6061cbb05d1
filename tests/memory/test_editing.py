import pytest

from kcopilot.core.errors import UserError
from kcopilot.memory.catalogue import Report, new_entry, replace_collection


def read_source(memory, *texts):
    entries = [new_entry("warps", "skill", "Warps", text, origin="knowledge") for text in texts]
    replace_collection(memory.store, "knowledge", entries, Report())


def test_an_edit_keeps_its_pin_is_searchable_and_outlasts_a_new_reading(memory):
    read_source(memory, "Try eight.")
    memory.act("pin", "warps", session=1)
    edited = memory.edit("warps", "Warps here", "Never more than sixteen.", session=1)
    assert (edited.id, edited.override) == ("warps", "pinned")
    read_source(memory, "Try four.")
    assert [entry.title for entry in memory.entries(query="sixteen")] == ["Warps here"]


def test_edits_are_undone_one_by_one_and_the_source_then_rules_again(memory):
    read_source(memory, "Try eight.")
    for text in ("First.", "Second.", "Second."):
        memory.edit("warps", "Warps", text)
    assert [(memory.undo(), memory.get("warps").text) for _ in range(3)] == [
        ("edit warps", "First."),
        ("edit warps", "Try eight."),
        (None, "Try eight."),
    ]
    read_source(memory, "Try four.")
    assert memory.get("warps").text == "Try four."
    read_source(memory)
    assert memory.entries() == []


def test_an_empty_edit_is_refused(memory):
    read_source(memory, "Try eight.")
    with pytest.raises(UserError, match="needs a title and a text"):
        memory.edit("warps", "Warps", " ")
