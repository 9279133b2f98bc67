"""`rulec diff` on folders and revisions."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rulec.cli import folder_diff
from tests.sources.support import PARCEL, TARIFF, edit, write

pytestmark = pytest.mark.process

PLACES = "enums places v1\nenum land = de | fr | us\ngroup eu = de, fr\n"
ZONE = """\
rule zone v1
import enum land from "../places.rule"
inputs
  to : land
outputs
  far : bool
table zones
| to      | -> far |
| eu      | false  |
| not: eu | true   |
"""
POST = """\
rule post v1
import enum land from "../lib/places.rule"
inputs
  to : land
outputs
  fee : money[EUR]  round up(1EUR)
apply where_to = "../lib/deep/zone.rule" latest
  to = to
result fee = if far then 9EUR else 4EUR
"""
TOTAL = """\
rule total v1
inputs
  net : money[EUR]  range >=0EUR <=99EUR
outputs
  gross : money[EUR]  round up(1EUR)
apply sending = "../post.rule" latest
  to = fr
result gross = net + fee
"""
ALONE = """\
rule alone v1
inputs
  n : number  range >=0 <=9
outputs
  ok : bool
table t
| n   | -> ok |
| <5  | true  |
| >=5 | false |
"""


def git(*arguments):
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *author, *arguments], check=True, capture_output=True)


def commit():
    git("add", "-A")
    git("commit", "-m", "Rules")


@pytest.fixture
def repository(rulec):
    write("lib/places.rule", PLACES)
    write("lib/deep/zone.rule", ZONE)
    write("rules/post.rule", POST)
    write("rules/a b/料金.rule", TOTAL)
    write("rules/alone.rule", ALONE)
    git("init", "-b", "main")
    commit()


def compared(rulec, old="rules@main", new="rules", status=1):
    ran = rulec("diff", old, new, "--format", "json")
    assert (ran.status, ran.err) == (status, "")
    report = json.loads(ran.out)
    assert report["same"] == (status == 0)
    for flags in ([], ["--format", "markdown", "--lang", "ja"]):
        printed = rulec("diff", old, new, *flags)
        assert printed.status == status
        assert all((each["new"] or each["old"]) in printed.out for each in report["rules"])
    return {each["new"] or each["old"]: each for each in report["rules"]}


def statuses(entries):
    return {name: entry["status"] for name, entry in entries.items()}


def test_unchanged_rules_are_not_even_checked(rulec, repository, monkeypatch):
    monkeypatch.setattr(folder_diff, "check", None)
    assert compared(rulec, status=0) == {}
    assert "as is all that they read: 3." in rulec("diff", "rules@main", "rules").out


def test_a_change_is_followed_through_files_outside_the_folder(rulec, repository):
    edit("lib/places.rule", "= de, fr\n", "= de\n")
    found = compared(rulec)
    assert statuses(found) == {"rules/a b/料金.rule": "changed", "rules/post.rule": "changed"}
    assert [each["through"] for each in found.values()] == [["lib/places.rule"]] * 2
    alone = rulec("diff", "rules/post.rule@main", "rules/post.rule", "--format", "json")
    assert found["rules/post.rule"]["diff"] == json.loads(alone.out)
    commit()
    assert len(compared(rulec, "rules@HEAD^", "rules@HEAD")) == 2
    assert len(compared(rulec, "rules", "rules@HEAD@{1}")) == 2
    assert statuses(compared(rulec, ".@HEAD^", "."))["lib/deep/zone.rule"] == "changed"


def test_two_folders_on_disk(rulec, repository):
    for folder in ("lib", "rules"):
        shutil.copytree(folder, f"copy/{folder}")
    assert compared(rulec, "copy/rules", "rules", status=0) == {}
    edit("lib/deep/zone.rule", "| false ", "| true  ")
    assert len(compared(rulec, "copy/rules", "rules")) == 2


def test_an_edit_that_changes_no_answer_passes(rulec, repository):
    edit("lib/deep/zone.rule", "table zones", "# By region.\ntable zones")
    assert set(statuses(compared(rulec, status=0)).values()) == {"same"}


def test_a_new_enum_value_fails_the_rules_that_lack_a_row_for_it(rulec, repository):
    edit("lib/deep/zone.rule", "not: eu", "us     ")
    commit()
    edit("lib/places.rule", "| us", "| us | jp")
    found = compared(rulec, ".@main", ".")
    assert set(statuses(found).values()) == {"failed"} and len(found) == 3
    (failure,) = found["lib/deep/zone.rule"]["failures"]
    assert (failure["file"], failure["errors"][0]["code"]) == ("lib/deep/zone.rule", "E101")
    backwards = compared(rulec, ".", ".@main")["lib/deep/zone.rule@main"]
    assert backwards["failures"] == [failure]


def test_added_removed_and_renamed_rules(rulec, repository):
    os.rename("rules/alone.rule", "rules/a b/single.rule")
    (entry,) = compared(rulec, status=0).values()
    assert (entry["old"], entry["renamed"]) == ("rules/alone.rule@main", True)
    edit("rules/a b/single.rule", "5", "6")
    write("rules/alone.rule", ALONE.replace("alone", "other"))
    write("rules/draft.rule", "# to be written\n")
    os.remove("rules/a b/料金.rule")
    assert statuses(compared(rulec)) == {
        "rules/a b/single.rule": "changed",
        "rules/a b/料金.rule@main": "removed",
        "rules/alone.rule": "added",
        "rules/draft.rule": "failed",
    }


def test_a_moved_rule_that_now_reads_another_file_is_compared(rulec, repository):
    os.renames("rules/a b/料金.rule", "rules/old/x/料金.rule")
    write("rules/old/post.rule", POST.replace("../", "../../").replace("4EUR", "5EUR"))
    assert statuses(compared(rulec))["rules/old/x/料金.rule"] == "changed"


def test_a_rule_that_becomes_a_shared_file_is_removed(rulec, repository):
    write("rules/alone.rule", "enums alone v1\nenum a = b | c\n")
    assert statuses(compared(rulec)) == {"rules/alone.rule@main": "removed"}


def test_a_changed_source_or_contract_is_noticed(rulec, repository):
    write("rules/parcel.rule", PARCEL)
    write("rules/tariff.csv", TARIFF)
    assert rulec("source", "fetch", "rules").status == rulec("source", "pin", "rules").status == 0
    shape = 'shape order = jsonschema "order.json" "#"\ninputs'
    write("rules/alone.rule", ALONE.replace("inputs", shape).replace("<=9", "<=9 from order.n"))
    order = {"type": "object", "required": ["n"], "properties": {"n": {"$ref": "n.json"}}}
    write("rules/order.json", json.dumps(order))
    write("rules/n.json", '{"type": "integer", "minimum": 0, "maximum": 9}')
    commit()
    assert compared(rulec, status=0) == {}
    edit("rules/n.json", "9", "10")
    edit("rules/tariff.csv", "7.50", "7.80")
    found = compared(rulec)
    assert [(each["status"], each["through"]) for each in found.values()] == [
        ("failed", ["rules/n.json"]),
        ("failed", ["rules/tariff.csv"]),
    ]


def test_links_are_followed_at_a_revision_too(rulec, repository):
    os.symlink("../lib/deep", "rules/linked")
    os.symlink("alone.rule", "rules/again.rule")
    commit()
    assert compared(rulec, status=0) == {}
    edit("lib/places.rule", "= de, fr\n", "= de\n")
    commit()
    assert (
        statuses(compared(rulec, "rules@HEAD^", "rules@HEAD"))["rules/linked/zone.rule@HEAD"]
        == "changed"
    )


def test_a_link_that_now_leads_elsewhere_is_read_as_it_was(rulec, repository):
    write("this_year/alone.rule", ALONE)
    write("next_year/alone.rule", ALONE.replace("5", "6"))
    os.symlink("this_year", "current")
    commit()
    os.remove("current")
    os.symlink("next_year", "current")
    assert statuses(compared(rulec, "current@main", "current")) == {"current/alone.rule": "changed"}
    assert rulec("diff", "current/alone.rule@main", "current/alone.rule").status == 1


def test_what_cannot_be_read_is_never_called_the_same(rulec, repository):
    for digit in "12":
        git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},rules/vendor")
        git("commit", "-m", "Submodule")
    assert statuses(compared(rulec, "rules@HEAD^", "rules@HEAD", 2)) == {
        "rules/vendor@HEAD": "failed"
    }
    os.remove("lib/deep/zone.rule")
    commit()
    assert set(statuses(compared(rulec)).values()) == {"failed"}


def test_an_undecided_comparison_does_not_pass(rulec, repository):
    edit("rules/alone.rule", "| <5  | true  |", "| <2  | true  |\n| >=2 <5 | true |")
    assert compared(rulec, status=0)["rules/alone.rule"]["diff"]["same"]
    ran = rulec("diff", "rules@main", "rules", "--budget", "1")
    assert ran.status == 1 and "NOT PROVED to keep their answers: 1." in ran.out


def test_a_folder_may_be_new_or_gone(rulec, repository):
    write("fresh/alone.rule", ALONE)
    assert statuses(compared(rulec, "fresh@main", "fresh")) == {"fresh/alone.rule": "added"}
    shutil.rmtree("rules")
    assert len(compared(rulec, "rules@main", "fresh")) == 2


def test_a_release_of_a_rule_is_not_taken_for_a_folder_of_its_name(rulec, repository):
    git("tag", "rules/alone/v1")
    Path("alone").mkdir()
    assert rulec("diff", "alone@v1", "rules/alone.rule").status == 0


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ("rules@nowhere rules", "no revision 'nowhere'"),
        ("rules@main rulez", "rulez is not a folder"),
        ("rules/alone.rule rules", "rules/alone.rule is not a folder"),
        (".git .git", "no .rule file"),
        ("rules rules --fixtures -", "--fixtures is for"),
        ("lib/places.rule@main lib/places.rule", "holds shared enums"),
    ],
)
def test_what_cannot_be_compared_is_trouble(rulec, repository, arguments, why):
    ran = rulec("diff", *arguments.split())
    assert (ran.status, ran.out) == (2, "") and why in ran.err
