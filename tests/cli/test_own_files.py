"""Commands with --out replace and delete only what rulec wrote."""

from pathlib import Path

import pytest
from wasmtime import wat2wasm

from tests.cli.support import SOUND
from tests.targets.harness import case_text

EDITED = SOUND.replace("<5 ", "<6 ").replace(">=5", ">=6")
WITH_LIST = f"""{SOUND}elements lines
  fragile : bool
count k over lines where fragile range >=0 <=5
"""
RECORD = b'{"in":{"n":3},"observed":{"big":false},"trace":[]}\n'


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path("out").rglob("*")}


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


def refused(rulec, *arguments):
    before = files()
    ran = rulec(*arguments, "--out", "out")
    assert (ran.status, files()) == (2, before) and "rulec did not write" in ran.err
    return ran.err


@pytest.fixture(autouse=True)
def rule_file(rulec):
    Path("any.rule").write_text(SOUND)


def test_no_file_of_any_target_replaces_a_users(rulec):
    Path("any.rule").write_text(case_text("machine"), "utf-8")
    rulec("gen", "any.rule", "--out", "out")
    written = [path for path, content in files().items() if content]
    assert {".wasm", ".json", ".jsonl", ".mod"} < {path.suffix for path in written}
    for start in range(0, len(written), 10):
        some = written[start : start + 10]
        for path in some:
            write(path, wat2wasm("(module)") if path.suffix == ".wasm" else b'{"mine":1}\n')
        message = refused(rulec, "gen", "any.rule")
        assert [path for path in some if str(path) not in message] == []
        for path in some:
            path.unlink()


@pytest.mark.parametrize("text", [SOUND, case_text("machine")], ids=["table", "machine"])
def test_every_file_is_known_again_as_windows_saves_it(rulec, text):
    Path("any.rule").write_text(text, "utf-8")
    rulec("gen", "any.rule", "--out", "out")
    fresh = files()
    for path, content in fresh.items():
        if content and path.suffix == ".wasm":
            write(path, content + b"\0\1\0")  # an empty custom section
        elif content:
            write(path, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    assert (rulec("gen", "any.rule", "--out", "out").status, files()) == (0, fresh)


@pytest.mark.parametrize("command", ["gen", "vectors"])
@pytest.mark.parametrize("ending", ["jsonl", "expected.jsonl", "traces.jsonl"])
def test_recorded_answers_are_not_taken_for_vectors(rulec, command, ending):
    rulec(command, "any.rule", "--out", "out")
    (calls,) = Path("out").rglob("sizing.jsonl")
    write(calls.with_name(f"sizing.{ending}"), RECORD)
    Path("any.rule").write_text(EDITED)
    assert f"sizing.{ending}" in refused(rulec, command, "any.rule")


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("nowhere")])
def test_a_folder_or_a_link_is_left(rulec, make):
    Path("out/sql").mkdir(parents=True)
    make(Path("out/sql/sizing.sql"))
    assert "out/sql/sizing.sql" in refused(rulec, "gen", "any.rule")


def test_a_target_that_declines_deletes_no_copy_and_no_shared_file(rulec):
    targets = ("--target", "sql", "--target", "numpy", "--extra", "runner", "--out", "out")
    rulec("gen", "any.rule", *targets)
    write("out/sql/tuned.sql", Path("out/sql/sizing.sql").read_bytes())
    write("out/sql/sizing_function.sql", b"-- mine\n")
    Path("any.rule").write_text(WITH_LIST)
    assert rulec("gen", "any.rule", *targets).status == 0
    left = {path.name for path, content in files().items() if content}
    assert left == {"tuned.sql", "sizing_function.sql", "rulec_np.py"}


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("kind", ["--format=markdown", "--format=html", "--audience=customer"])
def test_a_page_replaces_a_page_and_no_other_document(rulec, kind, lang):
    page = Path(rulec("doc", "any.rule", kind, "--lang", lang, "--out", "out").out.strip())
    first = page.read_bytes()
    Path("any.rule").write_text(EDITED)
    assert rulec("doc", "any.rule", kind, "--out", "out").status == 0
    assert page.read_bytes() != first
    page.write_text("# Sizing\n\nOur notes on what rulec 0.1.0 does.\n")
    assert page.name in refused(rulec, "doc", "any.rule", kind)
