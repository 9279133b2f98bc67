"""A rule and the disk may compose the letters of one file name differently."""

import json
import subprocess
import sys
from pathlib import Path
from unicodedata import normalize

import pytest

from rulec.cli.revisions import files_at
from tests.build.projects import Project, ids
from tests.sources.support import TARIFF, codes, edit, parcel, snapshot, write

pytestmark = [
    pytest.mark.skipif(sys.platform == "darwin", reason="macOS takes both names for one"),
    pytest.mark.parametrize(("written", "stored"), [("NFD", "NFC"), ("NFC", "NFD")]),
]

DOCUMENT = "données/Gebühren.csv"
CALLEE = """\
rule large
inputs
  n : number  range >=0 <=9
outputs
  big : bool
result big = n > 4
"""
CALLER = """\
rule caller
import jsonschema "ゾーン.json" "#" -> zone
enum zone = near default | far default
inputs
  n : number  range >=0 <=9
outputs
  big : bool
apply size = "größe.rule"
  n = n
  big -> big
"""


def respell(form):
    for path in sorted(Path("rules").rglob("*"), reverse=True):
        path.rename(path.with_name(normalize(form, path.name)))


def set_up(rulec, written, stored):
    files = {
        DOCUMENT: TARIFF,
        "größe.rule": CALLEE,
        "ゾーン.json": json.dumps({"enum": ["near", "far"]}),
        "caller.rule": CALLER,
        "table.rule": parcel(DOCUMENT),
    }
    for name, text in files.items():
        write(normalize(written, f"rules/{name}"), normalize(written, text))
    assert rulec("source", "fetch", "rules").status == rulec("source", "pin", "rules").status == 0
    respell(stored)


def test_check_fetch_and_pin_find_the_files(rulec, written, stored):
    set_up(rulec, written, stored)
    assert rulec("check", "rules").status == 0
    names = set(snapshot())
    edit(normalize(stored, f"rules/{DOCUMENT}"), "Size", "Length")
    assert codes("rules/table.rule") == ["E038"]
    assert rulec("source", "fetch", "rules").status == rulec("source", "pin", "rules").status == 0
    assert (codes("rules/table.rule"), set(snapshot())) == ([], names)


@pytest.mark.process
def test_doit_sees_a_change_to_them(rulec, tmp_path, written, stored):
    project = Project(tmp_path).set_up()
    project.configure(targets=["python"])
    set_up(rulec, written, stored)
    assert {"table", "caller"} <= ids(project.run()["ran"])
    assert project.run()["ran"] == []
    edit(normalize(stored, f"rules/{DOCUMENT}"), "Parcel", "Packet")
    edit(normalize(stored, "rules/ゾーン.json"), "far", "abroad")
    assert ids(project.run(status=1)["failed"]) == {"table", "caller"}


@pytest.mark.process
def test_a_revision_has_them(rulec, written, stored):
    write(normalize(stored, DOCUMENT), TARIFF)
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm a"):
        subprocess.run(["git", *command.split()], check=True)
    assert files_at("HEAD", Path())(normalize(written, DOCUMENT)) == TARIFF.encode()
