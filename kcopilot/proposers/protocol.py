"""What the loop asks of a proposer."""

from typing import Any, Literal, Protocol

from kcopilot.core.errors import KcopilotError
from kcopilot.core.facts import Role
from kcopilot.core.memory import Offer, Situation
from kcopilot.core.prices import Usage
from kcopilot.core.record import Record


class Request(Record):
    situation: Situation
    recipe: dict[str, Any] | None = None
    """The parent's, if the built-in proposer wrote it."""
    tried: frozenset[str] = frozenset()
    """The fingerprints of the session's candidates."""
    skill: str | None = None
    offer: Offer | None = None
    role: Role = "generator"
    prompt: str = ""
    stable: int = 0
    """How many of the prompt's first characters are the same from call to call, and so worth caching."""
    max_tokens: int = 0


class Reply(Record):
    text: str
    """In the format that `proposers.replies` reads, whoever wrote it."""
    recipe: dict[str, Any] | None = None
    usage: Usage | None = None
    cut_off: bool = False
    """It reached the limit on its length."""


class Listener(Protocol):
    """Follows a reply as it arrives, so that a failure or a kill loses none of it."""

    def hear(self, kind: Literal["text", "thinking"], piece: str) -> None: ...

    def count(self, usage: Usage) -> None: ...

    def tick(self) -> None:
        """Called about ten times a second while a proposer waits. Raises to abandon the call."""


class Proposer(Protocol):
    def moves(self, request: Request) -> list[Offer] | None:
        """What it can still apply to this parent, in its own order. None means any."""

    def answer(self, request: Request, listener: Listener) -> Reply | None:
        """None when the reply will come later, from another process."""


class ProposerError(KcopilotError):
    """A call gave no reply."""


class RefusedError(ProposerError):
    """The model declined. Whatever it wrote before is not used, and it is not asked again unbidden."""


class TransientError(ProposerError):
    """A failure that may pass, after `retry_after` seconds if the server said so."""

    def __init__(self, cause: str, remedy: str, retry_after: float | None = None) -> None:
        super().__init__(cause, remedy)
        self.retry_after = retry_after
