"""What each role is asked, and what becomes of its answer."""

import re

import pytest

from kcopilot.agent.history import MAX_REPAIRS
from kcopilot.core.prices import LIST_PRICES, Usage
from kcopilot.core.task import Gradient, Graph, Node, Workload
from kcopilot.memory import edits
from tests.agent.helpers import SPEC, SWISH, Rig, candidate, plan, reply
from tests.proposers.server import INPUT_TOKENS, OUTPUT_TOKENS

DIAGNOSIS = "Evidence: line 1\nCause: a missing mask\nFix: mask the tail"


def roles(history):
    return [call.plan.role for call in history.calls if call.state != "dropped"]


def test_a_plan_is_carried_out_and_its_outcome_set_against_it(external):
    lab = external(Rig("measured"))
    lab.answer(reply(candidate(0.5)))
    planner = lab.prompt()
    assert (planner.role, "long_scoreboard 62%" in planner.text) == ("planner", True)

    opened = lab.rig.count("open")
    history = lab.answer(plan("Stream past the cache", "cache-hints", 1.6, "long_scoreboard is 62%"))
    optimiser = lab.prompt()
    assert (optimiser.role, len(history.steps), lab.rig.count("open")) == ("optimiser", 1, opened)
    assert "Stream past the cache" in optimiser.text
    assert [entry for entry in optimiser.included if lab.memory.get(entry).kind == "skill"] == ["cache-hints"]
    assert "Useful bandwidth" not in optimiser.text

    attempt = lab.answer(candidate(0.4)).latest
    assert (attempt.idea, attempt.skill) == ("Stream past the cache", "cache-hints")
    assert (attempt.predicted_gain, attempt.evidence) == (1.6, "long_scoreboard is 62%")
    assert "(because: long_scoreboard is 62%) -> correct, 1.25x #1 (predicted 1.60x)" in lab.prompt().text


def test_a_diagnosis_goes_to_the_repairer_and_the_chain_is_capped(external):
    lab = external(memory=False)
    lab.answer(reply(candidate(0.5)))
    lab.answer(plan(skill="tune-warps"))
    for fault in range(MAX_REPAIRS):
        lab.answer(candidate(fault, "wrong"))
        assert all(f"Scripted fault {earlier}" in lab.prompt().text for earlier in range(fault + 1))
        lab.answer(DIAGNOSIS)
        assert "Cause: a missing mask" in lab.prompt().text
    history = lab.answer(candidate(9, "wrong"))
    assert roles(history)[3:] == ["diagnoser", "repairer"] * MAX_REPAIRS + ["planner"]
    assert (history.latest.idea, history.latest.skill) == ("a missing mask; fix: mask the tail", "tune-warps")


def test_corrected_lines_in_a_diagnosis_are_not_taken_for_a_candidate(external):
    lab = external()
    lab.answer(candidate(1, "wrong"))
    history = lab.answer(f"{DIAGNOSIS}\n\n```python\nclass ModelNew(nn.Module):\n    BLOCK = 64\n```")
    assert (len(history.attempts), lab.prompt().role) == (1, "repairer")


def test_frugal_mode_makes_one_call_a_step(claude, server):
    server.script = [reply(candidate(0.5)), reply(candidate(1, "wrong")), reply(candidate(0.4))]
    history = claude(steps=3, frugal=True).run()
    assert roles(history) == ["generator", "optimiser", "repairer"]
    assert "Useful bandwidth" in server.prompts[1]


def test_a_role_has_its_own_model_and_price_and_keeps_them_on_resume(claude, server):
    opus, haiku = "claude-opus-5-5", "claude-haiku-5-5"
    server.script = [reply(candidate(0.5)), plan(), candidate(0.4), plan(), candidate(0.3)]
    lab = claude(steps=2, model=opus, role_models={"planner": haiku})
    lab.run()
    history = lab.resume(steps=1, max_cost=9)
    models = [opus, haiku, opus, haiku, opus]
    assert [request["model"] for request in server.requests] == models
    usage = Usage(input=INPUT_TOKENS, output=OUTPUT_TOKENS)
    assert history.cost_usd == pytest.approx(sum(LIST_PRICES[model].cost(usage) for model in models))


