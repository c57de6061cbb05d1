"""The built-in generator as a proposer."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from kcopilot.core.hardware import Gpu
from kcopilot.core.memory import Offer
from kcopilot.core.task import Task, TaskSpec
from kcopilot.proposers.protocol import Listener, Reply, Request
from kcopilot.proposers.replies import Proposal, write_proposal

if TYPE_CHECKING:
    from kcopilot.proposers.builtin import Draft


class Drafter:
    """Serves one session. It reads no prompt: memory steers it through the offer that it is asked for."""

    def __init__(self) -> None:
        self._neighbours: dict[tuple[str, str], list[tuple[str, Draft]]] = {}

    def moves(self, request: Request) -> list[Offer]:
        return [draft.offer for draft in self._untried(request)]

    def answer(self, request: Request, listener: Listener) -> Reply:
        asked = request.offer and (request.offer.way, request.offer.kernels)
        of_the_skill = (draft for draft in self._untried(request) if draft.skill == request.skill)
        draft = min(of_the_skill, key=lambda draft: (draft.offer.way, draft.offer.kernels) != asked)
        text = write_proposal(Proposal(source=draft.source, idea=draft.idea, skill=draft.skill))
        return Reply(text=text, recipe=draft.recipe)

    def _untried(self, request: Request) -> Iterator["Draft"]:
        situation = request.situation
        key = (situation.machine.gpu.name, json.dumps(request.recipe, sort_keys=True))
        if key not in self._neighbours:
            records = (situation.task, situation.spec, situation.machine.gpu)
            self._neighbours[key] = _marked_drafts(*(record.model_dump_json() for record in records), key[1])
        return (draft for mark, draft in self._neighbours[key] if mark not in request.tried)


@lru_cache(maxsize=64)
def _marked_drafts(task: str, spec: str, gpu: str, recipe: str) -> list[tuple[str, "Draft"]]:
    """From JSON, so that a preview, or another session on the same task, need not write them again."""
    # Not at the top: choosing a session's proposer comes before a screen's first frame.
    from kcopilot.analysis.fingerprint import fingerprint
    from kcopilot.proposers.builtin import drafts

    given = Task.model_validate_json(task), TaskSpec.model_validate_json(spec), Gpu.model_validate_json(gpu)
    return [(fingerprint(draft.source), draft) for draft in drafts(*given, json.loads(recipe))]
