"""Finds the lessons: the shipped ones, and a teacher's in the config folder."""

from dataclasses import dataclass
from pathlib import Path

from kcopilot.core.errors import UserError
from kcopilot.core.resources import search_path
from kcopilot.learn.lesson import Lesson, identify, read_lesson


@dataclass(frozen=True)
class Course:
    lessons: list[Lesson]
    problems: dict[str, UserError]
    """Why a lesson was left out, by its id. One bad folder does not close the course."""

    def find(self, name: str) -> Lesson:
        """By id, number or the name of its folder."""
        for lesson in self.lessons:
            if name in (lesson.id, lesson.folder.name) or name.lstrip("0") == str(lesson.number):
                return lesson
        if problem := self.problems.get(identify(Path(name))[1] if Path(name).name else name):
            raise problem
        known = ", ".join(lesson.id for lesson in self.lessons)
        raise UserError(f"There is no lesson named {name[:80]}.", f"Give its number, or one of: {known}.")

    def after(self, lesson: Lesson) -> Lesson | None:
        return next((later for later in self.lessons if later.number > lesson.number), None)


def load_course() -> Course:
    found: list[Lesson] = []
    problems: dict[str, UserError] = {}
    for name, (folder, *twins) in sorted(_folders().items(), key=lambda item: identify(item[1][0])):
        try:
            if twins:
                raise UserError(
                    f"The folders {folder} and {twins[0]} are both the lesson {name}.", "Rename one."
                )
            found.append(read_lesson(folder, len(found) + 1))
        except UserError as error:
            problems[name] = error
        except OSError as error:
            problems[name] = UserError(f"The lesson {folder} cannot be read: {error.strerror}.", "Mend that.")
    return Course(found, problems)


def lessons() -> list[Lesson]:
    return load_course().lessons


def _folders() -> dict[str, list[Path]]:
    """By id. A user's folder replaces the shipped one of the same id."""
    folders: dict[str, list[Path]] = {}
    for root in reversed(search_path("knowledge")):
        here: dict[str, list[Path]] = {}
        for path in sorted((root / "lessons").glob("[!._]*")):
            if path.is_dir():
                here.setdefault(identify(path)[1], []).append(path)
        folders |= here
    return folders
