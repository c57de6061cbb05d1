import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcopilot.memory.gates import check_gate, validate_condition

FACTS = {"registers": 96, "spill_bytes": 0, "masks": True, "uses_dot": False, "language": "triton"}


def holds(condition):
    return check_gate([condition], [], FACTS).allowed


@pytest.mark.parametrize(
    "condition",
    [
        "masks", "not uses_dot", "registers", "not spill_bytes", "masks == true", "uses_dot != True",
        "registers >= 96", "registers<=96", "registers > -1.5", "registers < 1e3", "registers == 96.0",
        "language == triton", "language != cuda", "language == 'triton'", 'language == "triton"',
        "uses_dot or registers > 64", "dram_pct > 80 or masks", "  not \t uses_dot\n",
    ],
)  # fmt: skip
def test_conditions_that_hold(condition):
    validate_condition(condition)
    assert holds(condition)


@pytest.mark.parametrize(
    "condition",
    [
        "uses_dot",
        "not masks",
        "registers > 96",
        "registers != 96",
        "language == cuda",
        "uses_dot or spill_bytes",
    ],
)
def test_conditions_that_do_not(condition):
    validate_condition(condition)
    assert not holds(condition)


@pytest.mark.parametrize("condition", ["dram_pct", "not dram_pct", "dram_pct < 80", "dram_pct != 80"])
def test_an_unknown_fact_neither_opens_a_gate_nor_vetoes(condition):
    assert not holds(condition)
    assert check_gate([], [condition], FACTS).allowed


def test_a_word_never_compares_with_a_number():
    assert not any(map(holds, ["language > 3", "language != 3", "registers != many"]))


def test_the_audit_quotes_every_condition():
    result = check_gate(
        ["uses_dot", "masks", "registers>100"], ["spill_bytes > 0", "language == triton"], FACTS
    )
    assert (result.passed, result.failed) == (["masks"], ["uses_dot", "registers>100"])
    assert result.vetoes == ["language == triton"]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("", "Cannot read"),
        ("masks and uses_dot", "list two conditions"),
        ("masks or", "Cannot read"),
        ("not registers > 3", "Cannot read"),
        ("1 < registers < 3", "Cannot read"),
        ("registers = 3", "Cannot read"),
        ("registers > threads", "needs a number"),
        ("registers == threads", "a flag or a number"),
        ("regsiters > 3", "Did you mean `registers`"),
        ("language", "is a word"),
        ("language == rust", "one of: triton, cuda"),
        ("masks or " * 99 + "masks", "at most 400"),
        (True, "is text"),
    ],
)
def test_a_slip_is_explained(condition, message):
    with pytest.raises(ValueError, match=message):
        validate_condition(condition)


def test_code_is_never_run_and_shuts_the_gate(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    assert not check_gate([code], [], FACTS).allowed
    assert not check_gate([], [code], FACTS).allowed
    assert not list(tmp_path.iterdir())


_PIECES = st.sampled_from([*FACTS, "not", "or", "==", "<", ">=", "1", "1e999", "true", "'", "(", "٣"])


@given(st.text() | st.lists(_PIECES, max_size=7).map(" ".join))
def test_any_text_gets_a_verdict(condition):
    result = check_gate([condition], [condition], FACTS)
    assert result.passed + result.failed == [condition]
    assert not result.allowed
