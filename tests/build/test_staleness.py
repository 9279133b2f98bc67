"""Whatever happens between runs, the next one redoes just enough to equal a clean build."""

import hashlib
import os
import shutil

import pytest

from rulec.report import ledger
from tests.build.projects import ids, rule, stages, tasks_of

pytestmark = pytest.mark.process

FEE = "rules/fee.rule"
EVERYTHING = tasks_of("fee") | tasks_of("door")


def test_a_touch_or_a_moved_checkout_reruns_nothing(built):
    (built.root / FEE).touch()
    (built.build / "fee/model.json").touch()
    report = built.run()
    assert (report["ran"], report["restored"], report["failed"]) == ([], [], [])
    assert report["up_to_date"] + len(report["skipped"]) == len(EVERYTHING)


def test_an_edit_that_keeps_size_and_mtime(built, assert_clean):
    before = (built.root / FEE).stat()
    built.edit(FEE, "700EURc", "800EURc")
    os.utime(built.root / FEE, ns=(before.st_atime_ns, before.st_mtime_ns))
    report = built.run()
    assert ids(report["ran"]) == {"fee"}
    assert "test:fee:python" in report["ran"]
    assert_clean(built)


def test_a_comment_edit_regenerates_and_retests_nothing(built, assert_clean):
    built.edit(FEE, "# What a parcel costs.", "# Reviewed.\n# What a parcel costs.")
    assert stages(built.run()["ran"]) == {"parse", "prove", "certificate", "recheck", "doc"}
    assert_clean(built)


def test_an_edit_during_the_build(fresh, assert_clean, clean_build):
    unedited = clean_build(fresh.inputs())
    fresh.append(
        "dodo.py",
        """
        def task_edit():
            def edit():
                text = open("rules/fee.rule").read()
                open("rules/fee.rule", "w").write(text.replace("700EURc", "800EURc"))
            return {"actions": [edit], "task_dep": ["parse:fee"]}
        """,
    )
    assert "edited during this run, so run again: rules/fee.rule" in fresh.run()["output"]
    assert fresh.outputs() == unedited.outputs()
    assert ids(fresh.run("rule")["ran"]) == {"fee"}
    assert_clean(fresh)


def test_damaged_and_deleted_outputs(built, assert_clean):
    fee, door = built.build / "fee", built.build / "door"
    (fee / "certificate.json").write_text("{}")
    (fee / "python/stray.py").write_text("")
    (fee / "sql/empty").mkdir()
    (fee / ".rulec-outputs").unlink()
    (door / "model.json").unlink()
    (door / "model.json").mkdir()
    (door / "test-sql.json").unlink()
    (door / ".rulec-outputs").write_bytes(b"\xff")
    shutil.move(door / "python", built.root / "kept")
    (door / "python").symlink_to(built.root / "kept")
    assert built.run()["ran"] == [
        "certificate:fee",
        "gen:door:python",
        "gen:fee:python",
        "gen:fee:sql",
        "parse:door",
        "test:door:sql",
    ]
    assert not (door / "python").is_symlink()
    assert any((built.root / "kept").iterdir())
    assert_clean(built)


def test_an_output_damaged_during_the_run_is_not_built_upon(built, assert_clean):
    (built.build / "fee/certificate.json").unlink()
    built.append(
        "dodo.py",
        """
        def task_spoil():
            return {"actions": [lambda: open("build/fee/model.json", "w").close()]}
        """,
    )
    report = built.run("spoil", "certificate:fee", status=1)
    assert "build/fee/model.json was changed during this run" in report["output"]
    built.run("rule")
    assert_clean(built)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) * 3 // 4], lambda data: b"\xff\0" * 100],
    ids=["cut short", "overwritten"],
)
def test_damaged_state_with_a_rule_deleted_as_well(built, assert_clean, damage):
    built.write("build/.state/own-tasks.json", '{"theirs": {"deps:": []}}')
    for path in (built.build / ".state").rglob("*"):
        if path.is_file():
            path.write_bytes(damage(path.read_bytes()))
    (built.root / "rules/door.rule").unlink()
    built.run()
    assert_clean(built)
    assert built.run()["ran"] == []


def test_a_renamed_rule_takes_its_outputs_and_nothing_else(built, assert_clean):
    built.write("build/door/notes.txt", "mine")
    built.write("build/lib/python/theirs.py", "mine")
    (built.root / "rules/fee").mkdir()
    (built.root / "rules/door.rule").rename(built.root / "rules/fee/gate.rule")
    assert ids(built.run()["ran"]) == {"fee/gate"}
    assert os.listdir(built.build / "door") == ["notes.txt"]
    assert os.listdir(built.build / "lib/python") == ["theirs.py"]
    shutil.rmtree(built.build / "door")
    shutil.rmtree(built.build / "lib")
    assert_clean(built)
    (built.root / FEE).unlink()
    assert built.run()["ran"] == []
    assert os.listdir(built.build / "fee") == ["gate"]


