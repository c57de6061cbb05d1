"""What is sent to a model follows from what its server says that it can do."""

import pytest

from kcopilot.core.errors import UserError
from kcopilot.core.memory import Situation
from kcopilot.core.session import SessionOptions
from kcopilot.core.settings import load_settings
from kcopilot.proposers import claude_abilities
from kcopilot.proposers.protocol import ProposerError, Request, TransientError
from kcopilot.proposers.roster import assemble, choose_proposer
from tests.agent.fixtures import server
from tests.proposers.server import Failure, Page

__all__ = ["server"]

MODEL = "claude-opus-5-5"
PAGE = f"/v1/models/{MODEL}"


class Deaf:
    def hear(self, kind, piece): ...
    def count(self, usage): ...
    def tick(self): ...


def page(thinking=(), efforts=(), window=200_000, longest=64_000):
    def flags(names, chosen):
        return {name: {"supported": name in chosen} for name in names}

    capabilities = {
        "thinking": {"supported": bool(thinking), "types": flags(("adaptive", "enabled"), thinking)},
        "effort": {"supported": bool(efforts)} | flags(("low", "medium", "high", "max"), efforts),
    }
    return {"id": MODEL, "max_input_tokens": window, "max_tokens": longest, "capabilities": capabilities}


@pytest.fixture
def ask(server, monkeypatch):
    """Makes one call, and returns the body that the server received."""
    monkeypatch.setattr(claude_abilities, "_known", {})

    def call(
        answer="Done.", *, prompt="Rules. Task.", stable=0, role="generator", max_tokens=8000, **settings
    ):
        server.script = [answer]
        chosen = choose_proposer(load_settings(model=MODEL, **settings))
        claude = assemble(SessionOptions(**chosen, steps=1, budget=1))["claude"]
        request = Request(
            situation=Situation.model_construct(),
            role=role,
            prompt=prompt,
            stable=stable,
            max_tokens=max_tokens,
        )
        assert claude.answer(request, Deaf()).text == answer
        return server.requests[-1]

    return call


def test_the_stable_part_of_a_prompt_is_marked_for_the_cache(ask):
    assert ask(stable=7)["messages"][0]["content"] == [
        {"type": "text", "text": "Rules. ", "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": "Task."},
    ]
    for stable in (0, 6, 100):
        assert ask(prompt="Rules.\n", stable=stable)["messages"][0]["content"] == [
            {"type": "text", "text": "Rules.\n"}
        ]


@pytest.mark.parametrize(
    ("offered", "max_tokens", "sent"),
    [
        (("adaptive", "enabled"), 8000, {"type": "adaptive", "display": "summarized"}),
        (("enabled",), 8000, {"type": "enabled", "budget_tokens": 4000}),
        (("enabled",), 2000, None),
        ((), 8000, None),
    ],
)
def test_thinking_is_asked_for_in_the_way_that_the_model_takes(ask, server, offered, max_tokens, sent):
    server.pages[PAGE] = page(thinking=offered)
    assert ask(max_tokens=max_tokens).get("thinking") == sent


@pytest.mark.parametrize(
    ("wanted", "offered", "sent"),
    [
        ("high", ("low", "high"), {"effort": "high"}),
        ("xhigh", ("low", "high", "max"), {"effort": "high"}),
        ("high", (), None),
        (None, ("low", "high"), None),
    ],
)
def test_effort_is_the_nearest_that_the_model_has(ask, server, wanted, offered, sent):
    server.pages[PAGE] = page(efforts=offered)
    assert ask(effort=wanted).get("output_config") == sent


def test_the_reply_is_kept_within_the_models_limits_which_are_asked_once(ask, server):
    server.pages[PAGE] = page(window=10_000, longest=5000)
    assert ask()["max_tokens"] == 5000
    assert ask(prompt="x" * 21_000)["max_tokens"] == 3000
    with pytest.raises(ProposerError, match="smaller --budget: the context holds 10,000 tokens"):
        ask(Failure(400, "invalid_request_error", "prompt is too long"))
    assert server.looked_up == [PAGE]


def test_a_server_that_only_lists_its_model_gives_the_window_there(ask, server):
    server.pages["/v1/models"] = {"data": [{"id": "small.gguf", "meta": {"n_ctx": 4096}}]}
    assert ask(prompt="x" * 3000)["max_tokens"] == 3096


@pytest.mark.parametrize(
    "answer", [Page("<html>"), {"data": 3}, {"max_tokens": "many"}, Failure(501, "", "")]
)
def test_a_server_that_says_nothing_useful_is_called_plainly(ask, server, answer):
    server.pages = {PAGE: answer, "/v1/models": answer}
    assert ask().keys() == {"model", "max_tokens", "messages", "stream"}


def test_a_failed_look_up_is_not_remembered(ask, server):
    server.pages[PAGE] = Failure(529, "overloaded_error", "Overloaded")
    with pytest.raises(TransientError):
        ask()
    server.pages[PAGE] = page(thinking=["adaptive"])
    assert "thinking" in ask()


def test_a_role_can_have_its_own_model_if_the_cost_can_still_be_limited(ask):
    cheap = {"diagnoser": "claude-haiku-4-5"}
    assert ask(role="diagnoser", role_models=cheap)["model"] == "claude-haiku-4-5"
    assert ask(role="repairer", role_models=cheap)["model"] == MODEL
    with pytest.raises(UserError, match="price of local is unknown"):
        ask(role_models={"planner": "local"})
    with pytest.raises(UserError, match=r"'planner'.*Correct --role-model"):
        ask(role_models={"boss": MODEL})
