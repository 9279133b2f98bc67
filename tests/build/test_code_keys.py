"""A task's key covers all of rulec that the task runs, and little else."""

import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import grimp
import pytest

from rulec.build import fingerprint
from rulec.build.graph import STAGES
from rulec.build.jobs import action_of
from rulec.targets import TARGETS
from tests.build.projects import REPOSITORY, RULES, TIMEOUT, stages

GEN_SQL = ["gen:door:sql", "gen:fee:sql"]
VARIANTS = {"gen": TARGETS, "recheck": ["python", "lean"]}
TASKS = [(stage, variant) for stage in STAGES for variant in VARIANTS.get(stage, [""])]


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph(
        "rulec", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )


@pytest.fixture
def own(built):
    """A built project that runs its own copy of rulec."""
    built.copy_rulec()
    return built


@pytest.mark.parametrize("stage", STAGES)
def test_every_module_that_an_independent_reader_finds_is_covered(imports, stage):
    code = fingerprint.Code()
    for variant in VARIANTS.get(stage, [""]):
        waiting = [f"rulec.build.actions.{action_of(stage, variant)}"]
        waiting += [f"rulec.targets.{variant}.target"] * (stage == "gen")
        modules = set()
        while waiting:
            if (module := waiting.pop()) not in modules and module.startswith("rulec"):
                modules.add(module)
                if module != "rulec.targets" or stage == "gen":  # others take only its names
                    waiting += imports.find_modules_directly_imported_by(module)
        covered = {
            f"rulec/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            for path in code.files_run_by(stage, variant)
        }
        assert modules <= covered
        assert "rulec.cli" not in covered


def test_every_library_is_counted_or_known_to_shape_no_output(imports):
    libraries = {name for name in imports.modules if "." not in name} - sys.stdlib_module_names
    in_a_toolchains_identity = {"numpy", "wasmtime"}
    shape_nothing = {"rulec", "click", "docker", "doit", "httpx", "rich"}
    shape_nothing |= {"distributed", "fsspec", "pathspec", "watchfiles"}
    assert libraries - in_a_toolchains_identity - shape_nothing <= set(fingerprint.LIBRARIES)


def test_a_library_counts_for_the_stages_that_use_it(monkeypatch):
    for distribution in fingerprint.LIBRARIES.values():
        assert fingerprint.installed_version(distribution) == metadata.version(distribution)

    def prints(changed):
        monkeypatch.setattr(fingerprint, "installed_version", lambda name: str(name == changed))
        code = fingerprint.Code()
        return {(stage, code.fingerprint(stage, variant)) for stage, variant in TASKS}

    before = prints(None)
    assert {stage for stage, _ in prints("jinja2") - before} == {"gen", "doc"}
    for reader in ("ortools", "pyyaml", "grpcio_tools"):
        assert "prove" in {stage for stage, _ in prints(reader) - before}


def test_every_file_that_a_target_really_loads_is_covered():
    texts = {path: path.read_text() for path in sorted(REPOSITORY.glob("rules/**/*.rule"))}
    rules = {RULES / "fee.rule"} | {
        min((path for path in texts if f"\n{word} " in texts[path]), key=lambda p: len(texts[p]))
        for word in ("machine", "fold")
    }
    program = [sys.executable, Path(__file__).with_name("loads.py"), *rules]
    printed = subprocess.run(program, check=True, capture_output=True, timeout=TIMEOUT).stdout
    reports = [json.loads(line) for line in printed.splitlines()]
    assert [target for target, _, _ in reports] == list(TARGETS)
    code = fingerprint.Code()
    for target, loaded, failures in reports:
        assert failures == [] and any(path.endswith(".jinja") for path in loaded)
        assert set(loaded) <= code.files_run_by("gen", target)


