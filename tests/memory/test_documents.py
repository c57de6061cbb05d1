import os

import pytest

from kcopilot.core.errors import UserError
from kcopilot.memory import ingest as ingestion
from kcopilot.memory.documents import PASSAGE_TOKENS, passages
from kcopilot.memory.ingest import ingest
from kcopilot.memory.memory import Memory
from kcopilot.memory.sharing import export_file, import_file, shareable
from kcopilot.memory.tokens import estimate_tokens
from kcopilot.store.database import open_database
from tests.memory.helpers import EVIDENCE, add, render, situation, step

GUIDE = "# Tiles\n\nKeep the café's tiles square.\n\n```python\n# no heading\n```\n\n## Warps\n\nUse eight.\n"


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    [
        ("markdown", GUIDE, {"Tiles": "# no heading", "Warps": "Use eight."}),
        (
            "text",
            "=====\nTiles\n=====\n\nSquare.\n\nWarps\n~~~~~\nEight.",
            {"Tiles": "Square.", "Warps": "Eight."},
        ),
        (
            "html",
            "<nav>Menu</nav><![odd]><h1>Tiles<a>¶</a></h1><script>x()</script>"
            "<p>a &lt;\n b<pre>if x:\n  y</pre>",
            {"Tiles": "a < b\n\n```\nif x:\n  y\n```"},
        ),
        ("python", "import os\n\n@jit\ndef f(x):\n    return x\n", {"f": "@jit\ndef f(x)"}),
        (
            "cuda",
            "/* Copyright A */\nnamespace n {\n// Adds.\n__global__ void add() {}\n}",
            {"add": "// Adds."},
        ),
    ],
)
def test_each_format_is_cut_at_its_own_seams(form, text, expected):
    found = {passage.heading: passage.text for passage in passages(text, form)}
    assert found.keys() == expected.keys()
    assert all(part in found[heading] for heading, part in expected.items())


def test_long_code_comes_in_labelled_parts_that_lose_no_line():
    lines = [f"    value_{number} = {number}" for number in range(600)]
    parts = passages("\n".join(["def long():", *lines]), "python")
    assert len(parts) == parts[0].parts > 1
    assert all(
        estimate_tokens(part.text) < PASSAGE_TOKENS + 20 and part.text.count("```") == 2 for part in parts
    )
    assert [line for part in parts for line in part.text.split("\n") if "value_" in line] == lines


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "latin-1"])
def test_files_as_people_save_them(memory, tmp_path, encoding):
    path = tmp_path / "mes idées [1].MD"
    path.write_bytes(GUIDE.replace("\n", "\r\n").encode(encoding))
    entry = memory.get(ingest(memory.store, path).added[0])
    assert entry.title == "mes idées [1].MD: Tiles" and entry.text.startswith(
        "Keep the café's tiles square.\n\n"
    )


def test_adding_again_updates_and_keeps_pins_and_ledgers(memory, tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "guide.md").write_text(GUIDE)
    (folder / "old.txt").write_text("Soon gone.")
    tiles, warps, old = ingest(memory.store, folder).added
    memory.act("pin", warps)
    memory.mark_shown(memory.pack(situation(), "planner", EVIDENCE, 2000, render))

    (folder / "guide.md").write_text("# New\n\nFirst.\n\n" + GUIDE.replace("eight", "four"))
    (folder / "old.txt").unlink()
    (folder / "binary.txt").write_bytes(b"\x89PNG\0\0\1\2\3")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.md")
    report = ingest(memory.store, folder)
    assert (report.unchanged, report.updated, report.retired) == ([tiles], [warps], [old])
    assert len(report.added) == 1 and "binary.txt is not text" in report.skipped[0]
    entry = memory.get(warps)
    assert (entry.text, entry.override, entry.ledger.shown) == ("Use four.", "pinned", 1)
    assert memory.entries(query="gone") == [] and memory.get(old).stale


def test_a_folder_past_the_limit_is_refused_before_anything_is_added(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(ingestion, "MAX_FILES", 2)
    for number in range(3):
        (tmp_path / f"{number}.md").write_text(GUIDE)
    with pytest.raises(UserError, match="too many files"):
        ingest(memory.store, tmp_path)
    assert memory.entries() == []


def test_an_export_arrives_whole_as_proposals_and_overwrites_nothing(skilled, tmp_path):
    skilled.learn(step(situation(), 2, "drop-masks", 1.5), auto_approve=True)
    skilled.remember_winner(step(situation(), 2, "drop-masks", 1.5), auto_approve=True)
    skilled.add_note("no: 1", "- x[i]: 'é'\n  indented")
    skilled.add_note("Private", "For one session.", session=1)
    path, sent = tmp_path / "team.yaml", shareable(skilled.store)
    export_file(sent, path)
    assert len(sent) == 3 and "    def rows(x, y):\n" in path.read_text()

    other = Memory(open_database(tmp_path / "other.db"))
    own = add(other, sent[1].id, "My own kernel.", kind="kernel")
    received = [other.get(name) for name in import_file(other.store, path).added]
    assert [(e.status, e.text, e.data) for e in received] == [("proposed", e.text, e.data) for e in sent]
    assert other.get(own.id).text == own.text
    other.act("reject", received[0].id)
    assert len(import_file(other.store, path).unchanged) == 3
    assert other.get(received[0].id).status == "rejected"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("just words", "not written by"),
        ("kcopilot_memory: 2", "newer"),
        ("kcopilot_memory: 1\nentries: [", "not valid YAML at line"),
        ("a: &x [1]\nb: *x", "aliases"),
        ("[" * 5000, "nesting"),
        (
            "kcopilot_memory: 1\nentries: [{id: a, kind: doc, title: A, text: B}, {id: b}]",
            r"entries\.1\.kind",
        ),
    ],
    ids=range(6),
)
def test_a_faulty_import_names_its_cause_and_adds_nothing(memory, tmp_path, text, cause):
    (tmp_path / "team.yaml").write_text(text)
    with pytest.raises(UserError, match=cause):
        import_file(memory.store, tmp_path / "team.yaml")
    assert memory.entries() == []
