"""Precision, tolerance, sizes and targets, through a real worker."""

import json

import pytest

from kcopilot.cli.app import execute
from tests.evaluation.helpers import BOTH_MACHINES, VERDICTS, open_evaluator, verdict_candidate, verdict_task
from tests.worker.helpers import task

HUGE = verdict_task("softmax_1k").replace("ROWS = 32", "ROWS = 2**19").replace("COLS = 1000", "COLS = 8000")
IN_PLACE = verdict_task("leaky_relu").replace(
    "F.leaky_relu(x, self.slope) * self.gain", "F.leaky_relu_(x, self.slope).mul_(self.gain)"
)


@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_tf32_is_right_once_it_is_allowed_for_the_baseline_too(machine):
    with open_evaluator(verdict_task("linear_gelu"), machine, precision="tf32") as evaluator:
        evaluation = evaluator.evaluate(verdict_candidate("bug_tf32_matmul"))
        assert evaluator.open()[1].arithmetic == "tf32"
    assert evaluation.verdict == "correct", evaluation.message
    assert evaluation.timing.precision == "tf32"


@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_bf16_arithmetic_is_judged_in_bf16(machine):
    in_bf16 = verdict_candidate("ok_odd_sizes").replace("x * slope) * gain", "x * 0.1) * 1.5")
    with open_evaluator(verdict_task("leaky_relu"), machine, precision="bf16") as evaluator:
        assert evaluator.open()[1].inputs[0].dtype == "bfloat16"
        assert evaluator.evaluate(in_bf16).verdict == "correct"
        assert evaluator.evaluate(in_bf16.replace("* 1.5", "* 1.6")).verdict == "wrong"


@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_inputs_must_change_as_the_reference_changes_them(machine):
    out_of_place = verdict_candidate("ok_odd_sizes")
    with open_evaluator(IN_PLACE, machine) as evaluator:
        assert "input 0" in evaluator.evaluate(out_of_place).message
        in_place = evaluator.evaluate(out_of_place.replace("torch.empty_like(x)", "x"))
    assert in_place.verdict == "correct", in_place.message


SENSITIVE = task("(x**16 * 3.3e6).sin()", "torch.rand(64, 64)").source


def variant(old, new):
    return SENSITIVE.replace("class Model", "class ModelNew").replace(old, new)


@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_rounding_that_a_sensitive_reference_magnifies_is_not_called_wrong(machine):
    with open_evaluator(SENSITIVE, machine) as evaluator:
        rounded = evaluator.evaluate(variant("3.3e6", "1.1e6 * 3"))
        faulty = [evaluator.evaluate(variant(".sin()", end)) for end in (".cos()", ".sin() / (x > 0.01)")]
    assert rounded.verdict == "unverified" and "rounding alone" in rounded.message
    assert rounded.timing is None
    assert [evaluation.verdict for evaluation in faulty] == ["wrong", "wrong"]


def test_a_tolerance_that_was_asked_for_leaves_no_doubt():
    with open_evaluator(SENSITIVE, atol=0.05, rtol=0.05) as evaluator:
        assert evaluator.evaluate(variant("3.3e6", "1.1e6 * 3")).verdict == "wrong"


def test_a_sixteen_gigabyte_task_is_checked_small_and_built_at_full_size():
    right = verdict_candidate("ok_guarded_import")
    with open_evaluator(HUGE, target="A100") as evaluator:
        machine, spec = evaluator.open()
        assert spec.inputs[0].shape == [2**19, 8000]
        [[rows, columns]] = spec.checked_shapes
        assert rows * columns <= 2**17

        evaluation = evaluator.evaluate(right)
        assert (evaluation.verdict, evaluation.checked_on) == ("correct", "interpreter")
        assert (evaluation.timing.source, evaluation.timing.gpu) == ("estimated", "A100")
        assert evaluation.timing.candidate_ms > spec.bytes_moved / machine.gpu.bandwidth_gbs / 1e6
        assert evaluation.profile.kernels[0].blocks == 2**19

        fixed_size = right.replace(
            "        rows, n_cols", "        assert len(x) == 2**19\n        rows, n_cols"
        )
        assert evaluator.evaluate(fixed_size).verdict == "unverified"
        first_rows_only = right.replace("tl.program_id(0) *", "tl.program_id(0) % 256 *")
        assert evaluator.evaluate(first_rows_only).verdict == "wrong"
        second_axis = right.replace("(rows,)", "(1, rows)").replace("program_id(0)", "program_id(1)")
        assert "65535" in evaluator.evaluate(second_axis).message
        assert "input_precision" in evaluator.docstrings()["tl.dot"]


@pytest.mark.parametrize("target", ["L40S", "B200", "MI300X"])
def test_other_targets_report_their_own_registers(target):
    with open_evaluator(verdict_task("leaky_relu"), target=target) as evaluator:
        [kernel] = evaluator.evaluate(verdict_candidate("ok_odd_sizes")).profile.kernels
    assert kernel.registers > 0
    assert kernel.threads == (256 if target == "MI300X" else 128)


def test_check_prints_the_promised_json_and_takes_overrides(capsys, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    files = [str(VERDICTS / "tasks/layernorm.py"), str(VERDICTS / "candidates/bug_fp16_inside.py")]
    status = execute(["check", *files, "--json", "--atol", "0.01", "--rtol", "0.01", "--set", "ROWS=3"])
    printed = json.loads(capsys.readouterr().out)
    assert (status, printed["verdict"], printed["checked_on"]) == (0, "correct", "interpreter")
    promised = {
        "source",
        "gpu",
        "precision",
        "candidate_ms",
        "eager_ms",
        "compile_ms",
        "speedup",
        "interval",
        "workloads",
    }
    assert promised <= set(printed["timing"])
    assert printed["timing"]["compile_ms"] is printed["timing"]["interval"] is None

    assert execute(["check", *files, "--set", "ROWS=3"]) == 1
    assert "of 1,536 elements differ" in capsys.readouterr().out
    assert execute(["check", files[0], "no-such-file.py"]) == 2