def test_templates_count_only_for_gen_and_the_pages_javascript():
    code = fingerprint.Code()
    templated = (task for task in TASKS for path in code.files_run_by(*task) if ".jinja" in path)
    assert {stage for stage, _ in templated} == {"gen", "doc"}
    in_page = {path.split("/")[1] for path in code.files_run_by("doc", "") if ".jinja" in path}
    assert in_page <= {"javascript", "typescript"}


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("def late():\n    from rulec.targets.sql import query", "targets/sql/query.py"),
        ("from rulec.targets.sql import (\n    columns,\n    query,\n)", "targets/sql/query.py"),
        ("import os, rulec.targets.sql.query as q", "targets/sql/query.py"),
        ("from ..sql.query import anything", "targets/sql/query.py"),
        ("if True: from .. import sql", "targets/sql/__init__.py"),
        ("import_module('rulec.targets.sql.query')", "targets/sql/query.py"),
        ("render('sql/wire.jinja')", "targets/sql/wire.jinja"),
        ("render(f'sql/{name}')", "targets/sql/wire.jinja"),
        ("from rulec.vectors import audit", "front/syntax/rule.lark"),
    ],
)
def test_each_way_of_using_a_file_is_read(monkeypatch, text, used):
    assert used not in fingerprint.Code().files_run_by("gen", "python")
    read, edited = fingerprint._read, "targets/python/target.py"
    monkeypatch.setattr(fingerprint, "_read", lambda p: text.encode() if p == edited else read(p))
    assert used in fingerprint.Code().files_run_by("gen", "python")


def test_a_change_reruns_only_the_tasks_that_run_that_part(own):
    own.append("rulec/cli/__init__.py", "# changed\n")
    own.append("rulec/build/report.py", "# changed\n")
    own.append("rulec/targets/python/module.py.jinja", "{# changed #}")
    assert own.run()["ran"] == ["gen:door:python", "gen:fee:python"]
    own.append("rulec/targets/rendering.py", "# changed\n")
    own.append("tools/recheck.py", "# changed\n")
    assert stages(own.run()["ran"]) == {"gen", "recheck", "doc"}
    own.write("rulec/run/driver.js", "// what routes share need not be Python\n")
    assert stages(own.run()["ran"]) == {"test"}


def test_a_template_that_changes_its_output_retests_only_that_target(own):
    own.append("rulec/targets/sql/file.sql.jinja", "-- changed\n")
    assert own.run()["ran"] == [*GEN_SQL, "test:door:sql", "test:fee:sql"]


def test_a_borrowed_template_counts_for_the_borrower(own):
    own.write("rulec/targets/python/lent.jinja", "-- before\n")
    own.append("rulec/targets/sql/file.sql.jinja", '{% include "python/lent.jinja" %}')
    own.run("gen:fee:sql")
    own.write("rulec/targets/python/lent.jinja", "-- after\n")
    assert own.run("gen:fee:sql")["ran"] == ["gen:fee:sql"]


def test_a_task_that_loads_a_file_outside_its_key_fails(own):
    own.write("rulec/targets/python/lent.jinja", "-- hidden\n")
    own.append("rulec/targets/sql/file.sql.jinja", '{% include "pyt" ~ "hon/lent.jinja" %}')
    report = own.run("gen:fee:sql", status=1)
    assert "the task's key leaves out targets/python/lent.jinja" in report["output"]


def test_a_template_edited_during_a_run_and_then_put_back(own, assert_clean):
    template = "rulec/targets/sql/file.sql.jinja"
    before = (own.root / template).read_text()
    own.doit("forget", "gen:fee:sql")
    own.append(
        "dodo.py",
        f"""
        def task_edit():
            return {{"actions": ["echo '-- edited' >> {template}"]}}
        """,
    )
    output = own.run("gen:fee:sql", "edit")["output"]
    assert f"edited during this run, so run again: {template}" in output
    own.write(template, before)
    assert own.run("rule")["ran"] == ["gen:fee:sql"]
    assert_clean(own)


def test_an_edit_that_python_would_not_notice_is_still_run(own):
    action = own.root / "rulec/build/actions/certificate.py"
    own.environment.pop("PYTHONDONTWRITEBYTECODE", None)
    for word in ("old", "new"):
        action.write_text(
            "from rulec.build.jobs import Result\n"
            f"OUTPUTS = dict.fromkeys(['certificate.json', 'tables.json'], b'{word}')\n"
            "def run(job): return Result(outputs=OUTPUTS)\n"
        )
        os.utime(action, (1e9, 1e9))
        own.run("certificate:fee")
        assert (own.build / "fee/certificate.json").read_text() == word
