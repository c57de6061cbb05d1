"""The keys that have a description. The help and the palette are both made from them, so neither drifts."""

from collections.abc import Iterator
from functools import partial

from textual import actions
from textual.app import SystemCommand
from textual.binding import Binding
from textual.dom import DOMNode


def described(owner: DOMNode) -> Iterator[tuple[str, Binding]]:
    """Each binding that has a tooltip, with its key as the engineer would type it."""
    for binding in owner.BINDINGS:
        if isinstance(binding, Binding) and binding.tooltip:
            keys = (owner.app.get_key_display(binding.with_key(key)) for key in binding.key.split(","))
            yield binding.key_display or " ".join(keys), binding


def commands(owner: DOMNode, where: str = "") -> Iterator[SystemCommand]:
    """Those that would do something now."""
    for key, binding in described(owner):
        _, name, parameters = actions.parse(binding.action)
        if owner.check_action(name, parameters):
            run = partial(owner.app.run_action, binding.action, owner)
            yield SystemCommand(binding.tooltip, f"key {key} {where}".strip(), run)
