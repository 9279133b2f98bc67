"""The MCP servers: by the official client, and by hand for what no client would send.

They run on this machine, since the client does. TypeScript may be compiled in its image.
"""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from mcp import Client, StdioServerParameters

from rulec.run import ROUTES
from rulec.run.routes.typescript import BUILT
from rulec.targets import generate
from rulec.targets.schema import input_schema
from tests.targets.harness import checked, toolchain_or_skip, write_files
from tests.targets.scripts import result_with_edit

RULE = """rule 運賃(fare) v2
description "It's a fare, with ${x} and `ticks`"
inputs
  距離(distance) : length[m] range >=1m <=9007199254740999m
elements bags
  heavy : bool
count heavies over bags where heavy range >=0 <=2
outputs
  far  : length[m] round down(1m)
  size : number round down(1)
define far : length[m] = 距離
table sizes
| heavies | -> size |
| 0       | 0       |
| >=1     | 1       |
"""
CALL = {"bags": [{"heavy": True}], "距離": 2**53 + 1}
RECORD = (
    '{"in":{"bags":[{"heavy":true}],"距離":9007199254740993},'
    '"observed":{"far":9007199254740993,"size":1},"trace":[{"table":"sizes","row":2}]}'
)
REFUSALS = {
    "距離 must be an integer from 1 to 9007199254740999": {"bags": []},
    "distance is not an input of fare": {"bags": [], "distance": 1},
    "bags.light is not an input of fare": {**CALL, "bags": [{"heavy": True, "light": 1}]},
    "bags must have at most 2 elements": {**CALL, "bags": CALL["bags"] * 3},
}


@pytest.fixture(scope="module", params=["python", "typescript", "javascript"])
def server(request, session, tmp_path_factory):
    """The command that starts it. The runner is left out, because the server must not need it."""
    target, folder, result = request.param, tmp_path_factory.mktemp("server"), checked(RULE)
    files = generate(result.rule, result.verdicts, target)
    files = {name: content for name, content in files.items() if "_runner" not in name}
    write_files(folder, files)
    if target == "python":
        return [sys.executable, "-S", "-Werror", str(folder / "fare_mcp.py")]
    if not (node := shutil.which("node")):
        pytest.skip("the official client needs node on this machine")
    if target == "javascript":
        return [node, str(folder / "fare_mcp.mjs")]
    with session.place(toolchain_or_skip("typescript")) as place:
        write_files(place.folder, files)
        for done in ROUTES["typescript-mcp"].build("fare", place):
            assert done.ok, done.describe()
        shutil.copytree(place.folder, folder, dirs_exist_ok=True)
    return [node, str(folder / BUILT / "fare_mcp.js")]


