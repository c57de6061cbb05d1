import json
from contextlib import closing

import pytest

from kcopilot.cli.app import execute
from kcopilot.core.session import SessionOptions
from kcopilot.core.task import Task
from kcopilot.store.database import open_database
from kcopilot.store.sessions import create_session


@pytest.fixture
def memory_command(tmp_path, capsys):
    def run(*arguments, status=0, db="memory.db"):
        assert execute(["memory", *map(str, arguments), "--db", str(tmp_path / db)]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in arguments else out

    return run


def test_a_note_is_added_steered_and_taken_back(memory_command):
    note = memory_command("add", "--title", "t[BLOCK] [/x]", "--text", "x[i]\x1b[2J", "--json")["id"]
    assert memory_command("pin", note, "--json")["override"] == "pinned"
    first = memory_command("list", "--json")[0]
    assert first["id"] == note and first.keys() >= {"kind", "title", "status", "override", "tokens", "ledger"}
    shown = memory_command("show", note)
    assert shown.startswith("t[BLOCK] [/x]\n") and shown.endswith("x[i]\n")
    assert "evicted everywhere" in memory_command("evict", note)
    assert memory_command("undo", "--json") == {"undone": f"evict {note}"}
    assert "pinned" in memory_command("list", "--kind", "note")


def test_a_pin_that_cannot_fit_is_refused_with_the_shortfall(memory_command, tmp_path, monkeypatch):
    note = memory_command("add", "--title", "Long", "--text", "word " * 900, "--json")["id"]
    with closing(open_database(tmp_path / "memory.db")) as db:
        options = SessionOptions(proposer="external", why="", steps=1, budget=1000)
        session = create_session(db, Task(name="task", source=""), options)
    assert "192 tokens short, with 942 needed and 750 left" in memory_command(
        "pin", note, "--session", session, status=2
    )
    monkeypatch.setenv("KCOPILOT_BUDGET", "1400")
    assert "tokens short" in memory_command("pin", note, "tune-warps", status=2)
    assert not any(entry["override"] for entry in memory_command("list", "--json"))
    memory_command("pin", note)


def test_documents_travel_to_a_teammate_as_proposals(memory_command, tmp_path):
    (tmp_path / "guide.md").write_text("# Tiles\nKeep them square.")
    added = memory_command("add", tmp_path / "guide.md", "--json")
    assert "not an export" in memory_command("export", tmp_path / "guide.md", status=2)
    (tmp_path / "team.yaml").write_text(memory_command("export"))
    assert memory_command("import", tmp_path / "team.yaml", "--json", db="other.db")["added"] == 1
    [proposal] = memory_command("list", "--status", "proposed", "--json", db="other.db")
    assert proposal["id"] == added["id"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pin", "tune-warp"], "Did you mean tune-warps?"),
        (["evict", "tune-warps", "--session", "9"], "no session 9"),
        (["add", "--title", "Alone"], "--title and --text"),
        (["add", "--title", " ", "--text", "Text"], "needs a title"),
        (["add", "missing.md"], "no file or folder"),
        (["import", "missing.yaml"], "does not exist"),
    ],
)
def test_mistakes_get_their_cause(memory_command, arguments, cause):
    assert cause in memory_command(*arguments, status=2)
