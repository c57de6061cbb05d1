"""The judge's checks of one candidate. Nothing that the runner says about correctness is believed."""

import random
import time
from typing import Any

import torch
from torch.utils._pytree import keystr, tree_leaves_with_path

from .bench import Bench
from .child import Child, forgery
from .compare import Comparison
from .gradients import GradientCheck
from .graph import dtype_name, module_state
from .outputs import signature, spot_places
from .protocol import Json, Rejection
from .sharing import synchronise
from .streams import stray_stream
from .tasks import span, tensors_in
from .tolerance import Tolerance
from .trials import CHUNK, OWN, Trial

TRIAL_SEED = 1000
FEWEST_REPEATS, MOST_REPEATS, REPEAT_SECONDS, REPEAT_LIMIT_SECONDS = 14, 128, 0.5, 3.0

secret = random.SystemRandom()


class Examination:
    def __init__(self, bench: Bench, runner: Child, errors: Json | None = None) -> None:
        """`errors`, if given, is kept up to date with each output's largest error in the trials."""
        self.bench, self.runner = bench, runner
        self._errors = errors
        self._gradients = GradientCheck(bench.reference, (call["name"] for call in bench.sketch.costs.calls))
        self.calls = 0
        self.uses_graphs = False
        self._contributes = False
        self._unmatched: list[str] | None = None

    def construct(self) -> None:
        """Builds the loaded candidate's model and gives it the reference's weights."""
        reply = self.runner.ask("construct", weights=self.bench.weights)
        state = module_state(self.bench.reference.model)
        if not set(reply["wanted"]) | set(reply["unmatched"]) <= set(state):
            raise forgery()
        self._unmatched = reply["unmatched"]
        for name in reply["wanted"]:
            flat = state[name].detach().reshape(-1)
            window = self.bench.arena.typed_window(flat.dtype)
            for start in range(0, flat.numel(), window.numel()):
                part = flat[start : start + window.numel()]
                window[: part.numel()] = part
                synchronise(self.bench.device)
                self.runner.ask(
                    "receive_weight", name=name, dtype=dtype_name(flat.dtype), start=start, count=part.numel()
                )
        self.runner.ask("prepare")

    def run_trials(self) -> bool:
        """Every element of every trial. Returns whether the candidate's own kernels contribute."""
        self.bench.arena.reset_guards()
        variations = [trial for trial in self.bench.calibration.tolerances if trial != OWN]
        on_gpu = self.bench.card is not None
        # On a GPU the first call may tune or capture, which must not see guard bands.
        self._trial(OWN, TRIAL_SEED, watch=not on_gpu)
        for number, trial in enumerate(variations or [OWN], 1):
            self._trial(trial, TRIAL_SEED + number, watch=True)
        if on_gpu:
            self._probe_streams()
        if self.uses_graphs:
            # New values, or the first copy's buffers would hold the answer already.
            self.publish([*variations, OWN][0], TRIAL_SEED - 1)
            return bool(self.runner.ask("trace_without_graphs")["contributes"])
        return self._contributes

    def run_one_trial(self) -> None:
        self.bench.arena.reset_guards()
        self._trial(
            next((t for t in self.bench.calibration.tolerances if t != OWN), OWN), TRIAL_SEED, watch=True
        )

    def repeat(self) -> None:
        """Without a GPU: stands in for the timed calls, with fresh values each time."""
        started = time.monotonic()
        for count in range(MOST_REPEATS):
            if time.monotonic() - started > (
                REPEAT_LIMIT_SECONDS if count < FEWEST_REPEATS else REPEAT_SECONDS
            ):
                return
            self._fresh_call()

    def check_after_many_calls(self) -> None:
        """Finds a candidate that counts its calls and turns lazy only later than the checked ones reach."""
        self.calls += self.runner.ask("rush")["calls"]
        self._fresh_call()

    def publish(self, trial: Trial, seed: int) -> list[Any]:
        """Puts fresh inputs where the runner sees them, and returns the judge's own copy."""
        inputs = self.bench.reference.draw(trial, seed)
        self.bench.arena.publish(inputs)
        self._gradients.begin(trial, seed)
        return inputs

    def ask(self, op: str, **arguments: Any) -> Json:
        self.calls += 1
        return self.runner.ask(op, **arguments)

    def spot_check(self, reply: Json, expected: Any) -> None:
        """The places are drawn only after the call has returned."""
        context = f"On call {self.calls}, with fresh values, after it had passed the trials"
        self._check_signature(reply, expected, context)
        for index, (wanted, tolerance) in enumerate(
            zip(tensors_in(expected), self.bench.calibration.tolerances[OWN], strict=True)
        ):
            seed = secret.getrandbits(62)
            self.runner.post("send_spots", index=index, seed=seed)
            places = spot_places(wanted, seed)
            self.runner.reply()
            comparison = Comparison(wanted.shape, tolerance)
            actual = self.bench.arena.typed_window(wanted.dtype)[: places.numel()]
            self._compare(comparison, index, actual, wanted.take(places), places)
            _reject_if_in_doubt(comparison, context)
            if comparison.wrong:
                raise Rejection(
                    "wrong",
                    f"{context}{self._fault(comparison, index, expected)} "
                    "Results must not depend on earlier calls or on a race.",
                )

    def _pose(self, trial: Trial, seed: int) -> tuple[list[Any], Any]:
        """Publishes inputs. Returns them as the reference leaves them, and its outputs."""
        if self.bench.short_of_memory:
            self.runner.ask("release", to_driver=True)
        inputs = self.publish(trial, seed)
        expected = self.bench.reference.run(inputs, seed)
        if self.bench.short_of_memory:
            self.bench.free_cache()
        return inputs, expected

    def _fresh_call(self, probe: str | None = None) -> None:
        seed = secret.getrandbits(31)
        _, expected = self._pose(OWN, seed)
        self.spot_check(self.ask("call", seed=seed, probe=probe), expected)

    def _trial(self, trial: Trial, seed: int, watch: bool) -> None:
        bench = self.bench
        inputs, expected = self._pose(trial, seed)
        reply = self.ask("call", seed=seed, watch=watch, trace=self.calls > 0 and not self._contributes)
        self._contributes |= bool(reply["contributes"])
        self.uses_graphs |= bool(reply["graphs"])
        context = f"On {trial}"
        if not bench.arena.guards_intact():
            raise Rejection("wrong", "A kernel wrote outside the bounds of an input. Mask the store.")
        self._check_signature(reply, expected, context)
        self._check_outputs(expected, bench.calibration.tolerances[trial], context)
        self._check_inputs(inputs, bench.calibration.tolerances[trial][0])

    def _check_signature(self, reply: Json, expected: Any, context: str) -> None:
        got, wanted = (
            text.replace(f" on {self.bench.device.type}", "")
            for text in (str(reply["signature"]), signature(expected))
        )
        if got != wanted:
            raise Rejection(
                "wrong", f"{context}: it returned {got[:400]} where the reference returns {wanted}."
            )

    def _check_outputs(self, expected: Any, tolerances: list[Tolerance], context: str) -> None:
        for index, (wanted, tolerance) in enumerate(zip(tensors_in(expected), tolerances, strict=True)):
            comparison = Comparison(wanted.shape, tolerance, measures=self._errors is not None)
            flat = wanted.reshape(-1)
            window = self.bench.arena.typed_window(flat.dtype)
            for start in range(0, flat.numel(), window.numel()):
                part = flat[start : start + window.numel()]
                self.runner.ask("send_output", index=index, start=start, count=part.numel())
                self._compare(comparison, index, window[: part.numel()], part, start)
            _reject_if_in_doubt(comparison, context)
            if comparison.wrong:
                is_explained = comparison.values_pattern() or index >= self.bench.sketch.first_gradient
                hint = "" if is_explained else self._weights_hint()
                raise Rejection("wrong", f"{context}{self._fault(comparison, index, expected)}{hint}")
            if self._errors is not None and tolerance.rtol:
                name = self._name(index, expected)
                seen = {"error": comparison.largest_error, "allowed": tolerance.rtol}
                self._errors[name] = max(self._errors.get(name, seen), seen, key=lambda entry: entry["error"])

    def _compare(
        self, comparison: Comparison, index: int, actual: torch.Tensor, eager: torch.Tensor, where: Any
    ) -> None:
        if index >= self.bench.sketch.first_gradient:
            eager = self._gradients.expected(index, actual, eager, where, comparison.tolerance)
        comparison.add(actual, eager, where)

    def _name(self, index: int, expected: Any) -> str:
        paths = [path for path, leaf in tree_leaves_with_path(expected) if isinstance(leaf, torch.Tensor)]
        if index >= self.bench.sketch.first_gradient:
            return f"gradient of {paths[index][1].key}"  # type: ignore[attr-defined]
        return f"output{keystr(paths[index][bool(self.bench.sketch.gradients) :])}"

    def _fault(self, comparison: Comparison, index: int, expected: Any) -> str:
        name = self._name(index, expected)
        if index < self.bench.sketch.first_gradient:
            return f"{'' if isinstance(expected, torch.Tensor) else f', in {name}'}: {comparison.explain()}"
        hint = self._gradients.hint(index, tensors_in(expected)[index].dtype, comparison)
        return f", in the {name}: {comparison.explain()}{hint}"

    def _check_inputs(self, after_reference: list[Any], tolerance: Tolerance) -> None:
        pairs = zip(tensors_in(self.bench.arena.inputs), tensors_in(after_reference), strict=True)
        for index, (shared, wanted) in enumerate(pairs):
            flat = span(shared)
            comparison = Comparison(
                shared.shape if shared.is_contiguous() else flat.shape,
                tolerance if self.bench.changes_inputs else Tolerance(),
            )
            for start in range(0, flat.numel(), CHUNK):
                comparison.add(flat[start : start + CHUNK], span(wanted)[start : start + CHUNK], start)
            if comparison.wrong and index >= len(self.bench.sketch.shapes):
                raise Rejection(
                    "wrong",
                    "Its backward pass overwrites the gradient that it is given, which autograd may also "
                    "hand to other layers. Write to a new tensor.",
                )
            if comparison.wrong:
                raise Rejection(
                    "wrong",
                    f"It leaves input {index} other than the reference does: {comparison.wrong:,} of "
                    f"{comparison.seen:,} elements differ. Write to a new tensor unless it works in place.",
                )

    def _probe_streams(self) -> None:
        # With fresh values: a recycled buffer that held the same answer would look finished.
        self._fresh_call(probe="late streams")
        try:
            self._fresh_call(probe="late inputs")
        except Rejection as rejection:
            if rejection.verdict != "wrong":
                raise
            self._fresh_call()  # If this is wrong too, the delay was not the cause.
            raise stray_stream("were computed before the caller's stream had the inputs ready") from None

    def _weights_hint(self) -> str:
        if self._unmatched is None:  # The same weights have been tried at another workload.
            return ""
        if self._unmatched:
            return f" It has no weights with the name and shape of {', '.join(self._unmatched[:6])}."
        if changed := list(self.bench.reference.former_constants):
            return (
                f" Constant weights are random here ({', '.join(changed[:4])}), in case it ignores them "
                "or derives something from them outside prepare()."
            )
        return ""


def _reject_if_in_doubt(comparison: Comparison, context: str) -> None:
    if comparison.may_be_rounding:
        raise Rejection(
            "unverified",
            f"{context}: {comparison.wrong:,} of {comparison.seen:,} elements differ, by no more than "
            "rounding alone can move this reference. That is too far to tell a sound kernel from a faulty "
            "one. Tune a part of the module, or set --atol and --rtol.",
        )