def test_a_narrower_run_prunes_nothing(built):
    before = built.outputs()
    built.run("targets=sql")
    built.run("rules=rules/fee.rule")
    (built.root / "rules/door.rule").unlink()
    built.run("rule:fee")
    assert built.outputs() == before


def test_a_target_dropped_from_the_settings_is_pruned(built, assert_clean):
    built.configure(targets=["sql"])
    assert built.run()["ran"] == []
    assert_clean(built)


def test_a_rule_that_stops_proving(built, assert_clean):
    built.edit(FEE, "| >2000g", "| >2001g")
    (built.build / "door/coverage.json").unlink()
    report = built.run("targets=sql", status=1)
    assert (report["failed"], report["ran"]) == (["prove:fee"], ["coverage:door", "parse:fee"])
    assert "E101" in report["output"] and "rules/fee.rule:" in report["output"]
    assert sorted(os.listdir(built.build / "fee")) == [
        ".rulec-outputs",
        "findings.jsonl",
        "model.json",
    ]
    again = built.run(status=1)
    assert (again["failed"], again["ran"]) == (["prove:fee"], [])
    assert set(again["blocked"]) == tasks_of("fee") - {"parse:fee", "prove:fee"}
    assert_clean(built)
    built.write(FEE, rule("fee"))
    built.run()
    assert_clean(built)


def test_an_applied_rule_makes_its_callers_stale_and_only_them(built, assert_clean):
    digest = hashlib.sha256(rule("fee").encode()).hexdigest()[:16]
    built.write("rules/caller.rule", rule("caller").replace("DIGEST", digest))
    assert ids(built.run()["ran"]) == {"caller"}
    assert " - rules/fee.rule" in built.doit("info", "recheck:caller:python")
    assert built.report()["trusted"] == 0  # the re-checker was given the applied file

    built.edit(FEE, "700EURc", "800EURc")
    assert "file rules/fee.rule has changed" in built.doit("info", "parse:caller", status=1)
    report = built.run(status=1)
    assert ids(report["failed"]) == {"caller"} and "E040" in report["output"]
    assert "door" not in ids(report["ran"])
    assert_clean(built)


def test_a_contract_makes_its_rules_stale_and_only_them(built, assert_clean):
    entry = ledger.entries()["E121"]
    built.write("rules/held.rule", entry.rule.replace("order.count", "order.n"))
    built.write("rules/order.json", entry.companions["order.json"])
    assert ids(built.run()["ran"]) == {"held"}

    built.edit("rules/order.json", '"type": "object"', '"type": "object", "title": "Order"')
    assert sorted(task.partition(":")[0] for task in built.run()["ran"]) == [
        *("certificate", "doc", "parse", "prove", "recheck")
    ]
    built.edit("rules/order.json", '"maximum": 9', '"maximum": 10')
    report = built.run(status=1)
    assert ids(report["failed"]) == {"held"} and "E122" in report["output"]
    assert report["ran"] == []
    assert_clean(built)


def test_the_rechecker_gets_a_rule_applied_from_another_folder(fresh):
    digest = hashlib.sha256(rule("fee").encode()).hexdigest()[:16]
    caller = rule("caller").replace("DIGEST", digest).replace('"fee.rule"', '"../../fee.rule"')
    fresh.write("rules/a/b/fee.rule", caller)
    report = fresh.run("recheck:a/b/fee:python")
    assert "recheck:a/b/fee:python" in report["ran"] and report["trusted"] == 0


def test_an_edited_contract_is_checked_again(fresh):
    fresh.write("rules/tier.json", '{"enum": ["basic", "gold"]}')
    fresh.write("rules/tier.rule", rule("tier"))
    assert fresh.run("recheck:tier:python")["failed"] == []
    fresh.edit("rules/tier.json", '"gold"', '"gold", "platinum"')
    assert "platinum" in fresh.run("recheck:tier:python", status=1)["output"]
    assert not (fresh.build / "tier/certificate.json").exists()


def test_a_rule_that_is_applied_before_it_exists(fresh):
    digest = hashlib.sha256(rule("fee").encode()).hexdigest()[:16]
    fresh.write("rules/sub/caller.rule", rule("caller").replace("DIGEST", digest))
    assert "fee.rule" in fresh.run("parse:sub/caller", status=1)["output"]
    fresh.write("rules/sub/fee.rule", rule("fee"))
    assert fresh.run("parse:sub/caller")["ran"] == ["parse:sub/caller"]


def test_a_changed_toolchain_reruns_only_its_own_tests(built):
    built.append("dodo.py", "import sqlite3, _sqlite3\n")
    built.append("dodo.py", "sqlite3.sqlite_version = _sqlite3.sqlite_version = '9.9.9'\n")
    assert "the toolchain has changed" in built.doit("info", "test:fee:sql", status=1)
    assert built.run()["ran"] == ["test:door:sql", "test:fee:sql"]


def test_another_budget_proves_again(built):
    built.run()  # so that the rules have stamps
    assert "E109" in built.run("budget=1", status=1)["output"]
    assert "prove:fee" in built.run("budget=3000000")["ran"]
    assert "must be a whole number" in built.doit("budget=lots", status=3)
