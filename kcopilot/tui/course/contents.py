"""The course's first screen: the lessons, and how far the learner has come."""

import asyncio
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from kcopilot.core.settings import Settings
from kcopilot.learn import Course, Lesson, Study, load_course
from kcopilot.learn.study import OpenEvaluator, all_progress, evaluator_for, predictions, status_of
from kcopilot.store.progress import Progress
from kcopilot.tui.course.help import HOW, course_help
from kcopilot.tui.course.lesson_screen import LessonScreen
from kcopilot.tui.course.prose import prose
from kcopilot.tui.dialogs import Reader
from kcopilot.tui.errors import describe_error
from kcopilot.tui.figures import counted
from kcopilot.tui.text import ACCENT, BAD, GOOD, MUTED, WARN, Part, blank, joined, line, paragraph
from kcopilot.tui.widgets.keybar import KeyBar
from kcopilot.tui.widgets.page import Page
from kcopilot.tui.widgets.table import Column, Table

_TALL_ENOUGH = 30
"""To show how the selected lesson begins."""
_STATUSES = {"new": ("-", MUTED), "started": ("started", WARN), "passed": ("✓ passed", GOOD)}


class CourseScreen(Screen[None]):
    """With `lesson`, an id or a number, it opens that one at once."""

    AUTO_FOCUS = "#lessons"
    DEFAULT_CSS = """
    CourseScreen #about { height: auto; background: $surface; scrollbar-background: $surface; }
    CourseScreen #lessons {
        height: auto; max-height: 60%; border: heavy $primary; border-title-color: $foreground;
    }
    CourseScreen #chosen { height: 1fr; border: round $foreground 25%; border-title-color: $foreground; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", tooltip="Open the selected lesson"),
        Binding("escape", "dismiss", "examples", tooltip="Leave the course for the examples and sessions"),
        Binding("question_mark,f1", "help", "help", key_display="?", tooltip="Help: keys and terms"),
    ]

    def __init__(
        self, settings: Settings, lesson: str | None = None, *, evaluator: OpenEvaluator = evaluator_for
    ) -> None:
        super().__init__()
        self._settings, self._wanted, self._evaluator = settings, lesson, evaluator
        self._course = Course([], {})
        self._progress: dict[str, Progress] = {}
        self._about = Page(id="about", focusable=False)
        self._chosen = Page(id="chosen", focusable=False)
        columns: list[Column[Lesson]] = [
            Column("#", lambda lesson: str(lesson.number), 2, right=True),
            Column("lesson", lambda lesson: (lesson.title, "bold"), 24),
            Column("progress", lambda lesson: _STATUSES[status_of(self._progress.get(lesson.id))], 8),
            Column("", lambda lesson: (lesson.summary, MUTED), needs=110),
        ]
        self._table = Table(columns, key=lambda lesson: lesson.id, id="lessons", moved=self._describe)
        brand = paragraph(
            ("kcopilot learn", f"bold {ACCENT}"), "  Write fast GPU kernels. No GPU or key is needed."
        )
        self._about.show([brand, *HOW])

    def compose(self) -> ComposeResult:
        yield from (self._about, self._table, self._chosen, KeyBar())

    async def on_mount(self) -> None:
        await self._load()
        if self._wanted is not None:
            try:
                self._open(self._course.find(self._wanted))
            except Exception as error:
                self.notify(describe_error(error), severity="error", timeout=12)

    def on_resize(self) -> None:
        self._describe()

    def action_open(self) -> None:
        if self._table.current and self.is_active:
            self._open(self._table.current)

    def action_help(self) -> None:
        self.app.push_screen(Reader("Help", course_help(self)))

    def _open(self, lesson: Lesson) -> None:
        async def returned(following: Lesson | None) -> None:
            if following:
                self._open(following)
            else:
                await self._load(lesson.id)

        study = Study(self._settings, lesson, self._evaluator)
        self.app.push_screen(LessonScreen(study, self._course.after(lesson)), returned)

    async def _load(self, select: str | None = None) -> None:
        """Read afresh each time, so that a teacher sees their changes without starting again."""
        why_empty = "No lessons are installed."
        try:
            self._course = await asyncio.to_thread(load_course)
            self._progress = await asyncio.to_thread(all_progress, self._settings.db)
        except Exception as error:
            why_empty = describe_error(error)
            self.notify(why_empty, severity="error", timeout=12)
        lessons = self._course.lessons
        left = [lesson.id for lesson in lessons if status_of(self._progress.get(lesson.id)) != "passed"]
        self._table.show(lessons, why_empty=why_empty, select=select or next(iter(left), None))
        self._table.border_title = joined(
            [("Lessons", "bold"), f"{len(lessons) - len(left)} of {len(lessons)} passed"]
        )
        self._describe()

    def _describe(self) -> None:
        blocks = [paragraph(str(why), lead=("Left out: ", BAD)) for why in self._course.problems.values()]
        if lesson := self._table.current:
            self._chosen.border_title = line((lesson.title, "bold"))
            blocks.append(paragraph(lesson.summary))
            blocks.append(paragraph(joined(lesson.goal.conditions), lead=("Goal    ", MUTED)))
            if progress := self._progress.get(lesson.id):
                blocks.append(paragraph(joined(_record(lesson, progress)), lead=("So far  ", MUTED)))
            if self.size.height >= _TALL_ENOUGH:
                blocks += [blank, *prose(lesson.text.partition("\n\n")[0])]
        self._chosen.can_focus = bool(self._course.problems)
        self._chosen.show(blocks, anchor=0)


def _record(lesson: Lesson, progress: Progress) -> list[Part | None]:
    made = [choice for choice in predictions(lesson, progress) if choice]
    return [
        f"{sum(choice.right for choice in made)} of {counted(len(made), 'prediction')} right"
        if made
        else "no predictions",
        counted(progress.hints, "hint"),
        "solution opened early" if progress.solution_seen else None,
        None if progress.draft is None else "draft kept",
    ]
