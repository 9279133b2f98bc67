"""A folder's types module follows its rules, under `gen` and `publish`; and packages."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rulec.build import ProjectError, settings
from rulec.cli.shared_code import taking_turns
from rulec.core.types import Type
from rulec.descriptors import DESCRIPTORS
from rulec.targets import TARGETS, Declined
from rulec.targets.python.words import CONVENTIONS
from tests.build.projects import Project
from tests.build.test_publishing import refused, tree
from tests.cli.conftest import rulec
from tests.targets.harness import checked, generate, imported
from tests.test_manual import block

__all__ = ["rulec"]

_SHOWN = block("docs/monorepo.md", "toml", 2).strip()
PACKAGE = _SHOWN.removeprefix("publish.python = ").replace("libs/pricing", "app")


def measuring(name, type_, unit, declared=""):
    return (
        f"rule {name} v1\n{declared}\ninputs\n  n : {type_}  range >=0{unit} <=9{unit}\n"
        f"outputs\n  any : bool\ndefine any : bool = n > 0{unit}\n"
    )


RULES = {
    "heavy": measuring("heavy", "mass[g]", "g"),
    "dear": measuring("dear", "money[EUR]", "EUR"),
    "far": measuring("far", "length[km]", "km"),
}


def units(path):
    return re.findall(r"(\w+) = _unit", Path(path).read_text())


def test_gen_keeps_the_units_of_the_rules_that_it_leaves_alone(rulec):
    def gen(*arguments):
        return rulec("gen", *arguments, "--target", "python", "--extra", "runner")

    module = "generated/python/rulec_types.py"
    for name in ("heavy", "dear"):
        Path(f"{name}.rule").write_text(RULES[name])
        gen(f"{name}.rule")
    assert units(module) == ["EUR", "Gram"]
    assert gen("heavy.rule", "--check").status == gen(".", "--check").status == 0
    Path("dear.rule").write_text(measuring("dear", "money[USD]", "USD"))
    assert f"stale: {module}" in gen("dear.rule", "--check").out
    gen("dear.rule")
    assert units(module) == ["Gram", "USD"]
    Path(module).write_text("# mine\n")
    assert gen("dear.rule").status == 2 and Path(module).read_text() == "# mine\n"


@pytest.mark.process
def test_two_runs_of_gen_take_turns(rulec):
    for name in ("heavy", "dear"):
        Path(f"{name}.rule").write_text(RULES[name])
    flags = "--target", "python", "--extra", "runner"
    rulec("gen", "heavy.rule", *flags, "--out", "first")
    with taking_turns(Path("generated")):
        second = subprocess.Popen([sys.executable, "-m", "rulec", "gen", "dear.rule", *flags])
        with pytest.raises(subprocess.TimeoutExpired):
            second.wait(2)
        Path("first").rename("generated")
    assert second.wait() == 0 and units("generated/python/rulec_types.py") == ["EUR", "Gram"]


def test_units_that_would_have_one_name_keep_types_of_their_own(rulec):
    odd = {"gram": "Gram", "m²": "Mu00b2", "fired": "Fired_", "percent": "Percent"}
    Path("heavy.rule").write_text(RULES["heavy"])
    Path("slow.rule").write_text(measuring("slow", "duration[h, step 1min]", "h"))
    for n, unit in enumerate(odd):
        Path(f"r{n}.rule").write_text(measuring(f"r{n}", f"quantity[{unit}]", unit, f"unit {unit}"))
    assert rulec("gen", ".", "--target", "python", "--extra", "runner").status == 0
    folder = Path("generated/python").absolute()
    for n, (unit, name) in enumerate(odd.items()):
        assert getattr(imported(folder / f"r{n}.py"), name).parse(f"3 {unit}") == 3
    assert imported(folder / "heavy.py").Gram.parse("3 kg") == 3000
    assert imported(folder / "slow.py").HourStep1Over60.parse("90 min") == 90


def test_no_two_units_share_a_name():
    parts = ["g", "gram", "Gram", "box", "day", "d", "box_day", "boxDay", "per", "kg"]
    parts += ["個", "箱", "個箱", "rate", "number", "step"]
    names = [*parts, *(f"{a}{op}{b}" for a in parts for b in parts if a != b for op in "*/")]
    assert len({CONVENTIONS.shared_name(Type("quantity", it)) for it in names}) == len(names)


@pytest.mark.parametrize("alias", ["rulec_types", "RulecTypes"])
def test_a_rule_cannot_take_the_types_modules_place(alias):
    result = checked(measuring(alias, "mass[g]", "g"))
    for target in TARGETS:
        has_one = "types" in "".join(DESCRIPTORS[target].types_module).lower()
        assert isinstance(generate(result.rule, result.verdicts, target), Declined) == has_one


@pytest.mark.process
def test_a_package_follows_its_rules_through_narrowed_runs(tmp_path):
    project = Project(tmp_path).set_up()
    for name, text in RULES.items():
        project.write(f"rules/{name}/{name}.rule", text)
    project.configure(targets=["python"])
    project.append("pyproject.toml", f"publish.python = {PACKAGE}\n")
    module = tmp_path / "app/src/acme_pricing/rulec_types.py"

    project.write("app/pyproject.toml", "[project]\n")
    assert "rulec did not write app/pyproject.toml" in refused(project, "publish")
    (tmp_path / "app/pyproject.toml").unlink()
    project.run("publish")
    assert units(module) == ["EUR", "Gram", "Kilometer"]
    project.run("publish-check", "shard=1/2")

    project.write(
        "rules/dear/dear.rule", measuring("dear", "money[USD]", "USD").replace("v1", "v2")
    )
    project.run("publish", "rules=rules/dear")
    assert units(module) == ["Gram", "Kilometer", "USD"]

    project.write("rules/none/none.rule", measuring("unpublished", "mass[t]", "t"))
    project.append("pyproject.toml", 'folders."rules/none".publish = {}\n')
    (tmp_path / "rules/far/far.rule").unlink()
    project.run("publish", "rules=rules/none")
    assert units(module) == ["Gram", "USD"]
    project.run("publish-check")

    other = PACKAGE.replace('"app"', '"../../app"').replace("1.2.0", "1.3.0")
    project.append("pyproject.toml", f'folders."rules/dear".publish.python = {other}\n')
    assert "give app different settings" in refused(project, "publish")

    project.configure(targets=["python"])
    project.run("publish")
    assert json.loads(tree(project).pop(settings.MANIFEST))["rules"] == {}
    assert not (tmp_path / "app").exists()


@pytest.mark.parametrize(
    ("route", "given", "said"),
    [
        ("python", {"name": "a"}, 'needs a version such as "1.2.0"'),
        ("python", {"version": "1.0.0"}, 'needs a name such as "acme-pricing"'),
        ("python", {"name": "a", "version": 1.2}, "not 1.2"),
        ("python", {"name": '../a"', "version": "1.0.0"}, "needs a name"),
        ("python", {"package": "a"}, "has no setting 'package'"),
        ("sql", {"name": "a", "version": "1.0.0"}, "sql has no packages"),
    ],
)
def test_a_packages_settings_are_checked(route, given, said):
    with pytest.raises(ProjectError, match=said):
        settings.load({"publish": {route: {"to": "app", **given}}}, {})
