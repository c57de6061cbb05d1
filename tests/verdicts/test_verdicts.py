"""Every case of cases.json gets its verdict: on the GPU where there is one, and without it."""

import json

import pytest

from tests.evaluation.helpers import BOTH_MACHINES, VERDICTS, OneWorker, verdict_task

CASES = json.loads((VERDICTS / "cases.json").read_text())


@pytest.fixture(scope="module")
def worker():
    with OneWorker() as shared:
        yield shared


@pytest.mark.parametrize(
    "case",
    [pytest.param(case, id=case["name"], marks=pytest.mark.xdist_group(case["task"])) for case in CASES],
)
@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_verdict(worker, machine, case):
    expected = case["verdict"] if machine == "gpu" else case.get("without_gpu", case["verdict"])
    options = {"timeout": 8} if expected == "timeout" else {}
    evaluator = worker.on(verdict_task(case["task"]), machine, **options)
    [path] = (VERDICTS / "candidates").glob(f"{case['name']}.*")

    evaluation = evaluator.evaluate(path.read_text())

    assert evaluation.verdict == expected, f"{evaluation.message}\n{evaluation.log}"
    assert case.get("says", "") in evaluation.message
    assert (evaluation.timing is not None) == evaluation.verdict.matches_reference
    if evaluation.timing:
        assert evaluation.timing.source == ("measured" if machine == "gpu" else "estimated")
        assert evaluation.profile.kernels
        if expected == "correct":
            assert any(kernel.own and kernel.registers for kernel in evaluation.profile.kernels)
