"""How the loop is left early with nothing wrong."""

from kcopilot.core.errors import KcopilotError


class StoppedError(KcopilotError):
    """The driver was told to stop."""

    def __init__(self) -> None:
        super().__init__("Interrupted.")


class CancelledError(KcopilotError):
    """The engineer abandoned a call."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


class DeferredError(KcopilotError):
    """The next move needs the worker, which this driver was told not to start."""

    def __init__(self) -> None:
        super().__init__("The evaluation is deferred until the session is resumed.")
