"""Against a real llama.cpp server. Opt in by naming a chat model's GGUF file in KCOPILOT_TEST_GGUF.

`llama-server` must be on the PATH. The smallest model will do, as only the protocol is under test.
"""

import os
import shutil
import socket
import subprocess
import urllib.request
from contextlib import suppress

import pytest

from tests.agent.fixtures import KEY, db, stocked
from tests.agent.helpers import Lab, wait_until

__all__ = ["db", "stocked"]

GGUF = os.environ.get("KCOPILOT_TEST_GGUF")
WINDOW = 3072

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (GGUF and shutil.which("llama-server")), reason="needs llama-server and KCOPILOT_TEST_GGUF"
    ),
]


@pytest.fixture(scope="module")
def url():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = [
        "-m",
        GGUF,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "-c",
        WINDOW,
        "-np",
        1,
        "-t",
        1,
        "--api-key",
        KEY,
    ]
    with subprocess.Popen(["llama-server", *map(str, flags)], stderr=subprocess.DEVNULL) as server:

        def is_ready():
            assert server.poll() is None, "llama-server stopped"
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                return True

        try:
            wait_until(is_ready)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture
def local(db, url, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    settings = {"model": "local", "max_tokens": 40, "memory": False, "seed": False, "frugal": True}
    return lambda **more: Lab(db, base_url=url, effort="low", **settings | more)


def test_replies_are_streamed_and_counted_and_the_prompts_start_is_cached(local):
    lab = local(steps=2)
    history = lab.run()
    assert history.session.status == "finished"
    first, second = history.calls
    assert first.reply + second.reply == "".join(event.text for event in lab.events("text")) != ""
    assert 0 < first.usage.output <= 40
    assert second.usage.cache_read > 0
    assert history.cost_usd is None
    assert lab.view.briefing(first.id).working_set.tokens == pytest.approx(first.usage.prompt, rel=0.35)


def test_a_wrong_key_is_named(local, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-key")
    assert "API key was rejected" in local().run(may_fail=True).session.reason


def test_an_overflow_names_the_servers_window(local):
    lab = local(memory=True)
    note = lab.memory.add_note("Sizes", " ".join(map(str, range(1000, 2000))), session=lab.id)
    lab.memory.act("pin", note.id, session=lab.id)
    assert f"the context holds {WINDOW:,} tokens" in lab.run(may_fail=True).session.reason
