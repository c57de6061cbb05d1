"""What is written, and when, with a stand-in for the evaluator."""

import json
import re
import types
from contextlib import closing

import pytest
import torch

from kcopilot.cli.app import execute
from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.evaluation import Evaluation, OutputError, Timing, WorkloadTiming
from kcopilot.core.task import Task
from kcopilot.evaluation.tasks import load_task
from kcopilot.export import export_attempt
from kcopilot.export.report import advice
from kcopilot.store.database import open_database
from kcopilot.store.sessions import create_session
from tests.export import problems
from tests.export.helpers import DATA, described, finished, imported

TASK, KERNEL = ((DATA / f"gate_{part}.py").read_text() for part in ("task", "kernel"))


def timing(candidate, compiled, spread=0.01, source="measured", **more):
    def around(ratio):
        return ratio * (1 - spread), ratio * (1 + spread)

    times = {"candidate_ms": candidate, "eager_ms": 2.0, "compile_ms": compiled, "speedup": 2.0 / candidate}
    times |= {"interval": around(2.0 / candidate), "compile_interval": around(compiled / candidate)}
    return Timing(source=source, gpu="Stand-in", precision="as-written", **times, **more)


@pytest.fixture
def judge(monkeypatch):
    verdict = types.SimpleNamespace(says=Evaluation(verdict="correct", message="", checked_on="interpreter"))

    class StandIn:
        def __init__(self, task, options, site):
            self.spec, self.found = described(task.source, options)

        __enter__ = lambda self: self
        __exit__ = lambda self, *_: None
        open = lambda self, on_stage: (None, self.spec)
        interface = lambda self: self.found.model_dump()
        remeasure = lambda self, *_, **__: verdict.says

    monkeypatch.setattr("kcopilot.export.exporter.Evaluator", StandIn)
    return verdict


