"""A target is one folder: a thirteenth is dropped into a copy of rulec, and used."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rulec.descriptors import DESCRIPTORS
from rulec.run import ROUTES
from rulec.targets import TARGETS
from rulec.toolchains.catalogue import TOOLCHAINS, TOOLS
from tests.build.projects import Project

pytestmark = pytest.mark.process

FEE = """\
rule fee v1
inputs
  express : bool
outputs
  price : number round down(1)
table prices
| express | -> price |
| true    | 900      |
| false   | 400      |
"""
TWO_INPUTS = FEE.replace("outputs", "  getline : bool\noutputs")


@pytest.fixture
def project(tmp_path):
    if not shutil.which("awk"):
        pytest.skip("awk is not on PATH")
    made = Project(tmp_path)
    made.environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    made.copy_rulec()
    shutil.copytree(Path(__file__).with_name("thirteenth"), tmp_path / "rulec/targets/awk")
    made.write("dodo.py", "import rulec.pipeline\n\nrulec.pipeline.install()\n")
    made.write("rules/fee.rule", FEE)
    made.configure(targets=["awk"], require_all=True)
    made.append("pyproject.toml", 'publish.awk = "service"\n')
    return made


def rulec(project, *arguments):
    command = [sys.executable, "-m", "rulec", *arguments]
    options = {"cwd": project.root, "env": project.environment, "capture_output": True}
    return subprocess.run(command, text=True, **options)


def test_a_new_folder_is_generated_tested_and_published(project):
    assert {"gen:fee:awk", "test:fee:awk"} <= set(project.run("publish")["ran"])
    assert [path.name for path in (project.root / "service").iterdir()] == ["fee.awk"]
    assert "price = 900" in (project.root / "service/fee.awk").read_text()

    project.edit("rulec/targets/awk/module.jinja", "return ", "return 1 + ")
    assert '"price":901' in project.run("publish", status=1)["output"]


def test_a_change_to_a_route_tests_again(project):
    project.write("rulec/targets/awk/routes.py", "def build(alias, environment):\n    return []\n")
    project.edit(
        "rulec/targets/awk/target.toml",
        "routes.runner.run",
        'routes.runner.build_function = "build"\nroutes.runner.run',
    )
    project.run("test")
    project.edit("rulec/targets/awk/routes.py", "[]", '[environment.run(["false"])]')
    assert "`false` exited with status 1" in project.run("test", status=1)["output"]
    project.edit("rulec/targets/awk/routes.py", '[environment.run(["false"])]', "[]")
    project.run("test")
    project.edit("rulec/targets/awk/target.toml", "awk -f {alias}.awk", "false")
    assert "`false -f fee_runner.awk` exited" in project.run("test", status=1)["output"]


def test_a_change_to_the_keywords_checks_again(project):
    assert "W121" not in project.run("prove")["output"]
    project.edit("rulec/targets/awk/target.toml", "getline", "express")
    assert "W121" in project.run("prove")["output"]


def test_a_new_folder_has_its_words_and_limits_known(project):
    project.write("two.rule", TWO_INPUTS)
    assert "`getline` already means something in awk" in rulec(project, "check", "two.rule").stdout
    assert "it reads one input" in rulec(project, "gen", "two.rule", "--out", "out").stderr
    assert "Not generated for: awk" in (project.root / "out/python/fee.py").read_text()
    api = json.loads(rulec(project, "api", "rules/fee.rule", "--format", "json").stdout)
    assert list(api)[-13:] == [*TARGETS, "awk"]
    assert api["awk"]["signature"] == "function fee(express)"


def test_a_statement_that_a_target_cannot_write_is_not_passed_over(project):
    rows = "".join(f"| {size} | {size} |\n" for size in range(70))
    sized = FEE.replace("express : bool", "size : number range >=0 <=69").partition("| express")[0]
    project.write("rules/fee.rule", f"{sized}| size | -> price |\n{rows}")
    done = rulec(project, "gen", "rules/fee.rule", "--out", "out")
    assert done.returncode and "this target cannot write a Lookup" in done.stderr


def test_a_new_folder_brings_its_own_image(project):
    project.edit("rulec/targets/awk/target.toml", "{ tools =", '{ image = "awk", tools =')
    program = "from rulec.toolchains import *; print(*map(image_tag, IMAGES))"
    tags = set()
    for package in ("mawk", "gawk"):
        recipe = f"ARG BASE\nFROM ${{BASE}}\nRUN install-packages {package}\n"
        project.write("rulec/targets/awk/images/awk/Dockerfile", recipe)
        printed = subprocess.check_output([sys.executable, "-c", program], cwd=project.root)
        tags |= {tag for tag in printed.split() if b"-awk:" in tag}
    assert len(tags) == 2


def test_a_misspelled_key_is_named(project):
    project.edit("rulec/targets/awk/target.toml", "keywords", "keywrods")
    problem = rulec(project, "check", "rules/fee.rule").stderr
    assert "targets/awk/target.toml is wrong" in problem and "keywrods" in problem


def test_the_descriptors_agree_with_each_other():
    assert " ".join(TARGETS) == (
        "python numpy typescript javascript rust ruby php go swift java sql wasm"
    )
    assert {route.toolchain for route in ROUTES.values()} <= set(TOOLCHAINS)
    assert {tool for parts in TOOLCHAINS.values() for tool in parts.tools} == set(TOOLS)
    for table in ("tools", "toolchains", "published", "declarations"):
        names = [name for each in DESCRIPTORS.values() for name in getattr(each, table)]
        assert len(names) == len(set(names)), table


def test_reading_the_descriptors_loads_no_generator():
    program = "import sys, rulec.run, rulec.targets, rulec.toolchains; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not [name for name in loaded if name.startswith(("rulec.targets.", "jinja2", "docker"))]
