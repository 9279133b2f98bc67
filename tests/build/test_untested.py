"""A run that asks for a rule's tests must run one of them, and may not ignore a proof."""

import pytest

from tests.build.projects import FINE_CLOCK
from tests.build.test_publishing_gate import A_LIST

pytestmark = pytest.mark.process

SHIP = "def task_ship(): return {'actions': [':'], 'task_dep': ['rule:fee']}\n"


def test_a_missing_toolchain_fails_every_run_that_asks_for_tests(fresh):
    (fresh.root / "rules/door.rule").unlink()
    fresh.write("dodo.py", f"import rulec.pipeline\nrulec.pipeline.install()\n{FINE_CLOCK}{SHIP}")
    fresh.configure(targets=["swift"])
    for asked in (["rule"], ["rule"], ["rule:fee"], ["test"], ["test:*:swift"], ["ship"]):
        report = fresh.run(*asked, status=1)
        assert (report["ok"], report["failed"]) == (False, ["test:fee:swift"])
        assert "no test of rules/fee.rule can run" in report["output"]
    assert report["blocked"] == ["ship"]
    assert "swiftc is not on PATH" in report["failures"]["test:fee:swift"]["message"]
    fresh.run("gen")


def test_one_declined_rule_fails_beside_a_tested_one_in_its_own_shard(built):
    built.configure(targets=["sql"])
    built.append("rules/fee.rule", A_LIST)
    assert built.run(status=1)["failed"] == ["test:fee:sql"]
    statuses = []
    for n in (1, 2, 3):
        built.start("run", "-n1", f"shard={n}/3").communicate()
        statuses.append(built.report()["ok"])
    assert sorted(statuses) == [False, True, True]


def test_rules_without_targets_pass_only_beside_one_that_is_tested(built):
    built.write("rules/parts/door.rule", (built.root / "rules/door.rule").read_text())
    built.append("pyproject.toml", 'folders."rules/parts".targets = []\n')
    built.run()
    assert built.run("rule:parts/door", status=1)["failed"] == ["rule:parts/door"]
    built.configure(targets=[])
    assert "has no target to test" in built.run("test", status=1)["output"]


@pytest.mark.parametrize(
    ("ignored", "failed"),
    [
        ("test:fee:sql", []),
        ("test", ["test:fee:python", "test:fee:sql"]),
        ("gen", ["test:fee:python", "test:fee:sql"]),
        ("coverage:fee", ["coverage:fee"]),
    ],
)
def test_an_ignored_task_that_is_stale(built, ignored, failed):
    built.doit("ignore", ignored)
    built.edit("rules/fee.rule", "700", "750")
    assert built.run(status=int(bool(failed)))["failed"] == failed
    assert (built.build / "fee/test-sql.json").exists() == (ignored == "coverage:fee")