def contents(folder):
    return {path: path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_nothing_is_overwritten_unasked_or_by_a_failed_check(tmp_path, judge):
    (tmp_path / "notes.txt").write_text("mine")
    done = export_attempt(*finished(TASK, KERNEL), tmp_path)
    first = contents(tmp_path)
    assert set(first) == {*done.files, tmp_path / "notes.txt"}
    assert not any(re.search(r"(import|from) kcopilot", text) for text in first.values())
    with pytest.raises(UserError, match="--force"):
        export_attempt(*finished(TASK, "# other"), tmp_path)
    passing, judge.says = judge.says, Evaluation(verdict="wrong", message="It is stale.")
    with pytest.raises(KcopilotError, match=r"It is stale.*prepare\(\)"):
        export_attempt(*finished(TASK, "# other"), tmp_path, overwrite=True)
    assert contents(tmp_path) == first
    judge.says = passing
    export_attempt(*finished(TASK, "# other"), tmp_path, overwrite=True)
    assert contents(tmp_path).keys() == first.keys()
    assert (tmp_path / "fast_layer" / "kernel.py").read_text() == "# other"
    with pytest.raises(UserError, match="not a folder"):
        export_attempt(*finished(TASK, KERNEL), tmp_path / "notes.txt" / "below")


def test_the_report_gives_times_and_errors_and_keeps_text_as_text(tmp_path, judge):
    rows = [WorkloadTiming(name=name, **timing(1.0, 1.0).model_dump()) for name in ("few", "many")]
    judge.says = judge.says.model_copy(
        update={
            "timing": timing(1.0, 1.0, workloads=rows),
            "errors": [OutputError(name="output", error=0.0012, allowed=0.016)],
        }
    )
    text = "a | b\n# <b>[x](y) {{ 7 * 7 }} '''\"\"\""
    done = export_attempt(*finished(Task(name=text, source=TASK), KERNEL, idea=text), tmp_path)
    for path in done.files[:-1]:
        compile(path.read_text(), path.name, "exec")
    report = done.files[-1].read_text()
    assert "**Keep torch.compile" in report and "| output | 0.0012 | 0.016 |" in report
    assert "| few | 1 | 1 | 2 | 1 | 2.00x (1.98 to 2.02) | 1.00x (0.99 to 1.01) |" in report
    assert r"| a \| b # \<b\>\[x\](y) {{ 7 \* 7 }}" in report


def test_an_export_that_cannot_run_here_says_so(tmp_path, judge):
    judge.says = Evaluation(verdict="unverified", message="CUDA C++ needs a GPU.")
    done = export_attempt(*finished(TASK, KERNEL, timing(1.0, 3.0)), tmp_path)
    assert "could not be checked" in done.notes[0]
    assert (
        "was not checked" in done.files[-1].read_text() and "during the search" in done.files[-1].read_text()
    )


@pytest.mark.parametrize(
    ("times", "words"),
    [
        (timing(1.0, 1.5), "1.50x as fast as torch.compile"),
        (timing(1.0, 1.04, spread=0.05), "Keep torch.compile"),
        (timing(1.5, 1.0), "Keep torch.compile"),
        (timing(2.0, 3.0), "Keep the original"),
        (timing(1.0, 9.0, source="estimated"), "Nothing was timed"),
    ],
)
def test_the_advice_claims_only_a_gain_beyond_noise(times, words):
    assert words in advice(times)


def test_sizes_that_were_set_and_the_precision_are_the_verified_ones(tmp_path):
    task = TASK.replace("width = 16", "half = 8; width = 2 * half  # é")
    fast = imported(tmp_path, "resized", task, KERNEL, sizes={"half": 12}, precision="bf16")
    layer = fast.Model(24).eval()
    x, mask = torch.randn(4, 24), torch.rand(4, 1)
    assert fast.why_not(layer, x, mask, 8)
    assert fast.why_not(layer.bfloat16(), x.bfloat16(), mask.bfloat16(), 8) is None


def run(code):
    namespace = {}
    exec(code.replace(".cuda()", ""), namespace)
    return types.SimpleNamespace(**namespace)


def stateless(signature, result):
    return (
        f"import torch\nclass ModelNew(torch.nn.Module):\n def forward(self, {signature}): return {result}\n"
    )


def test_a_gpumode_submission_takes_the_problems_tuple(tmp_path, judge):
    task = load_task(str(problems.gpumode(tmp_path)))
    session = finished(task, stateless("a, b, out", "(a + b) / 2"))
    (path,) = export_attempt(*session, tmp_path / "out", form="gpumode").files
    assert path.name == "submission.py" and path.read_text().startswith("#!POPCORN leaderboard average\n")
    assert run(path.read_text()).custom_kernel((torch.ones(1), torch.zeros(1), torch.empty(1))) == 0.5


@pytest.mark.parametrize(("make", "key"), [(problems.sol, "languages"), (problems.flashinfer, "language")])
def test_a_solution_names_its_definition_in_its_tools_dialect(tmp_path, judge, make, key):
    session = finished(load_task(str(make(tmp_path))), stateless("x, scale, rstd", "x * scale - rstd"))
    (path,) = export_attempt(*session, tmp_path / "out", form="sol").files
    solution = json.loads(path.read_text())
    assert solution["definition"] == "scaled gate/1" and key in solution["spec"]
    assert solution["spec"]["destination_passing_style"] is False
    file, function = solution["spec"]["entry_point"].split("::")
    sources = {source["path"]: source["content"] for source in solution["sources"]}
    assert getattr(run(sources[file]), function)(3, 2, 1) == 5


def test_a_kernelbench_submission_prepares_itself_and_avoids_the_word_pass(tmp_path, judge):
    task = TASK.partition("def get_keyword_inputs")[0].replace(" * mask", "")
    kernel = KERNEL.replace("its passes", "each pass") + "\n\nclass Unused:\n    pass\n"
    origin = Task(name="7_Gate", source=task, path=str(tmp_path / "level2" / "7_Gate.py"))
    done = export_attempt(*finished(origin, kernel), tmp_path, form="kernelbench")
    text = done.files[0].read_text()
    assert done.files[0].name == "level_2_problem_7_sample_0_kernel.py" and not re.search(r"\bpass\b", text)
    assert run(text).ModelNew(16).to(torch.float16).half_gain.dtype == torch.float16
    assert any("one output tensor" in note for note in done.notes)
    with pytest.raises(UserError, match="has state"):
        export_attempt(*finished(task, kernel), tmp_path, form="gpumode")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["1"], "no correct kernel"),
        (["1", "--attempt", "3"], "no attempt 3"),
        (["2"], "no session 2"),
        (["1", "--format", "onnx"], "Choose from module"),
    ],
)
def test_the_command_refuses_what_cannot_be_exported(tmp_path, capsys, arguments, words):
    session, _ = finished(TASK, KERNEL)
    with closing(open_database(tmp_path / "db")) as db:
        create_session(db, session.task, session.options)
    assert execute(["export", *arguments, "--out", str(tmp_path / "out"), "--db", str(tmp_path / "db")]) == 2
    assert words in capsys.readouterr().err and not (tmp_path / "out").exists()
