"""A field of cells to draw on: fine lines in braille dots, and marks and labels over them."""

from itertools import groupby

from textual.content import Content

from kcopilot.tui.text import line

_BRAILLE = 0x2800
_DOT_BITS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))
"""By column and then by row of a cell, from its lower left."""

Point = tuple[float, float]
"""Across and up, each from 0 to 1. What lies outside is drawn on the edge."""


class Grid:
    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self._cells = [[(" ", "")] * width for _ in range(height)]

    def column(self, x: float) -> int:
        return _place(x, self.width)

    def row(self, y: float) -> int:
        """Counted from the bottom."""
        return _place(y, self.height)

    def write(self, column: int, row: int, label: str, style: str) -> None:
        for place, character in enumerate(label, start=column):
            if 0 <= place < self.width:
                self._cells[row][place] = (character, style)

    def stroke(self, start: Point, end: Point, style: str) -> None:
        (x0, y0), (x1, y1) = self._dot_at(start), self._dot_at(end)
        steps = max(abs(x1 - x0), abs(y1 - y0), 1)
        for step in range(steps + 1):
            self._dot(round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps), style)

    def rows(self) -> list[Content]:
        """From the bottom."""
        runs = (groupby(cells, key=lambda cell: cell[1]) for cells in self._cells)
        return [line(*(("".join(cell[0] for cell in run), style) for style, run in row)) for row in runs]

    def _dot_at(self, point: Point) -> tuple[int, int]:
        """Near the middle of the cell where a mark of the same point would stand."""
        return _place(point[0], 2 * self.width), _place(point[1], 4 * self.height - 3) + 2

    def _dot(self, x: int, y: int, style: str) -> None:
        there = ord(self._cells[y // 4][x // 2][0])
        dots = there if _BRAILLE <= there <= _BRAILLE + 0xFF else _BRAILLE
        self._cells[y // 4][x // 2] = (chr(dots | _DOT_BITS[x % 2][y % 4]), style)


def _place(share: float, places: int) -> int:
    return round(min(max(share, 0.0), 1.0) * (places - 1))
