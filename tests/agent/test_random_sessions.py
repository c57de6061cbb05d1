"""External sessions under random replies, commands and moves between machines."""

import random
from contextlib import closing, suppress

import pytest

from kcopilot.agent import History
from kcopilot.agent.correspondence import accept_reply, open_prompts
from kcopilot.core.errors import UserError
from kcopilot.core.session import CRITICS
from kcopilot.store.sessions import SessionStore
from tests.agent.helpers import Rig, candidate, launch, plan


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_session_always_rests_in_a_state_that_can_go_on(external, monkeypatch, seed):
    monkeypatch.setattr("kcopilot.memory.gradient.STEPS_PER_REVIEW", 3)
    chance = random.Random(seed)
    width = chance.randint(1, 3)

    def rig(source):
        return Rig(source, compile_is_slow=True, timer=lambda text: random.Random(text).uniform(0.2, 0.6))

    def kernel():
        verdict = chance.choice(["correct", "correct", "no_kernel", "wrong", "unverified"])
        tag = chance.randrange(30)
        return launch(tag=tag) if chance.random() < 0.2 else candidate(chance.uniform(0.2, 0.6), verdict)

    def command(history):
        attempt = chance.choice(history.attempts).number if history.attempts else None
        kind = chance.choice(["hint", "force_skill", "branch", "submit", "profile", "explain", "assembly"])
        kind = chance.choice([kind, kind, "pause", "step", "cancel"])
        text = {"hint": "Mind the tail.", "force_skill": "split-k", "submit": kernel()}.get(kind, "")
        if attempt:
            lab.view.send(kind, attempt, text)

    def answer():
        prompt = chance.choice(list(open_prompts(lab.db, lab.id)))
        text = chance.choice(
            [kernel(), kernel(), plan(prepares=chance.choice(["no", "more"])), '{"edits": []}']
        )
        with suppress(UserError):
            accept_reply(lab.db, lab.id, text, prompt, defer=defer)

    lab = external(rig("measured"), width=width, steps=12, frugal=seed % 4 == 0, seed=seed % 3 == 0)
    for _ in range(40):
        history, luck, defer = lab.view.history(), chance.random(), chance.random() < 0.3
        if luck < 0.25:
            command(history)
        elif luck < 0.3:
            lab.rig = [rig(source) for source in [chance.choice(["measured", "estimated"])] * 2]
            lab.resume()
        elif history.open_prompts:
            answer()
        else:
            lab.resume(steps=2 if history.session.status == "finished" else None)
        history = lab.run(defer=defer)

        status = history.session.status
        assert status in ("waiting", "paused", "finished")
        assert bool(history.open_prompts) == (status == "waiting") or status == "paused"
        assert len(history.open_prompts) <= width
        # A review is finished past the limit, and a critic may be answered with a candidate.
        unforeseen = sum(call.plan.role in CRITICS[1:] for call in history.steps)
        assert len(history.steps) - unforeseen <= history.session.options.steps
        assert not any(
            a.timing.beats(history.best.timing) for a in history.attempts if a.verdict == "correct"
        )
        assert lab.view.preview().working_set
        with closing(SessionStore.open(lab.db, lab.id)) as store:
            assert History.load(store) == history
