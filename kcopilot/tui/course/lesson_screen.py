"""One lesson: its text on the left, the kernel and its result on the right, or one at a time where narrow."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen

from kcopilot.core.errors import UserError
from kcopilot.learn import Lesson, Study
from kcopilot.tui import editor
from kcopilot.tui.code import code_blocks
from kcopilot.tui.course import steps
from kcopilot.tui.course.desk import Desk
from kcopilot.tui.course.guide import Guide, ScrolledPage
from kcopilot.tui.course.help import course_help
from kcopilot.tui.course.kernel_editor import KernelEditor, require_small
from kcopilot.tui.course.result import headline, result
from kcopilot.tui.course.steps import Step
from kcopilot.tui.dialogs import Reader
from kcopilot.tui.errors import describe_error
from kcopilot.tui.listing import listing_of
from kcopilot.tui.text import ACCENT, MUTED, blank, joined, line, paragraph, spread
from kcopilot.tui.widgets.keybar import KeyBar
from kcopilot.tui.widgets.page import Page

_WIDE_ENOUGH = 110


class LessonScreen(Screen[Lesson | None]):
    """It is dismissed with the lesson to open next, if any."""

    CSS_PATH = "lesson.tcss"
    AUTO_FOCUS = "#guide"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "proceed", "continue", tooltip="Go on: scroll, answer, or turn to the next step"),
        Binding("d", "diff(False)", "hide diff", tooltip="Show the solution alone"),
        Binding("d", "diff(True)", "diff", tooltip="Show the solution against the starter"),
        Binding("e", "edit", "edit", tooltip="Edit the kernel on this screen"),
        Binding("E", "external", show=False, tooltip="Edit the kernel in $EDITOR, and check it"),
        Binding(
            "c,ctrl+r,f5", "check", "check", key_display="c", tooltip="Check the kernel against the goal"
        ),
        Binding("x", "stop", "stop check", tooltip="Stop the check that is under way"),
        Binding("h", "hint", "hint", tooltip="Take the next hint"),
        Binding("escape", "leave", "lessons", tooltip="Back to the list of lessons"),
        Binding("l", "log", "log", tooltip="Read the last check's whole message and log"),
        Binding("p", "task", "PyTorch", tooltip="Read the PyTorch module that the kernel must match"),
        Binding("r", "reset", "reset", tooltip="Put the starter back; ctrl+z in the editor undoes that"),
        *(Binding(str(s), f"step({s})", show=False, tooltip=f"Step {s}: {s.label}") for s in Step),
        Binding("tab", "app.focus_next", show=False, tooltip="Go to the next pane; shift+tab goes back"),
        Binding("question_mark", "help", "help", key_display="?", tooltip="Help: keys and terms"),
        Binding("f1", "help", "help"),  # In the editor, ? is a character.
    ]

    def __init__(self, study: Study, following: Lesson | None) -> None:
        super().__init__()
        self.desk = Desk(study, self._draw, lambda why: self.notify(why, severity="error", timeout=12))
        self._following = following
        self._top = Page(id="top", focusable=False)
        self._guide = Guide(self.desk, following)
        self._editor = KernelEditor()
        self._solution = ScrolledPage(id="solution")
        self._result = ScrolledPage(id="result")

    @property
    def _reviewing(self) -> bool:
        return self._guide.step is Step.REVIEW and self.desk.solution_open

    def compose(self) -> ComposeResult:
        yield self._top
        with Container(id="body"):
            yield self._guide
            yield Container(self._editor, self._solution, self._result, id="work")
        yield KeyBar()

    async def on_mount(self) -> None:
        try:
            await self.desk.load()
        except Exception as error:
            # Going on from the starter could overwrite a draft that is there.
            self.app.notify(describe_error(error), severity="error", timeout=12)
            self.call_later(self.action_leave)
            return
        self._editor.load_text(self.desk.draft)
        self._go(Step.EDIT if all(self.desk.predictions) else Step.READ)

    async def on_unmount(self) -> None:
        await self.desk.close()

    def on_resize(self, event: events.Resize) -> None:
        self._guide.with_code = event.size.width < _WIDE_ENOUGH
        self.set_class(self._guide.with_code, "-narrow")
        self._draw()

    def on_descendant_focus(self) -> None:
        if not self._result.has_focus and self._guide.editing != self._editor.has_focus:
            self._guide.editing = self._editor.has_focus
            self._draw()

    def on_text_area_changed(self) -> None:
        desk, drafts = self.desk, (self.desk.draft, self._editor.text)
        desk.revise(drafts[1])
        # Most keystrokes lead from one unchecked draft to another, which changes nothing around the editor.
        if {desk.lesson.starter, *(check.source for check in desk.checks.values())}.intersection(drafts):
            self._draw_titles()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        desk, step = self.desk, self._guide.step
        return {
            "proceed": not self._editor.has_focus,
            "diff": self._reviewing and parameters != (self._guide.as_diff,),
            "hint": step >= Step.EDIT
            and not self._reviewing
            and desk.progress.hints < len(desk.lesson.hints),
            "log": step is Step.EDIT and desk.latest is not None,
            "stop": desk.running is not None,
            "reset": not self._reviewing and desk.draft != desk.lesson.starter,
        }.get(action, True)

    async def action_proceed(self) -> None:
        step = self._guide.step
        if step is Step.EDIT and not self.desk.passed:
            self.action_edit()
        elif step is not Step.EDIT and self._guide.advance():
            self._draw()
        elif step is not Step.REVIEW:
            self._go(Step(step + 1))
        elif self.desk.solution_open:
            await self._leave(self._following)
        else:
            self.desk.see_solution()
            self._go(step)

    def action_step(self, step: int) -> None:
        self._go(Step(step))

    def action_choose(self, index: int) -> None:
        if self._guide.is_asking:
            self._guide.choose(index)
            self._draw()

    def action_edit(self) -> None:
        if self._guide.step is Step.REVIEW:
            self._go(Step.EDIT)
        self._guide.editing = True
        self._draw()
        self.set_focus(self._editor)

    def action_leave_editor(self) -> None:
        self._guide.editing = False
        self._draw()
        self.set_focus(self._guide)

    def action_external(self) -> None:
        try:
            edited = editor.edit(self.app, self._editor.text, f"{self.desk.lesson.id}.py")
            if edited is not None:
                require_small(edited)
        except (UserError, OSError) as error:
            self.notify(str(error), severity="error", timeout=20)
            return
        if edited is None:
            self.notify("The kernel is unchanged.")
        else:
            self._editor.replace_all(edited)
            self.action_check()

    def action_check(self) -> None:
        self.desk.revise(self._editor.text)
        if self._guide.step is not Step.EDIT:
            self._guide.go(Step.EDIT)
        self.desk.check_once("starter")
        if self.desk.draft != self.desk.lesson.starter or "starter" in self.desk.checks:
            self.desk.check("yours")
        self._draw()

    async def action_stop(self) -> None:
        await self.desk.stop()

    def action_hint(self) -> None:
        self.desk.take_hint()
        self._go(Step.EDIT)
        self._guide.show_newest_hint()

    def action_diff(self, wanted: bool) -> None:
        self._guide.as_diff = wanted
        self._draw()

    def action_reset(self) -> None:
        self._editor.replace_all(self.desk.lesson.starter)
        self.notify("The starter is back. To undo that: e, then ctrl+z.")

    def action_task(self) -> None:
        self.app.push_screen(Reader("The task", code_blocks(listing_of(self.desk.lesson.task.source))))

    def action_log(self) -> None:
        assert self.desk.latest
        evaluation = self.desk.latest.evaluation
        texts = filter(None, [evaluation.message, *evaluation.warnings, evaluation.log])
        self.app.push_screen(
            Reader("The last check", [b for text in texts for b in (paragraph(text), blank)])
        )

    def action_help(self) -> None:
        self.app.push_screen(Reader("Help", course_help(self, self._editor)))

    async def action_leave(self) -> None:
        await self._leave(None)

    async def _leave(self, following: Lesson | None) -> None:
        await self.desk.close()
        if self.is_active:
            self.dismiss(following)

    def _go(self, step: Step) -> None:
        self._guide.go(step)
        if step is Step.EDIT:
            self.desk.check_once("starter")
        elif self._reviewing:
            self.desk.check_once("solution")
        self.action_leave_editor()

    def _draw(self) -> None:
        desk, step = self.desk, self._guide.step
        self.set_class(self._guide.editing, "-editing")
        self.set_class(self._reviewing, "-reviewing")
        self.set_class(step >= Step.EDIT, "-working")
        title = line((f"Lesson {desk.lesson.number}  ", f"bold {ACCENT}"), (desk.lesson.title, "bold"))
        self._top.show([spread(title, steps.tabs(step, desk))])
        self._guide.draw()
        self._result.show(result(desk, reviewing=self._reviewing), anchor=0)
        self._draw_titles()
        if self._reviewing:
            self.call_after_refresh(self._draw_solution)  # Once the result has taken its height.

    def _draw_solution(self) -> None:
        blocks, anchor = steps.solution(self.desk.lesson, self._guide.as_diff)
        self._solution.show(blocks, anchor=None if self._solution.has_focus else anchor)
        against = ("against the starter", MUTED) if self._guide.as_diff else None
        self._solution.border_title = joined([("Solution", "bold"), against])

    def _draw_titles(self) -> None:
        desk, check = self.desk, self.desk.latest
        self._editor.mark(check.evaluation.line if check and check.source == desk.draft else None)
        whose = "the starter" if desk.draft == desk.lesson.starter else "your draft"
        self._editor.border_title = joined([("Kernel", "bold"), (whose, MUTED)])
        self._result.border_title = joined([("Result", "bold"), headline(desk, reviewing=self._reviewing)])
        self.refresh_bindings()
