"""Counts the work of one program from Triton's IR, following loop bounds and address strides.

Only integers are evaluated, and of a tensor only a few corners: its first element and that element's
neighbour along each axis. That is enough to know how often a loop runs and whether a load is coalesced.
"""

import math
import operator
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from ..protocol import Json

Corners = list[int]

SECTOR_BYTES = 32
UNKNOWN_TRIPS = 8
_SPECIAL_FUNCTION_COST = 8

_STATEMENT = re.compile(r'(?:(%[\w.$-]+)(?::\d+)? = )?"?([a-z_]+\.[\w.]+)"?(.*)')
_TENSOR = re.compile(r"tensor<((?:\d+x)+)(?:!tt\.ptr<)?([a-z]+)(\d+)")
_BINARY: dict[str, Callable[[int, int], int]] = {
    "arith.addi": operator.add,
    "tt.addptr": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.divsi": lambda a, b: a // (b or 1),
    "arith.remsi": lambda a, b: a % (b or 1),
    "arith.minsi": min,
    "arith.maxsi": max,
}
_UNCHANGED = (
    "arith.extsi",
    "arith.extui",
    "arith.trunci",
    "arith.bitcast",
    "tt.bitcast",
    "tt.broadcast",
    "tt.splat",
)
_ACCESSES = {
    "tt.load": "loaded_bytes",
    "tt.descriptor_load": "loaded_bytes",
    "tt.store": "stored_bytes",
    "tt.descriptor_store": "stored_bytes",
    "tt.atomic_rmw": "atomic_bytes",
}


def program_work(ttir: str, arguments: dict[str, Any], grid: list[int]) -> Json:
    values: dict[str, Corners] = {
        f"%{name}": [value if isinstance(value, int) else 0] for name, value in arguments.items()
    }
    work: Counter[str] = Counter()
    repeats = [1]
    arithmetic = "fp32"
    for line in map(str.strip, ttir.splitlines()):
        if line.startswith("}") and len(repeats) > 1:
            repeats.pop()
        statement = _STATEMENT.match(line)
        result, op, rest = statement.groups() if statement else (None, "", "")
        operands = [values.get(name) for name in re.findall(r"%[\w.$-]+", rest)]
        if result and (value := _evaluate(op, rest, operands, grid)):
            values[result] = value
        if op == "tt.dot":
            arithmetic = _dot_arithmetic(rest)
        for quantity, amount in _cost(op, rest, operands[0] if operands else None).items():
            work[quantity] += amount * repeats[-1]
        if line.endswith("{"):
            trips = (
                _enter_loop(rest, values) if op == "scf.for" else UNKNOWN_TRIPS if op == "scf.while" else 1
            )
            repeats.append(repeats[-1] * trips)
            work["iterations"] += repeats[-1] if op in ("scf.for", "scf.while") else 0
    return {**work, "arithmetic": arithmetic}


def _evaluate(op: str, rest: str, operands: list[Corners | None], grid: list[int]) -> Corners | None:
    numbers = [int(number) for number in re.findall(r"(?:= |^ |dense<)(-?\d+)(?= |>)", rest)]
    known = [operand for operand in operands if operand]
    if op == "arith.constant":
        return numbers[:1]
    if op == "tt.make_range":
        return [min(numbers), min(numbers) + 1]
    if op in ("tt.get_program_id", "tt.get_num_programs"):
        size = grid["xyz".index(rest.strip()[0])]
        return [size if op == "tt.get_num_programs" else size // 2]
    if op == "arith.extui" and re.search(r"i1>? to ", rest):
        return [1]  # A condition is taken to hold, so that work which it may skip is counted.
    if not known or len(known) < len(operands):
        return None
    if op in ("tt.reshape", "tt.reduce"):
        return known[0] if known[0] == [1] else None
    if op in _UNCHANGED:
        return known[0]
    if op == "tt.expand_dims":
        first = known[0]
        return first if len(first) == 1 else [*first[: numbers[0] + 1], first[0], *first[numbers[0] + 1 :]]
    if op in _BINARY:
        width = max(map(len, known))
        return list(
            map(_BINARY[op], *(corners * width if len(corners) == 1 else corners for corners in known))
        )
    return None


def _enter_loop(header: str, values: dict[str, Corners]) -> int:
    counter, *bounds = re.findall(r"%[\w.$-]+", header)[:4]
    for carried, initial in re.findall(r"(%[\w.$-]+) = (%[\w.$-]+)", header):
        if initial in values:
            values[carried] = values[initial]
    if not all(bound in values for bound in bounds):
        values[counter] = [0]
        return UNKNOWN_TRIPS
    start, stop, step = (values[bound][0] for bound in bounds)
    return max(1, -(-(stop - start) // (step or 1)))


def _cost(op: str, rest: str, address: Corners | None) -> dict[str, int]:
    tensors = [
        ([int(size) for size in dims.split("x")[:-1]], kind, int(bits))
        for dims, kind, bits in _TENSOR.findall(rest)
    ]
    if not tensors:
        return {_ACCESSES[op]: 4, "sector_bytes": SECTOR_BYTES} if op in _ACCESSES else {}
    shape, kind, bits = tensors[0]
    elements, width = math.prod(shape), max(1, bits // 8)
    if op in _ACCESSES:
        steps = [abs(corner - address[0]) for corner in address[1:]] if address else []
        stride = min((step for step, size in zip(steps, shape, strict=False) if step and size > 1), default=1)
        return {
            _ACCESSES[op]: elements * width,
            "sector_bytes": elements * max(width, min(SECTOR_BYTES, stride * width)),
        }
    if op == "tt.dot":
        return {"dot_flops": 2 * elements * tensors[1][0][-1]}
    if op.startswith("math.") or op in ("tt.extern_elementwise", "arith.divf", "arith.divsi", "arith.remsi"):
        return {"operations": elements * _SPECIAL_FUNCTION_COST}
    is_float_arithmetic = op.startswith("arith.") and op != "arith.constant" and kind != "i"
    return {"operations": elements} if is_float_arithmetic else {}


def _dot_arithmetic(rest: str) -> str:
    if "xf32> *" not in rest:
        return "fp16"
    precision = re.search(r"inputPrecision = (\w+)", rest)
    return precision[1] if precision and precision[1] != "ieee" else "fp32"
