"""Carries messages to a server and prints its replies, as the package's docstring says.

This is a script that runs on its own, with the standard library only.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from typing import TypeAlias

Send: TypeAlias = Callable[[bytes, bool], bytes]
"""Given a message and whether it is a request, gives the reply."""


def converse(send: Send) -> None:
    carried, state = json.loads(sys.stdin.buffer.readline()), None
    for line in sys.stdin.buffer:
        is_request = line.startswith(b'{"id":')
        reply = send(line.replace(b"\0", json.dumps(state).encode()), is_request)
        if is_request:
            sys.stdout.buffer.write(reply.rstrip(b"\n") + b"\n")
            sys.stdout.buffer.flush()
            if carried and (record := json.loads(reply).get("result", {}).get("structuredContent")):
                state = record["observed"][carried]


def over_stdio(command: list[str]) -> None:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(message: bytes, is_request: bool) -> bytes:
            assert server.stdin and server.stdout
            server.stdin.write(message)
            server.stdin.flush()
            if is_request:
                return server.stdout.readline() or sys.exit("the server ended without a reply")
            return b""

        converse(send)
        rest, _ = server.communicate()
    if rest or server.returncode:
        sys.exit(f"the server printed {rest[:200]!r} and ended with status {server.returncode}")


def over_http(command: list[str]) -> None:
    with subprocess.Popen([*command, "--http", "0"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            call_at(server.stdout.readline)
        finally:
            server.kill()


def call_at(read_url: Callable[[], bytes]) -> None:
    import re
    from contextlib import closing
    from http.client import HTTPConnection

    url = read_url().decode()  # after the imports, which then overlap with the server's start
    if not (address := re.fullmatch(r"http://(127\.0\.0\.1:\d+)/mcp\n", url)):
        sys.exit(f"the server printed {url!r} for its address")
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    def exchange(method: str, body: bytes, status: int) -> bytes:
        connection.request(method, "/mcp", body, headers)
        response = connection.getresponse()
        if session := response.getheader("Mcp-Session-Id"):
            headers["Mcp-Session-Id"] = session
        if response.status != status:
            sys.exit(f"the server answered {method} {body[:200]!r} with status {response.status}")
        return response.read()

    with closing(HTTPConnection(address[1])) as connection:
        converse(lambda message, is_request: exchange("POST", message, 200 if is_request else 202))
        exchange("DELETE", b"", 200)


if __name__ == "__main__":
    server = [sys.executable, *sys.argv[3:]]  # PATH may have another python3, or none
    {"stdio": over_stdio, "http": over_http}[sys.argv[1]](server)
