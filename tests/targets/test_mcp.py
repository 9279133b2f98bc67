"""The MCP servers: by the official client, and by hand for what no client would send.

They run on this machine, since the client does. TypeScript may be compiled in its image.
"""

import asyncio
import json
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from mcp import Client, StdioServerParameters
from mcp_types.methods import validate_server_result

from rulec.lower import lower
from rulec.run import ROUTES, running
from rulec.targets.mcp import server_context
from rulec.targets.schema import input_schema
from rulec.targets.typescript.routes import BUILT
from tests.targets.harness import (
    assert_agrees,
    checked,
    generate,
    prepare,
    toolchain_or_skip,
    write_files,
)
from tests.targets.scripts import result_with_edit

pytestmark = pytest.mark.toolchain

RULE = """rule 運賃(fare) v2
description "It's a fare, with ${x} and `ticks`"
inputs
  距離(distance) : length[m] range >=1m <=9007199254740999m
elements 荷物(bags)
  重い(heavy) : bool
count heavies over 荷物 where 重い range >=0 <=2
outputs
  far  : length[m] round down(1m)
  size : number round down(1)
define far : length[m] = 距離
table sizes
| heavies | -> size |
| 0       | 0       |
| >=1     | 1       |
"""
CALL = {"bags": [{"heavy": True}], "distance": 2**53 + 1}
BY_NAME = {"荷物": [{"重い": True}], "距離": 2**53 + 1}
RECORD = (
    '{"in":{"荷物":[{"重い":true}],"距離":9007199254740993},'
    '"observed":{"far":9007199254740993,"size":1},"trace":[{"table":"sizes","row":2}]}'
)
STATELESS = "2026-07-28"
REFUSALS = {
    "距離 must be an integer from 1 to 9007199254740999": {"bags": []},
    "length is not an input of fare": {"bags": [], "length": 1},
    "距離 is given twice": {**CALL, "距離": 1},
    "荷物.重い is given twice": {**CALL, "bags": [{"heavy": True, "重い": False}]},
    "荷物.light is not an input of fare": {**CALL, "bags": [{"heavy": True, "light": 1}]},
    "荷物 must have at most 2 elements": {**CALL, "bags": CALL["bags"] * 3},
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
    with session.environment(toolchain_or_skip("typescript")) as environment:
        write_files(environment.folder, files)
        for done in running.build(ROUTES["typescript-mcp"], "fare", environment):
            assert done.ok, done.describe()
        shutil.copytree(environment.folder, folder, dirs_exist_ok=True)
    return [node, str(folder / BUILT / "fare_mcp.js")]


@contextmanager
def serving(command):
    with subprocess.Popen([*command, "--http", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def keys_in(schema):
    properties = schema.get("items", schema).get("properties", {})
    assert list(properties) == schema.get("items", schema).get("required", [])
    return [each for key, value in properties.items() for each in (key, *keys_in(value))]


async def use_the_tool(address, mode):
    async with asyncio.timeout(120), Client(address, mode=mode) as client:
        assert client.protocol_version == {"auto": STATELESS, "legacy": "2025-11-25"}[mode]
        assert (client.server_info.name, client.server_info.version) == ("fare", "2")
        (tool,) = (await client.list_tools()).tools
        assert (tool.name, keys_in(tool.input_schema)) == ("fare", ["bags", "heavy", "distance"])
        declared = input_schema(checked(RULE).rule)["properties"]["距離"]
        assert tool.input_schema["properties"]["distance"] == {"title": "距離", **declared}
        assert "It's a fare, with ${x} and `ticks`" in tool.description
        for call in (CALL, BY_NAME):
            answer = await client.call_tool("fare", call)
            assert (answer.is_error, [item.text for item in answer.content]) == (False, [RECORD])
            assert answer.structured_content == json.loads(RECORD)
        for what, call in REFUSALS.items():
            answer = await client.call_tool("fare", call)
            assert (answer.is_error, answer.content[0].text) == (True, f"RuleInputError: {what}")


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_official_client_and_the_record_file(server, transport, mode, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    records = tmp_path / "calls.jsonl"
    records.write_text("earlier\n")
    command = [*server, "--record", str(records)]
    if transport == "stdio":
        asyncio.run(use_the_tool(StdioServerParameters(command=command[0], args=command[1:]), mode))
    else:
        with serving(command) as url:
            asyncio.run(use_the_tool(url, mode))
    assert records.read_text("utf-8") == f"earlier\n{RECORD}\n{RECORD}\n"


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


@pytest.fixture(scope="module")
def url(server):
    with serving([*server, "--origin", "https://Shop.example/"]) as address:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/mcp", address)
        yield address


@pytest.fixture
def send(url):
    """All of a test's requests go over one connection."""
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:

        def exchange(method, body=None, headers=(), path="/mcp"):
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            response.body = response.read()
            return response

        yield exchange


def test_http_statuses_sessions_and_origins(send):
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


def outcome(response):
    return response.status, json.loads(response.body).get("error", {}).get("code")


def envelope(version=STATELESS):
    prefix = "io.modelcontextprotocol/"
    return {f"{prefix}protocolVersion": version, f"{prefix}clientCapabilities": {}}


@pytest.mark.parametrize("version", ["1999-01-01", "2099-01-01", "latest", ""])
def test_an_unsupported_version_is_a_bad_request(send, version):
    headers = {"MCP-Protocol-Version": version}
    for body in (message("ping"), message("initialize"), NOTIFICATION, f"[{message('ping')}]"):
        response = send("POST", body, headers)
        assert outcome(response) == (400, -32022)
        data = json.loads(response.body)["error"]["data"]
        assert (data["requested"], data["supported"][:2]) == (version, [STATELESS, "2025-11-25"])
    assert send("GET", None, headers).status == send("DELETE", None, headers).status == 400


def test_stateless_requests_over_http(send):
    def ask(method, changed=(), **params):
        headers = {"MCP-Protocol-Version": STATELESS, "Mcp-Method": method, "Mcp-Name": "fare"}
        headers = {name: value for name, value in (headers | dict(changed)).items() if value}
        return send("POST", message(method, **{"_meta": envelope(), **params}), headers)

    call = {"name": "fare", "arguments": CALL}
    for method, params in {"server/discover": {}, "tools/list": {}, "tools/call": call}.items():
        response = ask(method, {"Mcp-Session-Id": "ignored"}, **params)
        assert (response.status, response.getheader("Mcp-Session-Id")) == (200, None)
        result = json.loads(response.body)["result"]
        assert result["resultType"] == "complete"
        validate_server_result(method, STATELESS, result)
    assert outcome(ask("tools/call", {"Mcp-Name": "=?base64?ZmFyZQ==?="}, **call)) == (200, None)
    for header, other in {
        "MCP-Protocol-Version": "2025-11-25",
        "Mcp-Method": "tools/list",
        "Mcp-Name": "other",
    }.items():
        for value in (other, None):
            assert outcome(ask("tools/call", {header: value}, **call)) == (400, -32020)
    assert outcome(ask("tools/list", _meta={})) == (400, -32602)
    assert outcome(ask("tools/call", {"Mcp-Name": "other"}, name="other")) == (200, -32602)
    assert outcome(ask("ping")) == outcome(ask("initialize")) == (404, -32601)


BATCH = f"""[{message("tools/call", "a", name="fare", arguments=CALL)}, {NOTIFICATION}, 7,\
{message("initialize", "b")}, {message("ping", "c")}]"""


def assert_batch_answered(text):
    replies = json.loads(text)
    codes = [(reply["id"], reply.get("error", {}).get("code")) for reply in replies]
    assert codes == [("a", None), (None, -32600), ("b", -32600), ("c", None)]
    assert replies[0]["result"]["structuredContent"] == json.loads(RECORD)


def test_batches_over_http_in_the_version_that_has_them(send):
    def session(version):
        greeting = send("POST", message("initialize", protocolVersion=version))
        return {"Mcp-Session-Id": greeting.getheader("Mcp-Session-Id")}

    for headers in ({}, session("2025-03-26"), {"MCP-Protocol-Version": "2025-03-26"}):
        assert_batch_answered(send("POST", BATCH, headers).body)
    for headers in (session("2025-06-18"), {"MCP-Protocol-Version": STATELESS}):
        assert outcome(send("POST", BATCH, headers)) == (400, -32600)
    assert outcome(send("POST", "[]")) == (400, -32600)
    assert send("POST", f"[{NOTIFICATION}]").status == 202


def test_batches_and_versions_on_stdio(server):
    lines = [message("initialize", protocolVersion="2025-03-26"), f"[{NOTIFICATION}]", BATCH]
    lines.append(message("tools/list", _meta=envelope("2099-01-01")))
    sent = "\n".join(lines).encode()
    done = subprocess.run(server, input=sent, capture_output=True, timeout=120, check=True)
    _, batch, future = done.stdout.splitlines()
    assert_batch_answered(batch)
    assert json.loads(future)["error"]["code"] == -32022


def test_chunked_bodies(send):
    call = {"name": "fare", "arguments": BY_NAME}
    body = json.dumps(json.loads(message("tools/call", **call)), ensure_ascii=False).encode()
    chunked = {"Transfer-Encoding": "Chunked"}
    with_extras = b"%X;note=1\r\n%b\r\n0\r\nTrailer-Field: 1\r\n\r\n" % (len(body), body)
    for sent, headers in ((with_extras, chunked), ((bytes([byte]) for byte in body), {})):
        result = json.loads(send("POST", sent, headers).body)["result"]
        assert result["structuredContent"] == json.loads(RECORD)
    assert send("POST", b"zz\r\n{}\r\n0\r\n\r\n", chunked).status == 400
    assert send("POST", iter([b" " * 2**24, b" "])).status == 413


LONG = "n" * 70
AWKWARD_NAMES = f"""rule {LONG}
inputs
  {LONG}a : bool
  {LONG}b : bool
  größe(size) : bool
  size(volume) : bool
elements 明細
  数量 : number range >=0 <=9
outputs
  total : number round down(1)
sum total over 明細 of 数量 range >=0 <=99
"""


def test_every_name_is_offered_in_a_form_that_hosts_take():
    result = checked(AWKWARD_NAMES)
    context = server_context(lower(result.rule, result.verdicts))
    keys = keys_in(context["tool"]["inputSchema"])
    assert all(
        re.fullmatch(r"[\w.-]{1,64}", it, re.ASCII) for it in [context["tool"]["name"], *keys]
    )
    accepted = context["inputs"] | context["fields"]["明細"]
    assert [accepted[key] for key in keys] == [
        "明細",
        "数量",
        f"{LONG}a",
        f"{LONG}b",
        "größe",
        "size",
    ]
    assert accepted["size"] == accepted["volume"] == "size"


@pytest.mark.parametrize("route", ["python-mcp", "javascript-mcp"])
def test_declared_names_still_reach_such_a_tool(session, route):
    result = checked(AWKWARD_NAMES)
    assert_agrees(session, ROUTES[route], prepare(result.rule, result.verdicts, {}))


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
def test_a_fault_in_the_server_fails_its_route(session, route, old, new, shown):
    name = "order_mcp.py" if route.startswith("python") else "order_mcp.mjs"
    result = result_with_edit(session, ROUTES[route], name, old, new)
    assert not result.ok
    assert shown in result.error
