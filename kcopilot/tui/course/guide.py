"""The pane that leads through a lesson: which step and question are up, and what enter does there."""

from collections.abc import Iterable

from kcopilot.learn.lesson import Lesson
from kcopilot.tui.course import steps
from kcopilot.tui.course.desk import Desk
from kcopilot.tui.course.steps import Step
from kcopilot.tui.text import MUTED, Block, joined, line
from kcopilot.tui.widgets.page import Page


class ScrolledPage(Page):
    """Its frame says when there is more below."""

    @property
    def has_more(self) -> bool:
        return self.scroll_offset.y + self.size.height < self.virtual_size.height

    def show(self, blocks: Iterable[Block], *, anchor: int | None = None) -> None:
        super().show(blocks, anchor=anchor)
        self._signal_more()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._signal_more()

    def on_resize(self) -> None:
        self.call_later(self._signal_more)  # After the page has been laid out again.

    def _signal_more(self) -> None:
        self.border_subtitle = line("↓ more" if self.has_more else "")


class Guide(ScrolledPage):
    def __init__(self, desk: Desk, following: Lesson | None) -> None:
        super().__init__(id="guide")
        self.step = Step.READ
        self.with_code = False
        """Whether the solution goes in here, for want of room beside it."""
        self.as_diff = True
        self.editing = False
        self._desk = desk
        self._following = following
        self._question = 0
        self._cursor = 0

    @property
    def is_asking(self) -> bool:
        return self.step is Step.PREDICT and self._desk.predictions[self._question] is None

    def go(self, step: Step) -> None:
        unanswered = (index for index, choice in enumerate(self._desk.predictions) if choice is None)
        self.step, self._question, self._cursor = step, next(unanswered, 0), 0
        self.draw(anchor=0)

    def choose(self, index: int) -> None:
        question = self._desk.lesson.questions[self._question]
        self._desk.answer(question, question.choices[index])
        self.draw(anchor=0)

    def advance(self) -> bool:
        """Answers, scrolls, or turns to the next question. False when the step has nothing left."""
        if self.is_asking:
            self.choose(self._cursor)
        elif self.has_more:
            super().action_move(max(self.size.height - 2, 1))
        elif self.step is Step.PREDICT and self._question + 1 < len(self._desk.lesson.questions):
            self._question, self._cursor = self._question + 1, 0
            self.draw(anchor=0)
        else:
            return False
        return True

    def show_newest_hint(self) -> None:
        self.draw(anchor=len(steps.briefing(self._desk)) - 1)

    def action_move(self, rows: int) -> None:
        if self.is_asking and abs(rows) == 1:
            last = len(self._desk.lesson.questions[self._question].choices) - 1
            self._cursor = max(0, min(self._cursor + rows, last))
            self.draw()
        super().action_move(rows)

    def draw(self, anchor: int | None = None) -> None:
        desk, detail = self._desk, None
        if self.step is Step.READ:
            blocks = steps.reading(desk.lesson)
        elif self.step is Step.PREDICT:
            count, question = len(desk.lesson.questions), desk.lesson.questions[self._question]
            detail = f"question {self._question + 1} of {count}"
            if chosen := desk.predictions[self._question]:
                blocks = list(steps.explaining(question, chosen, is_last=self._question + 1 == count))
            else:
                blocks = list(steps.asking(question, self._cursor))
        elif self.step is Step.EDIT:
            blocks = [*steps.briefing(desk), *steps.next_moves(desk, editing=self.editing)]
        elif desk.solution_open:
            code = steps.solution(desk.lesson, self.as_diff)[0] if self.with_code else []
            blocks = list(steps.reviewing(desk, self._following, code))
        else:
            blocks = list(steps.withholding(desk))
        self.border_title = joined([(self.step.label, "bold"), detail and (detail, MUTED)])
        self.show(blocks, anchor=anchor)
