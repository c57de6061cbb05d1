import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kcopilot.core.errors import UserError
from kcopilot.core.resources import config_folder
from tests.memory.helpers import EVIDENCE, add, decision, render, situation

NOISY_ERROR = """Traceback (most recent call last):
  File "/home/ann/shared/memory/broadcast/kernel.py", line 31, in forward
    blend[grid](x, y, num_warps=4)
CompilationError: at 9:8:
def blend(x_ptr, mask_ptr, BLOCK: tl.constexpr):
    # broadcast the mask over rows to save shared memory
    total = tl.dot(tl.load(x_ptr, mask=mask, other=0.0), weights)
    for step in range(7):
    ^
{}"""


def for_error(memory, error, **fields):
    return memory.pack(situation(error=error, **fields), "repairer", EVIDENCE, 4000, render)


@pytest.mark.parametrize(
    "message",
    [
        "AssertionError('Loop-carried variable total has initial type fp32 but is re-assigned to fp16')",
        "the type of `acc`, a variable carried by the loop, has changed",
    ],
)
def test_the_message_outweighs_paths_and_quoted_source(memory, message):
    memory.sync()
    assert for_error(memory, NOISY_ERROR.format(message)).included[0] == "triton-loop-carried-type"


def test_numbers_and_quotes_in_a_message_may_differ_from_the_note(memory):
    add(memory, "axis", "Pad it.", errors=["Shape element 0 must be a `power` of 2"])
    add(memory, "decoy", "Shape element must be a power.")
    packed = for_error(memory, "ValueError: shape element 3 must be a 'power' of 2")
    assert packed.included[0] == "axis" and "the error says" in decision(packed, "axis").reason


def test_unapproved_lookalikes_do_not_crowd_out_the_approved_note(memory):
    add(memory, "approved", "Pad it.", errors=["must be a power of 2"])
    for number in range(100):
        add(memory, f"pending-{number}", "Pad it.", status="proposed", errors=["must be a power of 2"])
    assert for_error(memory, "range must be a power of 2").included == ["approved"]


def test_common_words_find_the_one_entry_that_has_them_all(memory):
    words = ["swizzle", "barrier", "fragment", "epilogue", "cluster"]
    add(memory, "needle", " ".join(words))
    for number in range(300):
        add(memory, f"straw-{number}", f"{words[number % 5]} {words[number // 5 % 5]} filler")
    assert for_error(memory, " ".join(words)).decisions[0].id == "needle"


def test_identifiers_are_searched_whole_and_by_part(memory):
    add(memory, "first", "Call tl.dot with num_warps=8, at the café.")
    add(memory, "second", "A dot. With tl, num and warps apart.")
    for query in ("tl.dot", "num_warps", "CAFE", "firs"):
        assert [entry.id for entry in memory.entries(query=query)] == ["first"]
    assert len(memory.entries(query="warp")) == 2


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(['"', "*", "NEAR(", " OR ", "a:b", "^", "\0", "\ud800", "%", "_"]) | st.text())
)
def test_any_text_is_a_safe_query(memory, pieces):
    add(memory, "note", "Some words.")
    assert len(memory.entries(query="".join(pieces))) <= 1
    assert for_error(memory, "".join(pieces)).tokens > 0


def test_docstrings_are_loaded_once_and_those_of_another_toolchain_go_stale(memory):
    old, new = situation(triton="3.6.0").machine.toolchain, situation(triton="3.8.0").machine.toolchain
    memory.index_docstrings(old, lambda: {"tl.gather": "tl.gather(src, index)"})
    memory.index_docstrings(new, lambda: {"tl.gather": "tl.gather(src, index, axis)"})
    memory.index_docstrings(new, lambda: pytest.fail("indexed already"))
    assert {entry.scope.toolchain: entry.stale for entry in memory.entries()} == {old: True, new: False}
    packed = for_error(memory, "tl.gather() missing an argument: axis", triton="3.8.0")
    assert [memory.get(name).scope.toolchain for name in packed.included] == [new]


def test_a_users_knowledge_file_overrides_the_shipped_one_and_keeps_its_pin(memory, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    memory.sync()
    memory.act("pin", "tune-warps")
    revision = memory.revision()
    memory.sync()
    assert memory.revision() == revision

    path = config_folder() / "knowledge" / "skills" / "tune-warps.md"
    path.parent.mkdir(parents=True)
    path.write_text("---\r\ntitle: Mine\r\n---\r\nAlways eight.", encoding="utf-16")
    memory.sync()
    entry = memory.get("tune-warps")
    assert (entry.text, entry.override) == ("Always eight.", "pinned")

    path.write_text("---\ntitle: Mine\ngate: [regsters > 1]\n---\nText.")
    with pytest.raises(UserError, match=r"tune-warps\.md.*registers"):
        memory.sync()
