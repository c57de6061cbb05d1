"""Choosing among the ways to apply a skill."""

import math
import sqlite3
from contextlib import closing

import pytest
from sqlite_utils import Database

from kcopilot.core.evaluation import KernelProfile, Profile
from kcopilot.core.memory import Offer
from kcopilot.memory.memory import Memory
from kcopilot.memory.sharing import export_file, import_file, shareable_gains
from kcopilot.store.database import APPLICATION_ID, open_database
from kcopilot.store.migrations import MIGRATIONS
from tests.memory.helpers import add_skills, situation, step, timed

HERE, LATER = situation(), situation(session=2)


def offer(way, share=1.0):
    return Offer(skill="tune-warps", way=way, share=share)


MORE, FEWER = offer("more-warps reduction each=16"), offer("fewer-warps reduction each=16")


def teach(memory, *trials, where=HERE):
    for attempt, (taken, gain) in enumerate(trials, 2):
        memory.learn(step(where, attempt, taken.skill, gain, offer=taken))


def best(memory, *offers, where=LATER):
    return next(choice for choice in memory.choose_skills(where, offers) if choice.offer)


def test_without_trials_the_first_way_is_taken_on_the_kernel_with_most_time(skilled):
    assert best(skilled, MORE, FEWER).offer == MORE
    assert best(skilled, offer(MORE.way, 0.1), FEWER).offer == FEWER


@pytest.mark.parametrize("where", [HERE, LATER])
def test_one_way_pays_where_another_of_the_same_skill_does_not(skilled, where):
    teach(skilled, (MORE, 0.7), (FEWER, 1.2))
    assert best(skilled, MORE, FEWER, where=where).offer == FEWER
    assert best(skilled, MORE, where=where).predicted_gain < 1 < best(skilled, FEWER).predicted_gain


def test_trials_count_most_for_kernels_like_theirs(skilled):
    narrow, wide = offer("more-warps product columns=16"), offer("more-warps product columns=128 long")
    teach(skilled, (narrow, 1.3), (wide, 0.75))
    assert best(skilled, wide).predicted_gain < best(skilled, narrow).predicted_gain


def test_a_gain_is_kept_as_that_of_the_kernel_that_changed(skilled):
    teach(skilled, (offer(MORE.way, 0.2), 1 / 0.9))
    [tally] = skilled.store.learning.ways()
    assert math.exp(tally.log_gain) == pytest.approx(2)
    assert best(skilled, MORE).predicted_gain > 1.5
    assert 1 < best(skilled, offer(MORE.way, 0.02)).predicted_gain < 1.01


def test_a_gain_beyond_the_kernels_share_is_taken_for_a_large_one(skilled):
    teach(skilled, (offer(MORE.way, 0.05), 1.5))
    assert 1 < best(skilled, MORE).predicted_gain <= 8


def test_estimates_say_nothing_to_a_session_that_measures(skilled):
    teach(skilled, (MORE, 0.7), (FEWER, 1.2), where=situation(source="estimated"))
    assert best(skilled, MORE, FEWER).offer == MORE


def test_an_offers_share_comes_from_the_parents_profile():
    kernels = [
        KernelProfile(name=name, own=True, launches=1, time_ms=ms) for name, ms in (("a", 3), ("b", 1))
    ]
    profile = Profile(source="measured", kernels=kernels, bandwidth_gbs=1)
    parent = timed(HERE, 2).model_copy(update={"profile": profile})
    shares = [Offer(skill="s", kernels=names).at(parent).share for names in (["b"], ["a", "b"], ["c"], [])]
    assert shares == [0.25, 1, 1, 1]


def test_ways_travel_with_an_export_and_count_once_approved(skilled, tmp_path):
    teach(skilled, (MORE, 0.7), (FEWER, 1.2))
    export_file([], tmp_path / "gains.yaml", shareable_gains(skilled.store))
    with closing(open_database(tmp_path / "other.db")) as db:
        add_skills(other := Memory(db))
        [gains] = import_file(other.store, tmp_path / "gains.yaml").added
        assert best(other, MORE, FEWER).offer == MORE
        other.act("approve", gains)
        assert best(other, MORE, FEWER).offer == FEWER


def test_steps_that_were_stored_without_ways_still_open(tmp_path):
    with closing(Database(sqlite3.connect(tmp_path / "old.db", isolation_level=None))) as old:
        for migrate in MIGRATIONS[:3]:
            migrate(old)
        old.executescript(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 3")
        row = dict.fromkeys(
            ["task", "source", "gpu", "toolchain", "state", "idea", "verdict", "message"], "x"
        )
        old["replay_buffer"].insert(row | {"session": 1, "attempt": 2, "gain": 1.5, "reward": 0.3})
    with closing(open_database(tmp_path / "old.db")) as db:
        [stored] = Memory(db).store.learning.steps_of(1)
    assert (stored.gain, stored.way, stored.share) == (1.5, "", 1)