def test_a_plan_gets_a_second_try_and_no_third(claude, server):
    server.script = [reply(candidate(0.5)), plan(), "No code.", "Still none.", reply(candidate(0.4))]
    history = claude(steps=4, memory=False).run()
    assert roles(history) == ["generator", "planner", "optimiser", "optimiser", "planner"]
    assert "no whole candidate" in server.prompts[3]


def test_all_prompts_open_with_the_same_stable_part(external):
    lab = external()
    for text in (candidate(0.5), plan(), candidate(1, "wrong"), DIAGNOSIS):
        history = lab.answer(text)
    briefings = [lab.view.briefing(call.id) for call in history.calls]
    (opening,) = {each.working_set.text[: each.stable] for each in briefings}
    assert len({each.plan.role for each in briefings}) == 5
    assert SWISH.source in opening


def test_prompts_state_workloads_and_the_backward_pass(external):
    short = SPEC.inputs[0].model_copy(update={"shape": [128, 8192]})
    workloads = [
        Workload(name="short", weight=3, sizes={}, inputs=[short], keyword_inputs={"mask": short}),
        Workload(name="long", weight=1, sizes={}, inputs=SPEC.inputs),
    ]
    gradients = [Gradient(name="norm.weight", of="state", path=["norm.weight"])]
    spec = SPEC.model_copy(update={"workloads": workloads, "gradients": gradients})
    text, plain = external(Rig(spec=spec), backward=True).prompt().text, external().prompt().text
    wanted = ["short, weight 3: inputs float32[128, 8192], mask=float32[128, 8192]", "weighted mean"]
    wanted += ["torch.autograd.Function", "norm.weight", "forward plus backward"]
    assert [(words in text, words in plain) for words in wanted] == [(True, False)] * len(wanted)
    assert ("forward only" in text, "forward only" in plain) == (False, True)


@pytest.mark.parametrize(
    ("operator", "arithmetic", "precision", "rules"),
    [
        ("mm", "fp32", "as-written", ["must keep fp32"]),
        ("convolution", "tf32", "as-written", ["Convolutions may use tf32", "must keep fp32", "truncate"]),
        ("convolution", "tf32", "tf32", ["Products may use tf32", "truncate"]),
        ("mm", "bf16", "bf16", ["Products may use bf16"]),
    ],
)
def test_the_rules_allow_the_arithmetic_that_the_baselines_use(
    external, operator, arithmetic, precision, rules
):
    operands = [{"node": SPEC.graph.nodes[0].name}] * 2
    product = Node(name="product", op=f"aten.{operator}.default", args=[*operands, 1], results=SPEC.outputs)
    graph = Graph(nodes=[SPEC.graph.nodes[0], product], output={"node": "product"})
    spec = SPEC.model_copy(update={"graph": graph, "flops": 10**9, "arithmetic": arithmetic})
    opening = external(Rig(spec=spec), precision=precision).prompt().text.partition("# The task")[0]
    assert re.findall(r"\w+ may use \w+|must keep fp32|truncate", opening) == rules


def test_the_update_critics_examples_are_all_valid_edits(external, monkeypatch):
    monkeypatch.setattr("kcopilot.memory.gradient.STEPS_PER_REVIEW", 3)
    lab = external()
    for text in (*(candidate(0.5, tag=tag) for tag in range(3)), "Too high.", "No headroom."):
        lab.answer(text)
    parsed, problems = edits.parse(lab.prompt().text)
    assert ({edit.op for edit in parsed}, problems) == (
        {"predict", "insight", "skill", "state", "deprecate"},
        [],
    )
