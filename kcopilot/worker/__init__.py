"""Runs tasks and candidates. Imports nothing else from kcopilot and speaks JSON lines."""
