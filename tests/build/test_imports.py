"""Shared enums and applied rules in builds, the cache and publishing."""

import json
import shutil
import subprocess
import sys

import pytest

from rulec.build.settings import MANIFEST
from rulec.build.shared_files import is_shared, is_shared_file
from rulec.front.syntax import parse
from tests.build.projects import FINE_CLOCK, Project, ids, rule
from tests.build.test_publishing import TYPES, refused, tree
from tests.build.test_watch import save, watching

SIZES = "# Parcel sizes.\nenums sizes v1\nenum size = small | large\n"
ON_SIZE = """\
rule {name} v1
import enum size from "{path}"
inputs
  size : size
outputs
  fee : number  round down(1)
table fees
| size  | -> fee |
| small | 1      |
| large | 2      |
"""
CALLER = """\
rule {name} v1
inputs
  n : number  range >=0 <=9
outputs
  total : number  round down(1)
apply inner = "{path}" latest
  {binding}
result total = {result} + n
"""
UNDECIDED = """\
rule hard v1
inputs
  n : number range >=0 <=9
  x : number range >=1 <=1_000_000
  y : number range >=1 <=1_000_000
outputs
  gap : number round down(1)
result gap = x * x - 2 * y * y
claim gap != 0
"""
MODULE = "app/sizes_enums.py"
READERS = {"box", "sub/crate", "quote"}


@pytest.fixture
def shop(tmp_path):
    """`quote` applies a file outside the rules' folder, which applies `box`."""
    project = Project(tmp_path / "shop").set_up(door=rule("door"), **{"lib/sizes": SIZES})
    project.configure(targets=["python"], **{"publish.python": "app"})
    project.append("dodo.py", FINE_CLOCK)
    project.write("rules/box.rule", ON_SIZE.format(name="box", path="lib/sizes.rule"))
    project.write("rules/sub/crate.rule", ON_SIZE.format(name="crate", path="../lib/sizes.rule"))
    middle = CALLER.format(
        name="middle", path="../rules/box.rule", binding="size = small", result="fee"
    )
    project.write("common/middle.rule", middle.replace("total", "sub_total"))
    quote = CALLER.format(
        name="quote", path="../common/middle.rule", binding="n = n", result="sub_total"
    )
    project.write("rules/quote.rule", quote)
    return project


@pytest.mark.parametrize(
    "text",
    [
        SIZES,
        "\ufeffenums a\r\nenum b = c\r\n",
        "\n\u3000\n" + "# a long comment\n" * 99 + "\tenums a",
        " " * 509 + "enums a",
        "# enums\nrule enums",
        "enumsx a",
        "",
    ],
    ids=range(7),
)
def test_a_shared_file_is_known_as_the_parser_knows_it(text, tmp_path):
    (tmp_path / "a.rule").write_bytes(data := text.encode())
    expected = parse(data).partial.is_shared
    assert is_shared(data) == is_shared_file(str(tmp_path / "a.rule")) == expected


@pytest.mark.process
def test_an_edit_makes_exactly_its_readers_stale_here_and_in_the_cache(shop):
    first = shop.run("cache=cache")
    assert [name for name in first["ran"] if "sizes" in name] == ["prove:lib/sizes"]
    assert shop.run()["ran"] == shop.run()["ran"] == []
    shop.append("common/middle.rule", "# a comment\n")
    assert ids(shop.run("cache=cache")["ran"]) == {"quote"}

    shop.append("rules/lib/sizes.rule", "# a comment\n")
    shutil.rmtree(shop.build)
    assert ids(shop.run("prove", "cache=cache")["ran"]) == {*READERS, "lib/sizes"}

    shop.edit("rules/lib/sizes.rule", "large", "large | huge")
    report = shop.run("prove", "cache=cache", status=1)
    assert ids(report["failed"]) == READERS
    assert {"prove:box", "prove:sub/crate"} <= {*report["failed"]}
    assert report["output"].count("[E101]") == 2


@pytest.mark.process
def test_the_watcher_sees_a_file_outside_the_rules_go_and_come_back(shop):
    middle, away = shop.root / "common/middle.rule", shop.root / "common/away.rule"
    with watching(shop, "prove") as next_run:
        next_run()
        middle.rename(away)
        next_run()
        assert shop.report()["failed"] == ["parse:quote"]
        away.rename(middle)
        next_run()
        assert shop.report()["ran"] == ["parse:quote", "prove:quote"]
        save(shop, "rules/lib/sizes.rule", "Parcel", "Box")
        next_run()
        assert ids(shop.report()["ran"]) == {*READERS, "lib/sizes"}


