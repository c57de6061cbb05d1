import pytest

from kcopilot.analysis.estimate import Launch, LibraryCall, Work, launch_ms, library_ms
from kcopilot.analysis.occupancy import resident_blocks
from kcopilot.analysis.roofline import with_peaks
from kcopilot.core.hardware import TARGETS

H100 = TARGETS["H100"]
BYTES = 2**30


def copy(blocks=2**17, sectors=1, **resources):
    share = BYTES // blocks
    work = Work(loaded_bytes=share // 2, stored_bytes=share // 2, sector_bytes=sectors * share)
    fields = {"threads": 128, "registers": 32, "spill_bytes": 0, "shared_bytes": 0} | resources
    return launch_ms(Launch(name="copy", blocks=blocks, tensor_bytes=BYTES, work=work, **fields), H100)


def test_a_good_copy_is_estimated_just_above_the_roofline():
    assert 1.0 < copy() / (BYTES / H100.bandwidth_gbs / 1e6) < 1.25


def test_a_small_window_costs_little_more_than_a_copy_and_a_large_one_more():
    def pool(taps):
        share = BYTES // 2**18
        loaded = taps * share // 2
        work = Work(loaded_bytes=loaded, stored_bytes=share // 2, sector_bytes=loaded + share // 2)
        resources = {"threads": 128, "registers": 40, "spill_bytes": 0, "shared_bytes": 0}
        return launch_ms(Launch(name="pool", blocks=2**18, tensor_bytes=BYTES, work=work, **resources), H100)

    assert copy() < pool(9) < 1.5 * copy() < pool(49)


def test_a_convolution_pays_for_the_passes_that_change_its_layout():
    def call(name):
        return library_ms(LibraryCall(name=name, bytes=BYTES, flops=BYTES, arithmetic="tf32"), H100)

    assert call("convolution") == pytest.approx(3 * call("mm"), rel=0.02)


@pytest.mark.parametrize("fault", [{"blocks": 8}, {"blocks": 2**23}, {"sectors": 8}, {"spill_bytes": 512}])
def test_known_faults_are_estimated_slower(fault):
    assert copy(**fault) > 2 * copy()


@pytest.mark.parametrize(
    ("resources", "expected"),
    [
        ((128, 46, 0), (10, "registers")),
        ((256, 16, 0), (8, "warps")),
        ((32, 16, 0), (32, "blocks")),
        ((128, 32, 96 * 1024), (2, "shared memory")),
    ],
)
def test_occupancy_names_its_limit(resources, expected):
    assert resident_blocks(*resources, H100) == expected


def test_peaks_of_a_real_card_follow_from_its_clock_and_stay_unknown_for_a_new_architecture():
    bare = H100.model_copy(update={"tflops": {}})
    assert with_peaks(bare).tflops["fp32"] == pytest.approx(67, rel=0.01)
    assert with_peaks(bare.model_copy(update={"arch": "990"})).tflops == {}
