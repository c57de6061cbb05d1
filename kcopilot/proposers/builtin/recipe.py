"""A recipe: every choice that turns one task into one draft. Sessions store it with the attempt."""

from typing import Annotated, Literal

from pydantic import Field

from kcopilot.core.record import Record

_Count = Annotated[int, Field(ge=1, le=2**16)]


class Method(Record):
    """What is computed, and by whom. Each field that is not at its default stands for one skill."""

    own_matmuls: bool = False
    own_vectors: bool = False
    convolutions: Literal["library", "channels_last", "own", "own_split"] = "library"
    narrowed: bool = False
    """Whether operands that may be TF32 are scaled and kept as float16, which has as many digits."""
    sum_first: bool = False
    one_pass_variance: bool = False
    spread_windows: bool = False
    """Whether neighbouring threads take the columns of one wide window, and not a window each."""
    prepared: bool = False
    """Whether kernels that read only weights run once, and not on every call."""
    replayed: bool = False
    """Whether the launches are recorded as a CUDA graph."""


class Tuning(Record):
    """How one kernel is written and launched."""

    block_rows: _Count
    """Without columns every element is a row, so this is the block size."""
    block_cols: _Count | None = None
    """None holds the whole row in registers."""
    warps: _Count
    online_softmax: bool = False
    drop_masks: bool = False
    cache_hints: bool = False
    block_depth: _Count | None = None
    """For a product, as are the rest: how much of its inner dimension one step takes."""
    stages: _Count | None = None
    registers: _Count | None = None
    """A limit for each thread, so that a second program fits on a processor."""
    skip_masked: bool = False
    band: _Count | None = None
    """How many tiles down the programs go before they move across."""


class Recipe(Record):
    """What is left out keeps its first guess."""

    method: Method = Method()
    tunings: dict[str, Tuning] = Field(default_factory=dict)
    """By the key of the kernel."""
    splits: dict[str, Annotated[_Count, Field(ge=2, lt=2**16)]] = Field(default_factory=dict)
    """How many programs may share a row, by the key of the reduction."""
    steps: list[str] = Field(default_factory=list)
    """What each step changed, for the comment that heads the draft."""
