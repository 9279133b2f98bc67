"""Makes an MCP server answer as a runner does: lines become requests, and replies become lines.

A container has no network but its own, so a client runs beside the server, in the server's
language. It only carries messages. Its arguments are the transport and the server's command. On
stdin it gets the name of the carried output as JSON, then a message on each line. A request starts
with `{"id":`, and a NUL in it stands for the carried output of the last call that was answered. It
prints each reply on a line.
"""

import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from rulec.core.refusals import BAD_LINE
from rulec.run.suite import compact
from rulec.targets.mcp import tool_name
from rulec.toolchains import Completed, Environment

Transport = Literal["stdio", "http"]

_PROTOCOL = "2025-06-18"
_INVALID_PARAMS = -32602
_KINDS = {"RuleInputError": "input", "RuleContradictionError": "contradiction"}
_CLIENTS = {"python3": "client.py", "node": "client.mjs"}
_GREETING = {
    "protocolVersion": _PROTOCOL,
    "capabilities": {},
    "clientInfo": {"name": "rulec", "version": "1"},
}


def converse(
    transport: Transport, server: Sequence[str], alias: str, environment: Environment, lines: bytes
) -> Completed:
    """`server` is an interpreter, its options and the server's file."""
    # The server's options are its own test. Without them, the client may start as a fork.
    interpreter = ["python3", "-B"] if server[0] == "python3" else server[:-1]
    script = Path(__file__).with_name(_CLIENTS[interpreter[0]])
    client = f"mcp-{script.name}"  # no alias has a hyphen
    (environment.folder / client).write_bytes(script.read_bytes())
    calls = [_parsed(line) for line in lines.splitlines()]
    command = [*interpreter, client, transport, *server]
    done = environment.run(command, stdin=_conversation(alias, calls))
    replies = done.stdout.splitlines()
    if len(replies) < 2:
        return done._replace(stdout=b"")
    if not _introduces(alias, *replies[:2]):
        return done._replace(stdout=b"", stderr=done.stdout, stopped="failed the handshake")
    answers = (_answer(reply, id_) for id_, reply in enumerate(replies[2:], 2))
    return done._replace(stdout=b"".join(answer + b"\n" for answer in answers))


def _parsed(line: bytes) -> dict[str, Any]:
    def finite(text: str) -> float:
        """A fraction is sent on as one. Its digits do not matter: no rule takes it."""
        return float(text) if math.isfinite(float(text)) else sys.float_info.max

    try:
        parsed = json.loads(line, parse_float=finite)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _conversation(alias: str, calls: list[dict[str, Any]]) -> bytes:
    def request(id_: int, method: str, params: bytes = b"{}") -> bytes:
        start = f'{{"id":{id_},"jsonrpc":"2.0","method":"{method}","params":'
        return start.encode() + params + b"}"

    carries = (call["carry"] for call in calls if isinstance(call.get("carry"), dict))
    carry: dict[str, str] = next(carries, {})
    lines = [
        compact(carry.get("out")),
        request(0, "initialize", compact(_GREETING)),
        compact({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        request(1, "tools/list"),
    ]
    for id_, call in enumerate(calls, 2):
        if "machine" in call:
            lines.append(request(id_, "tools/list"))
        else:
            arguments = _arguments(call, carry.get("in"))
            params = b'{"name":%b,"arguments":%b}' % (compact(alias), arguments)
            lines.append(request(id_, "tools/call", params))
    return b"".join(line + b"\n" for line in lines)


def _arguments(call: dict[str, Any], carried: str | None) -> bytes:
    if not isinstance(given := call.get("in"), dict):
        return b"[]"
    members = {key: compact(value) for key, value in given.items()}
    if carried and call.get("step") in ("start", "next"):
        members[carried] = compact(call.get("state")) if call["step"] == "start" else b"\0"
    return b"{%b}" % b",".join(compact(key) + b":" + value for key, value in members.items())


def _introduces(alias: str, greeting: bytes, listing: bytes) -> bool:
    match _parsed(greeting).get("result"), _parsed(listing).get("result"):
        case (
            {"protocolVersion": protocol, "capabilities": {"tools": _}},
            {"tools": [{"name": name, "inputSchema": {"type": "object"}}]},
        ):
            return (protocol, name) == (_PROTOCOL, tool_name(alias))
    return False


def _answer(reply: bytes, id_: int) -> bytes:
    """What a runner would have printed. A reply of any other form stands as it is, and differs."""
    message = _parsed(reply)
    if (message.get("jsonrpc"), message.get("id")) != ("2.0", id_):
        return b"not a reply to this request: " + reply
    match message.get("result", message.get("error")):
        case {"tools": [{"_meta": {"rulec/machine": {"initial": initial, "final": final}}}]}:
            return compact({"initial": initial, "final": final})
        case {"isError": True, "content": [{"type": "text", "text": str(text)}]}:
            error, _, what = text.partition(": ")
            return compact({"refused": _KINDS.get(error, error), "error": what})
        case {
            "isError": False,
            "content": [{"type": "text", "text": str(text)}],
            "structuredContent": structured,
        }:
            record = text.encode(errors="backslashreplace")
            if compact(_parsed(record)) == compact(structured):
                return record
        case {"code": code, "message": "arguments must be an object"} if code == _INVALID_PARAMS:
            return compact({"refused": "input", "error": BAD_LINE})
    return reply
