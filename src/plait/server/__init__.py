"""The daemon and the MCP server. Each module imports only the extras that it needs."""
