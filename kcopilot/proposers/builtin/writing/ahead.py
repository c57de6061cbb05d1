"""Work that a module does once and keeps: kernels that read only weights, and CUDA graphs."""

import ast
from collections.abc import Sequence

from kcopilot.proposers.builtin.fusion import Step, tensors_read
from kcopilot.proposers.builtin.fusion.kernel import Kernel, Load, Offset, Scalar
from kcopilot.proposers.builtin.lowering import Program
from kcopilot.proposers.builtin.recipe import Method
from kcopilot.proposers.builtin.sizes import Dimension, Size
from kcopilot.proposers.builtin.source.reference import Reference
from kcopilot.proposers.builtin.values import Value, Weight, beneath_views, values_in
from kcopilot.proposers.builtin.writing.autograd import Body
from kcopilot.proposers.builtin.writing.host import Host
from kcopilot.proposers.builtin.writing.text import call, indented

_STAMP = '''
def stamp(*weights):
    """Changes when a weight is replaced, moved or written in place, unless that goes through `.data`."""
    return [(weight.data_ptr(), weight.is_inference() or weight._version) for weight in weights]
'''
_REPLAY = '''
def replay(module, *inputs):
    """Runs `module.compute` as a CUDA graph. Its addresses are fixed, so tensors are copied."""
    if not inputs[0].is_cuda:
        return module.compute(*inputs)
    key = tuple((tensor.shape, tensor.dtype) for tensor in inputs)
    if key not in module.graphs:
        graph, recorded = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in inputs]
        before = [buffer.clone() for buffer in module.buffers()]
        module.compute(*recorded)  # Compiles, which a capture forbids. It must not count as a batch.
        for buffer, value in zip(module.buffers(), before):
            buffer.data.copy_(value)
        with torch.cuda.graph(graph):
            module.graphs[key] = graph, recorded, module.compute(*recorded)
    graph, recorded, result = module.graphs[key]
    for target, tensor in zip(recorded, inputs):
        target.copy_(tensor)
    graph.replay()
    return result.clone()
'''
NAMES = frozenset({"compute", "graphs", "prepare", "prepared", "prepared_for", "replay", "stamp"})
_FEWEST_REPLAYED = 4


def has_room(reference: Reference) -> bool:
    """Whether the task leaves free the names that this work takes."""
    fields = (
        getattr(node, field, None)
        for node in ast.walk(reference.tree)
        for field in ("id", "attr", "name", "arg")
    )
    return NAMES.isdisjoint(name for name in fields if isinstance(name, str))


def can_replay(program: Program, steps: Sequence[Step], reference: Reference) -> bool:
    is_plain = [tensor.name for tensor in program.inputs] == reference.parameters
    return is_plain and isinstance(program.output, Value) and len(steps) >= _FEWEST_REPLAYED


def write_methods(
    program: Program, steps: Sequence[Step], method: Method, host: Host, body: Body
) -> tuple[list[str], list[list[str]], list[str]]:
    """Helpers, members of the class and the lines of forward."""
    early = from_weights(program, steps) if method.prepared else []
    late = [step for step in steps if step not in early]
    weights = {
        tensor: None for kernel in early for tensor in tensors_read(kernel) if isinstance(tensor, Weight)
    }
    prepare, work = ["self.graphs = {}"] * method.replayed, []
    if early:
        read_later = {tensor for step in late for tensor in tensors_read(step)}
        with host.without_inputs(next(iter(weights))):
            paragraphs, kept = body(
                early, [tensor for kernel in early for tensor in kernel.writes if tensor in read_later]
            )
        listed = ", ".join(kept) + "," * (len(kept) == 1)
        prepare += host.finished([*paragraphs, [f"self.prepared = {listed}"]])
        work = [f"{listed} = self.prepared", ""]
    paragraphs, _ = body(late, values_in(program.output))
    work += host.finished([*paragraphs, [f"return {host.nested(program.output)}"]])
    if not prepare:
        return [], [], work
    watched = [*map(host.tensor, weights), *["*self.parameters()"] * method.replayed]
    prepare += call("self.prepared_for = stamp", watched, depth=2)
    members = [["prepared_for = None"], ["def prepare(self):", *indented(prepare)]]
    check = [*call("if self.prepared_for != stamp", watched, ":", 2), *indented(["self.prepare()"])]
    if not method.replayed:
        return [_STAMP], members, [*check, *work]
    arguments = ", ".join(["self", *(tensor.name for tensor in program.inputs)])
    members.append([f"def compute({arguments}):", *indented(work)])
    return [_STAMP, _REPLAY], members, [*check, f"return replay({arguments})"]


def from_weights(program: Program, steps: Sequence[Step]) -> list[Kernel]:
    """The kernels whose results are the same on every call."""
    changed = {value for call in program.updates for value in call.operands}
    returned = {beneath_views(value) for value in values_in(program.output)}
    known: set[Value] = {weight for weight in program.weights if weight not in changed}
    found = []
    for step in steps:
        if isinstance(step, Kernel) and step.reads and known.issuperset(tensors_read(step)):
            keys = {value.key for value in [*known, *step.writes]}
            if returned.isdisjoint(step.writes) and _needs_only(step, keys):
                found.append(step)
                known.update(step.writes)
    return found


def _needs_only(kernel: Kernel, keys: set[str]) -> bool:
    """Whether all of its sizes and numbers follow from these tensors."""
    sizes: list[Size] = [size for tensor in [*kernel.reads, *kernel.writes] for size in tensor.shape]
    sizes += [axis.size for axis in (*kernel.batch, *kernel.rows, *kernel.columns)]
    for item in [*kernel.expressions, *(store.offset for store in kernel.stores)]:
        match item:
            case Load(shape=shape):
                sizes += shape
            case Offset(terms=terms):
                sizes += [size for _, size in terms]
            case Scalar(number=number) if number.formula:
                if not number.size:
                    return False
                sizes.append(number.size)
    return all(isinstance(s, Dimension) and s.tensor in keys for size in sizes for s in size.symbols)
