"""The sessions that ship to be replayed."""

import gzip
import re
from contextlib import closing

import pytest

from kcopilot.agent import History
from kcopilot.agent.replay import Replay, open_session_file, recordings
from kcopilot.core.evaluation import Verdict
from kcopilot.core.session import CRITICS
from kcopilot.store.sessions import SessionStore


def history_of(name, tmp_path):
    database = tmp_path / "replays.db"
    session = open_session_file(database, recordings()[name])
    with Replay(database, session) as past:
        assert "judged" in past.moments()[-1].label
    with closing(SessionStore.open(database, session)) as store:
        return History.load(store)


@pytest.mark.parametrize("name", recordings())
def test_a_recording_says_who_wrote_it_and_where_it_was_measured(name, tmp_path):
    history = history_of(name, tmp_path)
    timing, note = history.best.timing, history.session.options.why
    assert timing.source == "measured" and timing.gpu in note and "Model-written" in note
    assert not re.search(rb"/(tmp|home|root|usr|work)/", gzip.decompress(recordings()[name].read_bytes()))


def test_one_has_a_failure_and_its_repair(tmp_path):
    history = history_of("lenet-repair", tmp_path)
    assert history.attempt(history.best.repairs).verdict == Verdict.WRONG


def test_one_has_a_review_by_the_critics(tmp_path):
    assert {call.plan.role for call in history_of("conv-groupnorm", tmp_path).calls} >= set(CRITICS)
