"""Turns timed rounds into medians, speed-ups and their intervals, for one workload or a weighted mix."""

import statistics

import torch

from .protocol import Json

_RESAMPLES = 2000


class Rounds:
    """The times of `candidate`, `eager` and perhaps `compile` at one workload, round by round."""

    def __init__(self, times: dict[str, list[float]], peak_bytes: int, seed: int = 0) -> None:
        """Workloads are timed apart, so each needs its own `seed` to be resampled apart."""
        self.count, self.peak_bytes = len(times["candidate"]), peak_bytes
        self.medians = {name: statistics.median(values) for name, values in times.items()}
        generator = torch.Generator().manual_seed(seed)
        picks = torch.randint(self.count, (_RESAMPLES, self.count), generator=generator)
        ordered = torch.tensor(list(times.values()), dtype=torch.float64)[:, picks].sort(dim=-1).values
        medians = (ordered[..., (self.count - 1) // 2] + ordered[..., self.count // 2]) / 2
        self.resampled = dict(zip(times, medians, strict=True))


def timing_of(workloads: list[Rounds], weights: list[float]) -> Json:
    """The fields of `core.evaluation.Times`. A time is the weighted mean of the workloads' medians.

    An interval is the 95% bootstrap interval of a ratio of two such means, resampling whole rounds.
    """
    shares = [(weight / sum(weights), rounds) for weight, rounds in zip(weights, workloads, strict=True)]
    names = [name for name in workloads[0].medians if all(name in rounds.medians for rounds in workloads)]
    means = {name: sum(share * rounds.medians[name] for share, rounds in shares) for name in names}
    resampled = {
        name: torch.stack([share * rounds.resampled[name] for share, rounds in shares]).sum(0)
        for name in names
    }
    ends = torch.tensor([0.025, 0.975], dtype=torch.float64)
    intervals = {
        name: (times / resampled["candidate"]).quantile(ends).tolist() for name, times in resampled.items()
    }
    return {
        "candidate_ms": means["candidate"],
        "eager_ms": means["eager"],
        "compile_ms": means.get("compile"),
        "speedup": means["eager"] / means["candidate"],
        "interval": intervals["eager"],
        "compile_interval": intervals.get("compile"),
        "calls": sum(rounds.count for rounds in workloads),
        "peak_memory_bytes": max(rounds.peak_bytes for rounds in workloads),
    }
