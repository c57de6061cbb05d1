"""A recipe: every choice that turns one task into one draft. Sessions store it with the attempt."""

from typing import Annotated

from pydantic import Field

from kcopilot.core.record import Record

_Count = Annotated[int, Field(ge=1, le=2**16)]


class Tuning(Record):
    """How one kernel is written and launched."""

    block_rows: _Count
    """Without a reduction every element is a row, so this is the block size."""
    block_cols: _Count | None = None
    """None holds the whole row in registers; otherwise the kernel loops over it."""
    warps: _Count
    online_softmax: bool = False
    drop_masks: bool = False
    cache_hints: bool = False


class Recipe(Record):
    """What is left out keeps its first guess."""

    tunings: dict[str, Tuning] = Field(default_factory=dict)
    """By the key of the kernel."""
    splits: dict[str, Annotated[_Count, Field(ge=2, lt=2**16)]] = Field(default_factory=dict)
    """How many programs may share a row, by the key of the reduction."""
    steps: list[str] = Field(default_factory=list)
    """What each step changed, for the comment that heads the draft."""
