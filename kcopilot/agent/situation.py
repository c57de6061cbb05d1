"""Where a session stands, as memory and the proposers are told it."""

from kcopilot.agent.history import History
from kcopilot.analysis.diagnosis import diagnose
from kcopilot.core.memory import Situation
from kcopilot.core.session import Attempt


def situation_at(history: History, base: Attempt | None, failure: Attempt | None = None) -> Situation:
    """At the working kernel `base` (None before the first), and perhaps about to repair `failure`."""
    session = history.session
    lineage = history.lineage(base.number) if base else []
    assert session.spec and session.machine, "the worker has not opened the task yet"
    source, evaluation = (base.source, base.evaluation) if base else (None, None)
    return Situation(
        session=session.id,
        task=session.task,
        spec=session.spec,
        machine=session.machine,
        language=session.options.language,
        diagnosis=diagnose(session.spec, session.machine.gpu, source, evaluation),
        error=failure.evaluation.message if failure and failure.evaluation else None,
        use_memory=session.options.use_memory,
        previous_skills=[ancestor.skill for ancestor in lineage if ancestor.skill],
    )
