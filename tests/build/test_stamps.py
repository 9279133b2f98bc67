"""A rule that is recognised whole, by `stat` alone, must still notice every change."""

import os

import pytest

from rulec.build import pool
from tests.build.projects import ALWAYS_FORKS, FINE_CLOCK, ids, rule, tasks_of

pytestmark = pytest.mark.process

TELLS_OF_THE_JOURNAL = """
import sys
sys.addaudithook(lambda e, a: e == "open" and ".state/records/" in str(a[0]) and print("journal"))
"""


@pytest.fixture
def stamped(built):
    built.append("dodo.py", FINE_CLOCK + ALWAYS_FORKS + TELLS_OF_THE_JOURNAL)
    assert "journal" in built.run()["output"]
    return built


def test_changes_that_keep_size_and_time(stamped):
    report = stamped.run()
    assert report["up_to_date"] == 2 * len(tasks_of("fee")) and "journal" not in report["output"]

    def rewrite(path, old, new):
        before = os.stat(stamped.root / path)
        stamped.edit(path, old, new)
        os.utime(stamped.root / path, ns=(before.st_atime_ns, before.st_mtime_ns))

    rewrite("rules/fee.rule", "700EURc", "800EURc")
    rewrite("build/door/python/door_code.py", "member", "mEmber")
    ran = stamped.run()["ran"]
    assert set(ran) == tasks_of("fee") | {"gen:door:python"}


def test_every_output_is_watched_whichever_process_checks_it(stamped, assert_clean):
    for path, task in [
        ("door/sql/door_code.sql", "gen:door:sql"),
        ("fee/coverage.json", "coverage:fee"),
    ]:
        (stamped.build / path).unlink()
        assert stamped.statuses()[task] == "R"
        assert stamped.run()["ran"] == [task]
        (stamped.root / "rules/fee.rule").touch()
        assert stamped.run()["ran"] == stamped.run()["ran"] == []
    assert_clean(stamped)


def test_what_a_dead_fork_left_unchecked_has_not_passed(monkeypatch):
    monkeypatch.setattr(pool, "core_count", lambda: 2)
    items = range(1000)
    assert pool.filter_on_every_core(lambda n: n % 3 == 0, items) == [*items[::3]]
    passed = pool.filter_on_every_core(lambda n: n != 501 or os._exit(1), items)
    assert passed == [n for n in items if n < 501 or n % 2 == 0]


def test_an_added_file_and_a_forgotten_task(stamped):
    stamped.doit("forget", "coverage:door")
    stamped.write("build/fee/sql/extra.sql", "")
    assert stamped.run()["ran"] == ["coverage:door", "gen:fee:sql"]


def test_a_toolchain_that_changes_or_goes(stamped):
    stamped.append("dodo.py", "import sqlite3\nsqlite3.sqlite_version = '9.9.9'\n")
    assert stamped.run()["ran"] == ["test:door:sql", "test:fee:sql"]
    stamped.append(
        "dodo.py", "from rulec.toolchains import TOOLCHAINS as T\nT['sqlite'] = T['ruby']\n"
    )
    for _ in range(3):
        report = stamped.run()
        assert [skip["task"] for skip in report["skipped"]] == ["test:door:sql", "test:fee:sql"]
    assert "journal" not in report["output"] and stamped.statuses()["test:fee:sql"] == "S"
    assert stamped.run("require_all=1", status=1)["failed"] == ["test:door:sql", "test:fee:sql"]


def test_a_file_that_the_rule_refers_to(stamped):
    stamped.write("rules/tier.rule", rule("tier"))
    stamped.write("rules/tier.json", '{"enum": ["basic", "gold"]}')
    for _ in range(3):
        report = stamped.run()
    assert "journal" not in report["output"]
    stamped.edit("rules/tier.json", "gold", "golf")
    assert ids(stamped.run(status=1)["failed"]) == {"tier"}
