"""Looking back at a session, forking it, and moving it as a file."""

import gzip
import json

import pytest

from kcopilot.agent import Driver, View, list_sessions, reopen_session
from kcopilot.agent.replay import Replay, files, open_session_file, save_session
from kcopilot.core.errors import UserError
from tests.agent.helpers import Rig, candidate, launch, reply

REPLIES = [reply(candidate(0.5, "wrong")), reply(candidate(0.5)), reply(candidate(0.4, again="wrong"))]


def facts(history):
    calls = [(call.number, call.plan, call.state, call.reply) for call in history.calls]
    return calls, [attempt.model_copy(update={"call": 0}) for attempt in history.attempts]


def look(database, session):
    """Everything that a replay shows, without the ids that differ between databases."""
    with Replay(database, session) as past:
        seen = []
        for moment in past.moments():
            past.seek(moment)
            seen.append((moment.label, facts(past.history()), past.preview()))
        return seen


def seek(past, label):
    past.seek(next(moment for moment in past.moments() if moment.label == label))
    return past.history()


@pytest.fixture
def recorded(lab):
    """A measured session with a failure and its repair, and its history at each wait for a reply."""
    session = lab(Rig(source="measured"), proposer="external", seed=False, frugal=True, memory=False, steps=3)
    waits = [session.run()]
    return session, waits + [session.answer(text) for text in REPLIES]


def test_every_moment_is_as_it_was(recorded, db):
    session, waits = recorded
    with Replay(db, session.id) as past:
        assert past.history() == waits[-1]
        asked = [moment for moment in past.moments() if moment.label.endswith("asked")]
        assert [moment.label for moment in asked] == ["generator asked", "repairer asked", "optimiser asked"]
        for moment, then in reversed(list(zip(asked, waits, strict=False))):
            past.seek(moment)
            assert past.history() == then
            assert past.preview() == session.view.briefing(then.calls[-1].id)
            assert past.events()[-1].id == past.last_event() == moment.event
        assert seek(past, "#2 proposed").attempt(2).evaluation is None
        assert seek(past, "#2 judged: correct").best.evaluation.profile.kernels[0].counters is None
        assert seek(past, "#2 looked at again: correct").best.evaluation.profile.kernels[0].counters


def test_each_moment_has_a_prompt_and_the_limits_of_its_day(external, db):
    session = external(steps=1, budget=9000, memory=False)
    session.answer(launch())
    session.resume(steps=4, budget=8000)
    session.view.send("submit", 1, candidate(0.4))
    session.view.send("more_steps", 2)
    session.run()
    with Replay(db, session.id) as past:
        limits = []
        for moment in past.moments():
            past.seek(moment)
            assert past.preview().working_set
            limits.append((past.history().session.options.steps, past.history().session.options.budget))
    assert list(dict.fromkeys(limits)) == [(1, 9000), (5, 8000), (7, 8000)]


def test_a_session_that_moved_shows_each_machines_times_in_their_day(lab, db):
    session = lab(proposer="external", seed=False, memory=False)
    session.run()
    session.answer(REPLIES[1])
    session.rig.source = "measured"
    assert session.resume().best.timing.source == "measured"
    with Replay(db, session.id) as past:
        then = seek(past, "#1 judged: correct")
    assert (then.session.machine.source, then.best.timing.source) == ("estimated", "estimated")


def test_a_fork_goes_on_from_its_moment_and_leaves_the_original(recorded, db):
    session, waits = recorded
    doc = session.memory.entries(kind="doc")[0]
    session.memory.act("evict", doc.id, session=session.id)
    session.memory.add_note("Mine", "Rows are short.", session=session.id)
    with Replay(db, session.id) as past:
        then = seek(past, "repairer asked")
        fork = past.fork()
    with View(db, fork) as view:
        assert view.history().session.status == "paused"
        assert facts(view.history())[1] == facts(then)[1]
        assert view.memory.get(doc.id, fork).override == "evicted"
        assert [note.text for note in view.memory.entries(fork, kind="note")] == ["Rows are short."]
        reopen_session(db, fork)
        with Driver(db, fork, evaluator=session.rig) as driver:
            driver.wait()
        assert [call.plan.repairs for call in view.history().open_calls] == [1]
    assert session.view.history() == waits[-1]


