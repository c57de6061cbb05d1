from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcopilot.analysis.conditions import parse
from kcopilot.analysis.diagnosis import FACTS, STATES, diagnose
from kcopilot.analysis.roofline import peak_tflops, share_of_floor
from kcopilot.analysis.signatures import INFERRED, OBSERVED, RELATED_BY_STALL
from kcopilot.analysis.vocabulary import WORDS
from kcopilot.core.evaluation import Counters, Evaluation, KernelProfile, Profile, Verdict
from kcopilot.core.facts import Diagnosis
from kcopilot.memory.gates import validate_condition
from tests.analysis.situations import SITUATIONS, diagnosis_of
from tests.analysis.workloads import H100, counters, evaluation, kernel, task
from tests.knowledge.skill_files import candidate

SOURCE = candidate("fuse-pointwise", "peel-edges", "tensor-core-dot")


def diagnosed(name, *kernels, gpu=H100, **options):
    return diagnose(task(name), gpu, SOURCE, evaluation(task(name), *kernels, **options))


@pytest.mark.parametrize("title", SITUATIONS)
def test_each_situation_gets_its_state(title):
    assert diagnosis_of(title).state == diagnosis_of(title).facts["state"] == SITUATIONS[title].state


def test_every_state_and_every_fact_really_occurs():
    assert {situation.state for situation in SITUATIONS.values()} == set(STATES)
    facts = [item for title in SITUATIONS for item in diagnosis_of(title).facts.items()]
    assert {name for name, _ in facts} == set(FACTS)
    for name, value in facts:
        assert isinstance(value, str) == (name in WORDS)
        assert not WORDS.get(name) or value in WORDS[name]


@pytest.mark.parametrize("signature", OBSERVED + INFERRED, ids=lambda signature: signature.state)
def test_a_reason_quotes_only_facts_that_its_conditions_prove_known(signature):
    assert signature.state in STATES
    known = {"launches"}
    for condition in signature.conditions:
        validate_condition(condition)
        if len(facts := {clause.fact for clause in parse(condition)}) == 1:
            known |= facts
    assert {name for _, name, _, _ in Formatter().parse(signature.reason) if name} <= known


def test_counters_overrule_a_guess():
    assert diagnosed("swish", kernel("bias_silu", 2)).state == "memory_latency"
    counted = diagnosed("swish", kernel("bias_silu", 2, counters=counters(dram=50, sm=90)))
    assert counted.state == "instruction_mix"
    assert "90%" in counted.summary


def test_a_summary_says_what_it_rests_on():
    fast = kernel("bias_silu", 1.1)
    assert "estimates, not measurements" in diagnosed("swish", fast, source="estimated").summary
    assert "without counters" in diagnosed("swish", fast).summary
    counted = diagnosed("swish", kernel("bias_silu", 1.1, counters=counters(dram=91))).summary
    assert counted == "Memory bandwidth is the limit: bias_silu keeps DRAM at 91% of its peak."


@pytest.mark.parametrize(
    ("times", "state", "trait", "registers"),
    [
        ((3, 1), "register_limited", "low_parallelism", 255),
        ((1, 3), "low_parallelism", "register_limited", 32),
    ],
)
def test_kernels_vote_with_their_time(times, state, trait, registers):
    spilling = kernel("bias_silu", times[0], registers=255, spill_bytes=400)
    found = diagnosed("softmax", spilling, kernel("row_abs_sums", times[1], blocks=4))
    assert (found.state, found.traits, found.facts["registers"]) == (state, [trait], registers)
    assert [(each.state, each.share) for each in found.kernels] == [
        (state, pytest.approx(0.75)),
        (trait, pytest.approx(0.25)),
    ]


def test_a_small_kernel_does_not_colour_the_diagnosis():
    found = diagnosed("total", kernel("row_abs_sums", 1.1), kernel("bias_silu", 0.03, blocks=1))
    assert (found.state, found.traits) == ("bandwidth_saturated", [])


def test_gates_see_the_kernel_that_can_be_edited():
    found = diagnosis_of("a library product at its peak")
    assert "cutlass" in found.summary
    assert found.facts["own"] and not found.facts["product"] and found.facts["library_pct"] > 90


@pytest.mark.parametrize("name", ["addmm", "Kernel2", "nvjet_hsh_128x256_64x4", "gemv2T_kernel_val"])
def test_a_library_product_is_rated_even_when_it_is_not_the_slowest(name):
    found = diagnosed("decode", kernel("bias_silu", 2), kernel(name, 1.1, own=False))
    assert [each.state for each in found.kernels] == ["wasted_work", "bandwidth_saturated"]


