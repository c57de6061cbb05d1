"""Does the worker's chores: evaluates attempts, decides which is the best, and makes sure of it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from kcopilot.agent.agenda import NO_COUNTERS, Chore, has_met_nsight
from kcopilot.agent.bench import Bench
from kcopilot.agent.history import History
from kcopilot.agent.learning import learn_from
from kcopilot.agent.output import write_candidate
from kcopilot.agent.reading import close_sweep, record_trial
from kcopilot.agent.sweeping import Sweep
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import Evaluation, Verdict
from kcopilot.core.session import Attempt
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.memory.memory import Memory
from kcopilot.store.sessions import SessionStore


class Referee:
    """Each chore needs an idle worker. It runs there, and its result is stored from the loop's thread."""

    def __init__(
        self, store: SessionStore, memory: Memory, bench: Bench, history: Callable[[], History]
    ) -> None:
        self.verdicts = 0
        self._history = history
        self._store = store
        self._memory = memory
        self._bench = bench
        self._settled: set[int] = set()

    def begin(self, history: History, chore: Chore) -> None:
        attempt = chore.attempt
        if chore.kind == "judge":
            self._start(attempt, partial(self._evaluate, history, attempt), partial(self._judged, attempt))
        elif chore.kind == "ncu":
            self._start(attempt, partial(self._deepen, attempt), partial(self._refine, attempt.number), "ncu")
        elif values := (sweep := Sweep.of(history, attempt)).next_values():
            source, done = sweep.source(values), partial(record_trial, self._store, sweep, values)
            self._start(attempt, lambda evaluator: evaluator.evaluate(source), done, "sweep")
        else:
            close_sweep(self._store, attempt.number)

    def unsettled(self, history: History) -> Attempt | None:
        """A final best that was judged while torch.compile was still compiling."""
        champions = (history.best, history.best_without_kernel)
        return next((a for a in champions if a and _lacks_compile(a) and a.number not in self._settled), None)

    def settle(self, best: Attempt) -> None:
        def work(evaluator: Evaluator) -> Evaluation:
            assert best.evaluation
            again = evaluator.remeasure(best.source, on_stage=self._when_lost(best), wait_for_compile=True)
            return _refined(best.evaluation, again)

        self._start(best, work, partial(self._settled_as, best), "baseline")

    def _start(
        self,
        attempt: Attempt,
        work: Callable[[Evaluator], Evaluation],
        done: Callable[[Evaluation], None],
        stage: str | None = None,
    ) -> None:
        if stage:
            self._store.events.add("stage", stage, attempt=attempt.number)
        self._bench.start(self._store, attempt.number, work, done)

    def _evaluate(self, history: History, attempt: Attempt, evaluator: Evaluator) -> Evaluation:
        evaluation = evaluator.evaluate(attempt.source, on_stage=partial(self._stage, attempt))
        if _contends(evaluation, history) and evaluation.timing and evaluation.timing.source == "measured":
            # The fastest of many noisy times is biased low, so it is believed only when it repeats.
            self._stage(attempt, "remeasure")
            again = evaluator.remeasure(attempt.source, on_stage=self._when_lost(attempt))
            evaluation = _refined(evaluation, again)
        return evaluation

    def _deepen(self, attempt: Attempt, evaluator: Evaluator) -> Evaluation:
        """Adds Nsight Compute's counters to an attempt's profile, or a note on why there are none."""
        assert attempt.evaluation
        evaluation = evaluator.deepen(attempt.source, attempt.evaluation, on_stage=self._when_lost(attempt))
        profile = evaluation.profile
        if profile is None or has_met_nsight(profile):
            return evaluation
        notes = [*profile.notes, f"{NO_COUNTERS}: it saw none of these kernels."]
        return evaluation.model_copy(update={"profile": profile.model_copy(update={"notes": notes})})

    def _stage(self, attempt: Attempt, name: str) -> None:
        self._bench.errands.post(lambda: self._store.events.add("stage", name, attempt=attempt.number))

    def _when_lost(self, attempt: Attempt) -> Callable[[str], None]:
        return lambda name: self._stage(attempt, name) if name == "reconnecting" else None

    def _judged(self, attempt: Attempt, evaluation: Evaluation) -> None:
        history = self._history()
        promoted, champion = _contends(evaluation, history), history.champion(evaluation.verdict)
        if promoted and evaluation.verdict == Verdict.CORRECT:
            self._write_out(history, attempt)
        with self._store.transaction():
            # The best is the last that was promoted, and verdicts from several sites come out of order.
            if promoted and champion:
                for later in history.attempts[attempt.number :]:
                    if later.promoted and later.evaluation and later.verdict == evaluation.verdict:
                        self._record(history, later, later.evaluation, promoted=False, demoted=True)
            self._record(history, attempt, evaluation, promoted=promoted)
            if promoted:
                self._store.events.add("best", attempt=attempt.number, verdict=evaluation.verdict.value)
            judged = attempt.model_copy(update={"evaluation": evaluation, "promoted": promoted})
            learn_from(self._store, self._memory, history, judged)
        self.verdicts += 1

    def _refine(self, number: int, evaluation: Evaluation) -> None:
        history = self._history()
        attempt = history.attempts[number - 1]
        self._record(history, attempt, evaluation, promoted=attempt.promoted)

    def _settled_as(self, best: Attempt, evaluation: Evaluation) -> None:
        self._settled.add(best.number)
        holds = evaluation.verdict == best.verdict
        self._record(self._history(), best, evaluation, promoted=holds)
        if holds:
            return
        self._store.events.add("notice", f"Attempt #{best.number} failed when it was run again.")
        history = self._history()
        if best.verdict == Verdict.CORRECT and history.best:
            self._write_out(history, history.best)
        elif best.verdict == Verdict.CORRECT and (out := history.session.options.out):
            self._store.events.add("notice", f"Do not use {out}: it holds the kernel that failed.")

    def _record(
        self, history: History, attempt: Attempt, evaluation: Evaluation, *, promoted: bool, **data: Any
    ) -> None:
        """`attempt` is as it stood before."""
        session = history.session
        assert session.machine
        if attempt.evaluation:
            earlier = attempt.evaluation.model_dump(mode="json")
            data["before"] = {"evaluation": earlier, "promoted": attempt.promoted}
        precision, verdict = session.options.judge.precision, evaluation.verdict.value
        with self._store.transaction():
            self._store.attempts.judge(
                attempt.number, evaluation, session.machine, precision, promoted=promoted
            )
            self._store.events.add(
                "verdict", evaluation.message, attempt=attempt.number, call=None, verdict=verdict, **data
            )

    def _write_out(self, history: History, best: Attempt) -> None:
        if out := history.session.options.out:
            try:
                write_candidate(Path(out), best.source)
            except UserError as error:
                self._store.events.add("notice", str(error))


def _contends(evaluation: Evaluation, history: History) -> bool:
    """Whether it is the first with its verdict, or beats the best of those beyond noise."""
    if not evaluation.verdict.matches_reference or evaluation.timing is None:
        return False
    champion = history.champion(evaluation.verdict)
    return champion is None or evaluation.timing.beats(champion.timing)


def _lacks_compile(attempt: Attempt) -> bool:
    """An estimate never has torch.compile's time, so it lacks nothing."""
    timing = attempt.timing
    return timing is not None and timing.source == "measured" and timing.compile_ms is None


def _refined(earlier: Evaluation, later: Evaluation) -> Evaluation:
    """The later evaluation, with the earlier profile if that one knows more."""
    knows_more = earlier.profile and has_met_nsight(earlier.profile)
    if later.verdict.matches_reference and (knows_more or later.profile is None):
        return later.model_copy(update={"profile": earlier.profile})
    return later
