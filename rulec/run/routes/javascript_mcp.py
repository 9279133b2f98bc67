"""The JavaScript MCP server, on stdio."""

from rulec.run.mcp import through
from rulec.run.route import Route

ROUTE = Route("javascript", "mcp", "node", through("stdio", ["node"], "{}_mcp.mjs"))
