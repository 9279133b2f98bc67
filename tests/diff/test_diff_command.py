"""`rulec diff` as users call it. test_brute_force.py holds its claims to every call."""

import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.versions.support import FEE, as_json, write


def git(*arguments):
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *author, *arguments], check=True, capture_output=True)


def diff(rulec, old, new, *flags, status):
    assert old in FEE
    versions = write("old.rule", FEE), write("new.rule", FEE.replace(old, new))
    return as_json(rulec, "diff", *versions, *flags, status=status)


def test_a_moved_bound_names_exactly_the_calls_between(rulec):
    report = diff(rulec, "2000g", "1500g", status=1)
    (change,) = report["changes"]
    assert report["total"] and change["everywhere"]
    assert [(test["name"], test["cell"]) for test in change["where"]] == [
        ("to", "far"),
        ("weight", ">=1500g <2000g"),
    ]
    assert change["outputs"][0]["delta"] == {"min": 200, "max": 200}
    example = change["examples"][0]
    assert example["new"]["fee"] - example["old"]["fee"] == 200


def test_another_spelling_is_proved_the_same(rulec):
    assert diff(rulec, "| <2000g  | 7EUR", "| <=1999g | 700EURc", status=0)["same"]


def test_a_narrower_range_is_a_change(rulec):
    (change,) = diff(rulec, "<=20000g", "<=10000g", status=1)["domain"]
    assert change["accepted_by"] == "old" and change["in"]["weight"] > 10000


def test_a_budget_that_runs_out_proves_nothing(rulec):
    report = diff(rulec, "2000g", "1500g", "--budget", "1", status=1)
    assert report["over_budget"] and not (report["total"] or report["same"])
    assert "NOT PROVED" in rulec("diff", "old.rule", "new.rule", "--budget", "1").out


def test_a_version_that_fails_its_check_is_not_compared(rulec):
    ran = rulec("diff", write("old.rule", FEE), write("new.rule", FEE.replace(">=2000", ">2000")))
    assert ran.status == 1 and "E101" in ran.out + ran.err and "No answer changes" not in ran.out


@pytest.mark.process
def test_versions_from_git(rulec):
    write("fee.rule", FEE)
    for command in ["init"], ["add", "."], ["commit", "-m", "One"], ["tag", "rules/fee/v1"]:
        git(*command)
    write("fee.rule", FEE.replace("4EUR", "5EUR"))
    for old in "fee.rule@HEAD", "fee@v1":
        assert len(as_json(rulec, "diff", old, "fee.rule", status=1)["changes"]) == 1
    assert rulec("diff", "fee.rule@nowhere", "fee.rule").status == 2


def test_markdown_is_a_table_and_obeys_no_name(rulec):
    new = write("<i>|new.rule", FEE.replace("4EUR", "5EUR"))
    printed = rulec("diff", write("old.rule", FEE), new, "--format", "markdown").out
    page = MarkdownIt().enable("table").render(printed)
    assert page.count("<table>") == 2 and page.count("<tr>") == 4
    assert "<i>" not in page and "&lt;i&gt;|new.rule" in page


def test_each_kind_of_rule_is_the_same_as_itself(rulec):
    rules = Path(__file__).parents[2] / "rules"
    for name in "billing/tour_refund", "lifecycles/rental_deposit", "pricing/coupon_choice":
        path = str(rules / f"{name}.rule")
        assert as_json(rulec, "diff", path, path, status=0)["same"]


def test_the_approvers_page_words_a_region_as_it_does_a_cell(rulec):
    old, new = write("old.rule", FEE), write("new.rule", FEE.replace("2000g", "1500g"))
    page = rulec("doc", new, "--since", old).out.replace("\N{NO-BREAK SPACE}", " ")
    assert "at least 1,500 g and under 2,000 g" in page
