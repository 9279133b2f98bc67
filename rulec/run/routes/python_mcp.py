"""The Python MCP server, on stdio."""

from rulec.run.mcp import through
from rulec.run.route import Route

_RUN = through("stdio", ["python3", "-ESB", "-Werror"], "{}_mcp.py")
ROUTE = Route("python", "mcp", "python", _RUN)
