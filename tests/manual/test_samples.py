"""The manual's samples of calling generated code, each run in its language.

A sample is put in the least frame that makes a program of it, which then prints its variables.
"""

import json
import re
import shutil
import sqlite3

import pytest

from rulec.certificate import certify
from rulec.cli import main
from rulec.targets.typescript.routes import OPTIONS
from rulec.toolchains import open_session
from rulec.toolchains.proofs import built_proofs
from tests.manual.pages import ROOT
from tests.targets.harness import checked, generate, imported, toolchain_or_skip, write_files
from tests.test_manual import block

pytestmark = pytest.mark.process

BOX_FEE = block("docs/generated-code.md", "rule")
CALL = '{"in":{"size":"big","weight":900}}'
ANSWER = (
    '"in":{"size":"big","weight":900},"observed":{"fee":500},'
    '"trace":[{"table":"base","row":2,"label":"heavy"}]}'
)
RECORD, TAGGED = "{" + ANSWER, '{"tag":"order:7",' + ANSWER


@pytest.fixture(scope="module")
def session():
    with open_session() as opened:
        yield opened


def sample(page, language, index=0):
    return block(f"docs/targets/{page}", language, index)


def files_for(target, folder=""):
    result = checked(BOX_FEE)
    files = generate(result.rule, result.verdicts, target)
    return {folder + name: code for name, code in files.items()}


@pytest.fixture
def printed(session):
    """The lines that a shell script prints, among these files."""

    def run(toolchain, files, script):
        with session.environment(toolchain_or_skip(toolchain)) as place:
            texts = {"calls.jsonl": CALL + "\n", **files}
            write_files(
                place.folder,
                {name: t.encode() if isinstance(t, str) else t for name, t in texts.items()},
            )
            server = place.postgres() if toolchain == "postgres" else {}
            done = place.run(["sh", "-ec", script], env=server)
        assert done.ok, done.describe()
        return done.stdout.decode().splitlines()

    return run


def showing(text, call, show):
    """The sample, with each statement that starts with `call` passed to `show`."""
    return re.sub(rf"(?m)^({re.escape(call)}.*?\));?(?= +(?:#|//)|$)", show.format(r"\1"), text)


def test_python(printed):
    text = sample("python.md", "python")
    files = files_for("python") | {"main.py": showing(text, "box_fee", "print({})")}
    fee, record = printed("python", files, "python3 main.py")
    assert fee == "500" and record.startswith(TAGGED[:-1] + ',"rule":{"name":"box_fee",')
    assert "# 500" in text


def test_numpy(printed):
    text = sample("numpy.md", "python")
    shown = re.findall(r"(?m)^(.*)  # ([\[{].*)", text)
    claims = "".join(f"print(repr({code}) == repr(eval({value!r})))\n" for code, value in shown)
    files = files_for("numpy") | {"main.py": f"{text}array = np.array\n{claims}"}
    assert printed("numpy", files, "python3 main.py") == ["True"] * 3


@pytest.mark.toolchain
def test_javascript(printed):
    text = sample("javascript.md", "js")
    show = "try {{ console.log({}) }} catch (error) {{ console.log(String(error)) }}"
    files = files_for("javascript") | {"main.mjs": showing(text, "box_fee", show)}
    assert printed("node", files, "node main.mjs") == re.findall("// (.*)", text)


@pytest.mark.toolchain
def test_typescript(printed):
    text = shown = sample("typescript.md", "ts")
    for call in ("box_fee", "Yen.", "toJson"):
        shown = showing(shown, call, "console.log({});")
    files = files_for("typescript") | {
        "main.ts": "declare const console: any;\n" + shown,
        "tsconfig.json": json.dumps({"compilerOptions": OPTIONS, "files": ["main.ts"]}),
        "package.json": '{"type":"module"}',
    }
    *answers, record = printed("typescript", files, "tsc -p . && node built/main.js")
    assert answers == re.findall(r"(?m)^(?!const).*// (.*)", text)
    assert record.startswith(TAGGED[:-1] + ',"rule":')


@pytest.mark.toolchain
def test_ruby(printed):
    text = sample("ruby.md", "ruby")
    files = files_for("ruby") | {"main.rb": showing(text, "BoxFee.", "puts({})")}
    *fees, record = printed("ruby", files, "ruby main.rb")
    assert fees == ["500", "500"] and record.startswith(TAGGED[:-1] + ',"rule":')
    assert "# 500" in text


@pytest.mark.toolchain
def test_php(printed):
    text = sample("php.md", "php")
    files = files_for("php") | {
        "main.php": "<?php\n" + showing(text, "BoxFee", "echo {}, PHP_EOL;")
    }
    *fees, record = printed("php", files, "php main.php")
    assert fees == ["500", "500"] and record.startswith(TAGGED[:-1] + ',"rule":')
    assert "// 500" in text


@pytest.mark.toolchain
def test_go(printed):
    text = sample("go.md", "go")
    files = files_for("go", "generated/go/") | {
        "go.mod": "module shop\ngo 1.21\n" + sample("go.md", "text"),
        "main.go": 'package main\nimport ("boxfee"; "boxfee/rulectypes"; "fmt")\n'
        f"func main() {{\n{text}fmt.Println(int64(fee), err, line)\n}}\n",
        "generated/go/boxfeerunner/calls.jsonl": CALL + "\n",
    }
    script = "go run .\n" + sample("go.md", "sh")
    line, record = printed("go", files, script)
    assert record == RECORD and line.startswith(f"500 <nil> {TAGGED[:-1]}")
    assert "// 500" in text


