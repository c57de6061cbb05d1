"""Gains that travel: through an export, and in `knowledge/gains/`."""

from contextlib import closing

import pytest

from kcopilot.core.errors import UserError
from kcopilot.memory.memory import Memory
from kcopilot.memory.sharing import export_file, import_file, shareable, shareable_gains
from kcopilot.store.database import open_database
from tests.memory.helpers import EVIDENCE, PRIORS, add_skills, choice, ranking, render, situation, step

HERE = situation()


@pytest.fixture
def exported(skilled, tmp_path):
    for attempt in range(2, 42):
        skilled.learn(step(HERE, attempt, "drop-masks", 1.5))
    export_file([], tmp_path / "h100.yaml", shareable_gains(skilled.store))
    return tmp_path / "h100.yaml"


@pytest.fixture
def other(tmp_path):
    with closing(open_database(tmp_path / "other.db")) as db:
        yield Memory(db)


def test_imported_gains_count_once_approved_and_only_for_their_time_source(exported, other):
    add_skills(other)
    [gains] = import_file(other.store, exported).added
    assert "40 trials on 1 task, measured on H100 with torch 2.11, triton 3.6" in other.get(gains).text
    assert (other.get(gains).data["trained_on"], ranking(other, HERE)) == (["softmax"], list(PRIORS))
    other.act("approve", gains)
    assert ranking(other, HERE)[0] == "drop-masks"
    assert ranking(other, situation(source="estimated")) == list(PRIORS)
    assert (
        gains not in other.pack(situation(task="trained gains"), "planner", EVIDENCE, 8000, render).included
    )
    other.act("evict", gains, session=1)
    assert (ranking(other, HERE), ranking(other, situation(session=2))[0]) == (list(PRIORS), "drop-masks")


def test_gains_are_not_counted_twice_however_they_travel(exported, skilled, other, tmp_path):
    assert not import_file(skilled.store, exported).added
    other.act_on_all("approve", import_file(other.store, exported).added)
    export_file(shareable(other.store), tmp_path / "again.yaml", shareable_gains(other.store))
    assert (tmp_path / "again.yaml").read_text() == exported.read_text()
    assert not import_file(other.store, tmp_path / "again.yaml").added


def test_gains_in_knowledge_are_a_prior_until_their_file_is_gone(exported, other, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    folder = tmp_path / "kcopilot/knowledge/gains"
    folder.mkdir(parents=True)
    other.sync()
    untrained = choice(other, HERE, "drop-masks").predicted_gain
    exported.rename(folder / "ours.yaml")
    other.sync()
    assert choice(other, HERE, "drop-masks").predicted_gain > untrained
    assert (other.get("gains-ours").status, shareable_gains(other.store)) == ("active", [])
    (folder / "ours.yaml").unlink()
    other.sync()
    assert choice(other, HERE, "drop-masks").predicted_gain == untrained


@pytest.mark.parametrize(
    "damage", [("trials: 40", "trials: 0"), ("wins: 40", "wins: 41"), ("16.2186", ".nan")]
)
def test_tallies_that_cannot_be_are_refused(exported, other, damage):
    exported.write_text(exported.read_text().replace(*damage))
    with pytest.raises(UserError, match="not valid"):
        import_file(other.store, exported)


def test_the_shipped_gains_name_their_origin_and_leave_every_fifth_problem_unseen(other):
    other.sync()
    shipped = other.get("gains-h100")
    assert shipped.status == "active" and "measured on NVIDIA H100" in shipped.text
    assert {int(name.partition("_")[0]) % 5 for name in shipped.data["trained_on"]} == {1, 2, 3, 4}
