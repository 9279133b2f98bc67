"""The `run` steps of the manual's workflows, each job in a fresh checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.build.projects import Project
from tests.test_manual import block

PAGE = "docs/monorepo.md"
PULL_REQUEST, NIGHTLY = (yaml.safe_load(block(PAGE, "yaml", n))["jobs"] for n in (1, 2))
POSTAGE = "services/checkout/rules/postage.rule"


@pytest.fixture
def repository(tmp_path):
    project = Project(tmp_path / "repository")
    project.write("dodo.py", "import rulec.pipeline\nrulec.pipeline.install()\n")
    project.write("pyproject.toml", block(PAGE, "toml").replace('"sql", "wasm"', '"wasm"'))
    project.edit("pyproject.toml", "publish.sql", "publish.wasm")  # which needs no image
    project.write(POSTAGE, block(PAGE, "rule"))
    project.write("services/billing/rules/late_fee.rule", block(PAGE, "rule", 1))
    project.run("publish")
    shutil.rmtree(project.build)
    return project


def run_job(job, repository, kept, n=""):
    """`kept` stands for the CI system's caches and artifacts. Gives whether the job passed."""
    checkout, passed = kept.parent / "checkout", True
    shutil.rmtree(checkout, ignore_errors=True)
    shutil.copytree(repository.root, checkout)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_STEP_SUMMARY": str(kept / "summary.md"),
    }
    for step in yaml.safe_load(json.dumps(job["steps"]).replace("${{ matrix.n }}", str(n))):
        action, given = step.get("uses", ""), step.get("with", {})
        if not passed and step.get("if") != "always()":
            continue
        if "/cache@" in action or "/download-artifact@" in action:
            folder = kept / given.get("restore-keys", "artifacts")
            folder.mkdir(parents=True, exist_ok=True)
            (checkout / given["path"]).symlink_to(folder)
        elif "/upload-artifact@" in action:
            (folder := kept / "artifacts" / given["name"]).mkdir(parents=True, exist_ok=True)
            shutil.copy(checkout / given["path"], folder)
        elif not action and not step["run"].startswith("pip install"):
            done = subprocess.run(["bash", "-ec", step["run"]], cwd=checkout, env=environment)
            passed &= done.returncode == 0
    return passed


@pytest.mark.process
def test_a_pull_request_costs_one_rules_work_and_must_publish(repository, tmp_path):
    kept = tmp_path / "kept"

    def workflow():
        numbers = PULL_REQUEST["shard"]["strategy"]["matrix"]["n"]
        shards = all([run_job(PULL_REQUEST["shard"], repository, kept, n) for n in numbers])  # noqa: C419
        assert run_job(PULL_REQUEST["report"], repository, kept) == shards
        reports = [json.loads(path.read_text()) for path in kept.glob("artifacts/*/report.json")]
        return shards, {task for each in reports for task in each["ran"]} - {"publish-check"}

    assert workflow()[0]
    repository.edit(POSTAGE, "7EUR", "8EUR")
    passed, ran = workflow()
    assert not passed and {task.split(":")[1] for task in ran} == {POSTAGE.removesuffix(".rule")}
    assert "stale: services/checkout/app/rules/postage.py" in (kept / "summary.md").read_text()
