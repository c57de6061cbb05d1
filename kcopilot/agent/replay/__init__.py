"""A stored session as it was at any moment, and the copies made of it: forks and files.

Nothing here starts a worker, so none of a session's code runs.
"""

from kcopilot.agent.replay.files import open_session_file, recordings, save_session
from kcopilot.agent.replay.timeline import Moment
from kcopilot.agent.replay.view import Replay

__all__ = ["Moment", "Replay", "open_session_file", "recordings", "save_session"]
