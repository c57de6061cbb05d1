"""The course on screen: its contents, and a lesson in four steps."""

from kcopilot.tui.course.contents import CourseScreen

__all__ = ["CourseScreen"]
