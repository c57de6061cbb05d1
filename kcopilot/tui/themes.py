"""The dark and light themes. Panes name only the standard variables, so any Textual theme would do."""

from textual.theme import Theme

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
