import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcopilot.proposers.replies import Proposal, read_proposal, write_proposal

FILE = "import torch\n\n\nclass ModelNew(torch.nn.Module):\n    pass\n"


def test_reads_the_plan_and_the_code():
    text = f"Idea: fuse both\nSkill: tune-warps\nGain: 1.3\nUsed: a-note, b.c\n\n```python\n{FILE}```\nDone."
    assert read_proposal(text) == Proposal(
        source=FILE, idea="fuse both", skill="tune-warps", gain=1.3, used=["a-note", "b.c"]
    )


def test_reads_a_plan_dressed_in_markdown():
    text = f"**Idea:** fuse\n- **Skill**: `Tune-Warps` (best)\nGain: about 25%\nUsed: [a].\n~~~\n{FILE}~~~"
    assert read_proposal(text) == Proposal(
        source=FILE, idea="fuse", skill="tune-warps", gain=1.25, used=["a"]
    )


def test_a_bare_file_is_a_candidate_with_its_plan_in_comments():
    source = f"# Idea: by hand\n{FILE}    skill: int = 3\n"
    assert read_proposal(source) == Proposal(source=source, idea="by hand")


@pytest.mark.parametrize("source", [f'"""\n```\nexample\n```\n"""\n{FILE}', f"{FILE}def broken(:\n"])
def test_a_bare_file_may_hold_fences_or_be_broken(source):
    assert read_proposal(source).source == source


def test_of_several_blocks_the_last_whole_candidate_wins():
    text = f"```python\n{FILE}# draft\n```\nBetter:\n```python\n{FILE}```\nRun:\n```sh\npython x.py\n```"
    assert read_proposal(text).source == FILE


@pytest.mark.parametrize(
    "text", ["", "I would write class ModelNew.", "```python\nx = 1\n```", f"Idea: cut\n```python\n{FILE}"]
)
def test_no_whole_candidate(text):
    assert read_proposal(text) is None


@pytest.mark.parametrize(
    ("text", "gain"),
    [
        ("10-20%", 1.1),
        ("10 to 20 percent", 1.1),
        ("-5%", 0.95),
        ("1.2-1.5x", 1.2),
        (".9x", 0.9),
        ("1.3x, from 41% of peak", 1.3),
    ],
)
def test_a_gain_may_be_a_range_or_a_loss(text, gain):
    assert read_proposal(f"Gain: {text}\n```\n{FILE}```").gain == pytest.approx(gain)


@pytest.mark.parametrize("gain", ["0", "much", "9" * 400])
def test_a_senseless_gain_is_no_prediction(gain):
    assert read_proposal(f"Gain: {gain}\n```\n{FILE}```").gain is None


@given(st.text(alphabet="`~ \nab#"))
def test_any_source_survives_being_written_and_read(noise):
    source = f'TEXT = """{noise}"""\n{FILE}'
    assert read_proposal(write_proposal(Proposal(source=source, idea="x", skill="y"))).source == source
