"""Finding rules in a monorepo, settings for a folder, and the choice of a shard."""

import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from rulec.build import ProjectError, settings
from rulec.build.per_folder import PerFolder
from rulec.build.project import Project as Loaded
from rulec.cli.common import expand_files
from tests.build.projects import Project

pytestmark = pytest.mark.process


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git("init")
    return Project(tmp_path)


def git(*arguments):
    command = ["git", "-c", "core.excludesFile=/dev/null", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def load(variables=None, **table):
    return Loaded(settings.load({"rules": ["**/*.rule"], **table}, variables or {}))


def paths(**table):
    return sorted(rule.path for rule in load(**table).rules)


@pytest.mark.parametrize("seed", range(400))
def test_what_is_ignored_is_what_git_ignores(tree, seed):
    chance = random.Random(seed)
    folders = ["", "a/", "b/", "a/b/", "a/gen/", "a/b/gen/", "b/a/"]
    patterns = "a b/ /a gen gen/ a/b **/gen a/** a/* x.rule *.rule /y.rule [xy].* * */ b/**/x.rule"
    for folder in folders:
        for name in "xy":
            tree.write(f"{folder}{name}.rule", "")
    for folder in chance.sample(folders, 3):
        lines = [chance.choice(["", "", "!"]) + p for p in chance.sample(patterns.split(), 3)]
        tree.write(f"{folder}.gitignore", chance.choice(["\n", "\r\n"]).join(lines))
    git("add", "--force", f"{chance.choice(folders)}x.rule")
    listed = git("ls-files", "--cached", "--others", "--exclude-standard", "*.rule")
    assert paths() == sorted(listed.split())


def test_an_ignored_folder_counts_when_an_entry_names_it(tree):
    tree.write(".gitignore", "vendor/\n")
    tree.write("vendor/rules/x.rule", "")
    assert paths() == []
    assert paths(rules=["vendor/rules"]) == ["vendor/rules/x.rule"]


def test_a_named_folder_that_is_ignored_keeps_its_own_ignores_and_tracked_rules(tree):
    tree.write(".gitignore", "vendor/\n")
    tree.write("vendor/rules/.gitignore", "old*\n")
    for name in ("x", "old", "old_but_tracked"):
        tree.write(f"vendor/rules/{name}.rule", "")
    assert paths(rules=["vendor/rules"]) == ["vendor/rules/x.rule"]
    git("add", "--force", "vendor/rules/old_but_tracked.rule")
    assert paths(rules=["vendor/rules"]) == [
        "vendor/rules/old_but_tracked.rule",
        "vendor/rules/x.rule",
    ]


@pytest.mark.parametrize("in_git", [True, False])
def test_ignores_hold_behind_links_and_in_inner_repositories(tree, in_git):
    tree.write(
        ".gitignore", "\ufeff/vendor/\r\n/shared/d.rule\r\n!\r\nnode_modules/\r\n*.old.rule\r\n"
    )
    tree.write("rules/.gitignore", "!kept.old.rule\n")
    tree.write("rules/inner/.gitignore", "draft.rule\n")
    tree.write(".git/info/exclude", "a.rule\n")
    kept = ["rules/a.rule", "rules/inner/b.rule", "rules/kept.old.rule"]
    ignored = ["rules/a.old.rule", "rules/node_modules/x/c.rule", "rules/inner/draft.rule"]
    for path in (*kept, *ignored, "shared/d.rule", "shared/d.old.rule", "vendor/e.rule"):
        tree.write(path, "")
    git("init", "rules/inner")
    for name in ("shared", "vendor"):
        (tree.root / "rules" / name).symlink_to(f"../{name}")
    if not in_git:
        shutil.rmtree(".git")
    assert paths(rules=["rules"]) == [*kept, "rules/shared/d.rule", "rules/vendor/e.rule"]


@pytest.mark.parametrize("seed", range(40))
def test_an_entry_below_the_top_is_judged_as_git_judges_it(tree, seed):
    chance = random.Random(seed)
    for folder in ("a/", "a/b/", "a/gen/", "a/b/gen/"):
        tree.write(f"{folder}x.rule", "")
    patterns = ["b/", "gen", "**/gen", "b/**", "b/*", "x.rule", "*", "*/", "b/**/x.rule"]
    lines = [chance.choice(["", "", "!"]) + p for p in chance.sample(patterns, 3)]
    tree.write("a/.gitignore", "\n".join(lines))
    listed = git("ls-files", "--others", "--exclude-standard", "*.rule")
    assert paths(rules=["a"]) == sorted(listed.split())


def test_in_a_git_hook_a_tracked_rule_is_still_found(tree, monkeypatch):
    tree.write("rules/.gitignore", "*.rule\n")
    tree.write("rules/x.rule", "")
    git("add", "--force", "rules/x.rule")
    monkeypatch.setenv("GIT_DIR", str(tree.root / ".git"))
    assert paths(rules=["rules"]) == ["rules/x.rule"]


def test_the_nearest_folder_chooses_the_targets(tree):
    for path in ("top", "svc/a/x", "svc/b/x", "svc/b/old/x"):
        tree.write(f"{path}.rule", "")
    folders = {
        "svc/b/old": {"targets": ["php"]},
        "svc/*": {"targets": ["go", "sql"], "publish": {"go": ["gen", "../all"]}},
        "svc/b/": {"targets": ["java"]},
    }

    def generated(**variables):
        tasks = load(variables, targets=["python"], folders=folders).graph.tasks()
        return {task.name[4:] for task in tasks if task.stage == "gen"}

    assert generated() == {
        *("top:python", "svc/a/x:go", "svc/a/x:sql", "svc/b/x:java", "svc/b/old/x:php")
    }
    assert generated(targets="sql") == {"top:sql", "svc/a/x:sql"}
    places = PerFolder(load(folders=folders).settings).destinations("svc/b/old/x.rule")
    assert [place.folder for place in places] == ["svc/b/gen", "svc/all"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"folders": {"svcs": {"targets": ["go"]}}}, "'svcs', which is no folder"),
        ({"folders": {"svc": {"target": ["go"]}}}, "did you mean 'targets'"),
        ({"folders": {"svc/**": {}}}, r"cannot have \*\*"),
        ({"folders": ["svc"]}, "must be a table"),
        ({"publish": {"Go": "x"}}, "did you mean 'go'"),
        ({"publish": {"go": "/srv"}}, "must be a relative path"),
        ({"publish": {"go": True}}, "must name a folder"),
        ({"publish": {"java": "src/main/java/my-rules"}}, "no Java package"),
        ({"shard": "1/2"}, "would leave rules out"),
    ],
)
def test_a_bad_setting_is_named(tree, table, cause):
    tree.write("svc/x.rule", "")
    with pytest.raises(ProjectError, match=cause):
        load(**table).require_rules()


