"""Names that a Mac keeps in NFD, and that git commits in NFC."""

import json
from unicodedata import normalize

import pytest

from rulec.build.settings import MANIFEST
from tests.build.projects import Project, rule

RULE, CODE = "büro/rules/gebühr.rule", "büro/größen/parcel_fee.py"
SETTINGS = """\
[tool.rulec]
rules = ["bü*/rules"]
toolchains = "host"
targets = ["sql"]
[tool.rulec.folders."büro"]
targets = ["python"]
publish.python = "größen"
"""


def nfd(text):
    return normalize("NFD", text)


def checked_out(project, root):
    """A fresh clone on Linux."""
    clone = Project(root)
    for path in project.root.rglob("*"):
        if path.is_file() and not {"build", "__pycache__"} & set(path.parts):
            clone.write(normalize("NFC", str(path.relative_to(project.root))), path.read_text())
    return clone


@pytest.mark.process
@pytest.mark.parametrize("typed", [str, nfd], ids=["nfc", "nfd"])
def test_what_a_mac_published_is_current_on_linux(tmp_path, typed):
    mac = Project(tmp_path / "mac").set_up()
    mac.write("pyproject.toml", typed(SETTINGS))
    mac.write(nfd(RULE), rule("fee"))
    mac.write(nfd("büro/größen/mine.py"), "")
    mac.write(nfd("büro/rules/überholt.rule"), "not a rule")
    mac.write(".gitignore", typed("überholt.rule\n"))
    assert "doc:büro/rules/gebühr" in mac.run("publish", typed("doc:büro/rules/gebühr"))["ran"]
    assert (mac.root / nfd(CODE)).exists()
    listed = json.loads((mac.root / MANIFEST).read_text())["rules"]
    assert (list(listed), listed[RULE]["files"]) == ([RULE], [CODE, "büro/größen/rulec_types.py"])

    linux = checked_out(mac, tmp_path / "linux")
    linux.run("publish-check")
    linux.write(MANIFEST, nfd((linux.root / MANIFEST).read_text()))  # as an older rulec wrote it
    linux.run("publish-check")
    linux.edit(RULE, "700", "750")
    assert f"stale: {CODE}" in linux.run("publish-check", status=1)["output"]
