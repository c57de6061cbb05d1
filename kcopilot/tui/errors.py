"""Failures, as the screen words them."""

from kcopilot.core.errors import KcopilotError
from kcopilot.store.sessions import StoreError


def describe_error(error: Exception) -> str:
    if isinstance(error, KcopilotError):
        return str(error)
    if isinstance(error, StoreError):
        return f"The database failed: {error}. Free some disk space or close what locks it."
    return f"A bug in kcopilot: {type(error).__name__}: {error}"
