"""`tests.hosts.drive`, with a model that calls Codex's MCP tools as Codex lists them."""

import sys

from tests.hosts import drive, mock_model


def namespaced_events(turn, n):
    """Codex wants `mcp__SERVER` in a field of its own."""
    for event in mock_model.responses_events(turn, n):
        item = event.get("item", {})
        if item.get("name", "").startswith("mcp__"):
            item["namespace"], _, item["name"] = item["name"].rpartition("__")
        yield event


if __name__ == "__main__":
    mock_model.STREAMS["/v1/responses"] = namespaced_events
    drive.main(*sys.argv[1:])
