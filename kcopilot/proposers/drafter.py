"""The built-in generator as a proposer."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kcopilot.proposers.protocol import Listener, Reply, Request
from kcopilot.proposers.replies import Proposal, write_proposal

if TYPE_CHECKING:
    from kcopilot.proposers.builtin import Draft


class Drafter:
    """Serves one session. It reads no prompt: memory steers it through the skill that it is asked for."""

    def __init__(self) -> None:
        self._neighbours: dict[tuple[str, str], list[tuple[str, Draft]]] = {}

    def moves(self, request: Request) -> list[str]:
        return list(dict.fromkeys(draft.skill for draft in self._untried(request)))

    def answer(self, request: Request, listener: Listener) -> Reply:
        draft = next(draft for draft in self._untried(request) if draft.skill == request.skill)
        text = write_proposal(Proposal(source=draft.source, idea=draft.idea, skill=draft.skill))
        return Reply(text=text, recipe=draft.recipe)

    def _untried(self, request: Request) -> Iterator["Draft"]:
        # Not at the top: choosing a session's proposer comes before a screen's first frame.
        from kcopilot.analysis.fingerprint import fingerprint
        from kcopilot.proposers.builtin import drafts

        situation = request.situation
        key = (situation.machine.gpu.name, json.dumps(request.recipe, sort_keys=True))
        if key not in self._neighbours:
            found = drafts(situation.task, situation.spec, situation.machine.gpu, request.recipe)
            self._neighbours[key] = [(fingerprint(draft.source), draft) for draft in found]
        return (draft for mark, draft in self._neighbours[key] if mark not in request.tried)
