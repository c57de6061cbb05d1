"""What forward's fixed indices require of the inputs' sizes.

A kernel would read past the end where PyTorch clamps or raises, and a traced loop runs as often as it did.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kcopilot.proposers.builtin.sizes import Dimension, Size, Symbol
from kcopilot.proposers.builtin.source.constants import Constants
from kcopilot.proposers.builtin.values import Input


class Indexing:
    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self._least: dict[Size, int] = defaultdict(int)
        self._picked: dict[Size, set[int]] = defaultdict(set)

    def note_bound(self, size: Size, bound: int) -> None:
        """Of a slice, from either end."""
        if abs(bound) < size.traced and self._constants.is_literal(bound):
            self._require(size, abs(bound))

    def note_pick(self, size: Size, index: int) -> None:
        self._picked[size].add(index)
        self._require(size, max(index + 1, -index) if self._constants.is_literal(index) else 0)

    def conditions(self, inputs: Sequence[Input]) -> Iterator[str]:
        """For the sizes that follow from the inputs' alone."""
        spelled: dict[Symbol, str] = {
            symbol: f"{x.name}.shape[{symbol.axis}]"
            for x in inputs
            for size in x.shape
            for symbol in size.symbols
            if isinstance(symbol, Dimension)
        }
        for size, least in self._least.items():
            if size.factors and all(symbol in spelled for symbol, _ in size.factors):
                if self._is_looped_over(size):
                    yield f"{size.code(spelled.__getitem__)} == {size.traced}"
                elif least > 1:
                    yield f"{size.code(spelled.__getitem__)} >= {least}"

    def _require(self, size: Size, least: int) -> None:
        self._least[size] = max(self._least[size], least)

    def _is_looped_over(self, size: Size) -> bool:
        """Its every position is picked, or several that the task does not write out."""
        picked = self._picked[size]
        unwritten = sum(not self._constants.is_literal(index) for index in picked)
        return len({index % size.traced for index in picked}) == size.traced or unwritten > 2
