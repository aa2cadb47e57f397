"""The server.

Invariant: no handler awaits anything, so calls run one at a time.
"""

import gc
import json
import os
from typing import Any, cast

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from inwards_engine.base.errors import InwardsError
from inwards_engine.workspace import Workspace
from inwards_mcp import __version__, resources
from inwards_mcp.sizing import as_json
from inwards_mcp.tools import TOOLS
from inwards_mcp.wire import Output, input_lines

INSTRUCTIONS = (
    "Inwards keeps this Python project's code inside the layers that [tool.inwards] in "
    "pyproject.toml declares. Call where_should_this_go before you write a new module. Call "
    "check_files, with the text in `contents`, before you save Python code, and follow the fix "
    "steps of what it finds. Call explain_rule for a rule code in a finding. Never edit "
    "[tool.inwards], the baseline or a suppression to make a finding go away: change the code, or "
    "ask the user."
)
_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_MAX_ERROR_LENGTH = 5000


def call_tool(workspace: Workspace, name: str, given: dict[str, Any]) -> types.CallToolResult:
    if name not in TOOLS:
        problem = f"no tool is called {name[:80]!r}. There are {', '.join(TOOLS)}."
        raise MCPError(code=types.INVALID_PARAMS, message=problem)
    tool = TOOLS[name]
    try:
        text, fields = tool.run(workspace, tool.arguments.read(given))
    except (InwardsError, OSError) as error:
        return types.CallToolResult(content=_content(str(error)[:_MAX_ERROR_LENGTH]), is_error=True)
    structured = json.loads(_encodable(as_json(fields)))
    return types.CallToolResult(content=_content(text), structured_content=structured)


def _content(text: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=_encodable(text))]


def _encodable(text: str) -> str:
    """A file name that is not UTF-8 holds surrogates, which would end the SDK's writer."""
    return text.encode(errors="replace").decode()


def build(workspace: Workspace) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                title=tool.title,
                description=tool.description,
                input_schema=tool.arguments.input_schema(),
                output_schema=tool.output_schema,
                annotations=_READ_ONLY,
            )
            for name, tool in TOOLS.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        return call_tool(workspace, params.name, params.arguments or {})

    async def list_resources(*_: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=resources.listed())

    async def list_templates(*_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=resources.templates())

    async def read(_: object, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        return types.ReadResourceResult(contents=[resources.read(workspace, params.uri)])

    return Server(
        "inwards",
        version=__version__,
        title="Inwards",
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read,
    )


def serve() -> int:
    """Serve the working directory's project until stdin closes."""
    # No tool writes a file, so what is kept between calls stays in memory.
    server = build(Workspace(os.getcwd(), cache=False))
    server.middleware.clear()  # tracing, which costs time on each call
    # Otherwise each full collection during a check would go through all of the SDK.
    gc.freeze()

    async def run() -> None:
        async with stdio_server(cast(Any, input_lines()), cast(Any, Output())) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    try:
        anyio.run(run)
    except* BrokenPipeError:
        pass  # the client has gone
    return 0
