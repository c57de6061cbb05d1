"""The server's tools. Their docstrings are what an agent reads of them."""

from collections.abc import Callable
from contextlib import closing
from typing import Annotated, Any

from anyio import from_thread
from mcp.server.mcpserver import Context
from pydantic import Field

from kcopilot.agent import View, list_sessions, start_session
from kcopilot.agent.commands import check_candidate
from kcopilot.agent.correspondence import accept_reply, current_prompt
from kcopilot.agent.reports import prompt_json, result_json
from kcopilot.core.errors import UserError
from kcopilot.core.memory import Kind
from kcopilot.core.session import Attempt
from kcopilot.core.settings import MAX_STEPS, Settings, load_settings
from kcopilot.core.task import Language, Precision
from kcopilot.evaluation.tasks import load_task
from kcopilot.mcp.desk import Desk
from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database

WAIT_SECONDS = 45.0
"""Under the minute after which many clients give a request up."""

TaskName = Annotated[str, Field(description="The path of a task file, or a bundled example such as softmax.")]
Steps = Annotated[int, Field(ge=1, le=MAX_STEPS, description="How many candidates to ask for.")]
Json = dict[str, Any]


class Tools:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._database = desk.settings.db
        self._told: dict[int, int] = {}
        """The last event of each session that the agent has heard of. Work goes on between its requests."""

    def start_session(
        self,
        context: Context[Any, Any],
        task: TaskName,
        language: Language | None = None,
        steps: Steps | None = None,
        precision: Precision | None = None,
        backward: Annotated[bool | None, Field(description="Check and time the gradients too.")] = None,
    ) -> Json:
        """Begin optimising a task. Returns the session's state and its first prompt."""
        given = {"language": language, "steps": steps, "precision": precision, "backward": backward}
        session = start_session(self._settings(proposer="external", **given), load_task(task), None)
        return self._state(context, session)

    def get_prompt(self, context: Context[Any, Any], session: int) -> Json:
        """A session's state and the prompt that it waits on, if any. Waits a while if it is running."""
        return self._state(context, session)

    def reply(
        self,
        context: Context[Any, Any],
        session: int,
        text: Annotated[str, Field(description="The answer to the prompt, or a whole candidate file.")],
        prompt: Annotated[int | None, Field(description="The id of the prompt that this answers.")] = None,
    ) -> Json:
        """Answer a prompt. A candidate in it is run and judged. Returns verdicts and the next prompt."""
        return self._state(context, session, accept_reply(self._database, session, text, prompt))

    def continue_session(self, context: Context[Any, Any], session: int, steps: Steps | None = None) -> Json:
        """Set a paused or failed session going again, or give a finished one more steps."""
        with View(self._database, session) as view:
            stored = view.history().session
            if stored.options.proposer != "external":
                raise UserError(
                    f"Session {session} has the {stored.options.proposer} proposer.",
                    f"The engineer can hand it over with `kcopilot resume {session} --proposer external`.",
                )
            if steps:
                view.send("more_steps", steps)
            view.send("resume")
        return self._state(context, session)

    def get_kernel(
        self,
        session: int,
        attempt: Annotated[int | None, Field(description="Its number; by default the best.")] = None,
    ) -> Json:
        """An attempt's source, with its verdict and timing."""
        with View(self._database, session) as view:
            history = view.history()
        found = history.best if attempt is None else history.attempt(attempt)
        if found is None:
            which = "verified kernel yet" if attempt is None else f"attempt {attempt}"
            raise UserError(f"Session {session} has no {which}.", f"It has {len(history.attempts)} attempts.")
        return _verdict(found) | {"source": found.source}

    def list_sessions(self) -> Json:
        """Every stored session, oldest first."""
        keys = {"task", "status", "proposer", "attempts"}
        return {
            "sessions": [
                {"session": s.id} | s.model_dump(include=keys) for s in list_sessions(self._database)
            ]
        }

    def check(
        self,
        task: TaskName,
        candidate: Annotated[str, Field(description="The text of a Python file that defines ModelNew.")],
        precision: Precision | None = None,
        backward: bool | None = None,
    ) -> Json:
        """Run one candidate against a task: build, check and time it. Nothing is stored."""
        options = self._settings(precision=precision, backward=backward).judge_options()
        return self._desk.check(load_task(task), options, check_candidate(candidate)).as_json()

    def search_memory(
        self, query: str, kind: Kind | None = None, limit: Annotated[int, Field(ge=1, le=20)] = 5
    ) -> Json:
        """Search approved notes, skills, insights and kernels by words, an API name or an error's text."""
        with closing(open_database(self._database)) as db:
            memory = Memory(db)
            memory.sync()
            found = memory.entries(query=query, kind=kind, status="active", limit=10 * limit)
        # What the engineer has evicted reaches no model, by any door.
        allowed = [entry for entry in found if entry.override != "evicted"][:limit]
        return {"entries": [e.model_dump(include={"id", "kind", "title", "text", "tokens"}) for e in allowed]}

    def _settings(self, **given: Any) -> Settings:
        """The server's own, but for those given."""
        changes = {name: value for name, value in given.items() if value is not None}
        return load_settings(**dict(self._desk.settings) | changes)

    def _state(self, context: Context[Any, Any], session: int, since: int | None = None) -> Json:
        with View(self._database, session) as view:
            since = self._told.setdefault(session, view.last_event() if since is None else since)
            self._desk.advance(view, WAIT_SECONDS, _reporter(context, view))
            events, history = view.events(since), view.history()
        judged = dict.fromkeys(event.attempt for event in events if event.kind == "verdict")
        is_waiting = history.session.status == "waiting" and history.session.options.proposer == "external"
        prompt = prompt_json(*current_prompt(self._database, session)) if is_waiting else None
        self._told[session] = events[-1].id if events else since
        return result_json(history) | {
            "judged": [_verdict(attempt) for number in judged if (attempt := history.attempt(number))],
            "notices": [event.text for event in events if event.kind in ("notice", "opened")],
            # The audit of what was left out is for the engineer, and would only fill the agent's context.
            "prompt": {key: prompt[key] for key in ("id", "role", "tokens", "text")} if prompt else None,
        }


def _verdict(attempt: Attempt) -> Json:
    evaluation = attempt.evaluation
    return {
        "attempt": attempt.number,
        "idea": attempt.idea,
        "verdict": evaluation.verdict.value if evaluation else None,
        "message": evaluation.message if evaluation else None,
        "timing": attempt.timing.as_json() if attempt.timing else None,
    }


def _reporter(context: Context[Any, Any], view: View) -> Callable[[], None]:
    """Tells the client of each stage, and ends the wait if it has cancelled."""
    seen = view.last_event()

    def report() -> None:
        nonlocal seen
        from_thread.check_cancelled()
        for event in view.events(seen):
            seen = event.id
            if event.kind == "stage":
                from_thread.run(context.report_progress, seen, None, event.text)

    return report
