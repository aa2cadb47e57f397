"""The Inwards MCP server: where code belongs, and whether it passes."""

__version__ = "0.8.0"