def test_shards_split_the_rules_evenly_and_stably(tree):
    def shards():
        found = [(n, load({"shard": f"{n}/4"}).graph.members("parse")) for n in (1, 2, 3, 4)]
        return sorted((task, n) for n, tasks in found for task in tasks)

    for index in range(200):
        tree.write(f"r{index}.rule", "")
    before = shards()
    assert [task for task, _ in before] == sorted(load().graph.members("parse"))
    assert min(Counter(n for _, n in before).values()) > 35
    tree.write("a.rule", "")
    assert shards()[1:] == before


def test_commands_follow_links_as_doit_does_and_leave_no_rule_out(tree):
    for path in ("rules/a", "common/b", "rules/.old/c", "rules/vendor/d"):
        tree.write(f"{path}.rule", "")
    tree.write(".gitignore", "vendor/\n")
    links = {"linked": "../common", "twice": "../common", "back": ".", "knot": "knot"}
    for name, target in links.items():
        (tree.root / "rules" / name).symlink_to(target)
    found = [str(path) for path in expand_files([Path("rules")])]
    assert paths(rules=["rules"]) == ["rules/a.rule", "rules/linked/b.rule"]
    assert found == ["rules/.old/c.rule", *paths(rules=["rules"]), "rules/vendor/d.rule"]
    assert expand_files([tree.root / "rules"]) == [tree.root / path for path in found]
    assert expand_files([Path("rules/linked/../common")]) == [Path("rules/linked/../common/b.rule")]
