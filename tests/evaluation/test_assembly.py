"""The machine code of a candidate's kernels."""

import pytest

from kcopilot.core.errors import UserError
from kcopilot.worker import builder
from tests.evaluation.helpers import BOTH_MACHINES, open_evaluator, verdict_candidate, verdict_task


@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_triton_and_nvrtc_kernels_have_ptx_and_sass(machine):
    with open_evaluator(verdict_task("leaky_relu"), machine) as evaluator:
        for candidate in ("ok_odd_sizes", "ok_nvrtc"):
            [kernel] = evaluator.assembly(verdict_candidate(candidate))
            assert f".entry {kernel.name}(" in kernel.ptx and "st.global" in kernel.ptx
            assert "STG.E" in kernel.sass
        with pytest.raises(UserError, match="does not define ModelNew"):
            evaluator.assembly("")


def test_a_long_listing_is_cut_at_a_line_and_says_so(monkeypatch):
    monkeypatch.setattr(builder, "LISTING_LIMIT", 10)
    assert builder._capped("one\ntwo\nthree\nfour\n") == "one\ntwo\n// 2 more lines were cut.\n"
