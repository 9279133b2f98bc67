"""The files in editors/, each in the program that it is for."""

import json
import os
import pty
import re
import select
import shutil
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from rulec.front.syntax.pins import pin_of
from rulec.lsp.vocabulary import FUNCTIONS, KEYWORDS, TYPES
from tests.lsp.support import GAP, PARCEL, RETURNS, checked, write
from tests.manual.pages import ROOT, blocks_of

VSCODE = ROOT / "editors/vscode"
GRAMMAR = VSCODE / "rule.tmLanguage.json"
HERE = Path(__file__).parent


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def recent_neovim():
    """A distribution's own is often too old, and may come first on the path."""
    for nvim in filter(None, (shutil.which("nvim", path=each) for each in os.get_exec_path())):
        version = re.search(rb"v(\d+)\.(\d+)", subprocess.check_output([nvim, "--version"]))
        if tuple(map(int, version.groups())) >= (0, 11):
            return nvim
    pytest.skip("nvim 0.11 or later is not installed")


def documented(language, shipped):
    blocks = blocks_of((ROOT / "docs/editors.md").read_text("utf-8"))
    (text,) = [block.text for block in blocks if block.language == language]
    assert text == (ROOT / "editors" / shipped).read_text("utf-8")
    return text


@pytest.fixture
def environment(tmp_path_factory):
    """With this `rulec` first on the path, and none of the user's own configuration."""
    home = tmp_path_factory.mktemp("home")
    folders = {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "STATE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | folders | {"PATH": path, "TERM": "xterm-256color"}


@pytest.mark.toolchain
def test_neovim(project, environment):
    nvim, gap = recent_neovim(), GAP.replace("tariff", "運賃表")
    caller = RETURNS.replace(pin_of(PARCEL.encode()), "latest")
    write(
        project, {"parcel.rule": "\ufeff" + gap.replace("\n", "\r\n"), "back/returns.rule": caller}
    )
    write(project, {".git/HEAD": "", "init.lua": documented("lua", "neovim.lua")})
    command = [nvim, "--headless", "-n", "-u", "init.lua", "-l", HERE / "neovim_session.lua"]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    seen = json.loads(done.stdout)
    assert "20000g" in "".join(seen.pop("hover"))
    assert seen == {
        "finding": ["E101", "運賃表"],
        "hints": ["fee = 5.00EUR", "fee = 9.90EUR"],
        "token": "enumMember",
        "definition": "group abroad = near, far",
    }
    assert b"| >2000g | 4.50EUR               |" in (project / "parcel.rule").read_bytes()
    assert "𠮷さ = load" in (project / "back/returns.rule").read_text("utf-8")
    assert checked(project / "back/returns.rule").findings == ()


@pytest.mark.toolchain
def test_helix(project, environment):
    hx, (ours, theirs) = program("hx"), pty.openpty()
    termios.tcsetwinsize(theirs, (50, 200))
    write(
        Path(environment["XDG_CONFIG_HOME"]),
        {"helix/languages.toml": documented("toml", "helix.toml")},
    )
    write(project, {"parcel.rule": GAP})
    line = GAP[: GAP.index("table tariff")].count("\n") + 1
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    helix = subprocess.Popen(
        [hx, f"parcel.rule:{line}:8"], cwd=project, env=environment, **terminal
    )
    screen, deadline = b"", time.monotonic() + 60
    try:
        while b"E101" not in screen and time.monotonic() < deadline:
            screen += os.read(ours, 65536) if select.select([ours], [], [], 1)[0] else b""
    finally:
        helix.kill()
        helix.wait()
        os.close(ours)
        os.close(theirs)
    assert b"E101" in screen


def test_the_grammar_has_the_words_of_the_language():
    words = {}
    for pattern in json.loads(GRAMMAR.read_text("utf-8"))["patterns"]:
        for listed in re.findall(r"\(\?:([a-z_0-9|]+)\)", pattern["match"]):
            words[pattern.get("name", "type")] = set(listed.split("|"))
    assert words.pop("support.function.rule") == FUNCTIONS
    assert words.pop("type") == TYPES
    assert set().union(*words.values()) == KEYWORDS


@pytest.mark.toolchain
def test_the_grammar_in_the_tokenizer_of_vs_code():
    prefix = Path(program("code-server")).parents[1]
    modules = prefix / "share/code-server/lib/vscode/node_modules"
    text = (
        PARCEL + 'define 送料table : date = min(2031-04-01, step1) # "x"\n| "#1" | 3万円 | none |'
    )
    printed = subprocess.check_output(
        [program("node"), HERE / "tokenize.js", GRAMMAR],
        input=text.encode(),
        env=os.environ | {"NODE_PATH": str(modules)},
    )
    scopes = {token: scope.removesuffix(".rule") for token, scope in json.loads(printed)}
    assert scopes.items() >= {
        "table": "keyword.control", "送料table": "source", "step1)": "source",
        "mass": "support.type", "date": "support.type", "half_up": "support.function",
        "4.50EUR": "constant.numeric", "110%": "constant.numeric", "3万円": "constant.numeric",
        "2031-04-01": "constant.numeric.date", "none": "constant.language",
        '"#1"': "string.quoted.double", '# "x"': "comment.line.number-sign",
        "<=": "keyword.operator",
    }.items()  # fmt: skip


@pytest.mark.toolchain
def test_the_extension_starts_the_server(tmp_path, environment):
    """The client library comes from npm, so a stand-in runs the command that it is given."""
    contributes = json.loads((VSCODE / "package.json").read_text("utf-8"))["contributes"]
    assert (VSCODE / contributes["grammars"][0]["path"]) == GRAMMAR
    json.loads((VSCODE / contributes["languages"][0]["configuration"]).read_text("utf-8"))
    settings = json.dumps(contributes["configuration"]["properties"])
    stand_ins = {
        "vscode.js": f"""exports.workspace = {{
            getConfiguration: (part) => ({{
                get: (key) => ({settings})[`${{part}}.${{key}}`].default,
            }}),
        }};""",
        "vscode-languageclient/node.js": """exports.LanguageClient = function (id, name, server) {
            const { spawnSync } = require("child_process");
            this.start = () => spawnSync(server.command, server.args, { stdio: "inherit" });
        };""",
    }
    write(tmp_path, stand_ins)
    request = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}'
    printed = subprocess.check_output(
        [program("node"), "-e", "require(process.argv[1]).activate()", VSCODE],
        input=f"Content-Length: {len(request)}\r\n\r\n{request}".encode(),
        env=environment | {"NODE_PATH": str(tmp_path)},
    )
    assert b'"renameProvider"' in printed
