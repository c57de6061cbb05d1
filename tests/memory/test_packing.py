import pytest

from kcopilot.core.memory import Evidence, Scope
from kcopilot.memory.condense import condense_log, keep_latest
from kcopilot.memory.packing import BudgetError
from kcopilot.memory.tokens import estimate_tokens
from tests.memory.helpers import EVIDENCE, KERNEL, add, decision, render, situation, step

NOISE = "\n".join(
    f"ptxas info: compiling variant {'abcdefghij'[n % 10] * (n % 7 + 1)} {n}" for n in range(5000)
)
CAUSE = 'k.cu(7): error: identifier "lane" is undefined\n    y[i] = lane;\n           ^'


def prose(topic, words):
    return " ".join(f"{topic}{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}" for n in range(words))


def pack(memory, budget=4000, *, where=None, role="optimiser", evidence=EVIDENCE, **options):
    return memory.pack(where or situation(), role, evidence, budget, render, **options)


def test_a_budget_too_small_for_the_code_says_what_would_do(memory):
    with pytest.raises(BudgetError, match="too small") as refusal:
        pack(memory, 20)
    assert KERNEL in pack(memory, refusal.value.needed).text
    with pytest.raises(BudgetError):
        pack(memory, refusal.value.needed - 1)


def test_logs_give_way_to_pins_and_pins_are_never_dropped(memory):
    pin = add(memory, "house-rules", prose("rule", 600))
    memory.act("pin", pin.id)
    evidence = [*EVIDENCE, Evidence(name="errors", text=f"{NOISE}\n{CAUSE}", form="log")]
    roomy, tight = pack(memory, 8000, evidence=evidence), pack(memory, pin.tokens + 220, evidence=evidence)
    assert pin.text in tight.text
    assert tight.sections[3].tokens < roomy.sections[3].tokens / 4

    grown = [*evidence, Evidence(name="parent", text=KERNEL * 10)]
    with pytest.raises(BudgetError, match=r"\d+ short.*house-rules"):
        pack(memory, tight.budget, evidence=grown)


def test_room_is_left_unused_when_nothing_earns_it(memory):
    add(memory, "about-exp", "Subtract the maximum first.", operators=["exp"])
    add(memory, "rambling", f"{prose('word', 600)} sum")
    packed = pack(memory, 16_000)
    assert packed.included == ["about-exp"]
    assert "too little benefit" in decision(packed, "rambling").reason


def test_the_cheaper_of_two_equal_entries_gets_the_last_room(memory):
    for name, words in (("long", 100), ("short", 20), ("best", 30)):
        operators = ["amax", "exp", "sum", "div"][: 4 if name == "best" else 3]
        add(memory, name, prose(name, words), kind="kernel", operators=operators)
    everything = pack(memory)
    packed = pack(memory, everything.tokens - 20)
    assert (len(everything.included), packed.included) == (3, ["best", "short"])
    assert "does not fit" in decision(packed, "long").reason


def test_only_one_of_two_near_duplicates_enters(memory):
    add(memory, "first", prose("warp_", 40), operators=["exp"])
    add(memory, "second", prose("warp_", 42), operators=["exp"])
    assert decision(pack(memory), "second").reason == "near-duplicate of first"


def test_the_budget_holds_under_a_template_that_costs_more_than_allowed_for(skilled):
    def wordy(texts, entries):
        return render(texts, entries) + prose("pad", 80) * len(entries)

    packed = skilled.pack(situation(), "planner", EVIDENCE, 600, wordy, skill="drop-masks")
    assert estimate_tokens(packed.text) <= 600
    assert packed.included[0] == "drop-masks" and len(packed.included) < 4


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"status": "proposed"}, "not approved yet"),
        ({"scope": Scope(language="cuda")}, "only for cuda"),
        ({"scope": Scope(session=2)}, "belongs to session 2"),
        ({"scope": Scope(toolchain="torch 2.1")}, "stale"),
        ({"source": "estimated"}, "learned from estimates"),
    ],
)
def test_each_bar_is_recorded(memory, fields, reason):
    add(memory, "note", "Subtract the maximum.", operators=["exp"], **fields)
    verdict = decision(pack(memory), "note")
    assert not verdict.included and reason in verdict.reason


def test_with_memory_off_nothing_enters_and_nothing_is_learned(skilled):
    skilled.act("pin", "tune-warps")
    off = situation(use_memory=False)
    assert pack(skilled, where=off).included == []
    assert skilled.learn(step(off, 2, "drop-masks", 2.0)) == []
    assert skilled.store.learning.tallies_of("drop-masks") == []


def test_an_entry_that_costs_and_never_helps_sinks_while_a_helpful_one_stays(memory):
    for name in ("idle", "useful"):
        add(memory, name, prose(name, 20), operators=["exp"])
    for attempt in range(2, 22):
        packed = pack(memory)
        memory.mark_shown(packed)
        memory.learn(step(situation(), attempt, None, 1.2, shown=packed.included, cited=["useful"]))
    idle = memory.get("idle")
    assert idle.ledger.tokens_spent == idle.ledger.shown * idle.tokens > 0
    assert memory.get("useful").ledger.helped == 20
    assert packed.included == ["useful"] and "sinking" in decision(packed, "idle").reason


def test_counts_are_estimates_until_the_api_reports_usage(memory):
    before = pack(memory, model="m")
    memory.calibrate("m", before.text, 1)
    assert not pack(memory, model="m").calibrated
    memory.calibrate("m", before.text, 2 * before.tokens)
    after = pack(memory, model="m")
    assert after.calibrated and after.tokens == 2 * before.tokens
    assert not pack(memory, model="another").calibrated
    with pytest.raises(BudgetError):
        pack(memory, before.tokens, model="m")


def test_a_condensed_log_keeps_the_error_and_the_code_it_points_at():
    lines = NOISE.split("\n")
    fitted = condense_log("\n".join([*lines[:400], CAUSE, *lines[400:800]]), 150, estimate_tokens)
    assert CAUSE in fitted.text and "lines left out]" in fitted.text
    assert estimate_tokens(fitted.text) <= 150 and fitted.cut.endswith("of 803 lines")


def test_a_huge_log_is_read_at_both_ends():
    fitted = condense_log(f"{NOISE * 40}\n{'x' * 10**6}\nValueError: the cause", 300, estimate_tokens)
    assert fitted.text.endswith("ValueError: the cause") and estimate_tokens(fitted.text) <= 300


def test_history_loses_its_oldest_lines():
    fitted = keep_latest("\n".join(f"attempt {n} was slower" for n in range(100)), 60, estimate_tokens)
    assert fitted.text.endswith("attempt 99 was slower") and "attempt 0 " not in fitted.text
    assert estimate_tokens(fitted.text) <= 60 and "oldest" in fitted.cut


def test_a_long_verdict_keeps_its_last_hint_and_a_long_line_of_the_log_is_cut():
    verdict = f"wrong: {'3 of 9 elements differ. ' * 25}Constant weights are random here."
    first, second = condense_log(f"{verdict}\n{verdict}", 2000, estimate_tokens).text.split("\n")
    assert first == verdict and second.endswith("[cut]")
