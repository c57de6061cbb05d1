"""Sessions with no model, and how memory steers them."""

from kcopilot.store.learning import WayTally
from tests.agent.helpers import SPEC, Rig


def paused_after_first_kernel(lab, rig=None, **settings):
    made = lab(rig, proposer="builtin", **settings)
    made.step()
    return made


def skills_on_offer(lab):
    return list(dict.fromkeys(a.skill for a in lab(proposer="builtin", memory=False).run().children(1)))


def test_a_first_session_ends_with_a_kernel_and_something_to_approve(lab):
    made = lab(steps=3)
    history = made.run()
    assert "no Anthropic credentials" in history.session.options.why
    assert (history.session.status, len(history.attempts), history.cost_usd) == ("finished", 3, 0)
    proposals = made.memory.entries(status="proposed")
    assert any(history.best.source.strip() in entry.text for entry in proposals)
    assert all(entry.evidence for entry in proposals)


def test_auto_approve_and_no_memory(lab):
    made = lab(steps=2, memory=False)
    made.run()
    assert made.events("learned") == made.memory.entries(status="proposed") == []
    assert made.view.preview().working_set.included == []

    made = lab(steps=2, auto_approve=True)
    made.run()
    assert {event.data["status"] for event in made.events("learned")} == {"active"}


def test_it_goes_back_to_other_good_parents_and_then_says_that_nothing_is_left(lab):
    made = lab(Rig(generated_ms=[0.5, 0.55] + [5.0] * 500), steps=500)
    history = made.run()
    assert "nothing left" in history.session.reason
    assert {attempt.parent for attempt in history.attempts} == {None, 1, 2}
    assert len(history.tried) == len(history.attempts) == made.rig.count("evaluate")


def test_a_task_that_it_cannot_write_ends_with_the_reason(lab):
    history = lab(Rig(spec=SPEC.model_copy(update={"graph": None}))).run()
    assert (history.session.status, history.attempts) == ("finished", [])
    assert history.session.reason


def test_a_pin_changes_the_very_next_step(lab):
    made = paused_after_first_kernel(lab)
    other = next(skill for skill in skills_on_offer(lab) if skill != made.view.preview().plan.skill)
    made.memory.act("pin", other, session=made.id)
    assert made.view.preview().plan.skill == other
    assert made.step().latest.skill == other


def test_an_eviction_changes_the_very_next_step(lab):
    made = paused_after_first_kernel(lab)
    favourite = made.view.preview().plan.skill
    made.memory.act("evict", favourite, session=made.id)
    history = made.resume()
    assert len(history.attempts) > 1
    assert favourite not in {attempt.skill for attempt in history.attempts}


def test_an_approval_changes_the_very_next_step(lab):
    made = paused_after_first_kernel(lab)
    (winner,) = made.memory.entries(kind="kernel")
    favourite = made.view.preview().plan.skill
    other = next(skill for skill in skills_on_offer(lab) if skill != favourite)

    # Another session finds that a skill pays, by too little to outrank the favourite on its numbers.
    teacher = paused_after_first_kernel(lab, Rig(generated_ms=[0.5, 0.5 / 1.04]))
    teacher.memory.act("pin", other, session=teacher.id)
    teacher.step()
    (insight,) = [entry for entry in made.memory.entries(kind="insight") if f"{other} pays" in entry.title]
    before = made.view.preview()
    assert before.plan.skill == favourite
    assert not {insight.id, winner.id} & set(before.working_set.included)

    made.memory.act("approve", insight.id)
    attempt = made.step().latest
    assert attempt.skill == other
    assert insight.id in made.view.briefing(attempt.call).working_set.included


def test_evicting_every_first_draft_is_explained(lab):
    made = lab()
    for skill in made.memory.entries(kind="skill"):
        made.memory.act("evict", skill.id, session=made.id)
    assert "evicted" in made.run().session.reason


def test_its_working_sets_are_not_counted_as_spent(lab):
    made = lab(steps=3)
    history = made.run()
    assert made.view.briefing(history.latest.call).working_set.included
    assert sum(entry.ledger.tokens_spent for entry in made.memory.entries()) == 0


def test_it_needs_no_room_for_a_prompt(lab):
    made = lab(steps=2, budget=10)
    assert len(made.run().attempts) == 2
    assert "too small" in made.view.preview().problem


def test_memory_chooses_which_draft_of_a_skill_is_written(lab):
    made = paused_after_first_kernel(lab)
    made.memory.act("pin", "tune-warps", session=made.id)
    first = made.view.preview().plan.offer
    assert first.way.startswith("more-warps")
    timing = made.step().latest.timing
    trials = (timing.source, timing.gpu, "pointwise", "tune-block-size")
    made.memory.act("unpin", "tune-warps", session=made.id)
    made.memory.store.learning.add_way(
        WayTally(*trials, first.way.replace("more-warps", "fewer-rows"), 9, 9, 9, 9)
    )
    assert made.view.preview().plan.offer.way.startswith("fewer-rows")
    assert "512 elements, not 1024" in made.step().latest.idea
