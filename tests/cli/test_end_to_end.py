"""With the real worker: the real compiler and interpreter, or the GPU if there is one."""

import signal
from pathlib import Path

import pytest

from kcopilot.agent import View, list_sessions
from kcopilot.memory.tokens import estimate_tokens
from tests.agent.helpers import reply, wait_until
from tests.cli.harness import finish, spawn
from tests.proposers.server import Stream

KERNEL = """\
import torch
import triton
import triton.language as tl


@triton.jit
def swish(source, target, total, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(source + offsets, offsets < total)
    tl.store(target + offsets, x * tl.sigmoid(x), offsets < total)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        y = torch.empty_like(x)
        swish[(triton.cdiv(x.numel(), 1024),)](x, y, x.numel(), BLOCK=1024)
        return y
"""


def test_a_broken_kernel_is_repaired_under_the_engineers_memory(kcopilot, task, server, db):
    budget = 4000
    pinned = kcopilot("memory", "add", "--title", "House rule", "--text", "Name it after a heron.", "--json")
    assert kcopilot("memory", "pin", pinned.json["id"]).status == 0
    assert kcopilot("memory", "evict", "fuse-pointwise").status == 0
    evicted = kcopilot("memory", "show", "fuse-pointwise", "--json").json

    def counted(text):
        return lambda: Stream(text, usage={"input_tokens": len(server.prompts[-1]) // 3})

    server.script = [counted(reply(KERNEL.replace("1024", "1000"))), counted(reply(KERNEL))]
    result = kcopilot(
        "run",
        task,
        "--base-url",
        server.url,
        "--no-seed",
        "--no-ncu",
        "--no-sweep",
        "--steps",
        2,
        "--budget",
        budget,
        "--json",
    )

    assert (result.status, result.json["status"], result.json["best"]["attempt"]) == (0, "finished", 2)
    with View(db, 1) as view:
        assert [attempt.verdict for attempt in view.history().attempts] == ["build_error", "correct"]
    first, repair = server.prompts
    assert "power of 2" in repair
    assert "BLOCK=1000" in repair
    assert "[triton-power-of-two]" in repair
    for prompt in (first, repair):
        assert "Name it after a heron." in prompt
        assert evicted["id"] not in prompt
        assert evicted["text"][:80] not in prompt
        assert max(len(prompt) // 3, estimate_tokens(prompt)) <= budget


@pytest.mark.slow
def test_a_task_without_a_model_leaves_no_session(kcopilot, tmp_path):
    (tmp_path / "empty.py").write_text("def get_inputs():\n    return []\n")
    result = kcopilot("run", tmp_path / "empty.py")
    assert (result.status, result.out, result.err.count("Error: ")) == (2, "", 1)
    assert "Model" in result.err
    assert "Traceback" not in result.err
    assert kcopilot("sessions", "--json").json == []


def descendants(pid):
    children = [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in _words(file)]
    return children + [further for child in children for further in descendants(child)]


def is_running(pid):
    words = _words(Path(f"/proc/{pid}/status"))
    return bool(words) and words[words.index("State:") + 1] != "Z"


def _words(path):
    try:
        return path.read_text().split()
    except OSError:
        return []


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_a_signal_and_the_session_resumes(kcopilot, task, db, number):
    process = spawn("run", task, "--steps", 2, "--no-ncu")
    wait_until(lambda: list_sessions(db))
    with View(db, 1) as view:
        wait_until(lambda: any(event.kind == "stage" and event.attempt == 1 for event in view.events()))
    workers = descendants(process.pid)
    assert workers
    process.send_signal(number)
    finish(process)
    wait_until(lambda: not any(map(is_running, workers)))

    resumed = kcopilot("resume", 1, "--json").json
    assert (resumed["status"], resumed["best"]["speedup"] > 1) == ("finished", True)
    assert kcopilot("memory", "list", "--json").json[0]["status"] == "proposed"
