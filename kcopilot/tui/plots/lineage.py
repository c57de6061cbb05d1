"""The family tree of attempts, drawn as `git log --graph` draws one: newest first, a row for each."""

from collections.abc import Sequence

NODE = "●"
MOST_LANES = 5


def lineage_rows(origins: Sequence[int | None]) -> list[str]:
    """`origins[i]` is the attempt that attempt `i + 1` came from. The rows are in the same order.

    A lane carries one attempt's children down to it. With every lane taken, a line ends in `┄`.
    """
    lanes: list[int | None] = [None] * MOST_LANES
    rows = []
    for number in range(len(origins), 0, -1):
        origin = origins[number - 1]
        cells = [character for awaited in lanes for character in ("│ " if awaited else "  ")]
        target = lanes.index(origin) if origin and origin in lanes else None
        has_children = number in lanes
        here = lanes.index(number) if has_children else _free(lanes, after=target)
        if here is None:
            cells[-1:] = ["┄", NODE]
        else:
            cells[2 * here] = NODE
            lanes[here] = origin if target is None else None
        if target is not None:
            node = len(cells) - 1 if here is None else 2 * here
            for between in range(min(node, 2 * target) + 1, max(node, 2 * target)):
                cells[between] = "┼" if cells[between] == "│" else "─"
            cells[2 * target] = "├"
            if here is not None and here < target:
                # The older line keeps to the left.
                cells[2 * target], lanes[here], lanes[target] = "╯", origin, None
        rows.append("".join(cells).rstrip())
    return rows[::-1]


def _free(lanes: list[int | None], after: int | None) -> int | None:
    first = 0 if after is None else after + 1
    return next((lane for lane in range(first, len(lanes)) if lanes[lane] is None), None)
