"""A run's speed-ups as an SVG: a bar for each task on a logarithmic axis, and a mark for torch.compile."""

import math
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, tostring

from kcopilot.bench.results import Results, TaskResult
from kcopilot.bench.scores import Section, score, sections
from kcopilot.bench.tables import heading, outcome
from kcopilot.memory.catalogue import one_line

_WIDTH, _LEFT, _RIGHT, _ROW = 900, 320, 90, 16
_INK, _FAINT, _GRID, _COMPILE = "#1f2328", "#656d76", "#d8dee4", "#d55e00"
_BARS = {"measured": "#0072b2", "estimated": "#9aa7b3"}

Scale = Callable[[float], float]


def plot(results: Results) -> str:
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg")
    _add(svg, "title", "Speed-up over eager PyTorch")
    _add(svg, "rect", width="100%", height="100%", fill="white")
    shown = [section for section in sections(results) if section.scored]
    ratios = [ratio for section in shown for task in section.scored for ratio in _ratios(task)]
    low, high = math.floor(math.log2(min([1, *ratios]))), math.ceil(math.log2(max([2, *ratios])))

    def scale(ratio: float) -> float:
        return _LEFT + (_WIDTH - _LEFT - _RIGHT) * (math.log2(ratio) - low) / (high - low)

    y = 8
    for section in shown:
        _add(svg, "text", heading(section, results), x=12, y=y + _ROW, font_size=13, font_weight="bold")
        y = _panel(svg, section, y + 2 * _ROW, scale, [2.0**power for power in range(low, high + 1)])
    if not shown:
        _add(svg, "text", "No task has finished.", x=12, y=(y := y + _ROW))
    size = {"width": str(_WIDTH), "height": str(y + _ROW), "viewBox": f"0 0 {_WIDTH} {y + _ROW}"}
    svg.attrib |= size | {"font-family": "sans-serif", "font-size": "11", "fill": _INK}
    return tostring(svg, encoding="unicode") + "\n"


def _panel(svg: Element, section: Section, y: int, scale: Scale, ticks: list[float]) -> int:
    """Returns where it ends."""
    _add(svg, "text", "Bars: speed-up over eager. Dots: torch.compile.", x=12, y=y, fill=_FAINT)
    for tick in ticks:
        _add(svg, "text", f"{tick:g}x", x=scale(tick), y=y, text_anchor="middle", fill=_FAINT)
    for level in section.levels:
        tasks = [task for task in section.scored if task.level == level.level]
        y += 3 * _ROW // 2
        summary = f"{one_line(level.level, 24)}: geometric mean {level.over_eager.geometric:.2f}x"
        _add(svg, "text", summary, x=12, y=y, font_weight="bold")
        for tick in ticks if tasks else []:
            ends = {"y1": y + 4, "y2": y + 4 + _ROW * len(tasks)}
            _add(svg, "line", x1=scale(tick), x2=scale(tick), stroke=_INK if tick == 1 else _GRID, **ends)
        for task in sorted(tasks, key=lambda task: -score(task).over_eager):
            y += _ROW
            _row(svg, task, y, scale)
    return y + _ROW


def _row(svg: Element, task: TaskResult, y: int, scale: Scale) -> None:
    speedup, *compiled = _ratios(task)
    _add(svg, "text", one_line(task.task.rpartition("/")[2], 44), x=_LEFT - 10, y=y, text_anchor="end")
    if speedup > 1:
        width = scale(speedup) - scale(1)
        _add(svg, "rect", x=scale(1), y=y - 9, width=width, height=10, fill=_BARS[task.source or "estimated"])
    for ratio in compiled:
        _add(svg, "circle", cx=scale(ratio), cy=y - 4, r=3.5, fill=_COMPILE, stroke="white")
    label = f"{speedup:.2f}x" if speedup > 1 else outcome(task)
    _add(svg, "text", label, x=_WIDTH - 12, y=y, text_anchor="end", fill=_INK if speedup > 1 else _FAINT)


def _ratios(task: TaskResult) -> list[float]:
    """The task's, then torch.compile's if it is known."""
    compiled = [task.eager_ms / task.compile_ms] if task.eager_ms and task.compile_ms else []
    return [score(task).over_eager, *compiled]


def _add(parent: Element, tag: str, text: str | None = None, /, **attributes: str | float) -> None:
    values = {name: f"{v:.1f}" if isinstance(v, float) else str(v) for name, v in attributes.items()}
    SubElement(parent, tag, {name.replace("_", "-"): value for name, value in values.items()}).text = text