@pytest.mark.process
def test_info_shows_reads_and_readers_before_any_build(shop):
    reads = " - common/middle.rule\n - rules/box.rule\n - rules/lib/sizes.rule\n"
    assert f"reads      :\n{reads}" in shop.doit("info", "rule:quote", status=1)
    readers = " - rules/box.rule\n - rules/quote.rule\n - rules/sub/crate.rule\n"
    assert f"read by    :\n{readers}" in shop.doit("info", "prove:lib/sizes", status=1)
    assert shop.doit("info", "common/middle.rule").endswith("read by    :\n - rules/quote.rule\n")


@pytest.mark.process
def test_a_cycle_is_one_error_in_each_of_its_rules(tmp_path):
    def caller(name, other):
        return CALLER.format(name=name, path=f"{other}.rule", binding="n = n", result="0")

    project = Project(tmp_path).set_up(a=caller("a", "b"), b=caller("b", "a"))
    report = project.run(status=1)
    assert [it["code"] for it in report["findings"]] == ["E044", "E044"]
    assert "rules/b.rule" in project.doit("info", "rule:a", status=1)


@pytest.mark.process
def test_a_rule_that_becomes_a_shared_file_loses_its_outputs(built):
    built.write("rules/door.rule", SIZES)
    assert built.run()["ran"] == ["prove:door"]
    left = {path.name for path in (built.build / "door").iterdir()}
    assert left == {".rulec-outputs", "findings.jsonl"}
    built.append("rules/door.rule", "inputs\n")
    assert built.run(status=1)["failed"] == ["prove:door"]


@pytest.mark.process
def test_a_shared_module_is_published_once_and_kept_while_a_rule_needs_it(shop):
    shop.run("publish")
    one_type = "import box, crate; assert box.Size is crate.Size"
    subprocess.run([sys.executable, "-Bc", one_type], cwd=shop.root / "app", check=True)
    entry = json.loads(tree(shop)[MANIFEST])["rules"]["rules/box.rule"]
    assert entry["shared"] == [TYPES, MODULE]

    shop.edit("rules/lib/sizes.rule", "small |", 'small "Small" |')
    assert "publish them in one run" in refused(shop, "publish", "rules=rules/sub")
    shop.write("rules/lib/sizes.rule", SIZES)

    shop.write("rules/sub/sizes.rule", SIZES.replace("small | large", "large | small"))
    shop.edit("rules/sub/crate.rule", "../lib/", "")
    assert "import different files of `enums`" in refused(shop, "publish-check")

    (shop.root / "rules/sub/crate.rule").unlink()
    shop.run("publish")
    assert MODULE in tree(shop)
    for name in ("box", "quote"):
        (shop.root / f"rules/{name}.rule").unlink()
    shop.run("publish")
    assert set(tree(shop)) == {"app/door_code.py", TYPES, MANIFEST}


@pytest.mark.process
def test_an_undecided_claim_of_an_applied_rule_stops_publishing(tmp_path):
    binding = "n = n\n  x = 3\n  y = 2"
    caller = CALLER.format(name="user", path="../hard.rule", binding=binding, result="gap")
    project = Project(tmp_path).set_up(user=caller)
    project.configure(targets=["python"], budget=20_000, **{"publish.python": "app"})
    project.write("hard.rule", UNDECIDED)
    assert "rules/user.rule: undecided: W210" in refused(project, "publish-check")


@pytest.mark.process
def test_gen_writes_a_shared_module_once_and_prunes_it_with_its_last_importer(shop):
    def rulec(*arguments, status=0):
        command = [sys.executable, "-m", "rulec", *arguments]
        done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True)
        assert done.returncode == status, done
        return done.stdout + done.stderr

    def gen(*files, status=0):
        return rulec("gen", *files, "--target", "python", "--extra", "runner", status=status)

    summary = rulec("check", "rules")
    assert "proved (4 of 4)" in summary and "shared enums without errors: 1 of 1" in summary
    module = shop.root / "generated/python/sizes_enums.py"
    assert gen("rules/box.rule", "rules/lib", "rules/sub").count("sizes_enums.py") == 1

    shop.write("rules/sub/sizes.rule", SIZES.replace("small | large", "large | small"))
    shop.edit("rules/sub/crate.rule", "../lib/", "")
    assert "the module of `enums sizes`" in gen("rules/box.rule", "rules/sub", status=2)
    assert "also generate box" in gen("rules/sub")

    own = ON_SIZE.replace('import enum size from "{path}"', "enum size = small | large")
    for path, name, is_needed in ("box", "box", True), ("sub/crate", "crate", False):
        shop.write(f"rules/{path}.rule", own.format(name=name))
        gen(f"rules/{path}.rule")
        assert module.exists() == is_needed
