"""The HTTP API, the dashboard and MCP: thin shells over the operations."""