@contextmanager
def serving(command):
    with subprocess.Popen([*command, "--http", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


async def use_the_tool(address):
    async with asyncio.timeout(120), Client(address) as client:
        (tool,) = (await client.list_tools()).tools
        assert (tool.name, tool.input_schema) == ("fare", input_schema(checked(RULE).rule))
        assert "It's a fare, with ${x} and `ticks`" in tool.description
        answer = await client.call_tool("fare", CALL)
        assert (answer.is_error, [item.text for item in answer.content]) == (False, [RECORD])
        assert answer.structured_content == json.loads(RECORD)
        for what, call in REFUSALS.items():
            answer = await client.call_tool("fare", call)
            assert (answer.is_error, answer.content[0].text) == (True, f"RuleInputError: {what}")


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_official_client_and_the_record_file(server, transport, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    records = tmp_path / "calls.jsonl"
    records.write_text("earlier\n")
    command = [*server, "--record", str(records)]
    if transport == "stdio":
        asyncio.run(use_the_tool(StdioServerParameters(command=command[0], args=command[1:])))
    else:
        with serving(command) as url:
            asyncio.run(use_the_tool(url))
    assert records.read_text("utf-8") == f"earlier\n{RECORD}\n"


def message(method, id_=1, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id_, "method": method, "params": params})


NOTIFICATION = '{"jsonrpc":"2.0","method":"notifications/initialized"}'


def test_faulty_messages_get_errors_and_the_server_goes_on(server):
    exchanges = [
        ("{", None, -32700),
        (f"[{message('ping')}]", None, -32600),
        ('{"id":3,"method":"ping"}', 3, -32600),
        (message("ping", None), None, -32600),
        (message("resources/list", "a\ud800"), "a\ud800", -32601),
        (message("tools/call", name="other"), 1, -32602),
        (message("tools/call", name="fare", arguments=[]), 1, -32602),
        (message("ping", 2**64), 2**64, None),
    ]
    unanswered = ["", NOTIFICATION, '{"jsonrpc":"2.0","id":9,"result":{}}']
    sent = "\r\n".join([*unanswered, *(line for line, _, _ in exchanges)]).encode()
    done = subprocess.run(server, input=sent, capture_output=True, timeout=120, check=True)
    replies = map(json.loads, done.stdout.splitlines())
    assert [(reply["id"], reply.get("error", {}).get("code")) for reply in replies] == [
        exchange[1:] for exchange in exchanges
    ]


def test_http_statuses_sessions_and_origins(server):
    with (
        serving([*server, "--origin", "https://Shop.example/"]) as url,
        closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection,
    ):

        def send(method, body=None, headers=(), path="/mcp"):
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            response.body = response.read()
            return response

        assert url == f"http://127.0.0.1:{connection.port}/mcp"
        greeting = send("POST", message("initialize", protocolVersion="1999-01-01"))
        assert greeting.getheader("Content-Type") == "application/json"
        assert json.loads(greeting.body)["result"]["protocolVersion"] == "2025-11-25"
        session, ping = {"Mcp-Session-Id": greeting.getheader("Mcp-Session-Id")}, message("ping")
        noted = send("POST", NOTIFICATION, session)
        assert (noted.status, noted.body) == (202, b"")
        assert send("GET").status == 405
        assert send("POST", "{").status == 400
        assert send("POST", ping, path="/").status == 404
        for origin, status in {
            "http://localhost:3000": 200,
            "http://[::1]": 200,
            "https://shop.example": 200,
            "http://shop.example": 403,
            "http://localhost.example": 403,
            "null": 403,
        }.items():
            assert send("POST", ping, {"Origin": origin}).status == status, origin
        assert send("DELETE").status == 400
        assert send("DELETE", None, session).status == 200
        assert send("POST", ping, session).status == 404


@pytest.mark.parametrize("flags", [["--http", "web"], ["--record", "."], ["--other"]])
def test_bad_options_end_it_with_a_message(server, flags):
    done = subprocess.run([*server, *flags], input=b"", capture_output=True, timeout=120)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"error: " in done.stderr


@pytest.mark.parametrize(
    ("route", "old", "new", "shown"),
    [
        ("python-mcp", "json.loads(record)", "{}", "differs"),
        ("python-mcp", '"name": "order"', '"name": "other"', "failed the handshake"),
        ("python-mcp", '"initial": "新規"', '"initial": "完了"', "differs"),
        ("python-mcp", "import order as rule", "import absent as rule", "absent"),
        ("python-mcp-http", "_send(202)", "_send(200)", "with status 200"),
        ("javascript-mcp", '"isError":true', '"isError":false', "differs"),
        ("javascript-mcp", "./order.mjs", "./absent.mjs", "absent"),
        ("javascript-mcp-http", "./order.mjs", "./absent.mjs", "absent"),
        ("javascript-mcp-http", "status: 202", "status: 200", "with status 200"),
    ],
)
def test_a_fault_in_the_server_fails_its_route(session, route, old, new, shown, tmp_path):
    name = "order_mcp.py" if route.startswith("python") else "order_mcp.mjs"
    result = result_with_edit(session, ROUTES[route], name, old, new, tmp_path)
    assert not result.ok
    assert shown in result.error
