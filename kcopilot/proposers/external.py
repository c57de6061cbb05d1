"""Any person or agent as the proposer, through `kcopilot prompt` and `kcopilot reply`."""

from kcopilot.proposers.protocol import Listener, Request


class External:
    """The prompt is already stored when it is asked, so all that is left is to wait."""

    def moves(self, request: Request) -> None:
        return None

    def answer(self, request: Request, listener: Listener) -> None:
        return None
