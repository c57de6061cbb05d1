"""Facts about each `@triton.jit` function of a Python file."""

import re

from tree_sitter import Node

from kcopilot.analysis.syntax import (
    LOOPS,
    arguments,
    callee,
    field,
    find,
    functions_used,
    identifiers,
    read_twice,
    text,
    with_helpers,
)
from kcopilot.core.facts import Facts

_DOTS = {"dot", "dot_scaled"}
_FAST_MATH = {"exp2", "log2", "fast_expf", "fast_logf", "fast_tanhf", "fast_sinf", "fast_cosf"}
_TRANSCENDENTALS = _FAST_MATH | {
    "exp", "expm1", "log", "log1p", "erf", "tanh", "sigmoid", "softmax", "sin", "cos", "pow",
}  # fmt: skip
_SPLIT_PRECISION = re.compile(r"(tf32|bf16)x\d")


def decorators(function: Node) -> set[str]:
    """Their last names, such as `jit` and `autotune`."""
    parent = function.parent
    siblings = parent.children if parent and parent.type == "decorated_definition" else []
    return {
        text(node).split("(")[0].split(".")[-1].strip("@ ") for node in siblings if node.type == "decorator"
    }


def triton_kernels(module: Node) -> dict[str, Facts]:
    """By name. A function that another one uses is a helper, and counts towards its callers."""
    functions = {
        field(node, "name"): node
        for node in find([module], "function_definition")
        if "jit" in decorators(node)
    }
    helpers = {used for name, node in functions.items() for used in functions_used(node) if used != name}
    return {name: _facts(with_helpers(name, functions)) for name in functions if name not in helpers}


def _facts(functions: list[Node]) -> Facts:
    calls = find(functions, "call")
    called = {callee(call) for call in calls}
    keywords = {field(node, "name") for node in find(functions, "keyword_argument")}
    operators = {
        field(node, "operator").rstrip("=")
        for node in find(functions, "binary_operator", "augmented_assignment")
    }
    strings = [text(node) for node in find(functions, "string_content")]
    loops = find(functions, *LOOPS)
    return {
        "loops": len(loops),
        "rereads": read_twice({loop: _pointers_read(loop) for loop in loops}),
        "k_loop": any(_accumulates_products(loop) for loop in loops),
        "unrolled": "static_range" in called or "loop_unroll_factor" in keywords,
        "persistent": any(_strides_by_grid(loop) for loop in loops),
        "masks": any(_is_masked(call) for call in calls),
        "branches": any(_branches_at_run_time(function) for function in functions),
        "uses_dot": bool(called & _DOTS),
        "split_precision": any(map(_SPLIT_PRECISION.fullmatch, strings)) or _adds_split_products(calls),
        "uses_tma": any(_uses_descriptor(call) for call in calls),
        "atomics": any(name.startswith("atomic_") for name in called),
        "cache_hints": bool(keywords & {"eviction_policy", "cache_modifier"}),
        "transcendentals": bool(called & _TRANSCENDENTALS),
        "fast_math": bool(called & _FAST_MATH),
        "divides": "/" in operators,
        "index_division": bool(operators & {"//", "%"}),
        "doubles": "float64" in identifiers(*functions),
        "autotuned": "autotune" in decorators(functions[0]),
        "alignment_hints": bool(called & {"multiple_of", "max_contiguous"}),
    }


def _adds_split_products(calls: list[Node]) -> bool:
    """Written out, as high by low, low by high and high by high: three products of four operands."""
    pairs = {tuple(map(text, arguments(call)[:2])) for call in calls if callee(call) in _DOTS}
    return len(pairs) == 3 and [len(set(side)) for side in zip(*pairs, strict=False)] == [2, 2]


def _pointers_read(loop: Node) -> set[str]:
    """The base of each load, taken to be the first name in its address."""
    loads = [call for call in find([loop], "call") if callee(call) == "load"]
    return {name for load in loads for name in identifiers(*arguments(load)[:1])[:1]}


def _accumulates_products(loop: Node) -> bool:
    if any(callee(call) in _DOTS for call in find([loop], "call")):
        return True
    sums = [node for node in find([loop], "augmented_assignment") if field(node, "operator") == "+="]
    return len(_pointers_read(loop)) >= 2 and any(
        field(node, "operator") == "*" and field(node, "left") != field(node, "right")
        for node in find(sums, "binary_operator")
    )


def _strides_by_grid(loop: Node) -> bool:
    """`range(start, stop, step)` whose step is the number of programs, asked for or passed in."""
    steps = [
        step for call in find([loop.child_by_field_name("right")], "call") for step in arguments(call)[2:3]
    ]
    return any(re.search(r"programs|(\b|_)sms\b", text(step), re.IGNORECASE) for step in steps)


def _is_masked(call: Node) -> bool:
    mask_position = {"load": 1, "store": 2}.get(callee(call))
    if mask_position is None:
        return False
    given = arguments(call)
    keywords = [field(node, "name") for node in given if node.type == "keyword_argument"]
    return len(given) - len(keywords) > mask_position or bool({"mask", "boundary_check"} & set(keywords))


def _uses_descriptor(call: Node) -> bool:
    """A descriptor is made here, or one made on the host is loaded from by a list of offsets."""
    by_offsets = callee(call) in ("load", "store") and any(
        node.type == "list" for node in arguments(call)[:1]
    )
    return by_offsets or callee(call).endswith("tensor_descriptor")


def _branches_at_run_time(function: Node) -> bool:
    parameters = find(
        [function.child_by_field_name("parameters")], "typed_parameter", "typed_default_parameter"
    )
    constants = {identifiers(node)[0] for node in parameters if field(node, "type").endswith("constexpr")}
    conditions = [
        node.child_by_field_name("condition") for node in find([function], "if_statement", "while_statement")
    ]
    return not set(identifiers(*conditions)) <= constants
