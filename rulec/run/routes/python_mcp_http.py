"""The Python MCP server, over HTTP."""

from rulec.run.mcp import through
from rulec.run.route import Route

_RUN = through("http", ["python3", "-ESB", "-Werror"], "{}_mcp.py")
ROUTE = Route("python", "mcp-http", "python", _RUN)
