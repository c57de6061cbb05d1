"""The text of each of a lesson's four steps."""

from collections.abc import Iterator
from enum import IntEnum

from textual.content import Content
from textual.style import Style

from kcopilot.learn.lesson import Choice, Lesson, Question
from kcopilot.tui.code import code_blocks, most_telling
from kcopilot.tui.course.desk import Desk
from kcopilot.tui.course.prose import flowing, indented, phrase, prose
from kcopilot.tui.course.result import result
from kcopilot.tui.listing import diff_of, listing_of
from kcopilot.tui.text import ACCENT, BAD, GOOD, MUTED, Block, blank, heading, line, note, paragraph
from kcopilot.tui.widgets.keybar import clickable


class Step(IntEnum):
    READ = 1
    PREDICT = 2
    EDIT = 3
    REVIEW = 4

    @property
    def label(self) -> str:
        return self.name.title()


def prompt(key: str, meaning: str) -> Block:
    pressed = "escape" if key == "esc" else key
    lead = clickable(line((f"{key:<7}", f"bold {ACCENT}")), pressed)
    return paragraph(clickable(line(meaning), pressed), lead=lead)


def reading(lesson: Lesson) -> list[Block]:
    return [*prose(lesson.text), blank, prompt("enter", "Make your predictions")]


def asking(question: Question, cursor: int) -> Iterator[Block]:
    yield from (flowing(phrase(question.ask).stylize("bold")), blank)
    for index, choice in enumerate(question.choices):
        answer = phrase(choice.answer).stylize(Style.from_meta({"@click": f"screen.choose({index})"}))
        if index == cursor:
            yield flowing(answer.stylize_before(f"bold {ACCENT}"), lead=("● ", ACCENT))
        else:
            yield flowing(answer, lead=("○ ", MUTED))
    yield from (
        blank,
        note("Work it out, then choose with ↑↓ and enter. A wrong guess costs nothing."),
        blank,
    )
    yield from (prompt("1", "Read the text again"), prompt("e", "Look through the starter"))


def explaining(question: Question, chosen: Choice, is_last: bool) -> Iterator[Block]:
    """The learner's own answer first, then the right one, then the others."""
    yield from (flowing(phrase(question.ask).stylize("bold")), blank)
    for choice in sorted(question.choices, key=lambda choice: (choice != chosen, not choice.right)):
        sign, colour = ("✓ ", GOOD) if choice.right else ("✗ ", BAD if choice == chosen else MUTED)
        yours = (" (your answer)" if choice == chosen else "", MUTED)
        yield flowing(phrase(choice.answer).stylize_before(colour), yours, lead=(sign, colour))
        yield from (indented(prose(choice.why), "  "), blank)
    yield prompt("enter", "See what the starter really does" if is_last else "Next question")


def briefing(desk: Desk) -> list[Block]:
    """It ends with the newest hint, as one block."""
    lesson = desk.lesson
    blocks = [*prose(lesson.brief), blank, heading("Goal")]
    blocks += [paragraph(condition, lead=("• ", ACCENT)) for condition in lesson.goal.conditions]
    for number, hint in enumerate(lesson.hints[: desk.progress.hints], start=1):
        blocks += [blank, heading(f"Hint {number} of {len(lesson.hints)}"), indented(prose(hint), "")]
    return blocks


def next_moves(desk: Desk, *, editing: bool) -> Iterator[Block]:
    yield blank
    if editing:
        yield from (prompt("ctrl+r", "Check the kernel"), prompt("esc", "Stop editing, for hints and steps"))
        return
    if desk.passed:
        yield prompt("enter", "You passed. See the review")
    yield from (
        prompt("e", "Edit the kernel here"),
        prompt("E", "Edit it in $EDITOR"),
        prompt("c", "Check it"),
    )
    if desk.progress.hints < len(desk.lesson.hints):
        yield prompt("h", "Take another hint" if desk.progress.hints else "Take a hint")
    elif not desk.passed:
        yield prompt("4", "See the worked solution")


def withholding(desk: Desk) -> Iterator[Block]:
    yield from (paragraph("The worked solution opens when your kernel meets the goal."), blank)
    yield prompt("3", "Keep trying")
    if desk.progress.hints < len(desk.lesson.hints):
        yield prompt("h", "Take a hint")
    yield prompt("enter", "Show it now. Your draft is kept")


def solution(lesson: Lesson, as_diff: bool) -> tuple[list[Block], int]:
    """With the index of the block to scroll to."""
    listing = diff_of(lesson.starter, lesson.solution) if as_diff else listing_of(lesson.solution)
    return code_blocks(listing), most_telling(listing, {})


def reviewing(desk: Desk, following: Lesson | None, code: list[Block]) -> Iterator[Block]:
    """`code` is given where there is no room beside the text for the solution and its figures."""
    yield from (*prose(desk.lesson.debrief), blank)
    if code:
        yield from (heading("The solution"), *code, blank)
        yield from (heading("Result"), *result(desk, reviewing=True), blank)
    if not desk.passed:
        yield prompt("3", "Make your own kernel pass")
    yield prompt("enter", f"Next lesson: {following.title}" if following else "Back to the contents")


def tabs(current: Step, desk: Desk) -> Content:
    done = {Step.PREDICT: all(desk.predictions), Step.EDIT: desk.passed}

    def tab(step: Step) -> Content:
        label = line(f" {step} {step.label}{' ✓' if done.get(step) else ''} ")
        return clickable(label.stylize(f"bold reverse {ACCENT}" if step == current else MUTED), str(step))

    return Content().join(map(tab, Step))
