"""The SDK's own client against the server: in this process with a stand-in evaluator, and over stdio."""

import os
import sys
import threading
import time
from contextlib import asynccontextmanager, closing
from functools import partial

import pytest
from mcp import Client, StdioServerParameters

from kcopilot.agent import Driver, View
from kcopilot.core.errors import UserError
from kcopilot.core.settings import load_settings
from kcopilot.mcp.desk import WARM_SESSIONS, Desk
from kcopilot.mcp.server import build_server
from tests.agent.fixtures import db, stocked
from tests.agent.helpers import SWISH, Lab, Rig, candidate, reply, wait_until
from tests.cli.harness import ROOT

__all__ = ["db", "stocked"]

KERNEL = """\
import torch
import triton
import triton.language as tl


@triton.jit
def swish(source, target, size, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(source + index, index < size)
    tl.store(target + index, x * tl.sigmoid(x), index < size)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        swish[(triton.cdiv(x.numel(), 1024),)](x, out, x.numel(), BLOCK=1024)
        return out
"""


@pytest.fixture
def task(tmp_path):
    path = tmp_path / "swish [é].py"
    path.write_text(SWISH.source)
    return str(path)


@pytest.fixture
def rig(monkeypatch):
    stand_in = Rig()
    monkeypatch.setattr("kcopilot.mcp.desk.Driver", partial(Driver, evaluator=stand_in))
    return stand_in


def caller(client):
    async def call(tool, *, fails=False, progress=None, **arguments):
        result = await client.call_tool(tool, arguments, progress_callback=progress)
        assert result.is_error == fails, result.content
        return result.content[0].text if fails else result.structured_content

    return call


@asynccontextmanager
async def connected(db, **settings):
    with closing(Desk(load_settings(db=db, seed=False, frugal=True, **settings))) as desk:
        async with Client(build_server(desk)) as client:
            yield caller(client)


async def test_a_client_drives_a_session_through_a_repair_to_a_verified_kernel(db, task):
    flags = ["-m", "kcopilot", "mcp", "--db", str(db), "--no-seed", "--no-sweep", "--no-ncu", "--frugal"]
    stages = []

    async def progress(done, total, message):
        stages.append(message)

    async def settled(state):
        while state["status"] == "running":
            state = await call("get_prompt", session=state["session"])
        return state

    server = StdioServerParameters(command=sys.executable, args=flags, cwd=ROOT, env=dict(os.environ))
    async with Client(server) as client:
        call = caller(client)
        state = await settled(await call("start_session", task=task, steps=2))
        assert "x * torch.sigmoid(x)" in state["prompt"]["text"]

        broken = KERNEL.replace("BLOCK=1024", "BLOCK=1000")
        state = await settled(await call("reply", session=1, text=broken, prompt=state["prompt"]["id"]))
        assert state["prompt"]["role"] == "repairer"
        assert "power of 2" in state["prompt"]["text"]

        state = await settled(await call("reply", session=1, text=reply(KERNEL), progress=progress))
        assert (state["status"], state["best"]["attempt"], state["prompt"]) == ("finished", 2, None)
        assert "check" in stages
        best = await call("get_kernel", session=1)
        assert (best["verdict"], best["source"]) == ("correct", KERNEL)


@pytest.mark.slow
async def test_check_judges_without_storing(db, task):
    async with connected(db) as call:
        assert (await call("check", task=task, candidate=KERNEL))["verdict"] == "correct"
        wrong = KERNEL.replace("x * tl.sigmoid(x)", "x")
        assert (await call("check", task=task, candidate=wrong))["verdict"] == "wrong"
        assert await call("list_sessions") == {"sessions": []}


async def test_the_engineer_steers_from_another_view_while_the_worker_stays_warm(db, task, rig):
    async with connected(db) as call:
        await call("start_session", task=task, steps=2)
        with View(db, 1) as screen:
            assert screen.has_driver()
            note = screen.memory.add_note("Mine", "Rows are never short.", session=1)
            screen.memory.act("pin", note.id, session=1)
        state = await call("reply", session=1, text=reply(candidate(0.5)))
        assert [each["verdict"] for each in state["judged"]] == ["correct"]
        assert "Rows are never short." in state["prompt"]["text"]
        assert (await call("reply", session=1, text=reply(candidate(0.4))))["status"] == "finished"
        assert (rig.count("open"), rig.count("close")) == (1, 1)
        assert (await call("continue_session", session=1, steps=1))["status"] == "waiting"


