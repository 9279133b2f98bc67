"""`--via`: tables from the user's own extractor."""

import sys
from pathlib import Path

import pytest

from rulec.documents.formats import via
from tests.sources.support import COPY, codes, edit, parcel, read, snapshot, tsv, write
from tests.test_manual import block

pytestmark = pytest.mark.process

LINES = block("docs/sources.md", "json")
# The "PDF" holds tab-separated text.
EXTRACTOR = """\
import json, sys
grid = [line.split("\\t") for line in open(sys.argv[-1], encoding="utf-8").read().splitlines()]
print(json.dumps({"rulec": "extract/1", "impl": " ".join(sys.argv[1:-1])}))
print(json.dumps({"block": "text", "text": "Prices"}))
print(json.dumps({"block": "table", "page": 1, "grid": grid}))
print(json.dumps({"done": True}))
open(sys.argv[-1], "w").close()
"""
VIA = ("--via", sys.executable, "-c", EXTRACTOR, "my reader", "--lang", "--help")


def printing(text, then=""):
    return "--via", sys.executable, "-c", f"print({text!r}, flush=True); {then}"


@pytest.fixture(autouse=True)
def _document(rulec):
    write("a.rule", parcel("tariff.pdf"))
    write("tariff.pdf", COPY)


def test_the_lines_of_the_manual(rulec):
    assert rulec("source", "fetch", "a.rule", *printing(LINES)).status == 0
    assert read("tariff.pdf.fragments/table1.tsv") == tsv("Size|Fee / up to 60 cm|7 EUR")
    assert read("tariff.pdf.fragments/extractor.txt") == "my-extractor 1.0\n"


def test_it_takes_the_rest_of_the_line_and_gets_a_scratch_copy(rulec):
    assert rulec("source", "fetch", "a.rule", *VIA).status == 0
    assert read("tariff.pdf.fragments/extractor.txt") == "my reader --lang --help\n"
    assert read("tariff.pdf") == read("tariff.pdf.fragments/table1.tsv") == COPY


def test_a_changed_document_is_pinned_only_with_the_extractor(rulec):
    rulec("source", "fetch", "a.rule", *VIA)
    assert rulec("source", "pin", "a.rule").status == 0
    edit("tariff.pdf", "7.50", "7.80")
    assert "give `--via COMMAND`" in rulec("source", "pin", "a.rule").err
    assert "does not match" in rulec("source", "pin", "a.rule", *VIA).err
    assert codes("a.rule") == ["E038"]
    rulec("source", "fetch", "a.rule", *VIA)
    assert rulec("source", "pin", "a.rule", *VIA).status == 0
    assert codes("a.rule") == ["E116"]


def test_a_format_that_is_read_directly_does_not_use_it(rulec):
    write("a.rule", parcel())
    write("tariff.csv", COPY)
    assert rulec("source", "fetch", "a.rule", "--via", "./absent").status == 0
    assert not Path("tariff.csv.fragments/extractor.txt").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("--via", "./absent"), "cannot start"),
        (printing(LINES, "exit(3)"), "status 3"),
        (printing(""), "must start with"),
        (printing(LINES.replace("extract/1", "extract/2")), "must start with"),
        (printing(LINES.replace('{"done":true}', "")), "did not end with"),
        (printing(f"Loading...\n{LINES}"), "malformed line"),
        (printing(LINES.replace('"7 EUR"', "7")), "malformed line"),
        (printing('{"a":' * 9_000), "malformed line"),
        (printing(LINES.replace('"table"', '"text"')), "the document has 0"),
        (printing("", "[print('x' * 2**20) for _ in iter(int, 1)]"), "over 64 MiB"),
    ],
)
def test_an_extractor_that_fails(rulec, command, cause):
    before = snapshot()
    status, _, error = rulec("source", "fetch", "a.rule", *command)
    assert status == 2 and cause in error
    assert snapshot() == before


def test_an_extractor_that_hangs_is_stopped_with_its_children(rulec, monkeypatch):
    assert via.MOST_SECONDS == 10 * 60
    monkeypatch.setattr(via, "MOST_SECONDS", 0.3)
    wrapper = "(sleep 20; touch survived) & wait"
    status, _, error = rulec("source", "fetch", "a.rule", "--via", "sh", "-c", wrapper)
    assert status == 2 and "ran for over" in error
    assert not Path("survived").exists()
