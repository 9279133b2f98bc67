"""The TypeScript MCP server, on stdio."""

from rulec.run.mcp import through
from rulec.run.route import Route
from rulec.run.routes.typescript import BUILT, build

_RUN = through("stdio", ["node"], BUILT + "/{}_mcp.js")
ROUTE = Route("typescript", "mcp", "typescript", _RUN, build)
