import pytest
import torch
import torch.nn.functional as F

from kcopilot.analysis.graph_features import task_facts
from kcopilot.analysis.vocabulary import GRAPH_FACTS
from kcopilot.core.hardware import TARGETS
from tests.analysis.workloads import H100, describe, task


def facts_of(function, *shapes, **options):
    return task_facts(describe(function, *shapes, **options), H100)


@pytest.mark.parametrize(
    ("name", "structure", "flags"),
    [
        ("swish", "streaming", ""),
        ("transpose", "streaming", "has_transpose"),
        ("softmax", "reduction", "has_softmax"),
        ("layer norm", "reduction", "has_variance"),
        ("channel norm", "reduction", "strided_reduction"),
        ("scan", "reduction", "has_scan"),
        ("loss", "reduction", "has_softmax has_gather"),
        ("pool", "reuse", "has_pooling pooled_pointwise"),
        ("linear", "reuse", "has_epilogue"),  # Its transposed weight is no transpose to speak of.
        ("summed linear", "reuse", "has_epilogue affine_epilogue summed_product"),
        ("branches", "reuse", "has_epilogue has_concat sibling_products"),
        ("attention", "reuse", "has_epilogue has_softmax has_attention constant_mask"),
    ],
)
def test_patterns_in_traced_graphs(name, structure, flags):
    facts = task_facts(task(name), H100)
    assert facts["structure"] == structure
    assert {fact for fact in GRAPH_FACTS if facts.get(fact) is True} == set(flags.split())


@pytest.mark.parametrize(
    ("function", "length", "strided"),
    [
        (lambda x: x.sum(), 8 * 6 * 10, False),
        (lambda x: x.amax((0, 1)), 8 * 6, True),
        (lambda x: x.transpose(1, 2).sum(1), 10, False),
        (lambda x: x.argmax(-2), 6, True),
        (lambda x: x.var(2), 10, False),
        (lambda x: x.logsumexp(0), 8, True),
        (lambda x: F.group_norm(x, 2), 3 * 10, False),
        (lambda x: F.batch_norm(x, None, None, training=True), 8 * 10, False),
        (lambda x: F.batch_norm(x.flatten(1), None, None, training=True), 8, True),
    ],
)
def test_row_length_and_direction(function, length, strided):
    facts = facts_of(function, (8, 6, 10))
    assert (facts["longest_row"], facts["strided_reduction"]) == (length, strided)
    assert facts["rows_per_sm"] == pytest.approx(8 * 6 * 10 / length / H100.processors)


@pytest.mark.parametrize(
    "epilogue",
    [lambda y: y.relu().sum(1), lambda y: (y * y).sum(1), lambda y: (1 / y).sum(1), lambda y: y - y.mean()],
)
def test_a_sum_cannot_move_past_what_is_not_linear_or_is_needed_whole(epilogue):
    assert not facts_of(lambda x, w: epilogue(x @ w), (8, 8), weights=[(8, 8)])["summed_product"]


def test_a_softmax_between_two_layers_is_not_attention():
    assert not facts_of(lambda x, w: (x @ w).softmax(1) @ w, (8, 8), weights=[(8, 8)])["has_attention"]


def test_work_on_weights_is_told_from_work_on_inputs():
    facts = facts_of(lambda x, w: x * w.exp().cumsum(0), (8, 8), weights=[(8,)])
    assert (facts["weight_only_ops"], facts["pointwise_ops"], facts["has_scan"]) == (2, 1, False)


def test_the_largest_product_gives_the_shape():
    facts = facts_of(lambda a, b, c: torch.bmm(a, b) @ c, (3, 256, 512), (3, 512, 130), (130, 2))
    assert (facts["matmuls"], facts["gemm_min_side"], facts["gemm_k"]) == (2, 130, 512)
    assert facts["gemm_tiles_per_sm"] == pytest.approx(3 * 2 * 2 / H100.processors)


def test_what_is_unknown_is_absent():
    untraced = task("linear").model_copy(update={"graph": None})
    facts = task_facts(untraced, TARGETS["MI300X"].model_copy(update={"bandwidth_gbs": None}))
    assert facts["traced"] is False
    assert not {"sm", "compute_heavy", *GRAPH_FACTS} & set(facts)
