"""Facts about each `__global__` function of the CUDA C++ inside a Python file's strings."""

import re

from tree_sitter import Node

from kcopilot.analysis.syntax import (
    LOOPS,
    arguments,
    callee,
    field,
    find,
    identifiers,
    parse,
    read_twice,
    text,
    walk,
    with_helpers,
)
from kcopilot.core.facts import Facts

_ESCAPES = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\'": "'", "\\\\": "\\", "\\\n": "", "{{": "{", "}}": "}"}
_MATH = r"(exp|exp2|expm1|log|log2|log1p|erf|tanh|sin|cos|sincos|pow)"

# Facts that one token settles: an identifier, a type, a keyword or the text of inline PTX.
_TOKENS = {
    "uses_dot": r"\b(mma_sync|wgmma|tcgen05|mma\.sync)",
    "uses_tma": r"cp[._]async[._]bulk|\bCUtensorMap\b",
    "atomics": r"\batomic[A-Z]",
    "cache_hints": r"\b__(ld|st)(cs|cg|lu|wt)\b|evict_(first|last)",
    "transcendentals": rf"\b(__|h2?)?{_MATH}f?\b",
    "fast_math": rf"\b__{_MATH}f\b|\bexp2f\b|\.approx\b",
    "shared_arrays": r"\b__shared__\b",
    "vector_access": r"\b(float|u?int|double)[24]\b|\b(__)?half2\b|bfloat162\b|\.v[24]\.",
    "shuffles": r"\b__(shfl|reduce)\w*_sync\b",
    "async_copy": r"cp\.async|memcpy_async",
}


def is_cuda(string: str) -> bool:
    return "__global__" in string or "__device__" in string


def cuda_kernels(module: Node) -> dict[str, Facts]:
    """By name. Device functions count towards their callers, whichever string holds them."""
    sources = [source for node in _outermost_strings(module) if is_cuda(source := _string_value(node))]
    definitions = find([parse(source, "cuda") for source in sources], "function_definition")
    functions = {declared_name(node): node for node in definitions}
    return {
        name: _facts(with_helpers(name, functions))
        for name, node in functions.items()
        if "__global__" in text(node).partition("{")[0]
    }


def declared_name(node: Node) -> str:
    """The name at the heart of a declarator: `f` in `float *f(int x)`."""
    while (inner := node.child_by_field_name("declarator")) is not None:
        node = inner
    return declared_name(node.named_children[-1]) if node.type == "reference_declarator" else text(node)


def _outermost_strings(module: Node) -> list[Node]:
    return [
        node
        for node in find([module], "string", "concatenated_string")
        if node.parent and node.parent.type not in ("concatenated_string", "expression_statement")
    ]


def _string_value(string: Node) -> str:
    """What the literal evaluates to, with a name standing in for each field of an f-string."""
    parts = []
    for node in find([string], "string_content", "interpolation"):
        if node.type == "interpolation":
            parts.append("FIELD")
        elif escapes := {text(child) for child in node.children}:
            pattern = "|".join(map(re.escape, escapes))
            parts.append(re.sub(pattern, lambda found: _ESCAPES.get(found[0], found[0]), text(node)))
        else:
            parts.append(text(node))
    return "".join(parts)


def _facts(functions: list[Node]) -> Facts:
    bodies = [function.child_by_field_name("body") for function in functions]
    tokens = " ".join(text(node) for node in walk(*functions) if not node.children and node.type != "comment")
    loops = find(bodies, *LOOPS)
    conditionals = find(bodies, "if_statement")
    operators = {
        field(node, "operator").rstrip("=")
        for node in find(bodies, "binary_expression", "assignment_expression")
    }
    local_arrays = {declared_name(node) for node in find(bodies, "array_declarator")}
    return {name: bool(re.search(pattern, tokens)) for name, pattern in _TOKENS.items()} | {
        "loops": len(loops),
        "rereads": read_twice({loop: _arrays_read(loop) - local_arrays for loop in loops}),
        "k_loop": any(_accumulates_products(loop) for loop in loops),
        "unrolled": bool(re.search(r"#\s*pragma\s+unroll(?!\s+1\b)", tokens)),
        "persistent": any("gridDim" in identifiers(loop.child_by_field_name("update")) for loop in loops),
        "masks": any(_is_bounds_check(node) for node in conditionals),
        "branches": any(_diverges(node) for node in conditionals) or bool(find(bodies, "switch_statement")),
        "divides": "/" in operators,
        "index_division": "%" in operators,
        "doubles": any(_is_double(node) for node in find(bodies, "primitive_type", "number_literal")),
    }


def _arrays_read(root: Node | None) -> set[str]:
    assignments = find([root], "assignment_expression")
    written = {node.child_by_field_name("left") for node in assignments if field(node, "operator") == "="}
    reads = [node for node in find([root], "subscript_expression") if node not in written]
    return {name for node in reads for name in identifiers(node)[:1]}


def _accumulates_products(loop: Node) -> bool:
    sums = [node for node in find([loop], "assignment_expression") if field(node, "operator") == "+="]
    factors = [
        [node.child_by_field_name("left"), node.child_by_field_name("right")]
        for node in find((total.child_by_field_name("right") for total in sums), "binary_expression")
        if field(node, "operator") == "*"
    ]
    factors += [[*arguments(call)[:2]] for call in find([loop], "call_expression") if "fma" in callee(call)]
    return any(len({name for factor in pair for name in _arrays_read(factor)}) >= 2 for pair in factors)


def _is_bounds_check(conditional: Node) -> bool:
    condition = conditional.child_by_field_name("condition")
    compares = any(
        field(node, "operator") in ("<", "<=", ">", ">=") for node in find([condition], "binary_expression")
    )
    return compares and not _diverges(conditional)


def _diverges(conditional: Node) -> bool:
    """It has two arms, or it tests a value read from memory."""
    has_else = conditional.child_by_field_name("alternative") is not None
    return has_else or bool(_arrays_read(conditional.child_by_field_name("condition")))


def _is_double(node: Node) -> bool:
    return text(node) == "double" or bool(
        re.fullmatch(r"-?(\d*\.\d*|\d+(?=e))(e[-+]?\d+)?", text(node).lower())
    )
