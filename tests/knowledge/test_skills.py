import json
import os
import re
import subprocess
import sys

import pytest

from kcopilot.analysis.vocabulary import CLASSES, FACTS, STATES
from kcopilot.memory.gates import check_gate, validate_condition
from tests.analysis.situations import SITUATIONS, diagnosis_of
from tests.knowledge.skill_files import ROOT, SKILLS

every_skill = pytest.mark.parametrize("name", SKILLS)


def gate(name, diagnosis):
    header = SKILLS[name].header
    return check_gate(header["gate"], header["vetoes"], diagnosis.facts)


@every_skill
def test_a_skill_is_complete_and_names_only_what_is_known(name):
    header, body = SKILLS[name].header, SKILLS[name].body
    assert list(header) == ["title", "languages", "class", "states", "gate", "vetoes", "moves", "gain"]
    assert header["class"] in CLASSES
    assert header["states"] and set(header["states"]) <= set(STATES)
    assert {"python": "triton", "cuda": "cuda"}[SKILLS[name].fence] in header["languages"]
    assert header["gate"] and header["moves"] and header["gain"] > 1
    for condition in header["gate"] + header["vetoes"]:
        validate_condition(condition)
    for move in header["moves"]:
        assert re.sub(" (up|down)$", "", move) in FACTS
    assert len(body) < 1700, "a skill has to earn its tokens"


def test_every_class_and_state_has_skills():
    headers = [skill.header for skill in SKILLS.values()]
    assert len(headers) >= 40
    assert {header["class"] for header in headers} == set(CLASSES)
    assert {state for header in headers for state in header["states"]} == set(STATES)


@every_skill
def test_a_gate_opens_where_the_skill_is_meant_and_shuts_elsewhere(name):
    meant = [title for title, situation in SITUATIONS.items() if name in situation.skills.split()]
    assert meant, "add a situation that calls for this skill"
    for title in meant:
        result = gate(name, diagnosis_of(title))
        assert result.allowed, (title, result)
        assert diagnosis_of(title).state in SKILLS[name].header["states"]
    assert not all(gate(name, diagnosis_of(title)).allowed for title in SITUATIONS)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("tensor-core-dot", "fresh fp32 layer"),  # TF32 would be wrong there.
        ("split-precision", "fresh fp16 layer"),
        ("sum-before-product", "fresh fp32 layer"),  # An activation lies between.
        ("implicit-gemm-conv", "fresh depthwise convolution"),  # No channels are summed.
        ("channels-last", "fresh depthwise convolution"),
        ("implicit-gemm-conv", "two fresh depthwise convolutions"),
        ("channels-last", "two fresh depthwise convolutions"),
        ("shared-memory-tiling", "scalar CUDA loads"),  # Nothing is reused.
        ("fuse-pointwise", "streaming at the roofline"),
        ("cheaper-transcendentals", "streaming at the roofline"),
        ("split-reduction", "short rows, one to a program"),
        ("cap-registers", "a spilling window"),
        ("cuda-graphs", "a scalar read back"),
        ("tune-warps", "fresh pointwise chain"),
    ],
)
def test_a_harmful_or_pointless_move_is_refused(name, title):
    assert not gate(name, diagnosis_of(title)).allowed


def test_a_product_that_is_far_ahead_of_eager_is_not_handed_back():
    slow = diagnosis_of("a plain tiled product")
    fast = slow.model_copy(update={"facts": slow.facts | {"over_eager": 4.3}})
    assert slow.facts["over_eager"] == 2
    assert gate("library-product", slow).allowed and not gate("library-product", fast).allowed


def test_estimates_shut_only_the_skills_that_need_a_gpu():
    shut = {
        name
        for title, situation in SITUATIONS.items()
        for name in situation.skills.split()
        if not gate(name, diagnosis_of(title, "estimated")).allowed
    }
    assert shut == {"autotune", "cuda-graphs"}


def test_the_manual_lists_every_skill_state_and_fact():
    manual = (ROOT / "docs/skills.md").read_text()
    assert [name for name in SKILLS if f"`{name}`" not in manual] == []
    assert [
        name for name, meaning in (STATES | FACTS).items() if f"| `{name}` | {meaning}" not in manual
    ] == []


def problems_in(mode):
    pytest.importorskip("triton")
    done = subprocess.run(
        [sys.executable, "-m", "tests.knowledge.run_skill_examples", mode],
        cwd=ROOT,
        env=os.environ | {"TRITON_INTERPRET": str(int(mode == "interpret"))},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_every_example_compiles_for_sm_90():
    assert problems_in("compile") == dict.fromkeys(SKILLS)


def test_every_python_example_matches_pytorch_in_the_interpreter():
    assert problems_in("interpret") == {
        name: None for name, skill in SKILLS.items() if skill.fence == "python"
    }


@pytest.mark.gpu
def test_every_example_matches_pytorch_on_the_gpu():
    assert problems_in("gpu") == dict.fromkeys(SKILLS)
