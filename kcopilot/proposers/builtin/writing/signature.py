"""A kernel's parameters, which gather as its body asks for tensors, sizes and scalars."""

from kcopilot.proposers.builtin.functions import HELPER_NAMES
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.sizes import ONE, Size
from kcopilot.proposers.builtin.values import Number
from kcopilot.proposers.builtin.writing.text import Names

_FIXED_NAMES = """
    BAND BLOCK BLOCK_COLS BLOCK_DEPTH BLOCK_ROWS INDEX WHOLE_TILES across batch col_mask col_tile cols done
    first_col first_k first_row k left_k mask n_cols n_elements n_programs n_rows n_splits phase program
    right_k row_mask row_tile rows split tiles
    debug grid maxnreg num_ctas num_stages num_warps stream warmup
"""


class Signature:
    def __init__(self, kernel: Kernel) -> None:
        self.names = Names(
            [*_FIXED_NAMES.split(), *HELPER_NAMES, "find_tile", *([] if kernel.columns else ["offsets"])]
        )
        self.pointers = {tensor: self.names.fresh(f"{tensor.name[:30]}_ptr") for tensor in kernel.reads}
        for tensor in kernel.writes:
            is_plain = len(kernel.writes) == 1 and not kernel.splits
            self.pointers[tensor] = self.names.fresh("out_ptr" if is_plain else f"{tensor.name[:30]}_ptr")
        self.counts = (
            {"n_rows": kernel.row_count, "n_cols": kernel.column_count}
            if kernel.columns
            else {"n_elements": kernel.row_count}
        )
        self.scalars: dict[str, Number] = {}
        self.constants: dict[str, Size] = {}
        """Compile-time sizes. Dividing by one costs a multiplication, and it proves alignment."""
        self.helpers: dict[str, None] = {}

    def constant(self, size: Size, name: str) -> str:
        if not size.factors:
            return str(size.traced)
        if size not in self.constants.values():
            self.constants[self.names.fresh(name.upper())] = size
        return next(known for known, value in self.constants.items() if value == size)

    def size(self, size: Size, name: str) -> str:
        """As a product of what the kernel is given already, if it can be."""
        return self._in_known_sizes(size) or self.constant(size, name)

    def scalar(self, number: Number) -> str:
        if number.size and number.formula == "{}":
            if isinstance(number.traced, int):
                return self.size(number.size, "bound" if number.name == "count" else number.name)
            if known := self._in_known_sizes(number.size):
                return known
        if number not in self.scalars.values():
            self.scalars[self.names.fresh(number.name)] = number
        return next(known for known, value in self.scalars.items() if value == number)

    def _in_known_sizes(self, size: Size) -> str | None:
        known = [*self.constants.items(), *reversed(self.counts.items())]
        factors = []
        for name, value in sorted(known, key=lambda item: (item[1] != size, -len(item[1].factors))):
            if value.factors and value.divides(size):
                factors.append(name)
                size /= value
        if size.factors or size.coefficient.denominator != 1:
            return None
        return " * ".join([str(size.traced)] * (size != ONE or not factors) + factors)