async def test_a_verdict_that_comes_between_requests_is_told_once(db, task, rig, monkeypatch):
    rig.gate = threading.Semaphore(0)
    async with connected(db) as call:
        await call("start_session", task=task)
        monkeypatch.setattr("kcopilot.mcp.tools.WAIT_SECONDS", 0)
        assert (await call("reply", session=1, text=reply(candidate())))["status"] == "running"
        rig.gate.release()
        with View(db, 1) as view:
            wait_until(lambda: view.history().session.status == "waiting")
        assert [each["attempt"] for each in (await call("get_prompt", session=1))["judged"]] == [1]
        assert (await call("get_prompt", session=1))["judged"] == []


async def test_a_budget_that_holds_no_prompt_is_told_however_slowly_the_worker_closes(
    db, task, rig, monkeypatch
):
    monkeypatch.setattr("kcopilot.agent.bench.Bench.reset", lambda bench: time.sleep(0.3))
    async with connected(db, budget=50) as call:
        assert "Raise --budget" in await call("start_session", task=task, fails=True)
        assert await call("list_sessions") == {"sessions": []}


async def test_a_session_that_a_screen_drives_is_left_to_it(db, rig):
    screens = Lab(db, proposer="external", seed=False)
    screens.run()
    with screens.driver(linger=True), screens.view:
        async with connected(db) as call:
            assert (await call("reply", session=1, text=reply(candidate())))["best"]["attempt"] == 1
    assert (screens.rig.count("evaluate"), rig.log) == (1, [])


async def test_only_a_few_workers_stay_warm_and_none_outlives_the_server(db, task, rig):
    async with connected(db) as call:
        for _ in range(WARM_SESSIONS + 2):
            await call("start_session", task=task)
        assert rig.count("open") - rig.count("close") == WARM_SESSIONS
        assert (await call("reply", session=1, text=reply(candidate())))["best"]
    assert rig.count("open") == rig.count("close")


async def test_mistakes_are_explained_and_the_server_goes_on(db, task, rig):
    async with connected(db) as call:
        assert "no task file" in await call("start_session", task="nothing", fails=True)
        assert "no session 7" in await call("get_prompt", session=7, fails=True)
        rig.open_error = UserError("The task has no Model.", "Define it.")
        assert "has no Model" in await call("start_session", task=task, fails=True)
        assert await call("list_sessions") == {"sessions": []}
        rig.open_error = None
        session = (await call("start_session", task=task))["session"]
        assert "no whole candidate" in await call("reply", session=session, text="Fuse it.", fails=True)
        assert "over the limit" in await call("reply", session=session, text="#" * 2**22, fails=True)
        assert "is empty" in await call("check", task=task, candidate="", fails=True)
        assert "no verified kernel" in await call("get_kernel", session=session, fails=True)
        assert (await call("get_prompt", session=session))["status"] == "waiting"


async def test_an_agent_cannot_set_another_proposer_going(db, rig):
    with Lab(db, proposer="builtin").view as view:
        async with connected(db) as call:
            assert (await call("get_prompt", session=1))["prompt"] is None
            assert "hand it over" in await call("continue_session", session=1, fails=True)
        assert (view.history().calls, rig.log) == ([], [])


async def test_memory_search_leaves_out_what_is_evicted_or_unapproved(db):
    async def found(query):
        return [entry["id"] for entry in (await call("search_memory", query=query))["entries"]]

    lab = Lab(db, proposer="external", seed=False, steps=1)
    lab.run()
    lab.answer(reply(candidate()))
    with lab.view:
        async with connected(db) as call:
            (winner,) = lab.memory.entries(kind="kernel")
            assert winner.id not in await found(winner.title)
            lab.memory.act("approve", winner.id)
            assert winner.id in await found(winner.title)
            first, *others = await found("tl.arange")
            lab.memory.act("evict", first)
            assert (await found("tl.arange"))[: len(others)] == others
