"""The course: lessons read from folders, their goals, and a learner's progress through them."""

from kcopilot.learn.course import Course, lessons, load_course
from kcopilot.learn.lesson import Lesson
from kcopilot.learn.study import Study, statuses

__all__ = ["Course", "Lesson", "Study", "lessons", "load_course", "statuses"]
