"""Follows and steers a session, off the UI thread."""
