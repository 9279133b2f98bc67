"""The TypeScript MCP server, over HTTP."""

from rulec.run.mcp import through
from rulec.run.route import Route
from rulec.run.routes.typescript import BUILT, build

_RUN = through("http", ["node"], BUILT + "/{}_mcp.js")
ROUTE = Route("typescript", "mcp-http", "typescript", _RUN, build)
