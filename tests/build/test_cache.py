"""A cache in a folder, shared by checkouts at different paths."""

import hashlib
import os
import shutil
import time

import pytest

from rulec.build.cache import entries
from rulec.build.cache.stores import open_store, without_secrets
from rulec.build.discovery import RuleFile
from rulec.build.folder import BuildFolder
from rulec.build.graph import Graph
from rulec.build.jobs import Outcome, Result
from rulec.build.journal import Journal
from rulec.cli import main
from tests.build.projects import Project, ids, rule, stages, tasks_of
from tests.build.test_docker import IN_AN_IMAGE, TESTS, without_the_image
from tests.toolchains.support import in_image

pytestmark = pytest.mark.process

FEE = "rules/fee.rule"
EVERYTHING = sorted(tasks_of("fee") | tasks_of("door"))
TASKS = Graph([RuleFile(FEE, "fee", ("python", "sql"))])
GEN = TASKS["gen:fee:sql"]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("first")).set_up(fee=rule("fee"), door=rule("door"))
    assert project.run("cache=cache")["ran"] == EVERYTHING
    return project


@pytest.fixture
def cache(filled, tmp_path):
    return shutil.copytree(filled.root / "cache", tmp_path / "cache")


@pytest.fixture
def clone(fresh, cache):
    """Never built, at another path, with a cache that has all its tasks."""
    fresh.configure(cache=str(cache))
    return fresh


def entry_of(filled, task):
    record = Journal(BuildFolder(filled.build))[TASKS[task]]
    return entries.name_of(TASKS[task], record.key)


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_fresh_clone_runs_nothing(clone, filled):
    report = clone.run()
    assert (report["ran"], report["restored"]) == ([], EVERYTHING)
    assert f"0 ran, {len(EVERYTHING)} restored" in report["output"]
    assert clone.outputs() == filled.outputs()
    assert clone.run()["up_to_date"] == len(EVERYTHING)


def test_one_cell_costs_one_rule_and_switching_back_costs_nothing(clone, filled):
    clone.edit(FEE, "700EURc", "800EURc")
    report = clone.run()
    assert (ids(report["ran"]), ids(report["restored"])) == ({"fee"}, {"door"})
    assert b"800" in clone.outputs()["fee/model.json"]
    clone.write(FEE, rule("fee"))
    assert clone.run()["ran"] == []
    assert clone.outputs() == filled.outputs()


def test_a_renamed_rule_repeats_only_what_names_its_path(clone):
    (clone.root / FEE).rename(clone.root / "rules/parcel.rule")
    assert stages(clone.run()["ran"]) == {"parse", "prove", "recheck", "doc"}


def test_a_file_that_the_rule_refers_to_is_part_of_the_key(clone):
    digest = hashlib.sha256(rule("fee").encode()).hexdigest()[:16]
    clone.write("rules/caller.rule", rule("caller").replace("DIGEST", digest))
    tasks = clone.run("prove:caller")["ran"]
    shutil.rmtree(clone.build)
    assert clone.run("prove:caller")["restored"] == tasks == ["parse:caller", "prove:caller"]
    clone.edit(FEE, "700EURc", "800EURc")
    for _ in range(2):  # a failure is not saved
        report = clone.run("prove:caller", status=1)
        assert "E040" in report["output"] and ids(report["failed"]) == {"caller"}


def test_damaged_entries_are_rebuilt_and_replaced(clone, filled, cache):
    tasks = ["coverage:fee", "gen:fee:sql", "test:fee:python", "test:fee:sql"]
    flipped, cut, swapped, linked = (cache / entries.FOLDER / entry_of(filled, t) for t in tasks)
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"?")
    cut.write_bytes(cut.read_bytes()[:100])
    shutil.copy(linked, swapped)
    linked.unlink()
    linked.symlink_to(clone.root / FEE)
    report = clone.run()
    assert report["ran"] == tasks and "damaged in the cache (4)" in report["output"]
    assert clone.outputs() == filled.outputs()
    assert (clone.root / FEE).read_text() == rule("fee")
    shutil.rmtree(clone.build)
    assert clone.run()["ran"] == []


def test_an_entry_cannot_write_outside_its_outputs(clone, filled, cache):
    name = entry_of(filled, GEN.name)
    result = Result(outputs={"sql": {"../../../dodo.py": b""}})
    open_store(str(cache)).write(name, entries.encode(name, result))
    assert clone.run(GEN.name)["ran"] == [GEN.name]
    assert (clone.root / "dodo.py").read_text()


