"""The screen of a live session: the keys that steer it."""

import re
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from kcopilot.core.errors import UserError
from kcopilot.core.memory import Action, Entry, SkillChoice
from kcopilot.core.session import Attempt, CommandKind
from kcopilot.tui import editor
from kcopilot.tui.answers import AnswerReader, AssemblyReader, questions_about
from kcopilot.tui.board_screen import BACK, LOOKING, SAVE, BoardScreen
from kcopilot.tui.dialogs import Chooser, Option, Question
from kcopilot.tui.live.link import Link
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.memory import MemoryPane
from kcopilot.tui.panes.profile import ProfilePane
from kcopilot.tui.text import GOOD, MUTED, WARN, line

_MORE_STEPS = 5


class SessionScreen(BoardScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "pause", tooltip="Pause after the call or evaluation in flight"),
        Binding("space,n", "allow", "allow the call", tooltip="Allow the paid call that waits"),
        Binding("space", "send('resume')", "resume", tooltip="Resume the session"),
        Binding("n", "send('step')", "step", tooltip="Take one step, then pause"),
        Binding("m", "more_steps", "more steps", tooltip="Allow more steps"),
        Binding("X", "send('cancel')", "cancel call", tooltip="Cancel the call in flight, and pause"),
        BACK,
        SAVE,
        Binding("i", "hint", "hint", tooltip="Give the agent a hint, or withdraw the hints"),
        Binding("e", "edit", "edit", tooltip="Edit the kernel in $EDITOR, and have it judged"),
        Binding("w", "why", "why?", tooltip="Ask why, about the kernel or one of its figures"),
        Binding("f", "force_skill", "skill", tooltip="Force the skill of the next step"),
        Binding("B", "branch", "branch", tooltip="Branch: build on the attempt that is shown next"),
        Binding("B", "unbranch", "unbranch", tooltip="Withdraw the branch"),
        Binding("P", "assembly", "PTX", tooltip="Read the kernel's PTX and SASS"),
        Binding("u", "undo", "undo", tooltip="Undo the last change to memory"),
        Binding("b", "budget", "budget", tooltip="Change the token budget"),
        Binding("c", "counters", "Nsight", tooltip="Run Nsight Compute on the profiled attempt, on a GPU"),
        Binding("dollar_sign", "confirm(True)", show=False, tooltip="Confirm each paid call first"),
        Binding("dollar_sign", "confirm(False)", show=False, tooltip="Stop confirming paid calls"),
        Binding("N", "add_note(False)", "note", tooltip="Add a note to this session's memory"),
        Binding("A", "add_note(True)", show=False, tooltip="Add a note to the memory of every session"),
        *LOOKING,
    ]

    def __init__(self, link: Link, *, drive: bool) -> None:
        """Without `drive`, nothing runs until a key asks for it."""
        super().__init__(link)
        self.link = link
        self._drive = link.about_to_drive = drive
        self._unsent: dict[int | None, str] = {}
        """Edits that were refused, by their parent. The editor opens on them again."""

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        if type(reader := self.app.screen) is AnswerReader:
            for call in snapshot.history.open_calls:
                if call.plan.role == "explainer" and call.reply:
                    reader.show_so_far(call.plan.question, call.reply)
        if self._drive:
            # Only now, so that loading the loop does not keep the panes empty.
            self._drive = False
            self.call_after_refresh(lambda: self.in_background(self.link.drive()))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        snapshot, shown = self.snapshot, self.shown
        if snapshot is None:
            return super().check_action(action, parameters)
        history, phase, options = snapshot.history, snapshot.phase, snapshot.session.options
        timing = snapshot.profiled.timing if snapshot.profiled else None
        waits = phase == "paused" and history.awaits_confirmation
        applies = {
            "pause": phase == "running",
            "allow": waits,
            "resume": phase in ("paused", "pausing", "failed") and not waits,
            "step": phase in ("paused", "failed") and not waits,
            "more_steps": phase == "finished",
            "cancel": snapshot.draft is not None,
            "why": shown is not None,
            "force_skill": bool(snapshot.preview and snapshot.preview.choices),
            "branch": bool(shown and shown.evaluation and shown.number != history.branch),
            "unbranch": history.branch is not None,
            "assembly": shown is not None and shown.verdict != "build_error",
            "counters": bool(timing and timing.source == "measured"),
            "confirm": options.model is not None and parameters != (options.confirm,),
        }.get(str(parameters[0]) if action == "send" else action)
        return super().check_action(action, parameters) if applies is None else applies

    # The loop

    def action_send(self, kind: CommandKind) -> None:
        self.in_background(self.link.send(kind))

    def action_pause(self) -> None:
        self.action_send("pause")

    def action_allow(self) -> None:
        self.action_send("step")

    def action_confirm(self, wanted: bool) -> None:
        self.in_background(self.link.send("confirm_calls", int(wanted)))

    def action_more_steps(self) -> None:
        self._ask_number("more_steps", "More steps", "How many further attempts to allow.", _MORE_STEPS)

    def action_budget(self) -> None:
        assert self.snapshot
        hint = "Tokens for each prompt of this session, such as 8000 or 8k."
        self._ask_number("budget", "Token budget", hint, self.snapshot.session.options.budget)

    def _ask_number(self, kind: CommandKind, title: str, hint: str, default: int) -> None:
        self.app.push_screen(Question(title, hint, str(default), lambda a: self.link.send(kind, _count(a))))

    # The next step

    def action_hint(self) -> None:
        assert self.snapshot
        hint = "It goes into every later prompt."
        if self.snapshot.session.options.proposer == "builtin":
            hint += " The built-in proposer reads none: steer it with f and B."
        if self.snapshot.history.hints:
            hint += " An empty one withdraws those given."
        self.app.push_screen(Question("Hint", hint, "", partial(self.link.send, "hint", None)))

    def action_force_skill(self) -> None:
        assert self.snapshot and self.snapshot.preview
        options = [_skill_option(choice) for choice in self.snapshot.preview.choices]
        if forced := self.snapshot.history.forced_skill:
            options.insert(0, Option("", ("none", WARN), (f"withdraw {forced}", MUTED)))
        hint = "The next step uses it, whatever its gates say. ✓ marks those whose gates hold."
        force = partial(self.link.send, "force_skill", None)
        self.app.push_screen(Chooser("Force a skill", hint, options, force, why_empty="No skill matches."))

    def action_branch(self) -> None:
        assert self.shown
        self.in_background(self.link.send("branch", self.shown.number))

    def action_unbranch(self) -> None:
        self.in_background(self.link.send("branch"))

    def action_edit(self) -> None:
        assert self.snapshot
        parent = self.shown.number if self.shown else None
        task = self.snapshot.session.task.source
        source = self.shown.source if self.shown else re.sub(r"\bModel\b", "ModelNew", task)
        try:
            edited = editor.edit(self.app, self._unsent.get(parent, source)) or self._unsent.get(parent)
        except UserError as error:
            self.show_error(error)
            return
        if edited is None:
            self.keybar.flash("Nothing was changed, so there is nothing to judge.")
            return

        async def submit() -> None:
            self._unsent[parent] = edited
            await self.link.send("submit", parent, edited)
            del self._unsent[parent]
            self.link.look_at(attempt=None)

        self.in_background(submit(), "Your kernel will be judged as a new attempt.")

    # About an attempt

    def action_counters(self) -> None:
        assert self.snapshot and self.snapshot.profiled
        number = self.snapshot.profiled.number
        self.in_background(self.link.send("profile", number), f"Nsight Compute will run on #{number}.")

    def action_assembly(self) -> None:
        assert self.shown
        number = self.shown.number
        ask = partial(self.link.ask, "assembly", number)
        waiting = "Compiling it, as soon as the worker is free…"
        self.app.push_screen(AssemblyReader(f"Machine code of #{number}", waiting, ask))

    def action_why(self) -> None:
        assert self.snapshot and self.shown
        on_profile = isinstance(self.board.current, ProfilePane)
        attempt: Attempt = (self.snapshot.profiled if on_profile else None) or self.shown
        title, model = f"Why? About #{attempt.number}", self.snapshot.session.options.model

        async def accept(question: str) -> str:
            return question

        def ask(question: str | None) -> None:
            if question:
                answer = partial(self.link.ask, "explain", attempt.number, question)
                self.app.push_screen(AnswerReader(title, f"{question}\n\nThe answer is on its way…", answer))

        price = "It is a paid call." if model else "The diagnosis answers, at no cost."
        options = questions_about(attempt, metrics_first=on_profile)
        hint, own = price, "Enter asks what you have typed."
        self.app.push_screen(Chooser(title, hint, options, accept, why_empty=own, narrows=False), ask)

    # Memory

    def on_memory_pane_acted(self, message: MemoryPane.Acted) -> None:
        from kcopilot.tui.note_form import NoteForm  # A text area is slow to import.

        entry = message.entry
        if message.action == "edit":
            hint, save = (
                "The words change for every session; u undoes.",
                partial(self.link.edit_entry, entry.id),
            )
            self.app.push_screen(NoteForm(f"Edit {entry.id}", hint, save, entry))
        else:
            self.in_background(self._act(message.action, entry.id))

    async def _act(self, action: Action, entry: str) -> None:
        self.query_one(MemoryPane).update(await self.link.act(action, entry))

    def action_add_note(self, everywhere: bool) -> None:
        from kcopilot.tui.note_form import NoteForm

        def added(entry: Entry | None) -> None:
            if entry:
                self.query_one(MemoryPane).select(entry.id)

        title = "A note for every session" if everywhere else "A note for this session"
        hint = "It enters the prompts that it bears on." if everywhere else "It enters the next prompt."
        self.app.push_screen(NoteForm(title, hint, partial(self.link.add_note, everywhere=everywhere)), added)

    def action_undo(self) -> None:
        async def undo() -> None:
            if undone := await self.link.undo():
                self.query_one(MemoryPane).update(undone[1])
            self.keybar.flash(f"Undid: {undone[0]}" if undone else "There is nothing to undo.")

        self.in_background(undo())


def _skill_option(choice: SkillChoice) -> Option:
    label = line(("✓ ", GOOD) if choice.eligible else "  ", (choice.id, "" if choice.eligible else MUTED))
    detail = line(
        f"{choice.predicted_gain:.2f}x  ", (choice.title if choice.eligible else choice.reason, MUTED)
    )
    return Option(choice.id, label, detail)


def _count(answer: str) -> int:
    match = re.fullmatch(
        r"([0-9]{1,12})|([0-9]{1,9}(?:\.[0-9]{1,3})?)k", re.sub(r"[,_ ]", "", answer.lower())
    )
    if match is None:
        raise UserError("That is not a whole number.")
    return int(match[1]) if match[1] else round(float(match[2]) * 1000)
