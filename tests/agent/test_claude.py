"""The real SDK against a loopback server: no failure loses work, and each says what to do."""

import re

import pytest

from kcopilot.agent import reopen_session
from kcopilot.agent.loop import RETRY_SECONDS
from kcopilot.core.errors import UserError
from kcopilot.core.prices import LIST_PRICES, Usage
from tests.agent.fixtures import KEY
from tests.agent.helpers import candidate, reply, wait_until
from tests.proposers.server import INPUT_TOKENS, OUTPUT_TOKENS, Failure, Page, Stream

MODEL = "claude-opus-5-5"
CALL_COST = LIST_PRICES[MODEL].cost(Usage(input=INPUT_TOKENS, output=OUTPUT_TOKENS))
GOOD, BETTER = reply(candidate(0.5)), reply(candidate(0.4))
HALF = BETTER[: BETTER.index("pass")]


def test_a_reply_is_streamed_stored_and_paid_for(claude, server):
    server.script = [Stream(GOOD, thinking="Count the bytes.", usage={"cache_read_input_tokens": 1000})]
    lab = claude(steps=1, model=MODEL)
    history = lab.run()
    assert "".join(event.text for event in lab.events("text")) == history.calls[0].reply == GOOD
    assert "".join(event.text for event in lab.events("thinking")) == "Count the bytes."
    assert history.cost_usd == pytest.approx(CALL_COST + 1000 * 0.2e-6)
    sent = lab.view.briefing(history.best.call).working_set
    assert server.prompts == [sent.text]
    assert (sent.calibrated, lab.view.preview().working_set.calibrated) == (False, True)
    assert {lab.memory.get(entry).ledger.shown for entry in sent.included} == {1}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Failure(401, "authentication_error", f"bad key {KEY}"), "rejected.*Check ANTHROPIC_API_KEY"),
        (Failure(402, "billing_error", "pay up"), "no credit.*Add credit"),
        (Failure(404, "not_found_error", "no such model"), "not found.*--model"),
        (Failure(400, "invalid_request_error", "prompt is too long"), "context.*smaller --budget"),
        (Failure(429, "rate_limit_error", "slow down", {"Retry-After": 9000}), "rate limit.*Resume"),
        (
            Stream(BETTER, "refusal", stop_details={"type": "refusal", "category": "frontier_llm"}),
            "frontier_llm",
        ),
        (Page("<html>Hello</html>"), "not a Messages stream"),
        (Page('event: message_stop\ndata: {"type"\n\n', "text/event-stream"), "not a Messages stream"),
    ],
)
def test_a_lasting_failure_stops_the_session_without_a_retry(claude, server, db, answer, message):
    server.script = [GOOD, answer, BETTER]
    lab = claude(steps=2)
    history = lab.run(may_fail=True)
    assert (history.session.status, len(history.attempts), len(server.requests)) == ("failed", 1, 2)
    assert re.search(message, history.session.reason)
    assert all(KEY.encode() not in path.read_bytes() for path in db.parent.iterdir())
    assert lab.resume().best.number == 2


@pytest.mark.parametrize(
    "answer",
    [
        Failure(429, "rate_limit_error", "slow down", {"Retry-After": 0.01}),
        Failure(529, "overloaded_error", "Overloaded"),
        Stream(HALF, ending="overloaded"),
        Stream(HALF, ending="reset"),
        Stream(HALF, ending="eof"),
    ],
)
def test_a_passing_failure_is_retried_and_costs_no_step(claude, server, answer):
    server.script = [answer, GOOD]
    lab = claude(steps=1, model=MODEL)
    history = lab.run()
    assert history.best.source == candidate(0.5)
    (notice,) = lab.events("notice")
    assert f"Trying again in {0.01 if getattr(answer, 'headers', None) else 0} s" in notice.text
    if isinstance(answer, Stream):
        assert history.calls[0].reply == HALF
        assert history.cost_usd > CALL_COST
        assert not history.usage.complete


def test_retries_are_few(claude, server):
    server.script = [Failure(529, "overloaded_error", "Overloaded")] * 10
    assert "overloaded" in claude().run(may_fail=True).session.reason
    assert len(server.requests) == len(RETRY_SECONDS) + 1


@pytest.mark.parametrize("answer", [Stream(GOOD, ending="reset"), Stream(GOOD + "Note th", "max_tokens")])
def test_a_candidate_that_arrived_whole_before_a_cut_is_used(claude, server, answer):
    server.script = [answer]
    assert claude(steps=1).run().best.source == candidate(0.5)


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ("I would fuse it.", "no whole candidate"),
        (Stream(HALF, "max_tokens"), "length limit"),
        (Stream(candidate(0.4)[:-3], "max_tokens"), "length limit"),
    ],
)
def test_a_useless_reply_costs_a_step_and_the_model_is_told(claude, server, answer, told):
    server.script = [answer, GOOD]
    history = claude(steps=2).run()
    assert (history.session.status, len(history.attempts)) == ("finished", 1)
    assert told in server.prompts[1]


