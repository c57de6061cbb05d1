"""Whether the anthropic SDK will find credentials, told without the seconds that importing it takes."""

import os
from pathlib import Path

_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_PROFILE",
    "ANTHROPIC_FEDERATION_RULE_ID",
)
_SHORTEST_SECRET = 4


def credentials_source() -> str | None:
    """Where they come from, in the SDK's order of preference. Never their value."""
    for name in _VARIABLES:
        if os.environ.get(name):
            return name
    folder = Path(os.environ.get("ANTHROPIC_CONFIG_DIR") or os.path.expanduser("~/.config/anthropic"))
    if any(os.path.isfile(folder / name) for name in ("active_config", "configs/default.json")):
        return "your Anthropic profile"
    return None


def redact(text: str, *secrets: str | None) -> str:
    """Servers and HTTP libraries quote keys in their errors, and errors are stored."""
    for secret in (*secrets, *map(os.environ.get, _VARIABLES[:2])):
        # By word, as a key pasted with a line break is quoted with that escaped.
        for word in (secret or "").split():
            if len(word) >= _SHORTEST_SECRET:
                text = text.replace(word, "[redacted]")
    return text
