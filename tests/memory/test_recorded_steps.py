"""Learning across tasks, on two sessions of the built-in proposer that were measured on an H100."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from kcopilot.core.hardware import TARGETS
from kcopilot.core.memory import Step
from kcopilot.memory.trained import in_force
from tests.memory.helpers import choice, ranking

DATA = Path(__file__).parent / "data"
LEARN = """
import json, pathlib, sys
from kcopilot.core.memory import Step
from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database

memory = Memory(open_database(pathlib.Path(sys.argv[1])))
for step in json.loads(pathlib.Path(sys.argv[2]).read_text()):
    memory.learn(Step(**step))
"""


@pytest.fixture
def causal():
    """Where the causal softmax session stood after its first kernel, and the skills that it then tried."""
    _, *steps = (Step(**step) for step in json.loads((DATA / "h100-causal_softmax.json").read_text()))
    return steps[0].situation.model_copy(update={"session": 2}), {step.skill for step in steps}


def learn_softmax_in_another_process(db_path):
    subprocess.run([sys.executable, "-c", LEARN, db_path, DATA / "h100-softmax.json"], check=True)


def untrained(memory):
    memory.sync()
    memory.act_on_all("evict", [entry.id for entry in in_force(memory.store, None)])


def on(where, **machine):
    return where.model_copy(update={"machine": where.machine.model_copy(update=machine)})


def test_one_task_changes_the_first_choice_on_another_without_any_approval(memory, db_path, causal):
    where, on_offer = causal
    untrained(memory)
    assert next(skill for skill in ranking(memory, where) if skill in on_offer) == "rows-per-program"

    learn_softmax_in_another_process(db_path)  # There, rows-per-program twice gained nothing.

    assert next(skill for skill in ranking(memory, where) if skill in on_offer) == "drop-masks"


def test_it_is_a_weaker_prior_on_another_gpu_and_none_for_estimates(memory, db_path, causal):
    where, _ = causal
    untrained(memory)
    prior = choice(memory, where, "rows-per-program").predicted_gain

    learn_softmax_in_another_process(db_path)

    here, elsewhere, estimated = (
        choice(memory, place, "rows-per-program")
        for place in (where, on(where, gpu=TARGETS["A100"]), on(where, source="estimated"))
    )
    assert here.predicted_gain < elsewhere.predicted_gain < prior
    assert "on other GPUs" in elsewhere.reason
    assert estimated.predicted_gain == prior
