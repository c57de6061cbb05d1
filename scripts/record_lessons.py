"""Measures each lesson's starter and solution on this machine's GPU, into recorded.json in its folder.

    python -m scripts.record_lessons [LESSON ...]

A lesson whose starter meets its goal here, or whose solution misses it, is reported and not recorded.
"""

import argparse
import sys

from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.evaluation import Evaluation
from kcopilot.core.settings import load_settings
from kcopilot.learn import load_course
from kcopilot.learn.recorded import record
from kcopilot.learn.study import evaluator_for


def outcome(evaluation: Evaluation) -> str:
    return f"{evaluation.timing.candidate_ms:.4g} ms" if evaluation.timing else evaluation.verdict.value


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="a name or number; all by default")
    names, course, settings = parser.parse_args().lessons, load_course(), load_settings()
    failures: list[KcopilotError] = [] if names else list(course.problems.values())
    for lesson in [course.find(name) for name in names] or course.lessons:
        try:
            with evaluator_for(lesson, settings) as evaluator:
                made = record(lesson, evaluator)
        except UserError:
            raise
        except KcopilotError as error:
            failures.append(error)
        else:
            figures = f"starter {outcome(made.starter)}, solution {outcome(made.solution)}"
            print(f"{lesson.id}: {figures} ({made.gpu}, {made.toolchain})", flush=True)
    for failure in failures:
        print(f"Error: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KcopilotError as error:
        sys.exit(f"Error: {error}")