def test_a_saved_session_opens_elsewhere_whole_and_once(recorded, db, tmp_path):
    session, _ = recorded
    path, elsewhere = tmp_path / "é 1.kcsession", tmp_path / "other.db"
    save_session(db, session.id, path, "Replies are model-written.")
    opened = open_session_file(elsewhere, path)
    assert look(elsewhere, opened)[:-1] == look(db, session.id)[:-1]
    assert look(elsewhere, opened)[-1][1:] == look(db, session.id)[-1][1:]
    assert open_session_file(elsewhere, path) == opened
    with View(elsewhere, opened) as view:
        assert view.history().session.options.why == "Replies are model-written."
    with pytest.raises(UserError, match="exists, and was left"):
        save_session(db, session.id, path)
    with pytest.raises(UserError, match="note holds bytes"):
        save_session(db, session.id, tmp_path / "other", "\udc80")


@pytest.fixture
def altered(recorded, db, tmp_path):
    """Saves the session, lets a function change its JSON, and opens the result."""

    def opened(change):
        path = tmp_path / "saved"
        save_session(db, recorded[0].id, path)
        values = json.loads(gzip.decompress(path.read_bytes()))
        change(values)
        path.write_bytes(gzip.compress(json.dumps(values).encode()))
        return open_session_file(db, path)

    return opened


def test_a_file_cannot_choose_where_a_key_goes_or_a_kernel_is_written(altered, db, monkeypatch):
    monkeypatch.setenv("KCOPILOT_CONFIRM", "1")

    def change(values):
        model = {
            "name": "m",
            "base_url": "http://127.0.0.1:9",
            "max_tokens": 9,
            "price": None,
            "max_cost": None,
        }
        session = values["timeline"]["session"]
        session["options"] |= {"proposer": "claude", "model": model, "out": "notes.txt"}
        session["task"]["path"] = "private/task.py"
        session["status"] = "running"

    with Replay(db, altered(change)) as past, View(db, past.fork()) as fork:
        for session, proposer in ((past.history().session, "external"), (fork.history().session, "builtin")):
            options = session.options
            assert (options.proposer, options.model, options.out) == (proposer, None, None)
            assert (session.status, session.task.path) == ("paused", None)
        assert fork.history().session.options.confirm


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda values: values.update(version=99), "newer kcopilot"),
        (lambda values: values.pop("timeline"), "damaged"),
        (lambda values: values["briefings"].clear(), "damaged"),
        (lambda values: values["timeline"]["results"].clear(), "damaged"),
        (lambda values: values["timeline"]["results"][0]["attempts"][1].update(parent=2), "damaged"),
        (lambda values: [event.update(data={}) for event in values["timeline"]["events"]], "damaged"),
        (lambda values: values["timeline"]["events"][-1]["data"].update(before=3), "damaged"),
        (lambda values: values["timeline"]["events"][-1]["data"].update(was={"out": "x"}), "damaged"),
        (lambda values: values["timeline"]["calls"][0].update(cost_usd=-100), "damaged"),
    ],
)
def test_a_damaged_file_is_refused_and_adds_nothing(altered, db, change, message):
    with pytest.raises(UserError, match=message):
        altered(change)
    assert len(list_sessions(db)) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"class Model: ...", "not a saved session"),
        (gzip.compress(b"{}")[:-6], "cut short"),
        (gzip.compress(b"[1]"), "not a saved session"),
        (gzip.compress(bytes(2**21)), "unpacks to over 1 MiB"),
    ],
    ids=["python", "cut", "other JSON", "huge"],
)
def test_another_kind_of_file_is_refused(db, tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(UserError, match=message):
        open_session_file(db, tmp_path / "file")
