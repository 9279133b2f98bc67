"""`rulec mcp`, through the official client."""

import json
import os
import re
import subprocess
import sys

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.answering.conftest import PARCEL, WITH_A_GAP
from tests.report.source_scan import DOCS

pytestmark = pytest.mark.process

INPUTS = {"to": "far", "重さ": "2.5kg", "fuel": 0.05, "note": None}
FLAT = "rule flat v1\noutputs\n  n : number round down(1)\nresult n = {}\n"
OURS = "rule ours v1\n{}\noutputs\n  total : number round down(1)\n{}\nresult total = {}\n"
APPLYING = OURS.format("", 'apply other = "{}" latest', "n")
SECRET = "987654"


def snapshot(top):
    return {path: path.lstat().st_mtime_ns for path in top.rglob("*")}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    """A repository, of which only the folder `served` is served."""
    top = tmp_path_factory.mktemp("mcp")
    for name in "served/lib", "home", "scratch":
        (top / name).mkdir(parents=True)
    (top / "outside.rule").write_text(FLAT.format(SECRET))
    (top / "outside.json").write_text(json.dumps({"enum": [f"v{SECRET}"]}))
    (top / "served/parcel.rule").write_text(PARCEL, "utf-8")
    (top / "served/lib/flat.rule").write_text(FLAT.format(7))
    (top / "served/lib/ours.rule").write_text(APPLYING.format("../inward.rule"))
    (top / "served/inward.rule").symlink_to("lib/flat.rule")
    (top / "served/link.rule").symlink_to("../outside.rule")
    (top / "served/up").symlink_to("..")
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
    subprocess.run(commit, shell=True, cwd=top, check=True)
    (top / "served/lib/flat.rule").write_text(FLAT.format(8))
    return top


@pytest.fixture(scope="module")
def client(top):
    """Calls a method of the client. Afterwards no file may have been made or changed."""
    places = {"HOME": top / "home", "XDG_CACHE_HOME": top / "home", "TMPDIR": top / "scratch"}
    environment = os.environ | {name: str(path) for name, path in places.items()}
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "rulec", "mcp"], cwd=top / "served", env=environment
    )
    before = snapshot(top)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as it:
        yield lambda method, *arguments: portal.call(getattr(it, method), *arguments)
    assert snapshot(top) == before


@pytest.fixture
def call(client):
    def called(tool, **arguments):
        result = client("call_tool", tool, arguments)
        return result.is_error, result.content[0].text

    return called


def test_the_tools_are_read_only_and_their_keys_are_ascii(client):
    tools = client("list_tools").tools
    assert [it.name for it in tools] == ["check", "run", "diff", "fmt", "explain", "language"]
    for tool in tools:
        assert tool.description and tool.annotations.read_only_hint
        assert all(re.fullmatch("[a-z_]+", key) for key in tool.input_schema["properties"])


def test_check(call):
    assert "proved (1 of 1)" in call("check", path="lib/ours.rule")[1]
    assert "error[E101]" in call("check", text=WITH_A_GAP)[1]
    found = json.loads(call("check", text=WITH_A_GAP, format="json")[1])
    assert not found["ok"] and "E101" in [it["code"] for it in found["findings"]]
    assert "path or its text" in call("check")[1]
    assert "No such file" in call("check", path="none.rule")[1]


def test_run(call):
    failed, text = call("run", path="parcel.rule", inputs=INPUTS, why_not=["tariff:1"])
    assert not failed and text.startswith("fee = 11.30EUR") and "(parcel.rule:17)" in text
    assert "does not match home" in text
    found = json.loads(call("run", text=PARCEL, inputs=INPUTS, format="json")[1])
    assert found["outputs"][0]["wire"] == 1130 and found["working"]
    failed, text = call("run", path="parcel.rule")
    assert failed and "It takes 1g to 20000g" in text
    failed, text = call("run", text=WITH_A_GAP, inputs=INPUTS)
    assert failed and "fails its check" in text and "E101" in text
    assert call("run", path="lib/new.rule", text=APPLYING.format("flat.rule"))[1].startswith(
        "total = 8"
    )


def test_run_takes_a_list(call):
    text = OURS.format(
        "elements xs\n  x : number range >=0 <=9", "sum s over xs of x range <=99", "s"
    )
    assert call("run", text=text, inputs={"xs": [{"x": 4}, {"x": "5"}]})[1].startswith("total = 9")


def test_diff(call):
    edited = PARCEL.replace("4.50EUR", "4.60EUR")
    found = json.loads(call("diff", old_path="parcel.rule", new_text=edited, format="json")[1])
    assert found["changes"]
    failed, text = call("diff", new_path="lib/ours.rule", old_revision="HEAD")
    assert not failed and re.search("7.*8", text)
    assert call("diff", new_path="parcel.rule")[0]
    assert "no revision" in call("diff", new_path="parcel.rule", old_revision="--output=x")[1]


def test_fmt_explain_and_the_language(call, client):
    assert call("fmt", text=FLAT.format("1+2"))[1].endswith("result n = 1 + 2\n")
    assert call("fmt", text="rule (")[0] and call("explain", code="E999")[0]
    assert "E101" in call("explain", code="e101")[1]
    page = (DOCS / "language.md").read_text("utf-8")
    assert (
        call("language")[1] == page == client("read_resource", "rulec://language").contents[0].text
    )


WAYS_OUT = [
    "../outside.rule",
    "link.rule",
    "up/outside.rule",
    "lib/../../outside.rule",
    "{top}/outside.rule",
    "../absent.rule",
]


@pytest.mark.parametrize("way", WAYS_OUT)
def test_no_path_leads_outside(call, top, way):
    path = way.format(top=top)
    at_head = {"old_revision": "HEAD", "new_text": FLAT.format(1)}
    for tool, arguments in [
        ("fmt", {"path": path}),
        ("run", {"text": APPLYING.format(path)}),
        ("diff", {"old_path": path, **at_head}),
        ("diff", {"old_text": APPLYING.format(path), **at_head}),
    ]:
        failed, text = call(tool, **arguments)
        assert failed and "outside the folder" in text and SECRET not in text


@pytest.mark.parametrize(
    "line",
    [
        'import enum e from "../outside.rule"',
        'enum e = a\nimport jsonschema "../outside.json" "#" -> e',
        'enum e = a\nimport proto "../outside.json" E -> e',
        'source s = file "../outside.json" sha256:0000000000000000',
    ],
)
def test_no_line_of_a_rule_leads_outside(call, line):
    text = call("check", text=OURS.format(line, "", 1))[1]
    assert "outside the folder" in text and SECRET not in text


@pytest.mark.parametrize("revision", ["HEAD:", "HEAD^{tree}", "HEAD:outside.rule", ":/a"])
def test_a_revision_cannot_move_the_folder(call, revision):
    failed, text = call(
        "diff", old_path="outside.rule", old_revision=revision, new_text=FLAT.format(1)
    )
    assert failed and SECRET not in text
