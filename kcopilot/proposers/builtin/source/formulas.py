"""Works out the scalars that the task computes in Python, which tracing turns into bare numbers."""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kcopilot.core.python_syntax import parse_expression
from kcopilot.core.task import TensorSpec
from kcopilot.proposers.builtin.source.arguments import Arguments
from kcopilot.proposers.builtin.source.reference import Reference, functions_in, own_attribute


@dataclass(frozen=True)
class Formula:
    value: bool | int | float | str | None
    code: str
    """Made only of numbers, arithmetic, forward's parameters and attributes of self."""
    name: str | None = None
    varies: bool = False
    """Whether it depends on an argument of forward or of the constructor."""
    reads_sizes: bool = False


@dataclass(frozen=True)
class _Tensor:
    shape: tuple[Formula, ...]
    count: Formula


@dataclass(frozen=True)
class _SizeAlong:
    """Computed from `h.shape[axis]`, where the shape of `h` is not known here."""

    axis: int


_Known = Formula | _Tensor | _SizeAlong | tuple["_Known", ...] | None
_LONGEST_CODE = 200
_OPERATORS: dict[type[ast.AST], tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
    ast.FloorDiv: ("//", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.Pow: ("**", lambda base, power: base**power if abs(power) <= 64 else None),
}
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "int": int,
    "math.exp": math.exp,
    "math.log": math.log,
    "math.sqrt": math.sqrt,
}


