"""`kcopilot mcp`: serve a coding agent over stdio."""

from contextlib import closing

from kcopilot.cli.options import JUDGING, MACHINES, SEARCH, takes
from kcopilot.core.settings import Settings


@takes(SEARCH.without("proposer", "width"), JUDGING, MACHINES)
def mcp(settings: Settings) -> None:
    """Serve MCP on stdin and stdout, so that a coding agent writes the kernels.

    The flags are the defaults of the sessions that it starts.
    """
    from kcopilot.mcp.desk import Desk
    from kcopilot.mcp.server import build_server
    from kcopilot.store.database import open_database

    open_database(settings.db).close()  # An unusable one is better refused now than in every request.
    with closing(Desk(settings)) as desk:
        build_server(desk).run("stdio")
