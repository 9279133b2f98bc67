"""The GitHub workflows are clean under actionlint, and what they call exists and works."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.toolchains.support import script

pytestmark = pytest.mark.process

ROOT = Path(__file__).parents[1]
WORKFLOWS = sorted(ROOT.glob(".github/workflows/*.yml"))
DIFF_RULES = ROOT / ".github/diff-rules.sh"
RULE = """rule {name}
inputs
  n : number  range >=0 <=9
outputs
  ok : bool
table t
| n | -> ok |
| <{low} | true |
| >={high} | false |
"""


def run(*command, cwd=ROOT):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def linted(program, *files):
    if not shutil.which(program):
        pytest.skip(f"no {program}: install it from conda-forge")
    done = run(program, *files)
    return done.returncode, done.stdout + done.stderr


def test_the_workflows_are_clean():
    assert len(WORKFLOWS) == 2
    assert linted("actionlint", *WORKFLOWS) == (0, "")


def test_the_script_is_clean():
    assert linted("shellcheck", DIFF_RULES) == (0, "")


def test_actionlint_finds_a_planted_fault(tmp_path):
    planted = tmp_path / "planted.yml"
    planted.write_text(WORKFLOWS[0].read_text().replace("cancelled()", "canceled()"))
    status, printed = linted("actionlint", planted)
    assert status == 1 and 'undefined function "canceled"' in printed


def test_the_tasks_that_they_call_exist():
    text = "".join(path.read_text() for path in WORKFLOWS)
    tasks = set(re.findall(r"\./do (\w+)", text))
    assert tasks == {"nightly", "differential", "bench"}
    listed = run("doit", "list", "--quiet", *tasks)
    assert set(listed.stdout.split()) == tasks, listed.stderr


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "rules/a b").mkdir(parents=True)
    for path in "a b/料金", "moved", "broken":
        write(tmp_path, path)
    (tmp_path / "rules/gone.rule").write_text("rule gone\n")
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in ["init"], ["add", "."], [*author, "commit", "-m", "Base"]:
        assert run("git", *command, cwd=tmp_path).returncode == 0
    return tmp_path


def write(root, path, low=5, high=5):
    text = RULE.format(name=path if path.isascii() else "fee", low=low, high=high)
    (root / f"rules/{path}.rule").write_text(text)


def test_the_summary_of_a_pull_request_has_every_changed_rule(repository):
    write(repository, "a b/料金", 6, 6)
    write(repository, "broken", 4, 5)
    (repository / "rules/gone.rule").unlink()
    (repository / "rules/new.rule").write_text("# to be written\n")
    (repository / "rules/moved.rule").rename(repository / "rules/renamed.rule")
    run("git", "add", ".", cwd=repository)

    done = run(DIFF_RULES, "HEAD", "rules", cwd=repository)
    assert done.returncode == 0, done.stderr
    _, changed, broken, gone, new, renamed = re.split("(?m)^### ", done.stdout)
    old = "rules/a b/料金.rule"
    alone = run("rulec", "diff", f"{old}@HEAD", old, "--format", "markdown", cwd=repository)
    assert (alone.returncode, alone.stdout.strip()) == (1, f"### {changed.strip()}")
    assert broken.startswith("Not compared\n\n    rules/broken.rule") and "E101" in broken
    assert gone.split() == ["Deleted", "rule", "rules/gone.rule"]
    assert new.split() == ["New", "rule", "rules/new.rule"]
    assert renamed.startswith("`rules/moved.rule@HEAD` → `rules/renamed.rule`")


def test_a_missing_base_is_a_failure_and_not_an_empty_summary(repository):
    assert run(DIFF_RULES, "HEAD", "rules", cwd=repository).stdout == "No rule's file changes.\n"
    done = run(DIFF_RULES, "HEAD^", "rules", cwd=repository)
    assert done.returncode and not done.stdout


def test_a_change_too_long_for_the_summary_goes_to_the_log(repository, monkeypatch):
    write(repository, "broken", 6, 6)
    write(repository, "moved", 6, 6)
    long_winded = 'echo "### $6"; head -c 600000 /dev/zero | tr "\\0" x; exit 1'
    programs = script(repository / "bin/rulec", long_winded).parent
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    done = subprocess.run([DIFF_RULES, "HEAD", "rules"], cwd=repository, capture_output=True)
    assert done.returncode == 0 and len(done.stdout) < 2**20
    assert done.stdout.startswith(b"### rules/broken.rule") and done.stdout.endswith(b": 1.\n")
    assert done.stderr.startswith(b"### rules/moved.rule")
