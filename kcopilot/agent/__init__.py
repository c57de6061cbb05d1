"""The search loop, a stored state machine."""
