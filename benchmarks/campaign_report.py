"""Reports on a campaign of `campaign.py`, and writes each session's transcript under FOLDER/transcripts.

python benchmarks/campaign_report.py FOLDER [--json]
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from kcopilot.agent import History, list_sessions
from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.evaluation import Verdict
from kcopilot.core.session import CRITICS, Call
from kcopilot.store.sessions import SessionStore

ARMS = ("memory", "no-memory")
SIGNS = ("repair chain", "parent that was not the best", "plan from Nsight data", "full critic cycle")
_COUNTERS = re.compile(
    r"nsight|dram|stall|scoreboard|throttle|occupancy|\b(l1|l2|sm)\b|samples", re.IGNORECASE
)


def report_on(folder: Path) -> dict[str, Any]:
    database, rows = folder / "campaign.db", []
    if not database.exists():
        raise UserError(f"{folder} holds no campaign.", "Begin with `campaign.py start`.")
    for summary in list_sessions(database):
        with closing(SessionStore.open(database, summary.id)) as store:
            history = History.load(store)
            rows.append(_row(store, history))
            _write_transcript(folder, store, history, rows[-1])
    arms = {arm: _totals([row for row in rows if row["arm"] == arm]) for arm in ARMS}
    return {"arms": arms, "sessions": rows}


def _write_transcript(folder: Path, store: SessionStore, history: History, row: dict[str, Any]) -> None:
    parts, attempts = [], {attempt.call: attempt for attempt in history.attempts}
    for call in _answered(history):
        working_set = store.calls.briefing(call.id).working_set
        parts += [f"===== {call.id:04}-{call.plan.role}.md =====", working_set.text if working_set else ""]
        parts += ["===== reply =====", call.reply]
        if (attempt := attempts.get(call.id)) and attempt.evaluation:
            speed = f" {attempt.timing.speedup:.2f}x eager." if attempt.timing else ""
            parts += [
                f"===== #{attempt.number}: {attempt.verdict}.{speed} =====",
                attempt.evaluation.message,
            ]
    file = folder / "transcripts" / f"{row['session']:02}-{row['arm']}-{row['task']}.txt"
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _answered(history: History) -> list[Call]:
    return [c for c in history.calls if c.plan.proposer == "external" and c.state in ("used", "wasted")]


def _row(store: SessionStore, history: History) -> dict[str, Any]:
    session, timing = history.session, history.best.timing if history.best else None
    judged = [a for a in history.attempts if a.proposer == "external" and a.evaluation]
    packed = [store.calls.briefing(call.id).working_set for call in _answered(history)]
    return {
        "session": session.id,
        "task": session.task.name,
        "arm": "memory" if session.options.use_memory else "no-memory",
        "language": session.options.language,
        "status": session.status,
        "times": f"{session.machine.source}, {session.machine.gpu.name}" if session.machine else None,
        "candidates": len(judged),
        "valid": sum(attempt.verdict == Verdict.CORRECT for attempt in judged),
        "over_eager": timing.speedup if timing else None,
        "over_compile": timing.compile_ms / timing.candidate_ms if timing and timing.compile_ms else None,
        "prompts": len(packed),
        "prompt_tokens": sum(working_set.tokens for working_set in packed if working_set),
        "shows": [{"sign": sign, "where": where} for sign, where in _signs(store, history)],
    }


def _signs(store: SessionStore, history: History) -> Iterator[tuple[str, str]]:
    calls = {call.id: call for call in history.calls}
    for attempt in (a for a in history.attempts if a.proposer == "external" and a.evaluation):
        call = calls[attempt.call]
        if attempt.repairs:
            chain = " > ".join(f"#{each.number}" for each in history.repair_chain(attempt.number))
            yield from [(SIGNS[0], chain)] if attempt.timing else []
            continue
        if call.plan.reason in ("diversity", "rollout"):
            yield SIGNS[1], f"#{attempt.number} from #{attempt.parent} ({call.plan.reason})"
        prompt = store.calls.briefing((history.call(call.plan.follows) or call).id).working_set
        # The counters were in the plan's prompt, and its evidence speaks of them.
        if prompt and "\n  Nsight Compute: " in prompt.text and _COUNTERS.search(attempt.evidence):
            yield SIGNS[2], f"#{attempt.number}: {attempt.evidence}"
    fruitful = {attempt.call for attempt in history.attempts}
    critics = [c for c in _answered(history) if c.plan.role in CRITICS and c.id not in fruitful]
    for cycle in zip(critics, critics[1:], critics[2:], strict=False):
        if tuple(call.plan.role for call in cycle) == CRITICS and cycle[-1].state == "used":
            yield SIGNS[3], "prompts " + ", ".join(str(call.id) for call in cycle)


def _totals(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """A mean is over the problems that have the figure, and says how many those are."""
    totals: dict[str, Any] = {"problems": len(rows)}
    totals |= {
        name: sum(row[name] for row in rows) for name in ("candidates", "valid", "prompts", "prompt_tokens")
    }
    totals["valid_rate"] = totals["valid"] / totals["candidates"] if totals["candidates"] else None
    totals["times"] = sorted({row["times"] for row in rows if row["over_eager"]})
    for name in ("over_eager", "over_compile"):
        # Times from different machines, or estimates and measurements, have no common mean.
        figures = [row[name] for row in rows if row[name] and len(totals["times"]) == 1]
        totals[name] = {
            "geometric_mean": geometric_mean(figures) if figures else None,
            "problems": len(figures),
        }
    found = [(row["session"], shown) for row in rows for shown in row["shows"]]
    totals["shows"] = {
        sign: [f"session {session}, {shown['where']}" for session, shown in found if shown["sign"] == sign]
        for sign in SIGNS
    }
    return totals


def print_report(report: dict[str, Any]) -> None:
    def ratio(value: float | None) -> str:
        return f"{value:.2f}x" if value else "-"

    print("| Task | Language | Arm | Valid | Over eager | Over torch.compile | Prompt tokens | Status |")
    print("|---" * 8 + "|")
    for row in report["sessions"]:
        cells = [row["task"], row["language"], row["arm"], f"{row['valid']}/{row['candidates']}"]
        cells += [
            ratio(row["over_eager"]),
            ratio(row["over_compile"]),
            f"{row['prompt_tokens']:,}",
            row["status"],
        ]
        print(f"| {' | '.join(cells)} |")
    for arm, totals in report["arms"].items():
        print(f"\n{arm} ({'; '.join(totals['times']) or 'nothing timed'})")
        rate = "" if totals["valid_rate"] is None else f" ({totals['valid_rate']:.0%})"
        print(f"  valid candidates: {totals['valid']} of {totals['candidates']}{rate}")
        for name, baseline in (("over_eager", "eager"), ("over_compile", "torch.compile")):
            mean, count = ratio(totals[name]["geometric_mean"]), totals[name]["problems"]
            print(f"  geometric mean over {baseline}: {mean}, on {count} of {totals['problems']} problems")
        print(f"  prompt tokens: about {totals['prompt_tokens']:,}, in {totals['prompts']} prompts")
        for sign, places in totals["shows"].items():
            print(f"  {sign}: {f'{len(places)}, first in {places[0]}' if places else 'none'}")


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args(words)
    try:
        report = report_on(arguments.folder)
    except KcopilotError as error:
        sys.exit(f"Error: {error}")
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        print_report(report)


if __name__ == "__main__":
    main()
