"""A real process that drives Claude against the loopback server, killed again and again."""

import multiprocessing
import os
import random
import time
from contextlib import closing
from functools import partial

import pytest

from kcopilot.agent import Driver, History, start_session
from kcopilot.agent.asking import holds_a_candidate
from kcopilot.cli import headless
from kcopilot.cli.app import execute
from kcopilot.core.settings import load_settings
from kcopilot.store.sessions import SessionStore
from tests.agent.helpers import SWISH, Rig, launch, plan, reply, wait_until

KILLS = 20
STEPS = 400
"""More than twenty short lives can use up."""


def resume(db, session, log, environment, *flags):
    """The real command, around an evaluator that takes a moment and notes what it is asked."""

    def timer(source):
        with open(log, "a") as file:
            file.write(f"{source!r}\n")
        time.sleep(0.02)
        # A quarter of the kernels fail, and the rest gain from one doubling of their block.
        tag = int(source.split("BLOCK), ")[1].split(")")[0])
        return "wrong" if tag % 4 == 0 else (0.9 if "BLOCK=512" in source else 1) * 0.99**tag

    os.environ.update(environment)
    headless.Driver = partial(Driver, evaluator=Rig(timer=timer))
    raise SystemExit(execute(["resume", str(session), "--db", str(db), *flags]))


@pytest.mark.slow
@pytest.mark.parametrize("width", [1, 3])
def test_twenty_kills_lose_no_finished_attempt_and_pay_for_no_stored_reply_twice(db, server, tmp_path, width):
    def answer(tag):
        # Which prompt this answers is not known, so a reply that is no candidate must suit any role.
        return plan(f"plan {tag}") if tag % 5 in (1, 3) else reply(launch(tag=tag), idea=f"idea {tag}")

    server.script = [answer(tag) for tag in range(3 * STEPS)]
    settings = load_settings(db=db, base_url=server.url, seed=False, width=width, max_cost=10_000)
    session, log = start_session(settings, SWISH), tmp_path / "evaluated"
    log.touch()
    # The SDK is imported once, and not by each life.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["kcopilot.proposers.claude", "kcopilot.cli.headless", "tests.agent.helpers"]
    )
    live = partial(context.Process, target=resume)
    arguments = (db, session, log, dict(os.environ))
    chance, caught = random.Random(width), set()

    with closing(SessionStore.open(db, session)) as store:
        before = History.load(store)
        for _ in range(KILLS):
            events, evaluated, requests = len(store.events.after(0)), log.read_text(), len(server.requests)
            process = live(args=(*arguments, "--steps", str(STEPS)))
            process.start()
            # After a number of events and not of seconds, so that a busy machine moves the kills little.
            wanted = events + chance.randint(2, 48)
            wait_until(lambda wanted=wanted: len(store.events.after(0)) >= wanted)
            time.sleep(chance.uniform(0, 0.02))
            process.kill()
            process.join()
            assert process.exitcode == -9

            after = History.load(store)
            _check_that_nothing_was_lost(before, after)
            judged = {repr(attempt.source) for attempt in before.attempts if attempt.evaluation}
            assert not judged & set(log.read_text()[len(evaluated) :].splitlines())
            paid = [call for call in after.calls[len(before.calls) :] if call.plan.proposer == "claude"]
            assert len(server.requests) - requests <= len(paid) + len(before.open_calls)
            caught |= {(c.plan.proposer, c.state) for c in after.calls if c.state in ("open", "answered")}
            caught |= {"unjudged"} if after.unjudged else set()
            before = after

        process = live(args=(*arguments, "--steps", "1"))
        process.start()
        process.join()
        after = History.load(store)
        assert store.db.execute("PRAGMA integrity_check").fetchone() == ("ok",)

    _check_that_nothing_was_lost(before, after)
    assert (process.exitcode, after.session.status, after.unjudged) == (0, "finished", None)
    assert caught >= {("claude", "open"), "unjudged"}
    # Whatever had arrived was put to use, and so never had to be asked for again.
    fruitful = [attempt.call for attempt in after.attempts]
    assert len(set(fruitful)) == len(fruitful) > KILLS // 2
    assert all(call.id in fruitful for call in after.calls if holds_a_candidate(call.reply))
    carried_out = [c.plan.follows for c in after.calls if c.plan.follows and c.state == "used"]
    assert len(set(carried_out)) == len(carried_out) > 0
    diagnosed = [c.plan.repairs for c in after.calls if c.plan.role == "diagnoser" and c.state == "used"]
    assert len(set(diagnosed)) == len(diagnosed) > 0
    print(f"{len(after.attempts)} attempts, {len(server.requests)} requests; killed amid {caught}")


def _check_that_nothing_was_lost(before, after):
    for old, new in zip(before.attempts, after.attempts[: len(before.attempts)], strict=True):
        assert new == old if old.evaluation else new.source == old.source
    for old, new in zip(before.calls, after.calls[: len(before.calls)], strict=True):
        if old.state in ("answered", "used", "wasted"):
            assert (new.reply, new.cost_usd, new.state != "dropped") == (old.reply, old.cost_usd, True)