@pytest.mark.toolchain
def test_java(printed):
    text = sample("java.md", "java")
    files = files_for("java") | {
        "Main.java": "class Main { public static void main(String[] arguments) {\n"
        f'{text}System.out.println(fee + " " + yen.value() + " " + '
        'record.equals(line) + " " + line); } }'
    }
    script = sample("java.md", "sh") + "java -cp classes Main.java"
    record, line = printed("java", files, script)
    assert record == RECORD and line.startswith(f"500 500 true {TAGGED[:-1]}")
    assert "// 500" in text


@pytest.mark.toolchain
def test_rust(printed):
    head, body = sample("rust.md", "rust").split("\n\n", 1)
    files = files_for("rust") | {
        "main.rs": f"{head}\nfn main() -> Result<(), Box<dyn std::error::Error>> {{\n"
        f'{body}println!("{{fee:?}} {{line}}"); Ok(()) }}'
    }
    fee = re.search("// (.*)", body)[1]
    [line] = printed("rust", files, "rustc --edition 2021 main.rs && ./main")
    assert line.startswith(f"{fee} {TAGGED[:-1]}")


@pytest.mark.toolchain
def test_swift(printed):
    text = sample("swift.md", "swift")
    files = files_for("swift") | {"main.swift": text + "print(fee.value, line)\n"}
    script = sample("swift.md", "sh") + "swiftc box_fee.swift main.swift -o main && ./main"
    record, line = printed("swift", files, script)
    assert record == RECORD and line.startswith(f"500 {TAGGED[:-1]}")
    assert "is 500" in text


def test_the_sql_query():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE parcels AS SELECT 7 AS id, 'big' AS size, 900 AS weight")
    database.execute(sample("sql.md", "sql"))
    rows = database.execute(files_for("sql")["box_fee.sql"].decode()).fetchall()
    assert rows == [(7, "big", 900, 500, 2, None)]


@pytest.mark.toolchain
def test_the_sql_function(printed):
    files = files_for("sql") | {"main.sql": sample("sql.md", "sql", 1)}
    assert printed("postgres", files, "psql -XAqt -v ON_ERROR_STOP=1 -f main.sql") == ["500|2"]


def test_wasm(printed):
    text, files = sample("wasm.md", "python"), files_for("wasm")
    assert sample("wasm.md", "wit").splitlines() == [
        line.strip()
        for line in files["box_fee.wit"].decode().splitlines()
        if re.match(r" *box-fee(-traced)?:", line)
    ]
    files["main.py"] = text + "print(fee)\n"
    assert printed("wasmtime", files, "python3 main.py") == re.findall("# (.*)", text)


def test_mcp_on_stdio(printed):
    calls = [{"size": "big", "weight": 0}, {"size": "big", "weight": 1, "colour": "red"}]
    requests = [
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        | {"params": {"name": "box_fee", "arguments": arguments}}
        for arguments in calls
    ]
    files = files_for("python", "generated/python/")
    files["requests"] = "".join(json.dumps(request) + "\n" for request in requests)
    command = sample("mcp.md", "sh").splitlines()[0]
    answers = map(json.loads, printed("python", files, f"exec <requests\n{command}"))
    texts = [answer["result"]["content"][0]["text"] for answer in answers]
    assert texts == sample("mcp.md", "text").splitlines()


@pytest.mark.toolchain
def test_mcp_on_http(printed):
    # Port 0 is any free one. The place ends the server.
    command, shown = sample("mcp.md", "sh").splitlines()[1].split("# prints ")
    script = f"mkfifo said\n{command.replace('8080', '0')} >said 2>&1 &\nhead -1 said"
    (address,) = printed("node", files_for("javascript", "generated/javascript/"), script)
    assert re.sub(r":\d+/", ":8080/", address) == shown


def test_calling_with_a_message(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    schema = block("docs/contracts.md", "json").replace('"maxItems"', '"minItems": 1, "maxItems"')
    files = {"basket_fee.rule": block("docs/contracts.md", "rule"), "order.json": schema}
    write_files(tmp_path, {name: text.encode() for name, text in files.items()})
    assert not main(["gen", "basket_fee.rule", "--out", "out", "--target", "python"])
    scope = vars(imported(tmp_path / "out/python/basket_fee.py"))
    scope |= {"json": json, "body": '{"lines": [{"cold": true}]}'}
    exec(block("docs/generated-code.md", "python"), scope)
    assert (scope["fee"], scope["trace"][0].row) == (500, 3)


def test_the_piece_of_a_schema(tmp_path, capsys):
    (tmp_path / "box_fee.rule").write_text(BOX_FEE, "utf-8")
    main(["schema", str(tmp_path / "box_fee.rule")])
    inputs = json.loads(capsys.readouterr().out)["properties"]["in"]["properties"]
    shown = json.loads("{" + block("docs/json.md", "json") + "}")
    assert shown == {"weight": inputs["weight"]}


def test_running_the_lean_rechecker(session):
    """`built_proofs` is the page's `lake build`, kept from one run to the next."""
    _, build, _, certificate, recheck = block("internals/lean.md", "sh").splitlines()
    assert build.startswith("lake build  ")
    rule, _, written = certificate.removeprefix("rulec certificate ").partition(" > ")
    result = checked((ROOT / rule).read_text("utf-8"))
    with session.environment(toolchain_or_skip("lean")) as place:
        shutil.copytree(built_proofs(place), place.folder / "proofs/.lake/build")
        certified = certify(result.rule, result.evidence)
        write_files(place.folder, {rule: (ROOT / rule).read_bytes(), written: certified})
        done = place.run(["sh", "-c", recheck])
    assert done.ok, done.describe()
