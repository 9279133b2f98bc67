"""The GitHub workflows are clean under actionlint, and what they call exists and works."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.toolchains.support import script

pytestmark = pytest.mark.process

ROOT = Path(__file__).parents[1]
WORKFLOWS = sorted(ROOT.glob(".github/workflows/*.yml"))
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


def run(*command, cwd=ROOT, first=None):
    folders = (first, Path(sys.executable).parent, os.environ["PATH"])
    path = os.pathsep.join(map(str, filter(None, folders)))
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
    commit(tmp_path)
    return tmp_path


def commit(root):
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in ["init"], ["add", "."], [*author, "commit", "-m", "Rules"]:
        assert run("git", *command, cwd=root).returncode == 0


def write(root, path, low=5, high=5):
    text = RULE.format(name=path if path.isascii() else "fee", low=low, high=high)
    (root / f"rules/{path}.rule").write_text(text)


def summarised(repository):
    """Runs the step that writes the summary, on the last commit. Gives the run and the summary."""
    step = re.search(
        r"(?s)- run: \|\n(.*?)\n\n", (ROOT / ".github/workflows/pull-request.yml").read_text()
    )
    variables = f"RUNNER_TEMP={repository}", "GITHUB_STEP_SUMMARY=summary.md"
    shell = "bash", "-eo", "pipefail", "-c", textwrap.dedent(step[1])
    done = run("env", *variables, *shell, cwd=repository, first=repository / "bin")
    return done, (repository / "summary.md").read_text()


def test_the_summary_of_a_pull_request_has_every_changed_rule(repository):
    write(repository, "a b/料金", 6, 6)
    write(repository, "broken", 4, 5)
    (repository / "rules/gone.rule").unlink()
    (repository / "rules/moved.rule").rename(repository / "rules/renamed.rule")
    commit(repository)

    done, summary = summarised(repository)
    assert done.returncode == 0, done.stderr
    _, overview, changed, broken = re.split("(?m)^### ", summary)
    old = "rules/a b/料金.rule"
    alone = run("rulec", "diff", f"{old}@HEAD^", old, "--format", "markdown", cwd=repository)
    assert (alone.returncode, alone.stdout.strip()) == (1, f"### {changed.strip()}")
    assert broken.startswith("Not compared: `rules/broken.rule`") and "E101" in broken
    assert "`rules/gone.rule@HEAD^`: removed" in overview
    assert "`rules/moved.rule@HEAD^` → `rules/renamed.rule`" in overview


def test_a_missing_base_is_a_failure(repository):
    done, _ = summarised(repository)
    assert done.returncode and "no revision" in done.stderr


def test_a_change_too_long_for_the_summary_goes_to_the_log(repository):
    script(repository / "bin/rulec", "seq 300000; exit 1")
    done, summary = summarised(repository)
    assert done.returncode == 0 and done.stdout.endswith("\n300000\n")
    assert len(summary) < 2**20 and summary.endswith("\nThe log has the rest.\n")
