import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kcopilot.worker.compare import Comparison
from kcopilot.worker.intervals import Rounds, timing_of
from kcopilot.worker.tolerance import Tolerance, output_scale, relative_tolerance

TOLERANCE = Tolerance(atol=2e-5, rtol=2e-5)
EXPECTED = torch.arange(1.0, 4001.0).reshape(40, 100) / 4000


def compared(actual, expected=EXPECTED, chunk=1024, tolerance=TOLERANCE):
    comparison = Comparison(expected.shape, tolerance)
    for start in range(0, expected.numel(), chunk):
        comparison.add(
            actual.flatten()[start : start + chunk], expected.flatten()[start : start + chunk], start
        )
    return comparison


def spoiled(index, value):
    actual = EXPECTED.clone()
    actual[index] = value
    return actual


@given(
    st.sets(st.integers(0, 3999), max_size=20),
    st.integers(50, 5000),
    st.sampled_from([math.nan, math.inf, -1.0]),
)
def test_every_wrong_element_is_counted_whatever_the_chunks(places, chunk, value):
    actual = EXPECTED.flatten().clone()
    actual[list(places)] = value
    assert compared(actual, chunk=chunk).wrong == len(places)


@pytest.mark.parametrize(
    ("rows", "error", "doubt", "may_be_rounding"),
    [
        (3, 0.25, 3, True),
        (3, 0.25, 1, False),
        (3, 0.5, 3, False),
        (5, 0.25, 3, False),
        (3, math.nan, 3, False),
        (0, 0.25, 3, False),
    ],
)
def test_only_few_and_moderate_differences_are_in_doubt(rows, error, doubt, may_be_rounding):
    actual = spoiled(slice(rows), EXPECTED[:rows] + error)
    assert compared(actual, tolerance=Tolerance(0.1, 0.1, doubt)).may_be_rounding == may_be_rounding


@pytest.mark.parametrize(
    ("actual", "pattern"),
    [
        (spoiled(slice(39, 40), 0.0), "Only the last 100 elements"),
        (spoiled((slice(None), slice(64, None)), math.nan), "within [:, 64:100] of shape [40, 100]"),
        (spoiled((3, 7), 9.0), "The worst is at [3, 7]: 9 where 0.077 is expected"),
        (EXPECTED * 2, "Each is 2 times"),
        (EXPECTED.half().float(), "lower precision"),
    ],
)
def test_a_difference_is_explained(actual, pattern):
    assert pattern in compared(actual).explain()


def test_infinities_and_nans_must_stand_where_the_reference_has_them():
    expected = torch.tensor([math.inf, -math.inf, math.nan, 1.0])
    assert compared(expected.clone(), expected).wrong == 0
    assert compared(torch.tensor([1e38, math.inf, 0.0, 1.0]), expected).wrong == 3


def test_integers_are_exact_beyond_what_a_float_holds():
    expected = torch.tensor([2**60, 5])
    assert compared(expected + torch.tensor([1, 0]), expected, tolerance=Tolerance()).wrong == 1


def test_the_documented_formula():
    assert relative_tolerance(torch.float32, 1e-7, tf32=False, reduced=False) == 2e-5
    assert relative_tolerance(torch.float32, 1e-5, tf32=False, reduced=False) == 16e-5
    assert relative_tolerance(torch.float32, 1e-7, tf32=True, reduced=False) == 3e-3
    assert relative_tolerance(torch.bfloat16, 1e-2, tf32=False, reduced=True) == 4e-2


def test_a_mask_filler_does_not_set_the_scale():
    assert output_scale(torch.tensor([2.0, -2.0, -1e9, -1e9, -math.inf])) == 2.0


def test_infinities_are_called_that():
    assert "All of them are inf." in compared(EXPECTED * torch.inf).explain()


def rounds(eager, candidate, seed=0):
    return Rounds({"candidate": candidate.tolist(), "eager": eager.tolist()}, 0, seed)


def test_the_interval_holds_the_true_speedup_about_as_often_as_it_claims():
    noise = 1 + 0.02 * torch.randn(100, 2, 30, generator=torch.Generator().manual_seed(0))
    intervals = [timing_of([rounds(1.5 * eager, candidate)], [1])["interval"] for eager, candidate in noise]
    assert sum(low <= 1.5 <= high for low, high in intervals) >= 90
    assert max(high - low for low, high in intervals) < 0.1


def test_so_does_that_of_a_weighted_mix_which_is_a_ratio_of_total_times():
    noise = 1 + 0.05 * torch.randn(100, 4, 20, generator=torch.Generator().manual_seed(0))
    timings = [timing_of([rounds(4 * a, b), rounds(3 * c, 3 * d, seed=1)], [3, 1]) for a, b, c, d in noise]
    truth = (3 * 4 + 3) / (3 * 1 + 3)
    assert 90 <= sum(timing["interval"][0] <= truth <= timing["interval"][1] for timing in timings) < 100
    assert all(abs(timing["candidate_ms"] - 1.5) < 0.1 and timing["calls"] == 40 for timing in timings)
