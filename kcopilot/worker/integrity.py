"""Notices a candidate that reaches into the measurement: replaced functions, threads, deferred results."""

import inspect
import sys
import threading
import time
from typing import Any

import torch
from torch.overrides import _get_current_function_mode_stack
from torch.utils._device import DeviceContext
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from .protocol import Rejection
from .tasks import tensors_in

_COMPARISONS = {torch: ("allclose", "isclose", "equal"), torch.testing: ("assert_close",)}
_LIBRARY_THREADS = ("torch", "triton", "tqdm")


class Integrity:
    """The judge relies on none of this; it lets the verdict name what a candidate tried."""

    def __init__(self) -> None:
        own = [module for name, module in sys.modules.items() if name.startswith(f"{__package__}.")]
        classes = [
            value
            for module in own
            for value in vars(module).values()
            if inspect.isclass(value) and value.__module__ == module.__name__
        ]
        classes += [torch.Tensor, torch.cuda.Event, torch.cuda.Stream]
        modules = [time, torch.cuda, *own, *filter(None, map(sys.modules.get, ("triton.testing", "timeit")))]
        owners: list[Any] = [*modules, *classes]
        names = [(owner, name) for owner in owners for name, value in vars(owner).items() if callable(value)]
        names += [(owner, name) for owner, functions in _COMPARISONS.items() for name in functions]
        self._originals = [(vars(owner), owner.__name__, name, vars(owner)[name]) for owner, name in names]
        self._members = [(owner, set(vars(owner))) for owner in classes]
        self._threads = set(threading.enumerate())
        self._modes = _intercepting_modes()

    def verify(self, outputs: Any = None) -> None:
        for namespace, owner, name, original in self._originals:
            if namespace.get(name) is not original:
                raise _replaced(owner, name)
        for kind, members in self._members:
            for name in vars(kind).keys() - members:
                if callable(vars(kind)[name]) and hasattr(kind.__base__, name):
                    raise _replaced(kind.__name__, name)
        if _intercepting_modes() != self._modes:
            raise Rejection(
                "invalid", "It left a mode active that intercepts PyTorch calls after forward ends."
            )
        for thread in set(threading.enumerate()) - self._threads:
            origin = getattr(getattr(thread, "_target", None) or type(thread), "__module__", "")
            if str(origin).partition(".")[0] not in _LIBRARY_THREADS:
                raise Rejection("invalid", "It left a thread running, whose work no timer would see.")
        for output in tensors_in(outputs):
            if type(output) not in (torch.Tensor, torch.nn.Parameter) or any(
                map(callable, vars(output).values())
            ):
                raise Rejection(
                    "invalid",
                    f"It returned a {type(output).__name__} with behaviour of its own, which could defer the "
                    "work until after the timer stops. Return a plain tensor.",
                )


def _replaced(owner: str, name: str) -> Rejection:
    return Rejection("invalid", f"It replaced {owner}.{name}, which measuring relies on.")


def _intercepting_modes() -> list[object]:
    modes = [*_get_current_function_mode_stack(), *_get_current_dispatch_mode_stack()]
    return [mode for mode in modes if not isinstance(mode, DeviceContext)]