def test_the_cost_limit_is_checked_before_each_call(claude, server):
    server.script = [reply(candidate(0.5, tag=tag)) for tag in range(20)]
    lab = claude(model=MODEL, max_cost=0.12)
    history = lab.run()
    assert "cost limit" in history.session.reason
    assert server.requests
    for index, request in enumerate(server.requests):
        worst = LIST_PRICES[MODEL].cost(Usage(input=INPUT_TOKENS, output=request["max_tokens"]))
        assert index * CALL_COST + worst <= 0.12
    assert len(lab.resume(max_cost=1, steps=1).attempts) == len(history.attempts) + 1


def test_an_unknown_price_is_never_zero(claude, server):
    with pytest.raises(UserError, match="price of local is unknown"):
        claude(model="local", max_cost=1)
    server.script = [GOOD, GOOD]
    assert claude(model="local", steps=1).run().cost_usd is None
    priced = claude(model="local", steps=1, prices={"local": {"input": 1, "output": 2}})
    assert priced.run().cost_usd == pytest.approx((INPUT_TOKENS + 2 * OUTPUT_TOKENS) / 1e6)


def test_stopping_abandons_a_silent_stream_and_keeps_what_came(claude, server):
    server.script = [Stream(HALF, ending="stall"), GOOD]
    lab = claude(steps=1)
    with lab.driver():
        wait_until(lambda: "".join(event.text for event in lab.events("text")) == HALF)
    assert (lab.status(), lab.view.history().calls[0].reply) == ("paused", HALF)
    assert lab.resume().best.number == 1


def test_auto_uses_claude_when_there_are_credentials_and_seeds_it(lab, server):
    server.script = [BETTER]
    history = lab(steps=1, base_url=server.url).run()
    assert [history.attempts[place].proposer for place in (0, -1)] == ["builtin", "claude"]
    assert "ANTHROPIC_API_KEY" in history.session.options.why


def test_a_local_server_needs_no_key_and_a_failed_session_can_change_proposer(claude, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    server.script = [GOOD]
    lab = claude(steps=2)
    assert lab.run(may_fail=True).best.number == 1
    assert lab.resume(proposer="builtin").latest.proposer == "builtin"


def test_a_key_that_cannot_be_sent_is_not_stored(claude, db, monkeypatch):
    for key in (f"{KEY}\nmore", f"{KEY}é"):
        monkeypatch.setenv("ANTHROPIC_API_KEY", key)
        assert claude().run(may_fail=True).session.status == "failed"
    assert all(KEY.encode() not in path.read_bytes() for path in db.parent.iterdir())


def test_pin_evict_and_approve_change_the_very_next_prompt(claude, server):
    server.script = [GOOD, BETTER]
    lab = claude()
    lab.step()
    (winner,) = lab.memory.entries(kind="kernel")
    insight = next((each for each in lab.memory.entries(kind="insight") if each.status == "proposed"), winner)
    before = lab.view.preview().working_set
    evicted = lab.memory.get(before.included[0])
    pinned = next(entry for entry in lab.memory.entries(kind="doc") if entry.id not in before.included)
    assert insight.id not in before.included

    lab.memory.act("evict", evicted.id, session=lab.id)
    lab.memory.act("pin", pinned.id, session=lab.id)
    lab.memory.act("approve", insight.id)
    preview = lab.view.preview().working_set
    lab.step()
    assert server.prompts[1] == preview.text
    assert pinned.text.strip() in preview.text
    assert insight.text.strip() in preview.text
    assert evicted.id not in preview.text


def test_a_resumed_session_keeps_having_no_base_url_or_effort(lab, server, monkeypatch):
    made = lab(proposer="claude")
    monkeypatch.setenv("KCOPILOT_BASE_URL", server.url)
    monkeypatch.setenv("KCOPILOT_EFFORT", "max")
    for changes, kept in (({}, (None, None)), ({"effort": "low"}, (None, "low"))):
        reopen_session(made.db, made.id, **changes)
        model = made.view.history().session.options.model
        assert (model.base_url, model.effort) == kept


def test_a_session_is_handed_to_a_model_only_outright_and_then_knows_its_cost(external, server):
    server.script = [GOOD]
    lab = external(steps=1)
    with pytest.raises(UserError, match="--proposer claude"):
        lab.resume(model=MODEL)
    assert lab.resume(proposer="claude", model=MODEL).cost_usd == pytest.approx(CALL_COST)
