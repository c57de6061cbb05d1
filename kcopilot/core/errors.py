"""Errors that are shown as a message, never as a traceback."""


class KcopilotError(Exception):
    """Something failed for a known cause. The command line exits with status 1."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy


class UserError(KcopilotError):
    """Bad usage or input. The command line exits with status 2."""


class WorkerError(KcopilotError):
    """The worker itself failed, so nothing is known about the candidate."""


class SiteLostError(WorkerError):
    """The machine of a worker stays out of reach. Another can take over its work."""
