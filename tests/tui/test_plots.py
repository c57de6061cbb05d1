"""The pictures: that they say what is so, at any size."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kcopilot.agent import History
from kcopilot.core.hardware import TARGETS
from kcopilot.core.session import Attempt
from kcopilot.tui.plots.lineage import MOST_LANES, NODE, lineage_rows
from kcopilot.tui.plots.roofline import Contender, roofline_plot
from kcopilot.tui.plots.speedup import speedup_plot
from tests.agent.helpers import SPEC
from tests.tui.stored import evaluation

TIMES = st.floats(1e-4, 1e4)
SIZES = (st.integers(20, 200), st.integers(5, 40))


def drawn(blocks, width):
    return [row.plain for block in blocks for row in block(width)]


def history_of(times):
    common = {"call": 1, "proposer": "builtin", "parent": None, "idea": "", "source": "", "fingerprint": ""}
    attempts, record = [], float("inf")
    for number, ms in enumerate(times, start=1):
        promoted = ms is not None and ms < record
        record = ms if promoted else record
        attempts.append(Attempt(number=number, evaluation=evaluation(ms, 1), promoted=promoted, **common))
    return History(None, attempts, [])


def origin_in_the_picture(rows, number):
    """Follows the line from an attempt's node, sideways and then down, as an eye would."""
    row = rows[number - 1]
    column = row.index("├") if "├" in row else row.index(NODE)
    for below in range(number - 1, 0, -1):
        row = rows[below - 1].ljust(column + 1)
        if row[column] == NODE:
            return below
        if row[column] == "╯":
            column = row.index(NODE)
        elif row[column] not in "│├┼":
            break
    return None


@given(st.lists(st.integers(1, MOST_LANES - 1), max_size=40))
def test_each_line_of_the_tree_leads_to_the_attempt_that_it_came_from(steps_back):
    origins = [None, *(max(number - back, 1) for number, back in enumerate(steps_back, start=2))]
    rows = lineage_rows(origins)
    assert [origin_in_the_picture(rows, number) for number in range(1, len(rows) + 1)] == origins


def test_a_tree_too_wide_to_draw_keeps_to_its_lanes():
    rows = lineage_rows([None] * 20 + list(range(1, 21)))
    assert all(row.count(NODE) == 1 and len(row) <= 2 * MOST_LANES + 1 for row in rows)
    assert any("┄" in row for row in rows)


@settings(max_examples=40)
@given(st.lists(st.none() | TIMES, min_size=1, max_size=60).filter(any), *SIZES)
def test_the_speed_up_plot_fits_and_names_its_rivals(times, width, height):
    rows = drawn([speedup_plot(history_of(times), 1, height)], width)
    assert len(rows) == height and max(map(len, rows)) <= width
    assert all(word in "".join(rows) for word in ("eager", "compile", "roof", "★"))
    assert ("✗" in "".join(rows)) == (None in times)


@pytest.mark.parametrize("height", [9, 10, 20])
def test_an_attempt_stands_between_the_rivals_that_it_is_between(height):
    rows = drawn([speedup_plot(history_of([0.15, 0.083]), 1, height)], 60)
    words = ["roofline", "★", "compile", "◆", "eager"]
    found = [[word for word in words if word in row] for row in rows]
    assert list(filter(None, found)) == [[word] for word in words]


@settings(max_examples=40)
@given(st.integers(0, 10**16), TIMES, TIMES, *SIZES)
def test_the_roofline_plot_fits_and_shows_the_kernel(flops, ms, eager_ms, width, height):
    contenders = [Contender("#1", ms, ""), Contender("eager", eager_ms, "")]
    spec = SPEC.model_copy(update={"flops": flops})
    rows = drawn(roofline_plot(spec, TARGETS["H100"], contenders, "measured", height)[:1], width)
    assert len(rows) == height and max(map(len, rows)) <= width and "●" in "".join(rows)


@pytest.mark.parametrize(
    ("flops", "ms", "told"),
    [(0, 2**28 / 3350e6 * 2, "memory roof, at ~50%"), (989 * 10**9, 4.0, "compute roof, at ~25%")],
)
def test_the_roofline_says_which_roof_and_how_near(flops, ms, told):
    spec = SPEC.model_copy(update={"flops": flops, "arithmetic": "bf16"})
    blocks = roofline_plot(spec, TARGETS["H100"], [Contender("#1", ms, "")], "estimated", 9)
    assert told in drawn(blocks, 200)[-1]


def test_without_peaks_or_times_the_plots_say_so():
    unknown = TARGETS["H100"].model_copy(update={"bandwidth_gbs": None})
    assert "No plot" in drawn(roofline_plot(SPEC, unknown, [Contender("#1", 1, "")], "measured", 9), 200)[0]
    assert "No plot" in drawn([speedup_plot(history_of([None]), 1, 9)], 200)[0]
