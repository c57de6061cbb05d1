"""Wraps the forward and backward steps in a `torch.autograd.Function`."""

import ast
import re
from collections.abc import Callable, Sequence

from kcopilot.core.python_syntax import parse_module
from kcopilot.proposers.builtin.fusion import Step
from kcopilot.proposers.builtin.lowering import Program
from kcopilot.proposers.builtin.ordering import in_order
from kcopilot.proposers.builtin.source.reference import Reference
from kcopilot.proposers.builtin.values import KINDS, Value, values_in
from kcopilot.proposers.builtin.writing.host import Host
from kcopilot.proposers.builtin.writing.text import Names, call, indented

NAMES = frozenset({"Fused", "ctx", "module"})
Body = Callable[[Sequence[Step], Sequence[Value]], tuple[list[list[str]], list[str]]]
"""From steps and the tensors that they are for, to paragraphs and the code of those tensors."""


def _listed(head: str, items: list[str], tail: str = "") -> list[str]:
    """A tuple, in brackets only if it takes several lines."""
    lines = call(head, items, tail, depth=2)
    return lines if lines[1:] else [f"{head}{', '.join(items)}{',' * (len(items) == 1)}{tail}"]


def write_function(
    program: Program, steps: Sequence[Step], reference: Reference, host: Host, names: Names, body: Body
) -> tuple[str, list[str]]:
    """The class, and the lines of the module's forward that apply it."""
    backward, results = program.backward, values_in(program.output)
    assert backward is not None
    tensors: list[Value] = [*program.inputs, *program.weights]
    passed = [host.tensor(tensor) for tensor in tensors]
    for tensor, code in zip(tensors, passed, strict=True):
        host.rename(tensor, code if code.isidentifier() else names.fresh(tensor.name))
    holders = {code.partition("[")[0] for code in passed}
    scalars = [name for name in reference.parameters if name not in holders]
    own, split = [host.tensor(tensor) for tensor in tensors], steps.index(backward.start)

    ahead, returned = body(steps[:split], results)
    stored = [*own, *host.locals]
    host.forget_sizes()
    incoming = [
        host.declare(backward.incoming[place]) if place in backward.incoming else names.fresh("unused")
        for place in range(len(results))
    ]
    behind, found = body(steps[split + 1 :], list(backward.gradients.values()))
    by_tensor = dict(zip(backward.gradients, found, strict=True))
    gradients = ["None", *(by_tensor.get(tensor, "None") for tensor in tensors), *["None"] * len(scalars)]
    behind.append(_listed("return ", gradients))

    used = {
        node.id
        for lines in behind
        for node in ast.walk(parse_module("\n".join(lines)))
        if isinstance(node, ast.Name)
    }
    saved, settings = (
        [name for name in stored if name in used],
        [name for name in ["self", *scalars] if name in used],
    )
    ending, opening = [], []
    if saved:
        ending += call("ctx.save_for_backward", saved, depth=2)
        opening += _listed("", saved, " = ctx.saved_tensors")
    ending += [f"ctx.{name} = {name}" for name in settings]
    opening += [f"{name} = ctx.{name}" for name in settings]
    outs = [names.fresh("result") for _ in results]
    if fixed := [place for place, value in enumerate(results) if place not in backward.incoming]:
        ending += [f"{outs[place]} = {returned[place]}" for place in fixed]
        ending += call("ctx.mark_non_differentiable", [outs[place] for place in fixed], depth=2)
        returned = [outs[place] if place in fixed else code for place, code in enumerate(returned)]
    ahead.append([*ending, f"return {', '.join(returned)}"])

    lines = [
        "@staticmethod",
        *call("def forward", ["ctx", "self", *own, *scalars], ":", 1),
        *indented(host.finished(ahead)),
        "",
        "@staticmethod",
        "@torch.autograd.function.once_differentiable",
        *call("def backward", ["ctx", *incoming], ":", 1),
        *indented([*opening, *[""] * bool(opening), *host.finished(behind)]),
    ]
    function = re.sub(
        r"(?<![\w'\"])self\b",
        "module",
        "\n".join(["class Fused(torch.autograd.Function):", *indented(lines)]),
    )
    needed = set(in_order([*results, *(value for step in program.calls for value in step.operands)]))
    untrained = [
        f"assert not {code}.requires_grad or not torch.is_grad_enabled()"
        for tensor, code in zip(tensors, passed, strict=True)
        if tensor in program.inputs
        and tensor in needed
        and tensor not in backward.gradients
        and KINDS.get(tensor.dtype) == "float"
    ]
    arguments = ["self", *passed, *scalars]
    if isinstance(program.output, Value):
        return function, [*untrained, *call("return Fused.apply", arguments, depth=2)]
    for value, name in zip(results, outs, strict=True):
        host.rename(value, name)
    applied = call(f"{', '.join(outs)} = Fused.apply", arguments, depth=2)
    return function, [*untrained, *applied, f"return {host.nested(program.output)}"]
