"""rulec installed outside the checkout, from a wheel and from a git URL.

Its dependencies are lent from this environment, so that no network is needed.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import yaml

from rulec.toolchains import IMAGES, Resolver, Skip, image_tag
from tests.build.projects import REPOSITORY, rule
from tests.test_manual import block

pytestmark = pytest.mark.process

OFFLINE = {f"PIP_{name}": "1" for name in ("NO_DEPS", "NO_INDEX", "IGNORE_INSTALLED", "QUIET")}
OFFLINE |= {"PIP_NO_BUILD_ISOLATION": "0", "PIP_COMPILE": "0"}  # pip reads the first inverted
WHEEL = f"pip wheel -w wheels {shlex.quote(str(REPOSITORY))} && pip install wheels/rulec-*.whl"


def bash(script, folder, environment=None, status=0):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, **options)
    assert done.returncode == status, done.stdout
    return done.stdout


def committed_copy(folder):
    """The working tree, so that a change is tested before it is committed."""
    listing = bash("git ls-files -z --cached --others --exclude-standard", REPOSITORY)
    for name in listing.split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    bash("git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm copy", folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def run(request, tmp_path_factory):
    """Runs a script in a project that the installed rulec has just set up."""
    top = tmp_path_factory.mktemp(request.param)
    venv.create(top / "env", symlinks=True)
    (site,) = top.glob("env/lib/*/site-packages")
    (site / "lent.pth").write_text(sysconfig.get_path("purelib"))
    for program in ("pip", "doit"):
        (top / "env/bin" / program).write_text(f'#!/bin/sh\nexec python -P -m {program} "$@"\n')
        (top / "env/bin" / program).chmod(0o755)
    environment = os.environ | OFFLINE | {"PATH": f"{top}/env/bin:{os.environ['PATH']}"}
    environment.pop("PYTHONPATH", None)
    if request.param == "git":
        environment["RULEC_URL"] = committed_copy(top / "source").as_uri()
    bash(block("docs/monorepo.md", "sh") if request.param == "git" else WHEEL, top, environment)
    shutil.rmtree(top / "source", ignore_errors=True)
    (top / "project").mkdir()

    def in_project(script, status=0):
        return bash(script, top / "project", environment, status)

    assert Path(in_project("rulec where recheck").strip()).is_relative_to(site)
    in_project("rulec init")
    return in_project


def passed(run):
    return json.loads(run("rulec report --format json"))["ran"]


def test_the_main_job_runs_from_a_subfolder(run):
    run("cd rules && doit targets=python,wasm require_all=1")
    assert {"recheck:shipping:python", "test:shipping:python", "test:shipping:wasm"} < {
        *passed(run)
    }
    assert "U gen:shipping:wasm" in run("cd build/shipping && doit list --all --status")


def test_other_doit_projects_are_as_they_were(run):
    run("mkdir -p ../other/below && echo 'task_a = lambda: {\"actions\": []}' > ../other/dodo.py")
    run("cd ../other && doit")
    assert "Could not find dodo file" in run("cd ../other/below && doit", status=3)


def test_recheck_stands_alone(run):
    recheck = f'{sys.executable} -I -S "$(rulec where recheck)" --rule'
    run("rulec certificate rules/shipping.rule > c.json")
    assert run(f"{recheck} rules/shipping.rule c.json").startswith("ok ")
    run(f"sed s/7EUR/8EUR/ rules/shipping.rule > other.rule; {recheck} other.rule c.json", status=1)


def test_the_language_page_is_there_for_rulec_mcp(run):
    code = "from rulec.shipped import LANGUAGE_PAGE as it; print(it.read_text(), end=str())"
    assert run(f"python -c '{code}'") == (REPOSITORY / "docs/language.md").read_text()


def test_the_recipes_are_the_checkouts(run):
    code = "from rulec.toolchains import *; print(*map(image_tag, IMAGES))"
    assert run(f"python -c '{code}'").split() == [*map(image_tag, IMAGES)]


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("mode", "toolchain", "task"),
    [("docker", "node", "test:shipping:javascript"), ("auto", "lean", "recheck:shipping:lean")],
)
def test_images_and_lean_are_usable(run, mode, toolchain, task):
    if isinstance(found := Resolver(mode).resolve(toolchain), Skip):
        pytest.skip(found.reason)
    run(f"doit {task} toolchains={mode} require_all=1")
    assert task in passed(run)


def test_the_pre_commit_hooks(run):
    defined = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    (shown,) = yaml.safe_load(block("docs/monorepo.md", "yaml"))["repos"]
    assert [hook["id"] for hook in defined] == [hook["id"] for hook in shown["hooks"]]
    fmt, check = (hook["entry"] for hook in defined)
    run(f"printf %s {shlex.quote(rule('fee').replace('>2000g', '>2001g'))} > gap.rule")
    assert run(f"{fmt} gap.rule rules/shipping.rule") == "gap.rule\n"
    assert "E101" in run(f"{check} gap.rule rules/shipping.rule", status=1)
