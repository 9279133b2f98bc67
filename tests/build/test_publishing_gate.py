"""What stops `publish` and `publish-check`: undecided claims, ignored tasks, withdrawn code."""

import shutil

import pytest

from rulec.build.settings import MANIFEST
from rulec.front.syntax.pins import pin_of
from tests.build.test_publishing import FEE, publish_to, refused, tree

pytestmark = pytest.mark.process

A_LIST = "\nelements lines\n  fragile : bool\ncount n over lines where fragile range >=0 <=5\n"
QUERY = "app/parcel_fee.sql"
# The prover cannot decide these, as each turns on a list or a product.
# The first two pass every other task.
MAY_NEVER_FINISH = """\
rule tab v1
enum stage = open | closed
inputs
  now : stage
  price : number range >=0 <=100
elements payments
  paid : number range >=0 <=100
outputs
  later : stage
sum received over payments of paid range <=100
define due : number = price - received
table moves
| now | due | -> later |
| open | >0 | open |
| open | <=0 | closed |
| closed | - | closed |
machine m over moves
  carry now -> later
  held price
  initial open
  final closed
"""
ROWS_THAT_MAY_OVERLAP = """\
rule demo
inputs
  a : number range >=0 <=100000
  b : number range >=0 <=100000
outputs
  big : bool
define product : number = a * b
table t
| a | b | product | -> big |
| >=3 | >=3 | - | true |
| - | - | <5 | false |
| <3 | - | >=5 | true |
| >=3 | <3 | >=5 | true |
"""
ROW_THAT_MAY_BE_DEAD = """\
rule demo
inputs
  n : number range >=0 <=100000
outputs
  big : bool
define square : number = n * n
table t
| square | -> big |
| 2      | false  |
| not: 2 | true   |
"""


@pytest.fixture
def published(built):
    publish_to(built, python="app", sql="app")
    built.run("publish")
    return built


def test_an_undecided_claim_stops_both_however_its_task_passed(fresh):
    publish_to(fresh, python="app")
    (fresh.root / "rules/door.rule").unlink()
    fresh.write("rules/fee.rule", MAY_NEVER_FINISH)
    assert "rules/fee.rule: undecided: W127" in refused(fresh, "publish", "cache=cache")
    assert "W127" in refused(fresh, "publish-check") and fresh.report()["ran"] == []
    shutil.rmtree(fresh.build)
    assert "W127" in refused(fresh, "publish", "cache=cache") and fresh.report()["ran"] == []


def test_the_recheckers_reservation_stops_it_but_a_guarded_overlap_does_not(built):
    publish_to(built, python="app")
    built.write("rules/open.rule", ROW_THAT_MAY_BE_DEAD)
    assert "undecided: whether any call fires t row 1" in refused(built, "publish-check")
    built.write("rules/open.rule", ROWS_THAT_MAY_OVERLAP)
    assert built.run("publish", "publish-check")["undecided"] == 1
    assert "app/demo.py" in tree(built)


@pytest.mark.parametrize("ignored", ["test:fee:python", "prove", "publish"])
def test_an_ignored_task_stops_both_until_it_is_forgotten(published, ignored):
    published.doit("ignore", ignored)
    assert "is marked by `doit ignore`" in refused(published, "publish-check")
    published.edit("rules/fee.rule", "700", "750")
    for _ in range(2):  # a failure must not take the mark off
        assert "is marked by `doit ignore`" in refused(published, "publish", "require_all=1")
    published.doit("forget", ignored)
    published.run("publish")
    assert b"750" in tree(published)[FEE]


def test_a_target_that_begins_to_decline_fails_until_its_file_is_deleted(published):
    published.append("rules/fee.rule", A_LIST)
    published.edit("rules/fee.rule", " v1", " v2")
    for task in ("publish", "publish-check"):
        assert f"so {QUERY} cannot be brought up to date" in refused(published, task)
    published.edit("rules/fee.rule", "parcel_fee", "postage")
    assert QUERY in refused(published, "publish")
    published.edit("rules/fee.rule", "postage", "parcel_fee")
    (published.root / MANIFEST).unlink()
    assert QUERY in refused(published, "publish")
    (published.root / QUERY).unlink()
    assert "declined (1)" in published.run("publish", "publish-check")["output"]


def test_a_second_check_that_fails_in_the_same_run_stops_it(published):
    published.edit("rules/fee.rule", "700", "750")
    refused(published, "publish", "recheck:fee:lean", "require_all=1")
    assert published.report()["blocked"] == ["publish"]


def test_a_claim_in_an_applied_table_stops_the_rule_that_applies_it(built):
    publish_to(built, python="app")
    built.write("lib/open.rule", ROW_THAT_MAY_BE_DEAD)
    declarations = ROW_THAT_MAY_BE_DEAD.partition("define")[0]
    pin = pin_of(ROW_THAT_MAY_BE_DEAD.encode())
    applied = f'apply o = "../lib/open.rule" {pin}\n  n = n\n  big -> big\n'
    built.write("rules/caller.rule", declarations + applied)
    assert "rules/caller.rule: undecided: whether any call" in refused(built, "publish-check")
