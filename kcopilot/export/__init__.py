"""Writes a session's kernel as a module that can be shipped, or as another tool's submission."""

from kcopilot.export.exporter import FORMATS, Export, export_attempt

__all__ = ["FORMATS", "Export", "export_attempt"]