def test_a_tiny_task_is_bound_by_its_launch_not_its_grid():
    assert diagnosed("tiny", kernel("bias_silu", 200, blocks=4)).state == "api_overhead"


def test_low_occupancy_is_no_fault_in_a_tensor_core_kernel():
    tight = {"registers": 200, "occupancy_pct": 12, "occupancy_limit": "registers"}
    assert diagnosed("half linear", kernel("matmul_relu", 2, **tight)).state == "mixed_memory_compute"
    assert diagnosed("swish", kernel("bias_silu", 2, **tight)).state == "register_limited"


def test_like_profiles_that_match_nothing_found_the_same_state():
    first = diagnosed("swish", kernel("bias_silu", 3, counters=counters(barrier=0.3, not_selected=0.4)))
    second = diagnosed(
        "softmax", kernel("row_abs_sums", 5, counters=counters(dram=18, barrier=0.7, wait=0.1))
    )
    assert first.state == second.state == "stalled_on_barrier"
    assert first.related == "mixed_latency_occupancy"
    assert set(RELATED_BY_STALL.values()) <= set(STATES)


def test_a_card_with_unknown_peaks_is_not_guessed_at():
    unrated = H100.model_copy(update={"bandwidth_gbs": None, "tflops": {}})
    found = diagnosed("swish", kernel("bias_silu", 2), gpu=unrated)
    assert (found.state, found.related) == ("unexplained_own_streaming", "memory_latency")
    assert "bandwidth_pct" not in found.facts


def test_a_failed_candidate_has_code_facts_but_no_bottleneck():
    found = diagnose(task("swish"), H100, SOURCE, Evaluation(verdict=Verdict.BUILD_ERROR, message="no"))
    assert (found.state, found.facts["uses_dot"], found.facts["timed"]) == ("no_kernel_yet", True, False)


_PERCENT = st.none() | st.floats(0, 100) | st.just(float("nan"))
_COUNT = st.none() | st.integers(0, 10**6)
_KERNELS = st.builds(
    KernelProfile,
    name=st.sampled_from(["bias_silu", "matmul_relu", "sgemm", "Memcpy HtoD", "{braces}" * 20, ""]),
    own=st.booleans(),
    launches=st.integers(0, 50),
    time_ms=st.floats(0, 100),
    blocks=_COUNT,
    threads=_COUNT,
    registers=_COUNT,
    spill_bytes=_COUNT,
    occupancy_pct=_PERCENT,
    counters=st.none() | st.builds(Counters, dram_pct=_PERCENT, sm_pct=_PERCENT, l1_pct=_PERCENT),
)


@given(st.sampled_from(["swish", "linear"]), st.lists(_KERNELS, max_size=4))
def test_any_profile_gets_a_diagnosis_that_can_be_stored(name, kernels):
    profile = Profile(source="measured", kernels=kernels, bandwidth_gbs=0)
    found = diagnose(
        task(name), H100, SOURCE, Evaluation(verdict=Verdict.CORRECT, message="", profile=profile)
    )
    assert (found.state in STATES) == (found.related is None)
    assert sum(each.share for each in found.kernels) == pytest.approx(1, abs=0.011)
    assert Diagnosis.model_validate_json(found.model_dump_json()) == found


@pytest.mark.parametrize(("share_of_roofline", "compute_pct"), [(0.5, 50), (40, None)])
def test_a_split_product_is_set_against_the_rooflines_peak(share_of_roofline, compute_pct):
    spec = task("linear")
    slowdown = H100.tflops["fp32"] / peak_tflops(spec, H100) / share_of_roofline
    measured = evaluation(spec, kernel("linear", slowdown))
    facts = diagnose(spec, H100, candidate("split-precision"), measured).facts
    assert facts.get("compute_pct") == pytest.approx(compute_pct)


@pytest.mark.parametrize(
    ("call_ms", "bandwidth_pct", "share"),
    [(2.0, 5, 0.5), (0.2, 50, 0.5), (0.1, 100, 1.0), (0.01, 1000, None)],
)
def test_a_call_is_set_against_the_first_bound_that_it_does_not_beat(call_ms, bandwidth_pct, share):
    profile = Profile(
        source="measured", kernels=[], bandwidth_gbs=1, bandwidth_pct=bandwidth_pct, roofline_ms=1
    )
    assert share_of_floor(profile, call_ms) == share
