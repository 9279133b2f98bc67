"""A task's key covers all of rulec that the task runs, and no other target."""

import json
import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import grimp
import pytest

from rulec.build import fingerprint
from rulec.build.discovery import RuleFile
from rulec.build.fingerprint import Fingerprints
from rulec.build.graph import tasks_of
from rulec.descriptors import DESCRIPTORS
from rulec.run import ROUTES
from rulec.targets import TARGETS
from tests.build.projects import REPOSITORY, RULES, TIMEOUT, stages

GEN_SQL = ["gen:door:sql", "gen:fee:sql"]
KINDS = [(task.stage, task.variant) for task in tasks_of(RuleFile("", ""), TARGETS)]
TEMPLATE = re.compile(rf"""["']((?:{"|".join(TARGETS)})/[\w./]+\.jinja)["']""")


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


def unkeyed(imports, stage, variant):
    """The modules that a task imports and the templates that these name, if its key lacks them."""
    package = REPOSITORY / "rulec"
    waiting = [f"rulec.build.actions.{stage}"]
    # These are imported by a computed name.
    waiting += [f"rulec.targets.{variant}.target"] * (stage == "gen")
    if stage == "test":
        waiting += [
            f"rulec.targets.{ROUTES[variant].target}.{name}" for name in ("routes", "words")
        ]
    modules = set()
    while waiting:
        if (module := waiting.pop()) not in modules and module in imports.modules:
            modules.add(module)
            waiting += imports.find_modules_directly_imported_by(module)
    paths = [
        REPOSITORY / module.replace(".", "/") for module in modules if module.startswith("rulec")
    ]
    waiting = [path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in paths]
    waiting += package.glob(f"targets/{variant}/*.jinja") if stage == "gen" else ()
    used = set()
    while waiting:
        if (path := waiting.pop()) not in used:
            used.add(path)
            if path.parent.name in TARGETS:
                waiting += [
                    package / "targets" / name for name in TEMPLATE.findall(path.read_text())
                ]
    keyed = Fingerprints().files_run_by(stage, variant)
    return {path.relative_to(package).as_posix() for path in used}.difference(keyed)


def test_every_file_that_an_independent_reader_finds_is_covered(imports):
    assert {kind: found for kind in KINDS if (found := unkeyed(imports, *kind))} == {}


def test_a_file_that_is_borrowed_and_not_declared_is_found(imports, monkeypatch):
    monkeypatch.setitem(DESCRIPTORS, "sql", DESCRIPTORS["sql"]._replace(borrows=()))
    assert {"targets/python/lines.jinja", "targets/python/days.jinja"} < unkeyed(
        imports, "gen", "sql"
    )


def test_every_library_is_counted_or_known_to_shape_no_output(imports):
    libraries = {name for name in imports.modules if "." not in name} - sys.stdlib_module_names
    in_a_toolchains_identity = {"numpy", "wasmtime"}
    shape_nothing = {"rulec", "click", "docker", "doit", "httpx", "rich"}
    shape_nothing |= {"distributed", "fsspec", "pathspec", "watchfiles"}
    shape_nothing |= {"lsprotocol", "mcp", "pydantic", "pygls"}  # the servers run no task
    providers = metadata.packages_distributions()
    for library in libraries - in_a_toolchains_identity - shape_nothing:
        assert {name.lower().replace("-", "_") for name in providers[library]} & {
            *fingerprint.LIBRARIES
        }


def test_a_library_counts_for_every_task(monkeypatch):
    for distribution in fingerprint.LIBRARIES:
        assert fingerprint.installed_version(distribution) == metadata.version(distribution)

    def prints(changed):
        monkeypatch.setattr(fingerprint, "installed_version", lambda name: str(name == changed))
        made = Fingerprints()
        return {made.of(*kind) for kind in KINDS}

    assert prints(None).isdisjoint(prints("ortools") | prints("jinja2"))


@pytest.mark.process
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
    for target, loaded, failures in reports:
        assert failures == [] and any(path.endswith(".jinja") for path in loaded)
        assert set(loaded) <= set(Fingerprints().files_run_by("gen", target))


def test_a_targets_templates_count_only_for_its_gen_and_for_the_pages_javascript():
    made = Fingerprints()

    def users(template):
        return {kind for kind in KINDS if f"targets/{template}" in made.files_run_by(*kind)}

    assert users("go/module.go.jinja") == {("gen", "go")}
    assert users("python/module.py.jinja") == {("gen", "python")}
    assert users("typescript/module.jinja") == {
        ("gen", "typescript"),
        ("gen", "javascript"),
        ("doc", ""),
    }


@pytest.mark.process
def test_a_change_reruns_only_the_tasks_that_run_that_part(own):
    own.append("rulec/cli/__init__.py", "# changed\n")
    own.append("rulec/targets/python/module.py.jinja", "{# changed #}")
    assert own.run()["ran"] == ["gen:door:python", "gen:fee:python"]
    own.append("tools/recheck.py", "# changed\n")
    assert stages(own.run()["ran"]) == {"recheck"}
    own.write("rulec/run/driver.js", "// the compiler's files need not be Python\n")
    assert own.run("rule:fee")["up_to_date"] == 0


@pytest.mark.process
def test_a_template_that_changes_its_output_retests_only_that_target(own):
    own.append("rulec/targets/sql/file.sql.jinja", "-- changed\n")
    assert own.run()["ran"] == [*GEN_SQL, "test:door:sql", "test:fee:sql"]


@pytest.mark.process
def test_a_borrowed_template_counts_for_the_borrower(own):
    own.write("rulec/targets/python/lent.jinja", "-- before\n")
    own.append("rulec/targets/sql/file.sql.jinja", '{% include "python/lent.jinja" %}')
    own.edit("rulec/targets/sql/target.toml", "borrows = [", 'borrows = ["python/lent.jinja",')
    own.run("gen:fee:sql")
    own.write("rulec/targets/python/lent.jinja", "-- after\n")
    assert own.run("gen:fee:sql")["ran"] == ["gen:fee:sql"]


@pytest.mark.process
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


@pytest.mark.process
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
