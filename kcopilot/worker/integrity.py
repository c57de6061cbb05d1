"""Notices a candidate that reaches into the measurement: replaced functions, threads, deferred results."""

import inspect
import sys
import threading
import time
from typing import Any

import torch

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
        owners: list[Any] = [time, torch.cuda, torch.cuda.Event, torch.cuda.Stream, *own, *classes]
        owners += filter(None, [sys.modules.get("triton.testing"), sys.modules.get("timeit")])
        names = [(owner, name) for owner in owners for name, value in vars(owner).items() if callable(value)]
        names += [(owner, name) for owner, functions in _COMPARISONS.items() for name in functions]
        self._originals = [(vars(owner), owner.__name__, name, vars(owner)[name]) for owner, name in names]
        self._threads = set(threading.enumerate())

    def verify(self, outputs: Any = None) -> None:
        for namespace, owner, name, original in self._originals:
            if namespace.get(name) is not original:
                raise Rejection("invalid", f"It replaced {owner}.{name}, which measuring relies on.")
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
