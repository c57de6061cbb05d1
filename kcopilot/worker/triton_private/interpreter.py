"""Runs Triton kernels on the CPU, with the interpreter's known departures from a GPU put right."""

import contextlib
import dataclasses
import functools
import inspect
import itertools
import os
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
import triton.language as tl
from torch.utils._python_dispatch import _disable_current_modes
from triton.language.extra import libdevice
from triton.language.extra.cuda import libdevice as cuda_libdevice
from triton.runtime import interpreter
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITFunction

from ..faults import NeedsGpu, OutOfBounds
from ..protocol import Json
from ..tasks import tensors_in
from .compiler import pretend_driver, usable_configs, use_config
from .numerics import mend_numerics

_FAR_BYTES = 2**21


class Interpreter:
    """Takes over every launch in this process, for good."""

    def __init__(self, gpu: Json) -> None:
        self.launches = 0
        self._skipping = False
        self._regions: list[tuple[int, int, str]] = []
        os.environ["TRITON_INTERPRET"] = "1"
        np.seterr(all="ignore")
        pretend_driver(gpu)
        _patch_language_once()
        _convert_arguments_like_a_gpu()
        _rotate_autotune_configs()
        mend_numerics()
        self._check_bounds()
        # Triton's own helpers were decorated at import, before the interpreter was asked for.
        JITFunction.__call__ = lambda function, *args, **kwargs: _interpreted(function.fn)(*args, **kwargs)
        run = interpreter.InterpretedFunction.run
        interpreter.InterpretedFunction.run = lambda *args, **kwargs: self._launch(run, *args, **kwargs)
        JITFunction.run = lambda function, *args, **kwargs: _interpreted(function.fn).run(*args, **kwargs)

    @contextlib.contextmanager
    def skipping(self) -> Iterator[None]:
        """Launches do nothing, so an error may come from an unwritten result, and is dropped."""
        self._skipping = True
        with contextlib.suppress(Exception):
            yield
        self._skipping = False

    def _launch(self, run: Callable[..., Any], function: Any, /, *args: Any, **kwargs: Any) -> None:
        if self._skipping:
            return
        if kwargs["warmup"]:
            raise NeedsGpu("it inspects a compiled kernel")
        with _disable_current_modes(), torch._C.DisableTorchFunction():
            named = dict(zip(function.arg_names, args, strict=False)) | kwargs
            self._regions = [
                _region(tensor, name)
                for name, value in named.items()
                for tensor in tensors_in(getattr(value, "base", value))
            ]
            grid = kwargs["grid"](named) if callable(kwargs["grid"]) else kwargs["grid"]
            run(function, *args, **kwargs | {"grid": tuple(grid)})
        self.launches += 1

    def _check_bounds(self) -> None:
        builder = interpreter.InterpreterBuilder
        load, store, atomic = (
            builder.create_masked_load,
            builder.create_masked_store,
            builder.create_atomic_rmw,
        )

        def checked(access: Callable[..., Any], verb: str, pointers: int, mask: int) -> Callable[..., Any]:
            def wrapper(*args: Any, **kwargs: Any) -> Any:
                addresses = args[pointers].data
                self._require_inside(
                    addresses[np.broadcast_to(args[mask].data, addresses.shape).astype(bool)], verb
                )
                return access(*args, **kwargs)

            return wrapper

        builder.create_masked_load = checked(load, "reads", 1, 2)
        builder.create_masked_store = checked(store, "writes", 1, 3)
        builder.create_atomic_rmw = checked(atomic, "writes", 2, 4)

        def cast_to_pointer(*args: Any) -> Any:
            # A kernel that follows pointers from a table may reach any tensor.
            self._regions = [(0, 2**64 - 1, "memory")]
            return builder.create_bitcast(*args)

        builder.create_int_to_ptr = cast_to_pointer

    def _require_inside(self, addresses: Any, verb: str) -> None:
        outside = addresses
        for start, end, _ in self._regions:
            outside = outside[(outside < start) | (outside >= end)]
        if not outside.size:
            return
        low, stray = int(addresses.min()), int(outside[0])
        start, end, name = min(self._regions, key=lambda region: max(region[0] - low, low - region[1]))
        where = f"{start - stray:,} bytes before the start" if stray < start else "past the end"
        far = max(start - stray, stray - end) > _FAR_BYTES
        raise OutOfBounds(
            "crashed" if far else "wrong",
            f"The kernel {verb} out of bounds: {outside.size:,} lanes of one access fall {where} of {name}. "
            "Mask the access, or check its offsets and strides.",
        )


def _region(tensor: torch.Tensor, name: str) -> tuple[int, int, str]:
    storage = tensor.untyped_storage()
    return storage.data_ptr(), storage.data_ptr() + storage.nbytes(), name


@functools.cache
def _interpreted(function: Callable[..., Any]) -> Any:
    return interpreter.InterpretedFunction(function)


def _patch_language_once() -> None:
    """The interpreter patches the language again for each helper call, which is most of its running time."""
    interpreter._patch_lang(types.SimpleNamespace(__globals__={"tl": tl, "core": tl.core}))
    interpreter._patch_lang = lambda function: types.SimpleNamespace(restore=lambda: None)
    tl.tensor.__index__ = lambda tensor: int(
        tensor.handle.data.item()
    )  # Triton 3.6 with NumPy 2.4 lacks this.
    for name, function in inspect.getmembers(cuda_libdevice, tl.core.is_builtin):
        bound = functools.partial(function, _semantic=interpreter.interpreter_semantic)
        setattr(cuda_libdevice, name, bound)
        setattr(libdevice, name, bound)
    builder = interpreter.interpreter_builder
    precisions = (*builder.options.allowed_dot_input_precisions, "bf16x3", "bf16x6")
    builder.options = dataclasses.replace(
        builder.options, allowed_dot_input_precisions=precisions, sanitize_overflow=False
    )


def _convert_arguments_like_a_gpu() -> None:
    convert = interpreter._implicit_cvt

    def with_floats(argument: Any) -> Any:
        if isinstance(argument, float):
            return tl.tensor(interpreter.interpreter_builder.get_fp32(argument), tl.float32)
        return convert(argument)

    interpreter._implicit_cvt = with_floats
    # The tensors are on the CPU already.
    interpreter.GridExecutor._init_args_hst = lambda _, args, kwargs: (args, kwargs)
    interpreter.GridExecutor._restore_args_dev = lambda *_: None


def _rotate_autotune_configs() -> None:
    """Any configuration may win on the GPU, so successive calls check them in turn."""
    run = Autotuner.run

    def run_next(tuner: Any, *args: Any, **kwargs: Any) -> Any:
        configs = usable_configs(tuner, args, kwargs)
        turn = next(vars(tuner).setdefault("turns", itertools.count()))
        config = configs[turn % len(configs)]
        if turn == 0 and len(tuner.configs) > 1:
            # Tuning runs the kernel more than once, which spoils results that it updates in place.
            tuner.do_bench = lambda call, quantiles: call()
            tuner._bench(*args, config=config, **kwargs)
            tuner.pre_hook(tuner.nargs | kwargs | config.all_kwargs(), reset_only=True)
        return use_config(tuner, config, run, args, kwargs)

    Autotuner.run = run_next
