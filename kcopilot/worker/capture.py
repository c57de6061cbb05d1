"""`kcopilot.capture`: turns a layer of a running model into a task file."""

import contextlib
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import nn

from .capture_calls import Recording, forms_of
from .capture_code import Code, cannot
from .capture_module import Rebuilder
from .capture_text import Sizes, identifier, wrapped
from .describe import needs_values
from .pretend import CudaAs

_META = torch.device("meta")


@contextlib.contextmanager
def capture(
    module: nn.Module, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False
) -> Iterator[Path]:
    """Records how `module` is called inside the block, then writes a task file that rebuilds it.

        with kcopilot.capture(model.layers[0].mlp, "mlp.py"):
            for batch in batches:
                model(batch)

    Each distinct set of shapes becomes a workload, weighted by its number of calls. The file holds the
    layer's code, sizes and a few statistics of its tensors, but no weights or data.

    `path` defaults to the class's name, as in `llama_mlp_task.py`, and is what the block receives. A file
    that exists raises FileExistsError unless `overwrite` is set. A layer or call that cannot be rebuilt
    raises ValueError with the remedy, where possible before the block runs.
    """
    if not isinstance(module, nn.Module):
        raise TypeError(f"capture takes a torch.nn.Module, not {type(module).__name__}. Pass one layer.")
    module = getattr(module, "_orig_mod", module)
    target = Path(path if path is not None else f"{_snake_case(type(module).__name__)}_task.py").expanduser()
    _require_free(target, overwrite)
    if not any(map(nn.parameter.is_lazy, module.parameters())):
        Rebuilder(module, Code(), Sizes()).classes()
    recording = Recording()
    with (
        module.register_forward_pre_hook(recording.before, with_kwargs=True),
        module.register_forward_hook(recording.after),
    ):
        yield target
    source = _task_source(module, recording, target)
    _require_free(target, overwrite)
    target.write_text(source, encoding="utf-8")


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", identifier(name)).lower()


def _require_free(target: Path, overwrite: bool) -> None:
    if target.is_dir():
        raise IsADirectoryError(f"{target} is a folder. Name the task file, such as {target / 'task.py'}.")
    if os.path.lexists(target) and not overwrite:
        raise FileExistsError(f"{target} exists. Name another file, or pass overwrite=True.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder {target.parent} does not exist. Make it first.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError(f"{target} cannot be written. Name another file.")


def _task_source(module: nn.Module, recording: Recording, target: Path) -> str:
    code, sizes = Code(), Sizes()
    rebuilder = Rebuilder(module, code, sizes)
    classes, arguments = rebuilder.classes()
    calls = recording.commonest()
    if left_out := recording.count - calls.count:
        warnings.warn(
            f"{left_out} of {recording.count} calls differ from the rest in more than sizes (in dtype, "
            "layout or arguments), and are left out. Capture those into a task of their own.",
            stacklevel=4,
        )
    functions, workloads = calls.write(sizes)
    kind = f"{type(module).__module__}.{type(module).__qualname__}"
    title = re.sub(r"[^\w.<>]", "_", kind.removeprefix("__main__."))
    paths = [os.path.relpath(folder, target.resolve().parent) for folder in sorted(code.folders)]
    settings = [f"{name} = {value!r}" for name, value in sizes.values.items()]
    parts = [
        f'"""{title}, as captured from {calls.count} call{"s" * (calls.count != 1)}."""\n\n'
        + code.imports()
        + (f"\n\nIMPORT_PATHS = {paths!r}" if paths else "")
        + "".join(f"\n\n{block}" for block in ("\n".join(settings), workloads) if block),
        *code.definitions,
        *classes,
        f"def get_init_inputs():\n{wrapped('return [', arguments, ']', 1)}",
        *functions,
    ]
    source = "\n\n\n".join(parts) + "\n"
    _rehearse(source, module, calls.outputs)
    return source


def _rehearse(source: str, module: nn.Module, outputs: list[tuple[Any, ...]] | None) -> None:
    """Runs the task on tensors that hold no data, to find out now if it is not the layer that was seen."""
    task: dict[str, Any] = {"__name__": __name__}
    try:
        with _META, CudaAs(_META), torch.no_grad():
            exec(compile(source, "<captured task>", "exec"), task)
            rebuilt = task["Model"](*task["get_init_inputs"]())
            same = forms_of(rebuilt.state_dict()) == forms_of(module.state_dict())
            result = rebuilt.eval()(*task["get_inputs"](), **task.get("get_keyword_inputs", dict)())
    except Exception as error:
        if needs_values(error):
            return
        raise cannot(f"the rebuilt layer fails with {type(error).__name__}: {error}") from error
    if not same or (outputs is not None and forms_of(result) != outputs):
        raise cannot("the rebuilt layer has other weights or outputs, perhaps because a hook changes them")
