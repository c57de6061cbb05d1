"""What holds a candidate back. Each kernel is diagnosed on its own, and votes with its time."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from kcopilot.analysis.features import code_features
from kcopilot.analysis.graph_features import task_facts
from kcopilot.analysis.profile_features import call_facts, kernel_facts, kernel_ms
from kcopilot.analysis.signatures import RELATED_BY_STALL, matching
from kcopilot.analysis.vocabulary import FACTS, NO_KERNEL_YET, STATES
from kcopilot.core.evaluation import Evaluation, Profile
from kcopilot.core.facts import Diagnosis, Facts, KernelDiagnosis
from kcopilot.core.hardware import Gpu
from kcopilot.core.task import TaskSpec

__all__ = ["FACTS", "STATES", "diagnose"]

_LEADING_SHARE = 0.4
_TRAIT_SHARE = 0.15
_NAME_WIDTH = 48


@dataclass(frozen=True)
class _Finding:
    """One kernel's vote, or that of the time between kernels."""

    verdict: KernelDiagnosis
    facts: Facts = field(default_factory=dict)
    traits: frozenset[str] = frozenset()
    related: str | None = None


def diagnose(spec: TaskSpec, gpu: Gpu, source: str | None, evaluation: Evaluation | None) -> Diagnosis:
    """Works from whatever is known: the graph alone, then code, roofline, compiler data and counters."""
    code = code_features(source or "")
    facts = task_facts(spec, gpu) | code.host
    profile = evaluation.profile if evaluation else None
    if evaluation is None or profile is None:
        return _before_timing(facts | code.of_kernel(None))

    call_ms = evaluation.timing.candidate_ms if evaluation.timing else kernel_ms(profile)
    facts |= call_facts(profile, call_ms, spec, gpu)
    if evaluation.timing:
        facts["over_eager"] = evaluation.timing.speedup
    findings = _findings(profile, call_ms, facts, kernel_facts(profile, code, spec, gpu))
    shares: dict[str, float] = defaultdict(float)
    for finding in findings:
        shares[finding.verdict.state] += finding.verdict.share
    leading = max(shares, key=shares.__getitem__)
    state = leading if shares[leading] >= _LEADING_SHARE else "mixed_kernels"
    witness = next(finding for finding in findings if finding.verdict.state == leading)
    traits = witness.traits | {other for other, share in shares.items() if share >= _TRAIT_SHARE}
    return Diagnosis(
        state=state,
        traits=sorted(traits - {state}),
        summary=_summary(state, witness, profile),
        facts=facts | code.of_kernel(None) | _focus(findings, leading).facts | {"state": state},
        related=witness.related if state == leading else None,
        kernels=[finding.verdict for finding in findings],
    )


def _before_timing(facts: Facts) -> Diagnosis:
    summary = f"{STATES[NO_KERNEL_YET]}."
    if "compute_heavy" in facts:
        limit = "arithmetic" if facts["compute_heavy"] else "memory traffic"
        summary += f" By the roofline's estimate, {limit} sets the floor."
    return Diagnosis(
        state=NO_KERNEL_YET, summary=summary, facts=facts | {"state": NO_KERNEL_YET, "timed": False}
    )


def _findings(profile: Profile, call_ms: float, shared: Facts, kernels: list[Facts]) -> list[_Finding]:
    """Slowest first, and never empty."""
    busy_ms = kernel_ms(profile)
    total_ms = max(call_ms, busy_ms)
    findings = [
        _examine(kernel.name, kernel.time_ms / total_ms if total_ms else 0.0, shared, facts)
        for kernel, facts in zip(profile.kernels, kernels, strict=True)
    ]
    idle = 1 - busy_ms / total_ms if total_ms else 1.0
    if idle >= 0.01 or not findings:
        findings.append(_between_kernels(idle, shared))
    return sorted(findings, key=lambda finding: -finding.verdict.share)


def _examine(name: str, share: float, shared: Facts, own: Facts) -> _Finding:
    facts = shared | own
    signatures = matching(facts)
    if not signatures:
        state, related = _found_state(facts)
        reason = "matches no known state"
        if "top_stall" in facts:
            reason += f" and stalls most on {facts['top_stall']}"
        return _Finding(
            KernelDiagnosis(name=name, share=share, state=state, reason=reason), own, related=related
        )
    first = signatures[0]
    verdict = KernelDiagnosis(
        name=name, share=share, state=first.state, reason=first.reason.format_map(facts)
    )
    return _Finding(verdict, own, frozenset(signature.state for signature in signatures))


def _found_state(facts: Facts) -> tuple[str, str]:
    """A name for a profile that matches nothing, and the nearest known state.

    The name is made of categories, never of figures, so that like profiles meet again in other tasks.
    """
    fallback = "mixed_memory_compute" if facts["product"] else "memory_latency"
    if "top_stall" in facts:
        stall = re.sub(r"[^a-z0-9]+", "_", str(facts["top_stall"]).lower())
        return f"stalled_on_{stall}", RELATED_BY_STALL.get(stall, fallback)
    author = "own" if facts["own"] else "library"
    work = "product" if facts["product"] else facts.get("structure", "kernel")
    return f"unexplained_{author}_{work}", fallback


def _between_kernels(share: float, facts: Facts) -> _Finding:
    if facts["host_sync"]:
        state, reason = "host_transfers", "follows a read back to the host"
    else:
        state, reason = "api_overhead", "goes on Python and on launching"
    return _Finding(KernelDiagnosis(name="idle time", share=share, state=state, reason=reason))


def _focus(findings: list[_Finding], state: str) -> _Finding:
    """The kernel whose facts the gates see: one that can be edited, in the leading state, and slow."""
    return max(
        findings,
        key=lambda finding: (
            bool(finding.facts.get("own")),
            bool(finding.facts),
            finding.verdict.state == state,
            finding.verdict.share,
        ),
    )


def _summary(state: str, witness: _Finding, profile: Profile) -> str:
    kernel = witness.verdict
    name = kernel.name if len(kernel.name) <= _NAME_WIDTH else kernel.name[: _NAME_WIDTH - 3] + "..."
    share = f" ({kernel.share:.0%} of the call)" if kernel.share < 0.95 else ""
    summary = f"{STATES.get(state, 'A new state')}: {name}{share} {kernel.reason}."
    if profile.source == "estimated":
        return f"{summary} This rests on estimates, not measurements."
    if witness.facts and not witness.facts["has_counters"]:
        return f"{summary} Judged from timing, code and compiler data, without counters."
    return summary
