"""Containers that cost next to nothing to draw.

Textual draws every widget in full, however much of it lies under its children. With the panes four
containers deep, that was most of the time that a key took.
"""

from typing import Any, Self

from textual.containers import Horizontal, Vertical
from textual.geometry import Region
from textual.strip import Strip


class Stack(Vertical):
    BLANK = True


class Row(Horizontal):
    BLANK = True


class Frame(Vertical):
    """A bordered stack. Its inner rows are all alike, so one is drawn for all."""

    _drawn: tuple[object, list[Strip]] | None = None

    def render_lines(self, crop: Region) -> list[Strip]:
        if crop.size != self.outer_size or crop.height < 4:
            return super().render_lines(crop)
        if self._drawn is None or self._drawn[0] != crop:
            top, inner = super().render_lines(crop._replace(height=2))
            bottom = super().render_lines(crop._replace(y=crop.height - 1, height=1))
            self._drawn = (crop, [top, *[inner] * (crop.height - 2), *bottom])
        return self._drawn[1]

    def refresh(self, *regions: Region, **options: Any) -> Self:
        self._drawn = None
        return super().refresh(*regions, **options)