class Scope:
    """Follows straight-line assignments. What it cannot work out is None."""

    def __init__(self, known: Mapping[str, _Known] | None = None) -> None:
        self.known = dict(known or {})
        self.operands: list[Formula] = []
        """The scalars that meet something unknown, such as a tensor, in the order of evaluation."""
        self.axes: list[int] = []
        """Likewise, the axis of each size of an intermediate tensor that takes part in arithmetic."""
        self.tensor_literals: list[Formula | None] = []
        """The argument of each `torch.tensor(...)`."""

    def run(self, body: Sequence[ast.stmt]) -> _Known:
        for statement in body:
            match statement:
                case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                    self._bind(target, self.evaluate(value))
                case ast.Return(ast.expr() as value):
                    return self.evaluate(value)
                case ast.FunctionDef() | ast.ClassDef():
                    pass
                case _:
                    self._bind(statement, None)
                    self._give_up(statement)
        return None

    def evaluate(self, node: ast.AST) -> _Known:
        match node:
            case ast.Constant(bool() | int() | float() | str() | None as value):
                return Formula(value, repr(value))
            case ast.Name(name):
                return self.known.get(name)
            case ast.Attribute(ast.Name("self"), name):
                return self.known.get(f"self.{name}")
            case ast.Attribute(ast.Name("math"), "pi"):
                return Formula(math.pi, "math.pi")
            case ast.Tuple(items) | ast.List(items) if not any(isinstance(i, ast.Starred) for i in items):
                return tuple(map(self.evaluate, items))
            case ast.UnaryOp(ast.USub(), operand):
                return self._compute("-{}", operator.neg, operand)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                text, function = _OPERATORS[type(sign)]
                return self._compute(f"({{}} {text} {{}})", function, left, right)
            case ast.Call(ast.Name() | ast.Attribute(ast.Name()) as f, [x]) if ast.unparse(f) in _FUNCTIONS:
                return self._compute(f"{ast.unparse(f)}({{}})", _FUNCTIONS[ast.unparse(f)], x)
            case ast.Call(ast.Attribute(ast.Name("torch"), "tensor" | "as_tensor"), [operand, *_]):
                literal = self.evaluate(operand)
                self.tensor_literals.append(literal if isinstance(literal, Formula) else None)
            case ast.Attribute(owner, "shape") | ast.Call(ast.Attribute(owner, "size"), []):
                return tensor.shape if isinstance(tensor := self.evaluate(owner), _Tensor) else None
            case ast.Call(ast.Attribute(owner, "numel"), []):
                return tensor.count if isinstance(tensor := self.evaluate(owner), _Tensor) else None
            case ast.Call(ast.Attribute(owner, "size"), [axis]):
                return self.evaluate(ast.Subscript(ast.Attribute(owner, "shape"), axis))
            case ast.Subscript(owner, key):
                match self.evaluate(owner), self.evaluate(key):
                    case tuple(sequence), Formula(int(at)) if -len(sequence) <= at < len(sequence):
                        return sequence[at]
                    case None, Formula(int(at)) if isinstance(owner, ast.Attribute) and owner.attr == "shape":
                        return _SizeAlong(at)
                    case _, other:
                        self._note(other)
            case _:
                self._give_up(node)
        return None

    def _compute(self, template: str, function: Callable[..., Any], *nodes: ast.expr) -> _Known:
        operands = tuple(map(self.evaluate, nodes))
        known = [item for item in operands if isinstance(item, Formula)]
        if sizes := [item for item in operands if isinstance(item, _SizeAlong)]:
            if None not in operands:
                return sizes[0]
            self.axes.append(sizes[0].axis)
        if len(known) < len(operands) or not all(isinstance(item.value, int | float) for item in known):
            self._note(operands)
            return None
        try:
            value = function(*(item.value for item in known))
        except (ArithmeticError, ValueError):
            return None
        code = template.format(*(f"({item.code})" for item in known))
        if not isinstance(value, int | float) or abs(value) > 1e300 or len(code) > _LONGEST_CODE:
            return None
        varies, reads_sizes = any(item.varies for item in known), any(item.reads_sizes for item in known)
        return Formula(value, code, None, varies, reads_sizes)

    def _give_up(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            self._note(self.evaluate(child))

    def _note(self, known: _Known) -> None:
        if isinstance(known, tuple):
            for item in known:
                self._note(item)
        elif isinstance(known, Formula) and known.varies:
            self.operands.append(known)

    def _bind(self, target: ast.AST, known: _Known) -> None:
        if isinstance(target, ast.Tuple) and isinstance(known, tuple) and len(known) == len(target.elts):
            for part, item in zip(target.elts, known, strict=True):
                self._bind(part, item)
        elif isinstance(target, ast.Name) or own_attribute(target):
            name = ast.unparse(target)
            self.known[name] = replace(known, name=name) if isinstance(known, Formula) else known
        else:
            for node in ast.walk(target):
                if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
                    self.known[ast.unparse(node)] = None


def follow_forward(reference: Reference, arguments: Arguments) -> tuple[Scope, dict[str, Formula | None]]:
    """Forward's scope after its last line, and what is known of each argument that holds no tensor."""
    top = Scope()
    overrides = {name: top.evaluate(parse_expression(repr(value))) for name, value in arguments.sizes.items()}
    for statement in reference.tree.body:
        top.run([statement])
        top.known |= overrides
    functions = functions_in(reference.tree.body)

    def returned_by(name: str) -> tuple[_Known, ...]:
        returned = Scope(top.known).run(functions[name].body) if name in functions else None
        return returned if isinstance(returned, tuple) else ()

    forward = Scope(top.known | _attributes(reference, top, returned_by("get_init_inputs")))
    given = {name: top.evaluate(default) for name, default in reference.defaults.items()}
    given |= dict.fromkeys(arguments.given)
    given |= zip(reference.parameters, returned_by("get_inputs"), strict=False)
    if keywords := functions.get("get_keyword_inputs"):
        given |= _returned_items(keywords, Scope(top.known))
    tensors = {argument.code: argument.spec for argument in arguments.tensors.values()}
    holders = {argument.parameter for argument in arguments.tensors.values()}
    scalars: dict[str, Formula | None] = {}
    for name in reference.parameters:
        if name in holders:
            forward.known[name] = _tensor(name, tensors[name]) if name in tensors else None
        else:
            known = given.get(name)
            scalars[name] = (
                Formula(known.value, name, name, varies=True) if isinstance(known, Formula) else None
            )
            forward.known[name] = scalars[name]
    forward.run(reference.forward.body)
    return forward, scalars


def _returned_items(function: ast.FunctionDef, scope: Scope) -> dict[str, _Known]:
    """Of the dict that its last line spells out."""
    scope.run(function.body[:-1])
    match function.body[-1]:
        case ast.Return(ast.Dict(keys, items)):
            pairs = zip(keys, items, strict=True)
            return {
                str(key.value): scope.evaluate(item) for key, item in pairs if isinstance(key, ast.Constant)
            }
        case ast.Return(ast.Call(ast.Name("dict"), [], keywords)):
            return {keyword.arg: scope.evaluate(keyword.value) for keyword in keywords if keyword.arg}
    return {}


def _attributes(reference: Reference, top: Scope, arguments: tuple[_Known, ...]) -> dict[str, _Known]:
    """The scalar attributes that the constructor sets."""
    if not (constructor := reference.methods.get("__init__")):
        return {}
    scope = Scope(top.known)
    names = [argument.arg for argument in constructor.args.posonlyargs + constructor.args.args][1:]
    scope.known.update(dict.fromkeys(names))
    scope.known.update(zip(names[::-1], map(top.evaluate, constructor.args.defaults[::-1]), strict=False))
    scope.known.update(zip(names, arguments, strict=False))
    scope.run(constructor.body)
    return {
        name: Formula(known.value, name, name, varies=True)
        for name, known in scope.known.items()
        if name.startswith("self.") and isinstance(known, Formula)
    }


def _tensor(name: str, spec: TensorSpec) -> _Tensor:
    def size(value: int, code: str) -> Formula:
        return Formula(value, code, varies=True, reads_sizes=True)

    shape = tuple(size(value, f"{name}.shape[{axis}]") for axis, value in enumerate(spec.shape))
    return _Tensor(shape, size(math.prod(spec.shape), f"{name}.numel()"))
