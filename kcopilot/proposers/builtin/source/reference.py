"""The parts of the task's `Model` that `ModelNew` takes over: its constructor and forward's signature."""

import ast
from collections.abc import Iterable
from functools import cached_property

from kcopilot.core.python_syntax import parse_module
from kcopilot.proposers.builtin.unsupported import Unsupported

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Reference:
    """Code is copied as syntax trees, without comments or docstrings, so that text stays quoted."""

    def __init__(self, source: str) -> None:
        self.tree = _Tidy().visit(parse_module(source))
        models = [n for n in self.tree.body if isinstance(n, ast.ClassDef) and n.name == "Model"]
        self.methods = functions_in(models[-1].body) if models else {}
        if "forward" not in self.methods:
            raise Unsupported("the task's file has no `class Model` with a `forward` of its own")
        self.model, self.forward = models[-1], self.methods["forward"]
        signature = self.forward.args
        if signature.vararg or signature.kwarg:
            raise Unsupported("forward takes a variable number of arguments")
        positional = signature.posonlyargs + signature.args
        self.parameters = [argument.arg for argument in (positional + signature.kwonlyargs)]
        defaults = [*zip(positional[::-1], signature.defaults[::-1], strict=False)]
        defaults += [(a, d) for a, d in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if d]
        self.defaults = {argument.arg: default for argument, default in defaults}
        if self.parameters[:1] != ["self"]:
            raise Unsupported("the first parameter of forward is not called `self`")
        del self.parameters[0]

    @cached_property
    def members(self) -> list[ast.stmt]:
        """Class attributes, the constructor and the methods that it uses."""
        wanted = {"__init__"}
        for _ in self.methods:
            used = [self.methods[name] for name in wanted & self.methods.keys()]
            wanted |= {node.attr for node in walk(used) if isinstance(node, ast.Attribute)}
        wanted.discard("forward")
        return [
            node
            for node in self.model.body
            if (node.name in wanted if isinstance(node, ast.FunctionDef) else not isinstance(node, ast.Pass))
        ]

    @cached_property
    def definitions(self) -> list[ast.stmt]:
        """The imports, constants and helpers that those members and the signature need, in order."""
        others = [node for node in self.tree.body if node is not self.model]
        needed = {"*", "annotations"} | _names_read([*self.members, *self.model.bases, self.forward.args])
        while True:
            found = [node for node in others if names_bound(node) & needed]
            if _names_read(found) <= needed:
                return found
            needed |= _names_read(found)

    @cached_property
    def layers(self) -> dict[str, str]:
        """The class of each `torch.nn` layer that forward calls, such as `{"conv": "Conv2d"}`.

        Layers with textual settings are left out: `padding_mode="reflect"`, say, adds operators.
        """
        constructor = self.methods.get("__init__")
        called = {own_attribute(node.func) for node in ast.walk(self.forward) if isinstance(node, ast.Call)}
        layers = {}
        for statement in constructor.body if constructor else []:
            match statement:
                case ast.Assign([target], ast.Call(ast.Attribute(package, layer), _, keywords) as call):
                    name = own_attribute(target)
                    textual = any(keyword.arg in (None, "padding_mode") for keyword in keywords) or any(
                        isinstance(node, ast.Constant) and isinstance(node.value, str)
                        for node in ast.walk(call)
                    )
                    if name and name in called and ast.unparse(package) in ("nn", "torch.nn") and not textual:
                        layers[name] = layer
        return layers


def functions_in(body: list[ast.stmt]) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef)}


def own_attribute(node: ast.AST) -> str | None:
    """`scale` for `self.scale`."""
    match node:
        case ast.Attribute(ast.Name("self"), name):
            return name
    return None


def walk(trees: Iterable[ast.AST]) -> list[ast.AST]:
    return [node for tree in trees for node in ast.walk(tree)]


def names_bound(node: ast.AST) -> set[str]:
    """The names that a statement binds in the scope around it."""
    match node:
        case ast.alias(name, alias):
            return {alias or name.partition(".")[0]}
        case ast.Name(name, ast.Store()):
            return {name}
    if isinstance(node, _SCOPES):
        return {node.name}
    return {name for child in ast.iter_child_nodes(node) for name in names_bound(child)}


def _names_read(trees: Iterable[ast.AST]) -> set[str]:
    """Their free names: a parameter called `dim` does not need the constant called `dim`."""
    names = set()
    for tree in trees:
        if isinstance(tree, ast.Name) and isinstance(tree.ctx, ast.Load):
            names.add(tree.id)
        elif isinstance(tree, ast.FunctionDef):
            local = {node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)}
            local.update(*map(names_bound, tree.body))
            outside = [tree.args, *tree.decorator_list, *filter(None, [tree.returns])]
            names |= _names_read(outside) | (_names_read(tree.body) - local)
        else:
            names |= _names_read(ast.iter_child_nodes(tree))
    return names


class _Tidy(ast.NodeTransformer):
    """Drops docstrings, and spells `super` so that it works in a class of another name."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("super"), [ast.Name("Model"), ast.Name("self")]):
                node.args = []
        return self.generic_visit(node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, _SCOPES):
            node.body = [line for line in node.body if not isinstance(line, ast.Pass)] or [ast.Pass()]
        return node
