from pathlib import Path

import pytest

from kcopilot.analysis.ncu import add_counters, read_kernels, read_lines
from kcopilot.core.evaluation import KernelProfile, Profile
from tests.evaluation.helpers import verdict_candidate

DATA = Path(__file__).parent / "data"
RAW = (DATA / "ncu-raw-softmax-h100.csv").read_text()
PROFILE = Profile(
    source="measured",
    bandwidth_gbs=2800,
    kernels=[KernelProfile(name=name, own=True, launches=1, time_ms=0.1) for name in ("sm", "other")],
)


def test_the_raw_page_is_read_past_its_banner_units_and_thousands_separators():
    counters = read_kernels(RAW)["sm"]
    assert (counters.dram_pct, counters.sm_pct, counters.occupancy_pct) == (84.87, 23.6, 46.71)
    assert next(iter(counters.stalls)) == "long_scoreboard"
    assert counters.stalls["long_scoreboard"] == pytest.approx(23.18 / 28.87, abs=0.02)


def test_counters_go_to_the_kernel_of_that_name():
    profiled, other = add_counters(PROFILE, {"raw": RAW}, "").kernels
    assert profiled.counters.l2_hit_pct == 35.33
    assert other.counters is None


def test_triton_findings_land_on_the_lines_that_wait():
    source = verdict_candidate("ok_odd_sizes")
    [hottest, *_] = read_lines((DATA / "ncu-source-triton-h200.csv").read_text(), source)["leaky_scale"]
    assert "tl.store" in source.splitlines()[hottest.line - 1]
    assert hottest.finding == "waits for global memory"


def test_cuda_findings_are_moved_to_where_the_string_stands_in_the_file():
    source = verdict_candidate("ok_nvrtc")  # Profiled with threadIdx and blockIdx swapped.
    findings = read_lines((DATA / "ncu-source-cuda-h200.csv").read_text(), source)["leaky_scale"]
    scattered = [source.splitlines()[f.line - 1].strip() for f in findings if "8.0 times" in f.finding]
    assert sorted(line[:13] for line in scattered) == ["const float v", "y[i] = (v > 0"]


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        ("==ERROR== ERR_NVGPUCTRPERM - The user does not have permission", "may not read the GPU's counters"),
        ("ncu is not on the PATH", "not installed"),
        ("==WARNING== Note: clocks\n==ERROR== Failed to initialize the profiler.", "Failed to initialize"),
        ("", "no output"),
    ],
)
def test_a_missing_profile_says_why_once(log, reason):
    twice = add_counters(add_counters(PROFILE, {"failure": log}, ""), {"failure": log}, "")
    [note] = twice.notes
    assert reason in note
    assert twice.kernels == PROFILE.kernels


@pytest.mark.parametrize(
    ("code", "finding"),
    [
        ("total = tl.dot(a, b, total)", "waits for the tensor cores or their operands"),
        ("total = tl.sum(a)", "waits at a barrier"),
    ],
)
def test_a_barrier_in_a_product_is_a_wait_for_the_tensor_cores(code, finding):
    page = "File Path,kernel.py\nFunction Name,k\nLine No,Source,# Samples,stall_barrier\n2,code,90,80"
    [line] = read_lines(page, f"def k(a, b, total):\n    {code}")["k"]
    assert line.finding == finding
