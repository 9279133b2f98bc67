"""`doit nightly`, and `strict`."""

import shutil

import pytest

from rulec.build.cache import entries
from rulec.build.cache.stores import open_store
from rulec.build.discovery import RuleFile
from rulec.build.folder import BuildFolder
from rulec.build.graph import Graph
from rulec.build.jobs import Result
from rulec.build.journal import Journal
from rulec.report import ledger
from tests.build.projects import FINE_CLOCK, TARGETS, tasks_of

pytestmark = pytest.mark.process

CACHE = "cache=cache"


def test_it_trusts_no_stamp_record_or_entry_and_fails_on_a_skip(fresh):
    (fresh.root / "rules/door.rule").unlink()
    fresh.append("dodo.py", FINE_CLOCK)
    fresh.run(CACHE)
    true = fresh.outputs()

    # A forged entry: a bare run believes it, and so does every later one.
    task = Graph([RuleFile("rules/fee.rule", "fee", tuple(TARGETS))])["coverage:fee"]
    name = entries.name_of(task, Journal(BuildFolder(fresh.build))[task].key)
    forged = entries.encode(name, Result(outputs={"coverage.json": b"{}"}))
    open_store(str(fresh.root / "cache")).write(name, forged)
    shutil.rmtree(fresh.build)
    assert fresh.run(CACHE)["ran"] == fresh.run(CACHE)["ran"] == []
    assert fresh.outputs()["fee/coverage.json"] == b"{}"

    report = fresh.run("nightly", CACHE, status=1)
    assert set(report["ran"]) >= tasks_of("fee")
    assert (report["restored"], report["up_to_date"]) == ([], 0)
    assert report["failed"] == [skip["task"] for skip in report["skipped"]]
    assert "recheck:fee:lean" in report["failed"] and "each skipped task" in report["output"]
    assert (fresh.build / "nightly.md").read_text().startswith("# Nightly run: failed")
    assert "lean is not on PATH" in (fresh.build / "nightly.html").read_text()

    shutil.rmtree(fresh.build)
    assert fresh.run(CACHE)["ran"] == [] and fresh.outputs() == true


def test_a_task_that_needs_it_makes_the_whole_run_nightly(built):
    built.append("dodo.py", "def task_ship(): return {'actions': [':'], 'task_dep': ['nightly']}")
    built.edit("rules/fee.rule", ">2000g", ">2001g")
    report = built.run("parse:door", "ship", status=1)
    assert "parse:door" in report["ran"] and "ship" in report["blocked"]
    assert "1 refuted" in report["output"]


def test_strict_fails_on_an_undecided_claim_however_its_task_passed(fresh):
    fresh.write("rules/open.rule", ledger.entries()["W114"].rule)
    task = "prove:open"
    assert fresh.run(task, CACHE)["undecided"] == 1
    assert fresh.run(task, "strict=1", status=1)["failed"] == [task]
    shutil.rmtree(fresh.build)
    report = fresh.run(task, CACHE, "strict=1", status=1)
    assert (report["restored"], report["failed"]) == (["parse:open"], [task])
