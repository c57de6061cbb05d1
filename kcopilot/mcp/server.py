"""Puts the tools on a server of the MCP SDK."""

import functools
from collections.abc import Callable
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from kcopilot import __version__
from kcopilot.core.errors import KcopilotError
from kcopilot.core.resources import search_path
from kcopilot.core.textfile import read_text
from kcopilot.mcp.desk import Desk
from kcopilot.mcp.tools import Tools
from kcopilot.store.sessions import StoreError


def build_server(desk: Desk) -> MCPServer[Any]:
    instructions = next(path for folder in search_path("prompts") if (path := folder / "mcp.md").is_file())
    server: MCPServer[Any] = MCPServer(
        "kcopilot", instructions=read_text(instructions, "prompt"), version=__version__, log_level="WARNING"
    )
    tools = Tools(desk)
    reading: list[Callable[..., Any]] = [tools.get_kernel, tools.list_sessions, tools.search_memory]
    running_code: list[Callable[..., Any]] = [
        tools.start_session,
        tools.get_prompt,
        tools.reply,
        tools.continue_session,
        tools.check,
    ]
    for tool in running_code + reading:
        server.add_tool(_explaining(tool), annotations=ToolAnnotations(read_only_hint=tool in reading))
    return server


def _explaining(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK passes on the message of a ToolError only."""

    @functools.wraps(tool)
    def call(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except KcopilotError as error:
            raise ToolError(str(error)) from None
        except StoreError as error:
            raise ToolError(f"The database failed: {error}. Check the disk's free space.") from None

    return call
