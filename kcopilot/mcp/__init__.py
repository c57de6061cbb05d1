"""An MCP server, through which any coding agent is the proposer."""
