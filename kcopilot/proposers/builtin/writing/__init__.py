"""Writes a plan out as one Python file."""
