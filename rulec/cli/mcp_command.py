"""Defines the `rulec mcp` command."""

import os
import sys
from pathlib import Path

import click

from rulec.cli import common


@click.command("mcp")
@common.budget_option
def command() -> None:
    """Serve check, run, diff, fmt, explain and the language page to a coding assistant.

    It speaks MCP on stdin and stdout, reads only below the current folder, and writes nothing.
    """
    # No folder can be made there, so the parser keeps its tables in memory.
    os.environ["XDG_CACHE_HOME"] = os.devnull
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # for protoc
    sys.dont_write_bytecode = True
    from rulec.cli.mcp_tools import server

    server(Path.cwd(), common.language(), common.budget()).run("stdio")
