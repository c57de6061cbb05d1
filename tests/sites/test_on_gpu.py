"""What only real GPUs can show."""

import shutil
import subprocess

import pytest

from kcopilot.core.site import SiteOptions
from kcopilot.core.task import JudgeOptions, Task
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.monitor import GpuMonitor
from kcopilot.evaluation.sites import find_sites
from tests.evaluation.helpers import verdict_candidate, verdict_task
from tests.sites.helpers import eventually, make_python

pytestmark = pytest.mark.gpu

TASK, RIGHT = Task(name="task", source=verdict_task("leaky_relu")), verdict_candidate("ok_odd_sizes")


def test_the_doctor_finds_the_card_and_tries_the_tools(kcopilot):
    result = kcopilot("doctor", "--device", "0", "--json")
    found = {finding["check"]: finding for finding in result.json["findings"]}
    assert result.status == 0, result.out
    assert {found[name]["status"] for name in ("gpu", "driver", "compiler", "nvrtc")} == {"ok"}
    if shutil.which("ncu"):
        assert "counters" in found["ncu"]["detail"]  # Read or refused.


def test_a_box_with_no_binding_of_nvml_measures_and_is_watched(fake_ssh, tmp_path):
    python = make_python(tmp_path / "env")
    where = SiteOptions(remote="box", python=str(python), device="0")
    with Evaluator(TASK, JudgeOptions(), find_sites(where)[0]) as evaluator:
        evaluation = evaluator.evaluate(RIGHT)
        [state] = eventually(GpuMonitor(where).read, seconds=30).values()
    assert (evaluation.verdict, evaluation.timing.source) == ("correct", "measured")
    assert state.memory_used_bytes > 0


def test_each_site_runs_on_a_card_of_its_own():
    sites = find_sites(SiteOptions())[:2]
    if len(sites) < 2:
        pytest.skip("needs two GPUs")
    tell = "import torch\nraise ValueError(torch.cuda.get_device_properties(0).uuid)"
    cards = set()
    for site in sites:
        with Evaluator(TASK, JudgeOptions(), site) as evaluator:
            cards.add(evaluator.evaluate(tell).message.partition("ValueError: ")[2][:36])
    assert len(cards) == 2 and "" not in cards


def test_a_card_can_be_named_by_the_uuid_that_several_gpus_would_get(monkeypatch):
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", subprocess.check_output(query, text=True).split()[0])
    with Evaluator(TASK, JudgeOptions()) as evaluator:
        assert evaluator.evaluate(RIGHT).timing.source == "measured"
        assert list(GpuMonitor(SiteOptions()).read()) == ["this machine"]
