"""Saves stored sessions as the steps that memory learns from, for tests that need real measurements.

python -m scripts.record_steps kcopilot.db 1 > tests/memory/data/h100-softmax.json
"""

import argparse
import json
from contextlib import closing
from pathlib import Path

from kcopilot.agent.history import History
from kcopilot.agent.learning import step_of
from kcopilot.store.sessions import SessionStore


def steps_of(database: Path, session: int) -> list[dict[str, object]]:
    with closing(SessionStore.open(database, session)) as store:
        history = History.load(store)
        judged = [attempt for attempt in history.attempts if attempt.evaluation]
        steps = [step_of(store, history, attempt) for attempt in judged]
    private = {"situation": {"task": {"path"}}}
    return [step.model_dump(mode="json", exclude_defaults=True, exclude=private) for step in steps]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("database", type=Path)
    parser.add_argument("sessions", type=int, nargs="+")
    options = parser.parse_args()
    steps = [step for session in options.sessions for step in steps_of(options.database, session)]
    print("[\n" + ",\n".join(map(json.dumps, steps)) + "\n]")
