"""Several GPUs, through NVML's real binding and a stand-in for the driver's library."""

import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from kcopilot.core.site import SiteOptions
from kcopilot.evaluation.monitor import GpuMonitor
from kcopilot.evaluation.sites import find_sites
from tests.sites.helpers import eventually, make_python

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    source = Path(__file__).with_name("nvml.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "libnvidia-ml.so.1", source], check=True)
    return folder


@pytest.fixture
def box(driver, stand_in, fake_ssh, tmp_path, monkeypatch):
    """Its Python has no NVML binding of its own."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(driver))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return {"remote": "box", "python": str(make_python(tmp_path / "env", {}))}


def given_to_the_worker(site):
    with closing(site.connect()) as connected:
        return connected.request("evaluate")["environment"].get("CUDA_VISIBLE_DEVICES")


@pytest.mark.parametrize(
    ("visible", "device", "expected"),
    [
        (None, None, {"box GPU 0": "GPU-0", "box GPU 1": "GPU-1", "box GPU 2": "GPU-2"}),
        (None, "2, cuda:0,2", {"box GPU 2": "GPU-2", "box GPU 0": "GPU-0"}),
        ("2,GPU-0", "1", {"box GPU 1": "GPU-0"}),
        ("1,7,0", None, {"box": "1,7,0"}),
        ("", None, {"box": ""}),
    ],
)
def test_each_visible_gpu_gets_a_site(box, monkeypatch, visible, device, expected):
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    sites = find_sites(SiteOptions(**box, device=device))
    assert {site.name: given_to_the_worker(site) for site in sites} == expected
    assert {site.has_gpu for site in sites} == {visible != ""}


def test_the_live_state_is_that_of_the_sessions_site(box):
    where = SiteOptions(**box, device="2")
    monitor = GpuMonitor(where)
    with closing(find_sites(where)[0].connect()) as connected:
        connected.request("evaluate")
        [(name, state)] = eventually(monitor.read).items()
    assert (name, state.temperature_c, state.power_w) == ("box GPU 2", 42, None)
    assert state.throttling == ["heat", "power cap"]
    assert monitor.read() == {}