@pytest.mark.parametrize(
    "outputs",
    [
        *({"sql": {path: b""}} for path in ("../x", "/x", "a/../../x", "", ".", "a\0", "x" * 300)),
        {"sql": {"a": b"", "a/b": b""}},
        {"sql": {"a": b""}, "model.json": b""},
        {"../sql": {"a": b""}},
        {"sql": b"a file"},
        {"sql": {}},
        {},
    ],
    ids=lambda outputs: repr(outputs)[:40],
)
def test_an_entry_with_a_true_digest_must_still_fit_its_task(outputs):
    with pytest.raises(entries.Damaged):
        entries.decode("name", entries.encode("name", Result(outputs=outputs)), GEN)


@pytest.mark.parametrize(
    "result", [Result(outputs={"sql": {"a/b": b"1"}}), Result(outcome=Outcome(declined="no"))]
)
def test_every_byte_of_an_entry_is_checked(result):
    sound = entries.encode("name", result)
    assert entries.decode("name", sound, GEN) == result
    for at in range(len(sound)):
        with pytest.raises(entries.Damaged):
            entries.decode("name", sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :], GEN)


def test_a_read_only_cache_is_left_as_it_was(clone, cache):
    before = snapshot(cache)
    clone.append(FEE, "# a note\n")
    report = clone.run("prove", "cache_read_only=1")
    assert (ids(report["ran"]), ids(report["restored"])) == ({"fee"}, {"door"})
    assert snapshot(cache) == before


def test_a_cache_that_cannot_be_used_warns_once(fresh):
    for address in ("dodo.py", "nosuch://user:hunter2@place/x"):
        fresh.doit("clean")
        report = fresh.run("parse", f"cache={address}")
        assert report["ran"] == ["parse:door", "parse:fee"]
        assert report["output"].count("warning: the cache") == 1
        assert "hunter2" not in report["output"]
    assert without_secrets("at https://a:b@host/x?sig=c now") == "at https://host/x now"


def test_a_failure_under_always_takes_the_pass_out_of_the_cache(clone):
    clone.copy_rulec()
    clone.plant("parse", "if os.path.exists('flaky'): return Result(ok=False)")
    clone.run("parse:fee")
    clone.write("flaky", "")
    for options in (["-a"], []):
        assert clone.run(*options, "parse:fee", status=1)["failed"] == ["parse:fee"]


@pytest.mark.toolchain
def test_the_cache_is_asked_before_an_image_is_built(clone):
    in_image("postgres")
    clone.append("dodo.py", IN_AN_IMAGE)
    without_the_image(clone, "return Result()")
    assert clone.run("toolchains=docker")["ran"] == [*TESTS, "toolchain:postgres"]
    shutil.rmtree(clone.build)
    report = clone.run("toolchains=docker")
    assert (report["ran"], report["restored"]) == ([], EVERYTHING)


def test_pruning_keeps_what_was_used_last(clone, cache, capsys):
    store, mine = open_store(str(cache)), cache / entries.FOLDER / "notes.txt"
    mine.write_text("mine")
    for path in cache.rglob("*"):
        os.utime(path, (0, time.time() - 8 * 86400))
    clone.run("rule:fee")

    def prune(*options):
        assert main(["cache", "prune", str(cache), *options]) == 0
        return len(list(store.listing()))

    assert prune("--max-age", "1d", "--dry-run") == prune("--max-age", "2w") == len(EVERYTHING)
    assert prune("--max-age", "7d") == len(tasks_of("fee"))
    assert f"deleted {len(tasks_of('door'))} entries" in capsys.readouterr().out
    size = sum(entry.size for entry in store.listing())
    assert prune("--max-size", f"{size}B") == len(tasks_of("fee"))
    assert prune("--max-size", f"{size - 1} b") == len(tasks_of("fee")) - 1
    assert prune("--max-size", "0MB") == 0 and mine.exists()


def test_pruning_fails_if_the_store_keeps_what_it_was_to_delete(cache, monkeypatch, capsys):
    monkeypatch.setattr(type(open_store(str(cache))), "delete", lambda self, names: None)
    assert main(["cache", "prune", str(cache), "--max-size=0B"]) == 2
    assert f"{len(EVERYTHING)} entries were not deleted" in capsys.readouterr().err


@pytest.mark.parametrize("options", [[], ["--max-size", "5"], ["--max-age", "-1d"]])
def test_pruning_needs_a_limit_with_a_unit(cache, options):
    before = snapshot(cache)
    assert main(["cache", "prune", str(cache), *options]) == 2
    assert snapshot(cache) == before
