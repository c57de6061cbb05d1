"""Types, settings and errors shared by every layer."""
