"""The installed Triton's own description of its API."""

import inspect
from typing import Any

import triton
import triton.language as tl

_HOST_API = ("autotune", "heuristics", "jit", "Config", "cdiv", "next_power_of_2", "set_allocator")


def docstrings() -> dict[str, str]:
    members = {f"tl.{name}": getattr(tl, name, None) for name in tl.__all__}
    members |= {f"triton.{name}": getattr(triton, name, None) for name in _HOST_API}
    described = {name: _describe(name, member) for name, member in members.items()}
    return {name: text for name, text in described.items() if text}


def _describe(name: str, member: Any) -> str | None:
    function = getattr(member, "fn", member)
    if not inspect.isfunction(function.__init__ if inspect.isclass(function) else function):
        return None
    text = function.__doc__ or (member.__doc__ if "__doc__" in vars(member) else None)
    if not text:
        return None
    parameters = [
        str(parameter.replace(annotation=parameter.empty))
        for parameter in inspect.signature(function).parameters.values()
        if not parameter.name.startswith("_")
    ]
    return f"{name}({', '.join(parameters)})\n\n{inspect.cleandoc(text)}"
