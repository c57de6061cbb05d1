"""The themes, and which was chosen last. Panes name only the standard variables."""

from contextlib import suppress

from textual.theme import Theme

from kcopilot.core.resources import data_folder

DARK = Theme(
    name="kcopilot-dark",
    primary="#6cb0f5",
    secondary="#5fd0c5",
    accent="#c39bf2",
    success="#8bd17c",
    warning="#ecbf6b",
    error="#f47f85",
    foreground="#d5dae3",
    background="#14171d",
    surface="#1b1f27",
    panel="#242a35",
)
LIGHT = Theme(
    name="kcopilot-light",
    primary="#1a62c2",
    secondary="#0b7a78",
    accent="#8041c4",
    success="#237a2e",
    warning="#9a6100",
    error="#c42b36",
    foreground="#1f242c",
    background="#fbfbf9",
    surface="#f2f2ee",
    panel="#e6e7e4",
    dark=False,
)
COLOURLESS = "ansi-dark"


def remembered() -> str:
    with suppress(OSError, ValueError):
        if (data_folder() / "theme").read_text().strip() == LIGHT.name:
            return LIGHT.name
    return DARK.name


def remember(name: str) -> None:
    """A folder that cannot be written costs only the choice."""
    with suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True)
        (data_folder() / "theme").write_text(f"{name}\n")
