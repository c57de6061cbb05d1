"""Where candidates are judged. It is not stored with a session, which can move between machines."""

from typing import Literal

from kcopilot.core.record import Record


class SiteOptions(Record):
    python: str | None = None
    remote: str | None = None
    device: str | None = None
    ray: str | None = None


class Finding(Record):
    """One line of `kcopilot doctor`. A warning costs a feature; a problem stops the work."""

    site: str | None = None
    """None for what stays with the client: credentials and the database."""
    check: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str | None = None
