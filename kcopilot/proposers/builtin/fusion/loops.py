"""The values that take a loop of their own for each element: pools, matrix products and convolutions."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kcopilot.proposers.builtin.functions import REDUCTIONS
from kcopilot.proposers.builtin.fusion.axes import Axis, Index, Part, Term, Whole, scaled, whole_axes
from kcopilot.proposers.builtin.fusion.expressions import MustStore
from kcopilot.proposers.builtin.fusion.kernel import Dot, Expression, Load, Taps
from kcopilot.proposers.builtin.sizes import ONE, ZERO, Size, divided_up, named, product
from kcopilot.proposers.builtin.values import Convolution, MatrixProduct, Number, Pool, Product, Value, Window

if TYPE_CHECKING:
    from kcopilot.proposers.builtin.fusion.fuser import Fuser

_DIRECTIONS = ("z", "y", "x")
_SIDES = {"z": "planes", "y": "height", "x": "width"}
_LONG_IMAGE = 512
"""Pixels. From this many, little is lost by keeping each tile within one image."""


def pool(f: Fuser, value: Pool, index: Index) -> Expression:
    rank, make = len(value.windows), f.make
    taps, items, inside = [], [], []
    sizes, directions = value.source.shape[-rank:], _DIRECTIONS[-rank:]
    for window, item, size, direction in zip(value.windows, index[-rank:], sizes, directions, strict=True):
        taps.append(Whole(() if window.taps == ONE else (Axis(window.taps, name=f"tap_{direction}"),)))
        _name(item, direction)
        terms = _slide(item, taps[-1].terms, window)
        guards = _inside(f, terms, window, size, direction)
        is_same = (window.taps, window.stride, window.padding) == (ONE, 1, 0)
        items.append(item if is_same else Part(terms, (*item.guards, *guards)))
        inside += guards
    inner = tuple(axis for item in taps for axis in item.axes)
    f.taps.update(inner)
    element = f.at(value.source, (*index[:-rank], *items))
    if inside:
        neutral = make.scalar(Number(REDUCTIONS[value.reduction].neutral["float"]), "float")
        condition = inside[0]
        for guard in inside[1:]:
            condition = make.apply("and", "condition", "bool", condition, guard)
        element = make.apply("where", "padded", "float", condition, element, neutral)
    if value.weights:
        weight = f.at(value.weights, (index[-rank - 1], *taps))
        element = make.apply("mul", "scaled", "float", element, weight)
    if not inner:
        return element
    return make.new(Taps, value.name, "float", (element,), inner, value.reduction, origin=value)


def _name(item: Whole | Part, direction: str) -> None:
    if isinstance(item, Whole) and len(item.axes) == 1:
        item.axes[0].name = f"out_{direction}"


def _slide(item: Whole | Part, tap: tuple[Term, ...], window: Window) -> tuple[Term, ...]:
    moved = scaled(item.terms, Size.of(window.stride))
    return (*moved, *scaled(tap, Size.of(window.dilation)), (None, Size.of(-window.padding)))


def _inside(
    f: Fuser, terms: tuple[Term, ...], window: Window, size: Size, direction: str
) -> list[Expression]:
    if not window.padding and not window.overhangs:
        return []
    return [f.make.within(f.make.offset(terms, f"at_{direction}"), size, _SIDES[direction])]


def matrix_product(f: Fuser, value: MatrixProduct, index: Index) -> Expression:
    *batch, row, column = index
    f.claim(value, batch, column)
    length = value.parts[0].shape[-1]
    start = scaled(batch.pop(0).terms, value.share) if value.share else ()
    inner = (Axis(value.share or length), Axis(value.share or length))
    loads = []
    for position, part in enumerate(value.parts):
        terms = (*start, (inner[position % 2], ONE))
        guard = f.make.compare("lt", f.make.offset(terms), length, "depth")
        depth = Part(terms, (), length)
        place = (depth, column) if position % 2 else (row, depth)
        loads.append(_operand(f, part, (*batch, *place), inner[position % 2], [guard]))
    return _dot(f, value, f.make.integer(inner[0].size, "share" if value.share else "depth"), loads, inner)


def _operand(f: Fuser, part: Value, index: Index, depth: Axis, guards: list[Expression]) -> Load:
    load = f.at(part, index)
    # A tile must vary in both directions, which one of a broadcast operand does not.
    if not isinstance(load, Load) or depth not in load.offset.axes or not f.varies_in_tile(load.offset):
        raise MustStore(part)
    return replace(load, operands=tuple(dict.fromkeys([*load.operands, *guards])), for_dot=True)


def _dot(f: Fuser, value: Product, depth: Expression, loads: list[Load], inner: tuple[Axis, Axis]) -> Dot:
    return f.make.new(Dot, value.name, "float", (depth, *loads), inner, value.precision)


@dataclass(frozen=True)
class _Reach:
    """Along one axis, step `i` takes tap `first + i * period`, and pixel `start + i * step`."""

    count: Size | Expression
    start: tuple[Term, ...]
    step: int
    first: tuple[Term, ...] = ()
    period: int = 1


def convolution(f: Fuser, value: Convolution, index: Index) -> Expression:
    """A product of pixels by output channels, whose inner index runs over taps and then input channels."""
    make, (pixels, filters) = f.make, value.parts
    image, group, channel, *place = index
    is_long = product(value.shape[3:]).traced >= _LONG_IMAGE and whole_axes([image]) is not None
    f.claim(value, [image, group] if is_long else [group], channel)
    directions, channels = _DIRECTIONS[-len(place) :], pixels.shape[-1]
    for item, direction in zip(place, directions, strict=True):
        _name(item, direction)
    reaches = [
        _gathered(f, value, item, window, direction)
        if value.transposed
        else _Reach(window.taps, _slide(item, (), window), window.dilation)
        for item, window, direction in zip(place, value.windows, directions, strict=True)
    ]
    fixed = channels * product(reach.count for reach in reaches if isinstance(reach.count, Size))
    depth, counts = (
        make.integer(fixed, "channels" if fixed == channels else "depth"),
        [reach.count for reach in reaches],
    )
    last_counted = max((i for i, count in enumerate(counts) if isinstance(count, Expression)), default=0)
    for position, count in enumerate(counts):
        if isinstance(count, Expression):
            depth = make.apply("mul", "depth" if position == last_counted else "scaled", "int", count, depth)
            counts[position] = make.apply("at_least_one", f"steps_{directions[position]}", "int", count)
    inner = (
        Axis(channels * product(window.taps for window in value.windows)),
        Axis(product(filters.shape[2:])),
    )

    def digits(axis: Axis, prefix: str) -> tuple[list[Expression], Part, Expression]:
        flat, names = (
            make.offset([(axis, ONE)]),
            [*(f"step_{direction}" for direction in directions), "channel"],
        )
        *steps, last = make.digits(flat, [*counts, channels], [prefix + name for name in names])
        return steps, Part(((last, ONE),), (), channels), make.compare("lt", flat, depth)

    steps, last, guard = digits(inner[0], "")
    items, guards = [], [guard, *(guard for item in index for guard in item.guards)]
    for reach, step, window, size, direction in zip(
        reaches, steps, value.windows, pixels.shape[1:-2], directions, strict=True
    ):
        items.append(Part((*reach.start, (step, Size.of(reach.step))), ()))
        guards += _inside(f, items[-1].terms, replace(window, overhangs=value.transposed), size, direction)
    left = _operand(f, pixels, (image, *items, group, last), inner[0], guards)

    steps, last, guard = digits(inner[1], "filter_")
    taps = [Part((*r.first, (step, Size.of(r.period))), ()) for r, step in zip(reaches, steps, strict=True)]
    if all(reach.period == 1 for reach in reaches):  # Every tap in turn, so the flat index will do.
        taps, last = [Part((), ())] * len(taps), Part(((inner[1], ONE),), (), channels)
    right = _operand(f, filters, (group, channel, *taps, last), inner[1], [guard])
    return _dot(f, value, depth, [left, right], inner)


def _gathered(f: Fuser, value: Convolution, item: Whole | Part, window: Window, direction: str) -> _Reach:
    """In a transposed convolution, pixel `i` reaches result `i * stride - padding + tap * dilation`.

    Results with the same remainder by the stride, their phase, meet the same taps. So a program keeps to
    one phase, and skips the taps that would only multiply zeros.
    """
    make, stride, dilation = f.make, window.stride, window.dilation
    if stride == 1:
        return _Reach(window.taps, (*item.terms, (None, Size.of(window.padding))), -dilation)
    coarse: list[Term] = []
    fine: list[Term] = [(None, Size.of(window.padding))]
    for variable, size in item.terms:
        if isinstance(variable, Axis) and Size.of(stride).divides(size):
            coarse.append((variable, size / Size.of(stride)))
        elif not item.guards and size.traced >= 0 and (variable is None or variable in (*f.taps, *f.phases)):
            fine.append((variable, size))
        elif isinstance(variable, Axis) and item == Whole((variable,)):
            variable.halves = (
                Axis(
                    named(divided_up(variable.size, stride), f"per_phase_{direction}"),
                    name=f"base_{direction}",
                ),
                Axis(Size.of(stride), name=f"phase_{direction}"),
            )
            f.phases[variable.halves[1]] = variable
            return _gathered(f, value, item, window, direction)
        else:
            raise MustStore(value)

    def compute(function: str, name: str, terms: list[Term], operand: int) -> Expression:
        left, right = make.offset(terms), make.integer(Size.of(operand))
        return (
            left
            if function == "floordiv" and operand == 1
            else make.apply(function, name, "int", left, right)
        )

    common = math.gcd(stride, dilation)
    period, inverse = stride // common, pow(dilation // common, -1, stride // common)
    reduced = fine if common == 1 else [(compute("floordiv", "index", fine, common), ONE)]
    first = compute("mod", f"first_tap_{direction}", list(scaled(reduced, Size.of(inverse or 1))), period)
    taps = make.integer(window.taps, f"filter_{_SIDES[direction]}")
    room: list[Term] = [(taps, ONE), (first, ONE * -1), (None, Size.of(period - 1))]
    count = compute("floordiv", f"taps_{direction}", room, period)
    if common > 1:  # Some phases meet no tap at all.
        is_met = make.compare("eq", compute("mod", "index", fine, common), ZERO)
        count = make.apply("where", f"taps_{direction}", "int", is_met, count, make.integer(ZERO))
    lead = compute("floordiv", f"lead_{direction}", [*fine, (first, Size.of(-dilation))], stride)
    return _Reach(count, (*coarse, (lead, ONE)), -dilation // common, ((first, ONE),), period)
