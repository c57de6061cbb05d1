"""The six panes of a session."""
