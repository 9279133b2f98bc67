"""The JavaScript MCP server, over HTTP."""

from rulec.run.mcp import through
from rulec.run.route import Route

ROUTE = Route("javascript", "mcp-http", "node", through("http", ["node"], "{}_mcp.mjs"))
