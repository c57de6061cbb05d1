"""The experiment on a made-up world, in which one skill that is low in every order halves the time."""

import threading
from contextlib import closing

import pytest

from kcopilot.bench.experiment import trial as policies
from kcopilot.bench.experiment.replay import Effort, replay
from kcopilot.bench.experiment.summary import describe, summarise
from kcopilot.bench.experiment.survey import survey
from kcopilot.bench.experiment.table import Table
from kcopilot.bench.experiment.training import scratch, with_order
from kcopilot.bench.pool import Card
from kcopilot.bench.suite import find_problems
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import KernelProfile, Profile
from kcopilot.core.task import JudgeOptions
from kcopilot.memory.memory import Memory
from kcopilot.memory.trained import in_force
from kcopilot.store.database import open_database
from tests.bench.fakes import timed

PAYS = "cache-hints"


def world(request):
    if request.method != "evaluate":
        return None
    ms = 0.25 if "evict_" in request.source else 0.5
    kernel = KernelProfile(name="kernel", own=True, launches=1, time_ms=ms, blocks=32768, threads=128)
    profile = Profile(source="measured", kernels=[kernel], bandwidth_gbs=500, bandwidth_pct=15)
    return timed(ms).model_copy(update={"profile": profile})


@pytest.fixture
def card(farm):
    farm.answer = world
    return Card(farm.sites()[0], farm, threading.Event())


@pytest.fixture
def record(suite, card, tmp_path):
    def run(count, most=30):
        return [
            survey(p, tmp_path / "table", JudgeOptions(), card, most) for p in find_problems(suite)[:count]
        ]

    return run


def test_memory_trained_on_other_tasks_goes_straight_to_the_skill_that_pays(record):
    trial = policies.Trial(record(3), lambda number: number == 2, seeds=2, most=12)
    [table] = trial.tested
    summary = summarise(trial, {table.problem.name: trial.efforts(table)})
    counts = summary["tasks"]["level1/2_b"]
    offered = [child.draft.skill for child in table.root.children[0].children]
    assert counts[policies.OFF] == [2 + offered.index(PAYS)] * 2
    assert counts[policies.TRAINED] == counts[policies.FIXED] == [2, 2] < counts[policies.UNTRAINED]
    off = summary["with_headroom"][0]
    assert off["ratio_interval"] == pytest.approx([2 / off["evaluations"]] * 2) and not off["unrecorded"]
    assert "times measured on H100" in describe(summary)


def test_the_shipped_gains_reach_no_policy_though_they_have_seen_the_tasks():
    def sets_in_force(stock):
        with scratch(stock.content) as path, closing(open_database(path)) as db:
            memory = Memory(db)
            memory.sync()
            return [entry.id for entry in in_force(memory.store, None)]

    assert sets_in_force(policies.make_stock(trained=True)) == ["gains-h100"]
    assert sets_in_force(policies.make_stock(trained=False)) == []


def test_a_fixed_order_is_followed_whatever_the_session_sees(record):
    [table] = record(1)
    offered = [child.draft.skill for child in table.root.children[0].children]
    useless = next(skill for skill in offered if offered.count(skill) > 1)
    stock = with_order(policies.make_stock(trained=False).content, [useless, PAYS])
    assert replay(table, stock, 12, memory=True) == Effort(2 + offered.count(useless), True, 0)
    assert replay(table, stock, 2, memory=True) == Effort(3, False, 0)


def test_what_the_table_lacks_is_passed_over_or_measured(record, card, tmp_path):
    [table] = record(1, most=2)
    # A better time, from a draft that no policy reaches, keeps sessions going past the survey.
    table.add("elsewhere", timed(0.01))
    stock, before = with_order(policies.make_stock(trained=False).content, [PAYS]), table.recording
    assert replay(table, stock, 3, memory=True).unrecorded > 0 and table.recording == before
    with card.evaluator(table.task, JudgeOptions()) as live:
        replay(table, stock, 3, memory=True, live=live)
    assert replay(Table.load(table.problem, tmp_path / "table"), stock, 3, memory=True).unrecorded == 0


def test_a_survey_resumes_and_never_mixes_estimates_with_measurements(record, farm):
    def interrupt(request):
        if len(farm.asked("evaluate")) == 3:
            raise UserError("Interrupted.")
        return world(request)

    farm.answer = interrupt
    with pytest.raises(UserError, match="Interrupted"):
        record(1)
    farm.answer, farm.source = world, "estimated"
    with pytest.raises(UserError, match="measured, H100"):
        record(1)
    farm.source = "measured"
    [table] = record(1)
    assert len(farm.asked("evaluate")) == len(table.recording.evaluations) + 1


def test_a_finished_survey_goes_deeper_when_more_evaluations_are_allowed(record, farm):
    [shallow] = record(1, most=2)
    [deep] = record(1)
    assert deep.recording.surveyed[:-1] == shallow.recording.surveyed
    opened = len(farm.asked("open"))
    assert record(1)[0].recording == deep.recording and len(farm.asked("open")) == opened
