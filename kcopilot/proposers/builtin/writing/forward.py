"""Writes the body of forward: library calls, and the allocation and launch for each kernel."""

from collections.abc import Sequence

from kcopilot.proposers.builtin.fusion import Step, tensors_read
from kcopilot.proposers.builtin.fusion.axes import extent
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.recipe import Tuning
from kcopilot.proposers.builtin.sizes import ONE, product
from kcopilot.proposers.builtin.tuning import SHORTEST_SIDE
from kcopilot.proposers.builtin.values import WORKING, Call, Input, Value, Weight, beneath_views, needs_kernel
from kcopilot.proposers.builtin.writing.host import Host, dtype_code
from kcopilot.proposers.builtin.writing.signature import Signature
from kcopilot.proposers.builtin.writing.text import assignment, call

_DEPTH = 2


class Forward:
    """Each step is a paragraph."""

    def __init__(self, host: Host, returned: Sequence[Value]) -> None:
        self._host, self._returned = host, [beneath_views(value) for value in returned]
        self.paragraphs: list[list[str]] = []

    def library(self, step: Call) -> None:
        host = self._begin(step)
        arguments = [*map(host.argument, step.args)]
        arguments += [f"{name}={host.argument(value)}" for name, value in step.kwargs.items()]
        if isinstance(step.results, list):
            target = ", ".join(self._declare(result) if result else "_" for result in step.results)
            target += ", = " if len(step.results) == 1 else " = "
        else:
            target = f"{self._declare(step.results)} = " if step.results else ""
        comment = [f"# {step.comment}"] if step.comment else []
        self._add([*comment, *call(target + step.function, arguments, step.suffix, _DEPTH)])

    def launch(
        self, kernel: Kernel, tuning: Tuning, name: str, signature: Signature, shared: Signature
    ) -> None:
        """`shared` is of the kernel whose text this one uses, and so has the names of the parameters."""
        host = self._begin(kernel)
        lines = self._shape_checks(kernel)
        for count, size in signature.counts.items():
            lines += assignment(f"{count} =", host.size(size), _DEPTH)
        rows = next(iter(signature.counts))
        tiles = [rows if tuning.block_rows == 1 else f"triton.cdiv({rows}, {tuning.block_rows})"]
        if tuning.block_cols and not kernel.takes_rows:
            tiles.append(f"triton.cdiv(n_cols, {tuning.block_cols})")
        tiles += [f"({host.size(extent(axes))})" for axes in (kernel.batch, kernel.phases) if axes]
        grid = tiles
        if len(tiles) > 1:
            lines += assignment("n_programs =", " * ".join(tiles), _DEPTH)
            grid = ["n_programs"]
        if kernel.downs:
            lines.append(f"n_programs = min({kernel.downs[0].tensor.shape[0].traced}, {grid[0]})")
            grid = ["n_programs"]
        if kernel.splits:
            lines.append(f"n_splits = min({kernel.splits}, triton.cdiv(n_cols, {tuning.block_cols}))")
            grid.append("n_splits")
        for tensor in kernel.writes:
            lines += self._allocation(tensor, kernel)
        arguments = [*map(self._contiguous, signature.pointers), *signature.counts]
        for number in signature.scalars.values():
            # As a float, a scalar keeps one compiled kernel whatever its value.
            is_float = isinstance(number.traced, float)
            arguments.append(f"float({host.number(number)})" if is_float else host.number(number))
        options = dict(zip(shared.constants, map(host.size, signature.constants.values()), strict=True))
        options |= self._tile_options(kernel, tuning, signature)
        arguments += [f"{option}={code}" for option, code in options.items()]
        head = f"{name}[({', '.join(grid)}{',' * (len(grid) == 1)})]"
        self._add([*lines, *call(head, arguments, depth=_DEPTH)])

    def _add(self, lines: list[str]) -> None:
        self.paragraphs.append([*self._host.definitions, *lines])
        self._host.definitions.clear()

    def _begin(self, step: Step) -> Host:
        self._host.focus(tensors_read(step))
        return self._host

    def _declare(self, tensor: Value) -> str:
        is_result = self._returned == [tensor] and not tensor.name.startswith("grad_")
        return self._host.declare(tensor, "out" if is_result else None)

    def _shape_checks(self, kernel: Kernel) -> list[str]:
        """A tensor of another shape would be read out of bounds, where PyTorch would broadcast or refuse."""
        host, checks = self._host, dict[str, None]()
        for load in kernel.loads:
            tensor = load.tensor
            if load.shape != tensor.shape:
                differing = [axis for axis, size in enumerate(load.shape) if size != tensor.shape[axis]]
                if len(differing) == 1 < len(load.shape):
                    part, expected = f"[{differing[0]}]", host.size(load.shape[differing[0]])
                else:
                    part, expected = "", host.shape(load.shape)
                checks[f"assert {host.tensor(tensor)}.shape{part} == {expected}"] = None
            if isinstance(tensor, Input):
                units = [axis for axis, size in enumerate(tensor.shape) if size == ONE]
                checks |= {f"assert {host.tensor(tensor)}.shape[{axis}] == 1": None for axis in units}
        return list(checks)

    def _allocation(self, tensor: Value, kernel: Kernel) -> list[str]:
        """It takes its dtype from an operand where the trace did, so that it follows a cast of the module."""
        host = self._host
        if tensor in (store.tensor for store in kernel.downs):
            shape = f"({', '.join(['n_programs', *map(host.size, tensor.shape[1:])])})"
        elif kernel.splits:
            shape = f"({', '.join([*map(host.size, tensor.shape[:-1]), 'n_splits'])})"
        else:
            shape = host.shape(tensor.shape)
        like = next((t for t in host.at_hand if t.dtype == tensor.dtype != WORKING), None)
        target = self._declare(tensor)
        if like:
            return call(f"{target} = {host.tensor(like)}.new_empty", [shape], depth=_DEPTH)
        arguments = [shape, f"dtype={dtype_code(tensor.dtype)}", f"device={host.device}"]
        return call(f"{target} = torch.empty", arguments, depth=_DEPTH)

    def _contiguous(self, tensor: Value) -> str:
        is_ours = needs_kernel(tensor) or tensor.dtype == WORKING
        is_plain = is_ours or (isinstance(tensor, Weight) and len(tensor.shape) < 2)
        return self._host.tensor(tensor) + ("" if is_plain else ".contiguous()")

    def _tile_options(self, kernel: Kernel, tuning: Tuning, signature: Signature) -> dict[str, str]:
        if kernel.columns:
            whole = "triton.next_power_of_2(n_cols)"
            width = str(tuning.block_cols or (f"max({whole}, {SHORTEST_SIDE})" if kernel.dot else whole))
            options = {"BLOCK_ROWS": str(tuning.block_rows), "BLOCK_COLS": width}
        else:
            options = {"BLOCK": str(tuning.block_rows)}
        blocks = dict(zip(signature.counts, options.values(), strict=True))
        # A slice or a gather reaches into a tensor that is larger than the kernel's own extent.
        larger = [load.tensor for load in kernel.loads if not product(load.shape).divides(kernel.count)]
        own = ["n_programs", *options.values()] if kernel.batch or kernel.phases else signature.counts
        reaches = dict.fromkeys([" * ".join(own), *(f"{self._host.tensor(t)}.numel()" for t in larger)])
        options |= {"BLOCK_DEPTH": str(tuning.block_depth)} if kernel.dot else {}
        options |= {"BAND": str(tuning.band)} if tuning.band else {}
        options["INDEX"] = f"index_type({', '.join(reaches)})"
        if tuning.drop_masks:
            checks = [f"{count} % {block} == 0" for count, block in blocks.items() if block != "1"]
            options["WHOLE_TILES"] = " and ".join(checks) or "True"
        options["num_warps"] = str(tuning.warps)
        launch = {"num_stages": kernel.dot and tuning.stages, "maxnreg": tuning.registers}
        return options | {option: str(value) for option, value in launch.items() if value}

    def spell(self, results: Sequence[Value]) -> list[str]:
        self._host.focus([*self._returned, *self._host.at_hand])
        spelled = [self._host.tensor(value) for value in results]
        if self._host.definitions:
            self._add([])
        return spelled
