"""Evaluates attempts, decides which is the best, and makes sure of it."""

from pathlib import Path

from kcopilot.agent.bench import Bench
from kcopilot.agent.history import History
from kcopilot.agent.learning import learn_from
from kcopilot.agent.output import write_candidate
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import Evaluation, Verdict
from kcopilot.core.session import Attempt
from kcopilot.memory.memory import Memory
from kcopilot.store.sessions import SessionStore


class Referee:
    def __init__(self, store: SessionStore, memory: Memory, bench: Bench) -> None:
        self._store = store
        self._memory = memory
        self._bench = bench

    def judge(self, history: History, attempt: Attempt) -> None:
        evaluator = self._bench.evaluator
        evaluation = evaluator.evaluate(attempt.source, on_stage=lambda name: self._stage(name, attempt))
        if _contends(evaluation, history) and _is_measured(evaluation):
            # The fastest of many noisy times is biased low, so it is believed only when it repeats.
            self._stage("remeasure", attempt)
            evaluation = _refined(evaluation, evaluator.remeasure(attempt.source))
        promoted = _contends(evaluation, history)
        attempt = attempt.model_copy(update={"evaluation": evaluation, "promoted": promoted})
        is_best = promoted and evaluation.verdict == Verdict.CORRECT
        if is_best:
            self._write_out(history, attempt)
        with self._store.transaction():
            self._record(history, attempt, evaluation)
            if promoted:
                self._store.events.add("best", attempt=attempt.number, verdict=evaluation.verdict.value)
            learn_from(self._store, self._memory, history, attempt)
        if is_best and history.session.options.ncu and _is_measured(evaluation):
            self.deepen(history, attempt)

    def deepen(self, history: History, attempt: Attempt) -> None:
        """Adds Nsight Compute's counters to an attempt's profile, or a note on why there are none."""
        assert attempt.evaluation
        self._stage("ncu", attempt)
        deepened = self._bench.evaluator.deepen(attempt.source, attempt.evaluation)
        self._record(history, attempt, deepened)

    def settle(self, history: History) -> None:
        """Times the final best beside torch.compile, if that was still compiling when it was judged."""
        for verdict in (Verdict.CORRECT, Verdict.NO_KERNEL):
            while (best := history.champion(verdict)) and best.evaluation and _lacks_compile(best):
                evaluator = self._bench.evaluator
                self._stage("baseline", best)
                evaluation = _refined(
                    best.evaluation, evaluator.remeasure(best.source, wait_for_compile=True)
                )
                holds = evaluation.verdict == verdict
                self._record(history, best.model_copy(update={"promoted": holds}), evaluation)
                if holds:
                    break
                self._store.events.add("notice", f"Attempt #{best.number} failed when it was run again.")
                history = History.load(self._store)
                if verdict == Verdict.CORRECT:
                    self._replace_out(history)

    def _record(self, history: History, attempt: Attempt, evaluation: Evaluation) -> None:
        session = history.session
        assert session.machine
        with self._store.transaction():
            self._store.attempts.judge(
                attempt.number,
                evaluation,
                session.machine,
                session.options.judge.precision,
                promoted=attempt.promoted,
            )
            self._store.events.add(
                "verdict", evaluation.message, attempt=attempt.number, verdict=evaluation.verdict.value
            )

    def _stage(self, name: str, attempt: Attempt) -> None:
        self._store.events.add("stage", name, attempt=attempt.number)

    def _replace_out(self, history: History) -> None:
        if history.best:
            self._write_out(history, history.best)
        elif out := history.session.options.out:
            self._store.events.add("notice", f"Do not use {out}: it holds the kernel that failed.")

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


def _is_measured(evaluation: Evaluation) -> bool:
    return evaluation.timing is not None and evaluation.timing.source == "measured"


def _lacks_compile(attempt: Attempt) -> bool:
    """An estimate never has torch.compile's time, so it lacks nothing."""
    timing = attempt.timing
    return timing is not None and timing.source == "measured" and timing.compile_ms is None


def _refined(earlier: Evaluation, later: Evaluation) -> Evaluation:
    """The later evaluation, with the earlier profile if that one knows more."""
    has_counters = earlier.profile and any(kernel.counters for kernel in earlier.profile.kernels)
    if later.verdict.matches_reference and (has_counters or later.profile is None):
        return later.model_copy(update={"profile": earlier.profile})
    return later
