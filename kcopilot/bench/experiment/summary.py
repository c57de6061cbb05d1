"""Mean evaluations by policy, and trained memory's share of each, with bootstrap intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kcopilot.bench.experiment.table import NEAR_BEST
from kcopilot.bench.experiment.trial import POLICIES, TRAINED, Efforts, Trial
from kcopilot.bench.tables import table

_RESAMPLES = 10_000


def summarise(trial: Trial, efforts: Mapping[str, Efforts]) -> dict[str, Any]:
    """`efforts` is by task name."""
    machine, tasks = trial.tested[0].recording.machine, dict(sorted(efforts.items()))
    open_ended = [name for name, each in tasks.items() if _has_headroom(each)]
    fewest = {
        each.problem.name: min(
            each.fewest_evaluations or trial.most,
            *(effort.evaluations for found in tasks[each.problem.name].values() for effort in found),
        )
        for each in trial.tested
    }
    return {
        "source": machine.source,
        "gpu": machine.gpu.name,
        "toolchain": machine.toolchain,
        "seeds": trial.seeds,
        "most_evaluations": trial.most,
        "order_in_hindsight": trial.order,
        "all": _policies(list(tasks.values())),
        "with_headroom": _policies([tasks[name] for name in open_ended]),
        "fewest_known": {
            key: float(np.mean([fewest[name] for name in names]))
            for key, names in (("all", list(tasks)), ("with_headroom", open_ended))
            if names
        },
        "tasks": {
            name: {policy: [effort.evaluations for effort in each[policy]] for policy in POLICIES}
            for name, each in tasks.items()
        },
    }


def describe(summary: dict[str, Any]) -> str:
    how = "times measured on" if summary["source"] == "measured" else "ESTIMATES, not measurements, for"
    blocks = [
        f"Evaluations to come within {NEAR_BEST - 1:.0%} of the best known time, replayed from a table of"
        f" {how} {summary['gpu']} ({summary['toolchain']}). {summary['seeds']} seeds; 95% intervals."
        f" A session that has not come that near after {summary['most_evaluations']} counts as one more."
    ]
    for key, title in (
        ("all", "All tasks"),
        ("with_headroom", "Those where some policy's first draft is not that near"),
    ):
        if rows := summary[key]:
            header = ["Policy", "Evaluations", "Trained over it", "Never near", "Unrecorded"]
            floor = f"Choosing with perfect foresight would take {summary['fewest_known'][key]:.1f}."
            blocks += [f"{title}: {rows[0]['tasks']}. {floor}", table([header, *map(_row, rows)])]
    if any(row["unrecorded"] for row in summary["all"]):
        blocks.append("Unrecorded drafts were passed over at no cost. `--measure` adds them to the table.")
    return "\n\n".join(blocks)


def _has_headroom(efforts: Efforts) -> bool:
    return any(effort.evaluations > 1 for each in efforts.values() for effort in each)


def _policies(tasks: list[Efforts]) -> list[dict[str, Any]]:
    """Tasks and seeds are both resampled, the same way for every policy, so that the ratios are paired."""
    if not tasks:
        return []
    counts = {p: np.array([[effort.evaluations for effort in each[p]] for each in tasks]) for p in POLICIES}
    generator = np.random.default_rng(0)
    by_task, by_seed = (
        generator.multinomial(size, np.full(size, 1 / size), _RESAMPLES) / size
        for size in counts[TRAINED].shape
    )
    means = {policy: (by_task @ count * by_seed).sum(axis=1) for policy, count in counts.items()}
    return [
        {
            "policy": policy,
            "tasks": len(tasks),
            "evaluations": float(count.mean()),
            "interval": _interval(means[policy]),
            "trained_over_it": float(counts[TRAINED].mean() / count.mean()),
            "ratio_interval": _interval(means[TRAINED] / means[policy]),
            "never_near": float(np.mean([not effort.reached for each in tasks for effort in each[policy]])),
            "unrecorded": sum(effort.unrecorded for each in tasks for effort in each[policy]),
        }
        for policy, count in counts.items()
    ]


def _interval(samples: Any) -> list[float]:
    return [float(bound) for bound in np.quantile(samples, [0.025, 0.975])]


def _row(row: dict[str, Any]) -> list[str]:
    ratio = "{:.2f} ({:.2f} to {:.2f})".format(row["trained_over_it"], *row["ratio_interval"])
    return [
        row["policy"],
        "{:.1f} ({:.1f} to {:.1f})".format(row["evaluations"], *row["interval"]),
        "" if row["policy"] == TRAINED else ratio,
        f"{row['never_near']:.0%}",
        str(row["unrecorded"]),
    ]
