import json
from xml.etree import ElementTree

import pytest

from kcopilot.bench.bandwidth import bytes_to_move
from kcopilot.bench.plot import plot
from kcopilot.bench.results import Results, TaskResult, Winner, merge, read_results
from kcopilot.bench.scores import as_json, sections
from kcopilot.bench.tables import report
from kcopilot.core.errors import UserError
from kcopilot.core.hardware import TARGETS
from kcopilot.core.task import Graph, Node, TaskSpec, TensorSpec


def winner(speedup, noise=0.005):
    interval = (speedup * (1 - noise), speedup * (1 + noise))
    return Winner(attempt=1, candidate_ms=1 / speedup, eager_ms=1, interval=interval)


def task(name, kernel=None, **fields):
    where = {"source": "measured", "gpu": "H100", "toolchain": "torch 2.11", "status": "finished"}
    fields = where | {"eager_ms": 1, "compile_ms": 0.5} | fields
    return TaskResult(task=name, level="level1", arm="default", kernel=kernel, **fields)


def results(*tasks, **conditions):
    return Results(conditions={"proposer": "builtin", "precision": "tf32"} | conditions, tasks=list(tasks))


def test_a_level_scores_what_would_be_shipped():
    mixed = results(
        task("wins", winner(4), roofline_ms=0.2, bytes_to_move=450e6, copy_gbs=2000),
        task("slower", winner(0.25)),
        task("within noise", winner(1.05, noise=0.1), compile_ms=2),
        task("library", library=winner(16)),
        task("never opened", status="failed", source=None, eager_ms=None, compile_ms=None),
        task("degenerate", winner(100), degenerate=True),
        task("cut short", status="unfinished"),
    )
    [level] = sections(mixed)[0].levels
    assert (level.tasks, level.verified, level.fast_1, level.fast_2) == (5, 0.6, 0.2, 0.2)
    assert (level.over_eager.geometric, level.over_eager.arithmetic) == pytest.approx((4**0.2, 1.6))
    assert (level.over_compile.geometric, level.over_compile.tasks) == (pytest.approx(1), 4)
    assert level.over_faster.geometric == pytest.approx((2 * 0.5 * 1 * 0.5) ** 0.25)
    assert level.over_eager_with_library.geometric == pytest.approx(64**0.2)
    assert (level.roofline_share.geometric, level.copy_share.geometric) == pytest.approx((0.8, 0.9))
    assert level.near_copy == 1
    text = report(mixed)
    assert "- degenerate: its output" in text and "- library: 16.00x" in text and "1 of 7 (cut short)" in text


def test_estimates_and_other_gpus_are_never_averaged_with_measurements():
    mixed = results(
        task("a", winner(2)), task("b", winner(8), source="estimated"), task("c", winner(3), gpu="A100")
    )
    means = [(level["source"], level["over_eager"]["geometric"]) for level in as_json(mixed)["levels"]]
    assert means == [(s, pytest.approx(x)) for s, x in (("measured", 2), ("estimated", 8), ("measured", 3))]
    assert report(mixed).count("ESTIMATED") == plot(mixed).count("ESTIMATED") == 1


def test_a_merge_keeps_the_later_result_and_not_the_better():
    early = results(task("a", winner(9), ended_at=1), task("b", winner(2)), task("c", status="unfinished"))
    late = results(task("a", winner(3), ended_at=2), task("b", status="failed", ended_at=2))
    for parts in ([early, late], [late, early, late]):
        kept = [(each.task, each.kernel and each.kernel.speedup) for each in merge(parts).tasks]
        assert kept == [("a", 3), ("b", 2), ("c", None)]


def test_runs_that_do_not_compare_are_not_merged():
    with pytest.raises(UserError, match="precision is tf32 and bf16"):
        merge([results(), results(precision="bf16")])
    with pytest.raises(UserError, match="different versions of a"):
        merge([results(task("a", digest="1")), results(task("a", digest="2"))])


@pytest.mark.parametrize("damage", [("0.25", "0"), ("0.25", "NaN"), ('bench": 1', 'bench": 2'), ("{", "[")])
def test_a_damaged_file_is_refused(tmp_path, damage):
    path, whole = tmp_path / "results.json", results(task("a", winner(4)))
    path.write_text(json.dumps(as_json(whole)))
    assert read_results(path) == whole
    path.write_text(path.read_text().replace(*damage))
    with pytest.raises(UserError):
        read_results(path)


def test_names_stay_text_in_the_plot_and_the_table():
    odd = results(task("<b>&|\x1b[31m\x00", winner(4)))
    texts = [element.text for element in ElementTree.fromstring(plot(odd)).iter()]
    assert "<b>&|" in texts and "4.00x" in texts
    assert "| <b>&\\| " in report(odd)


@pytest.mark.parametrize(
    ("operator", "row", "passes"), [("_softmax", 2**12, 2), ("_softmax", 2**20, 3), ("sum", 2**20, 1)]
)
def test_a_row_that_cannot_stay_on_chip_is_read_twice_if_it_is_written_back(operator, row, passes):
    wide = TensorSpec(shape=[2**28 // row, row], dtype="float32", strides=[row, 1])
    result = wide if operator == "_softmax" else TensorSpec(shape=[2**8], dtype="float32", strides=[1])
    nodes = [
        Node(name="x", op="input", args=[0], results=[wide]),
        Node(name="y", op=f"aten.{operator}.default", args=[{"node": "x"}, 1], results=[result]),
    ]
    once = 2**31 if result is wide else 2**30 + 2**10
    graph = Graph(nodes=nodes, output={"node": "y"})
    spec = TaskSpec(
        inputs=[wide], outputs=[result], graph=graph, bytes_moved=once, flops=0, arithmetic="fp32"
    )
    assert bytes_to_move(spec, TARGETS["H100"]) // 2**30 == passes
