"""The pure parts: text, figures, listings and the budget bar."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcopilot.tui import figures
from kcopilot.tui.listing import MAX_LINES, diff_of, listing_of, reply_listing
from kcopilot.tui.panes.context import apportion
from kcopilot.tui.text import line, paragraph, plain

SOURCES = st.lists(st.sampled_from(["a = 1", "", "  b[i]", '"""', "# c", "\x0c", "\r"])).map("\n".join)


@given(st.text(), st.integers(10, 60))
def test_any_text_fits_its_width_and_holds_no_control_character(raw, width):
    rows = list(paragraph(raw, lead="- ")(width))
    assert all(row.cell_length <= width for row in rows)
    shown = line(raw).plain + "".join(row.plain for row in rows)
    assert not any(character < " " or "\x7f" <= character <= "\x9f" for character in shown)


@given(SOURCES, SOURCES)
def test_a_diff_holds_both_versions_and_keeps_the_new_line_numbers(old, new):
    def without(kind):
        return [item.content.plain for item in diff if item.kind != kind]

    diff = diff_of(old, new)
    assert without("removed") == plain(new.rstrip("\n")).split("\n")
    assert without("added") == plain(old.rstrip("\n")).split("\n")
    assert [item.number for item in diff if item.number] == list(range(1, len(without("removed")) + 1))


def test_cuda_inside_a_string_is_highlighted_as_cuda():
    kernel = listing_of('SOURCE = r"""\n__global__ void k(float* x) { return; }\n"""')[1].content
    styles = {kernel.plain[span.start : span.end]: span.style for span in kernel.spans}
    assert styles["return"] == "$accent"


def test_a_long_file_says_what_it_leaves_out():
    listing = listing_of("x\n" * (MAX_LINES + 10))
    assert len(listing) == MAX_LINES + 1 and "20 more characters" in listing[-1].content.plain


def test_only_the_code_of_a_reply_is_numbered():
    listing = reply_listing("Idea: a\n```python\nx = 1\n```\nDone")
    assert [(item.number, item.content.plain) for item in listing] == [
        (None, "Idea: a"),
        (1, "x = 1"),
        (None, "Done"),
    ]


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=10).filter(any), st.integers(1, 200))
def test_the_bar_is_full_proportional_and_hides_no_section(amounts, cells):
    shares = apportion(amounts, cells)
    assert sum(shares) == cells
    for amount, share in zip(amounts, shares, strict=True):
        assert abs(share - amount * cells / sum(amounts)) <= len(amounts)
        assert bool(share) == bool(amount) or cells < len(amounts)


@pytest.mark.parametrize(
    ("ms", "written"), [(0.00421, "4.21 µs"), (0.9999, "1.00 ms"), (12.34, "12.3 ms"), (2500, "2.50 s")]
)
def test_durations(ms, written):
    assert figures.duration(ms, "measured") == written
    assert figures.duration(ms, "estimated") == f"~{written}"
