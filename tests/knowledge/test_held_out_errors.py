"""From a broken kernel that the notes were not written from, through the real worker, to the right note."""

import json
from pathlib import Path

from kcopilot.core.memory import Evidence
from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database
from tests.evaluation.helpers import open_evaluator, verdict_task
from tests.memory.helpers import render, situation

HELD_OUT = Path(__file__).parent / "held_out"

# Lets every snippet run as a candidate of one task, so that one worker serves them all.
ON_ITS_OWN_INPUTS = """

Snippet = ModelNew


class ModelNew(torch.nn.Module):
    def forward(self, x):
        with torch.device("meta"):
            return Snippet()(*globals().get("get_inputs", lambda: [torch.rand(64, 1000)])())
"""


def test_the_right_note_is_in_the_top_three_for_nine_errors_in_ten(tmp_path):
    labels = json.loads((HELD_OUT / "labels.json").read_text())["notes"]
    memory = Memory(open_database(tmp_path / "memory.db"))
    memory.sync()
    missed = {}
    with open_evaluator(verdict_task("softmax_1k")) as evaluator:
        machine, _ = evaluator.open()
        memory.index_docstrings(machine.toolchain, evaluator.docstrings)
        for name, notes in labels.items():
            source = (HELD_OUT / f"{name}.py").read_text()
            evaluation = evaluator.evaluate(source + ON_ITS_OWN_INPUTS)
            assert evaluation.verdict in ("build_error", "crashed"), (name, evaluation.message)
            where = situation(
                error=evaluation.message, language="cuda" if "__global__" in source else "triton"
            )
            evidence = [
                Evidence(name="kernel", text=source),
                Evidence(name="errors", text=evaluation.log, form="log"),
            ]
            top = memory.pack(
                where.model_copy(update={"machine": machine}), "repairer", evidence, 16_000, render
            ).included[:3]
            if not set(top) & set(notes):
                missed[name] = evaluation.message, top
    print(f"{len(labels) - len(missed)} of {len(labels)} in the top three; missed: {missed}")
    assert len(labels) >= 30
    assert len(missed) <= len(labels) // 10, missed
