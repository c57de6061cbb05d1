"""Loading, shrinking and calibrating tasks, in this process."""

import pytest
import torch

from kcopilot.worker.calibration import Calibration
from kcopilot.worker.describe import describe, outline
from kcopilot.worker.protocol import TaskError
from kcopilot.worker.reference import Reference
from kcopilot.worker.small_sizes import excess, further_sizes, main_sizes
from kcopilot.worker.tasks import Task
from kcopilot.worker.trials import OWN, Trial
from tests.worker.helpers import CPU, task

pytestmark = pytest.mark.usefixtures("as_in_a_worker")


def calibrated(source):
    reference = Reference(source, CPU)
    return Calibration(reference, reference, outline(source), None, None)


def test_set_overrides_a_name_and_what_is_derived_from_it():
    source = task(
        "x", "torch.rand(rows, width)", constants="rows, base = 4, 8\nwidth = 2 * base", sizes={"base": 3}
    )
    assert describe(outline(source))["inputs"][0]["shape"] == [4, 6]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (task("x", constants="rows = 4", sizes={"row": 1}), "no top-level name row"),
        (task("x @ x"), "on line 10 while Model.forward ran"),
        (task("3"), "returns no tensor"),
        (task("x", constants="import no_such_package"), "Install no_such_package"),
        (task("x", constants="raise SystemExit"), "while it was imported"),
    ],
)
def test_a_bad_task_is_refused_with_its_cause(source, cause):
    with pytest.raises(TaskError, match=cause):
        outline(source)


def test_sizes_that_must_agree_shrink_together_and_odd_ones_stay_odd():
    small = main_sizes(outline(task("x @ y", "torch.rand(30001, 8192), torch.rand(8192, 20000)")))
    (rows, depth), (also_depth, _) = (tensor.shape for tensor in small.inputs)
    assert excess(small) <= 1
    assert depth == also_depth and rows % 2 == 1


def test_sizes_that_differ_still_differ_when_shrunk():
    [small] = main_sizes(outline(task("x + 1", "torch.rand(16, 64, 512, 1024)"))).inputs
    assert len(set(small.shape)) == 4


def test_a_tall_and_a_wide_version_make_up_for_what_the_main_sizes_lack():
    full = outline(task("x.softmax(-1)", "torch.rand(1024, 512, 4096)"))
    tall, wide = (sketch.inputs[0].shape for sketch in further_sizes(full, main_sizes(full)))
    assert tall[0] > 256 and wide[-1] == 4096
    small = outline(task("x.softmax(-1)"))
    assert further_sizes(small, main_sizes(small)) == []


def test_a_task_that_names_cuda_opens_without_it():
    source = task("x + torch.ones(64, device='cuda')", "torch.rand(8, 64).cuda()")
    assert OWN in calibrated(source).tolerances


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (task("x * 2 if x.sum().item() > 0 else x"), "reads the values"),
        (
            task("self.layer(x)[0]", "torch.rand(4, 512, 16)", "nn.LSTM(16, 32, batch_first=True)"),
            "recurrent",
        ),
    ],
)
def test_a_task_that_cannot_be_traced_opens_without_a_graph(source, why):
    spec = describe(outline(source))
    assert spec["graph"] is None and why in spec["notes"][0]
    assert spec["outputs"][0]["shape"] in ([8, 64], [4, 512, 32])


def test_signs_keep_zeros_symmetry_masks_and_labels():
    inputs = (
        "(a := torch.rand(64, 64).triu(1)) + a.T, (torch.rand(64) > 0.5).float(), torch.randint(9, (64,))"
    )
    loaded = Task(task("x", inputs), CPU)
    own, signed = OWN.draw(loaded, 1), Trial(signed=True, scale=8).draw(loaded, 1)
    assert torch.equal(signed[0].abs(), 8 * own[0]) and torch.equal(signed[0], signed[0].T)
    assert 0.4 < (signed[0] < 0).float().mean() < 0.6
    assert torch.equal(signed[1], own[1]) and torch.equal(signed[2], own[2])


def test_trials_on_which_the_reference_is_not_finite_are_replaced():
    assert set(calibrated(task("x.sqrt()")).tolerances) == {OWN, Trial(False, 128), Trial(False, 1 / 16)}
    assert Trial(True, 8) in calibrated(task("x.exp()")).tolerances


def test_tolerance_follows_the_scale_of_the_output_and_the_error_of_the_reference():
    [tiny], [cancelling] = (calibrated(task(f)).tolerances[OWN] for f in ("x * 1e-6", "(x + 1000) - 1000"))
    assert tiny.atol == pytest.approx(2e-5 * 1e-6 * 3**-0.5, rel=0.05)
    assert cancelling.rtol > 10 * tiny.rtol


def test_without_a_gpu_the_tolerance_allows_for_the_tf32_that_a_convolution_would_use():
    layer = "nn.Sequential(nn.Conv2d(8, 8, 3), nn.BatchNorm2d(8))"
    calibration = calibrated(task("self.layer(x)", "torch.rand(4, 8, 16, 16) + 4", layer))
    assert calibration.well_conditioned and 0.01 < calibration.tolerances[OWN][0].rtol < 0.1


def test_doubt_about_a_sensitive_reference_is_gauged_at_full_size():
    def sized(n):
        return task("(self.layer(x) * x.shape[2] ** 3).sin()", f"torch.rand(8, 8, {n})", "nn.Conv1d(8, 8, 3)")

    small, full = sized(64), sized(1024)
    calibration = Calibration(Reference(full, CPU), Reference(small, CPU), outline(full), None, None)
    [at_full], [at_small] = calibration.tolerances[OWN], calibrated(small).tolerances[OWN]
    assert at_full.rtol == at_small.rtol == 0.1
    assert at_full.doubt > 5 * at_small.doubt > 5


def test_a_degenerate_reference_is_named():
    assert "degenerate" in calibrated(task("x - x")).notes[0]
    assert calibrated(task("x + x")).notes == []
