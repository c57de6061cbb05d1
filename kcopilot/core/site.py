"""Where candidates are judged. It is not stored with a session, which can move between machines."""

from kcopilot.core.record import Record


class SiteOptions(Record):
    python: str | None = None
    remote: str | None = None
    device: str | None = None
    ray: str | None = None
