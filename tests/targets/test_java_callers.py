"""Java's named form, exact helpers, Maven project and layout, as a service meets them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rulec.build import ProjectError
from rulec.check import read_rule
from rulec.core.tables import Verdicts
from rulec.lower import lower
from rulec.targets.java.words import CONVENTIONS
from rulec.targets.units import unit_of
from tests.targets import conversions
from tests.targets.callers import printed
from tests.targets.harness import (
    CASE_NAMES,
    case_text,
    checked,
    generate,
    generate_together,
    toolchain_or_skip,
    write_files,
)
from tests.targets.large_rules import long_table, prefixes
from tests.targets.publishing import published
from tests.targets.services import (
    SERVICE_PRINTS,
    error_with_fault,
    long_enum,
    three_rules,
)

pytestmark = pytest.mark.toolchain

JAVAC = ["javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-Xlint:all", "-Werror"]
DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
SERVICE = """import com.acme.pricing.*;
import com.acme.pricing.RulecTypes.*;
import java.time.*;
import java.util.List;

public class Shop {
    static void refused(Runnable call) {
        try {
            call.run();
        } catch (RuleInputError error) {
            System.out.println(error.getMessage());
        }
    }

    public static void main(String[] arguments) {
        var order = Choose.newCall().ordered(LocalDate.of(2026, 3, 1)).at(LocalTime.of(12, 30));
        var plan = order.decide();
        var parcel = Postage.newElement().weight(Gram.parse("2.5 kg"));
        var posting = Postage.newCall().way(plan.way()).parcels(List.of(parcel));
        EURc fee = posting.decide();
        var rebate = Rebate.newCall().way(plan.way()).fee(fee).off(Percent.parse("5%"));
        boolean isLate = plan.until().equals(RulecTypes.END_OF_DAY);
        System.out.println(plan.leaves() + " " + isLate + " " + rebate.decide());

        refused(() -> rebate.off(Percent.parse("5.1%")));
        refused(() -> rebate.off(Percent.parse("60%")));
        refused(() -> posting.parcels(List.of(parcel.weight(new Gram(0)))).decide());
        refused(() -> EURc.parse("4.90"));
        refused(() -> order.at(LocalTime.of(9, 0, 30)));
        refused(() -> order.ordered(null));
        refused(() -> ShippingEnums.Speed.from("slow"));

        List<Fired> trace = posting.decideTraced().trace();
        System.out.println(trace.get(0).row() + " " + posting.decide().plus(fee));
        System.out.println(Postage.RULE_VERSION + " " + Rebate.RULE_VERSION);
        System.out.println(rebate.record("").endsWith(Rebate.RULE_DIGEST + "\\"}}"));
    }
}
"""
PRINTS = [
    *SERVICE_PRINTS,
    "at must be a time from 00:00 to 23:59: 09:00:30",
    "ordered must be a date from 2020-01-01 to 2040-01-01",
    "not a value of speed: slow",
    *("2 15.00 EUR", "2 null", "true"),
]
MISTAKES = {
    'way(null).fee(Gram.parse("1 g"))': "Gram cannot be converted to EURc",
    "way(null).fee(490)": "int cannot be converted to EURc",
    "way(null).fee(null).off(20)": "int cannot be converted to Percent",
    "way(null).fee(null).decide()": "location: class NeedsOff",
    "way(null).fees(null)": "location: class NeedsFee",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maven")
    rules = three_rules(folder / "rules")
    return published(folder / "lib", "java", rules, name="com.acme:pricing", version="1.2.0")


def test_a_service_calls_three_published_rules_and_javac_refuses_its_mistakes(session, project):
    calls = "".join(f"Rebate.newCall().{call};\n" for call in MISTAKES)
    wrong = f"{SERVICE.partition('public')[0]}class Wrong {{ void calls() {{\n{calls}}} }}"
    javac = [*JAVAC, "-sourcepath", "src/main/java", "-d", "out"]
    with session.environment(toolchain_or_skip("java")) as place:
        write_files(
            place.folder, project | {"Shop.java": SERVICE.encode(), "Wrong.java": wrong.encode()}
        )
        assert (built := place.run([*javac, "Shop.java"])).ok, built.describe()
        assert place.run(["java", "-cp", "out", "Shop"]).stdout.decode().splitlines() == PRINTS
        complaints = place.run([*javac, "-Xdiags:verbose", "Wrong.java"]).stderr.decode()
    assert f"{len(MISTAKES)} errors" in complaints
    assert [text for text in MISTAKES.values() if text not in complaints] == []


def test_maven_builds_the_project_offline(project, tmp_path):
    plugins = DEBIAN_REPOSITORY / "org/apache/maven/plugins"
    if not shutil.which("mvn") or not (plugins / "maven-compiler-plugin").is_dir():
        pytest.skip("mvn, with Debian's packages of its plugins, is not installed")
    write_files(tmp_path, project | {"Shop.java": SERVICE.encode()})
    maven = ["mvn", "--offline", "--quiet", f"-Dmaven.repo.local={DEBIAN_REPOSITORY}", "package"]
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", "target/pricing-1.2.0.jar", "Shop.java"]
    for command in maven, java:
        variables = os.environ | {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.splitlines() == PRINTS


def test_a_projects_java_package_is_given_or_follows_from_its_name(tmp_path):
    rules, named = [checked(case_text("rates"))], {"name": "com.acme:2nd-tier", "version": "1.0.0"}
    with pytest.raises(ProjectError, match="2ndtier' is no Java package"):
        published(tmp_path, "java", rules, **named)
    files = published(tmp_path, "java", rules, **named, package="acme.tier")
    assert b"\npackage acme.tier;\n" in files["src/main/java/acme/tier/RulecTypes.java"]


def test_the_exact_helpers(session):
    result = checked(conversions.RULE)
    inputs = lower(result.rule, result.verdicts).inputs
    units = {port.name: CONVENTIONS.shared_name(unit_of(port.declared)) for port in inputs}

    def amount(name, method, *arguments):
        call = f"{method}({', '.join(arguments)})"
        if name == "discount":
            return f"Amounts.DISCOUNT_SCALE.{call}"
        return f"RulecTypes.{units[name]}.{call}.value()"

    def written(name, count, unit=None):
        if name == "discount":
            method = f"format({count}L)" if unit is None else f"toDecimal({count}L, {unit})"
            return f"Amounts.DISCOUNT_SCALE.{method}"
        return f"new RulecTypes.{units[name]}({count}L)" + f".toDecimal({unit})" * bool(unit)

    cases = [(amount(name, "parse", json.dumps(text)), n) for name, text, n in conversions.PARSED]
    cases += [(written(name, count), text) for name, count, text in conversions.FORMATTED]
    for name, number, unit, count in conversions.DECIMALS:
        decimal, unit = f'new java.math.BigDecimal("{number}")', json.dumps(unit)
        cases.append((amount(name, "fromDecimal", decimal, unit), count))
        cases += [(f"{written(name, count, unit)}.compareTo({decimal})", 0)] * (count is not None)
    cases += [(f'RulecTypes.Percent.parse("{text}")', out) for text, out in conversions.PERCENTS]
    cases += [
        (amount("price", "fromDecimal", "new java.math.BigDecimal(4.9)", '"EUR"'), None),
        (amount("price", "fromDecimal", 'new java.math.BigDecimal("1E999999999")', '"EUR"'), None),
        (amount("price", "parse", "null"), None),
        ('RulecTypes.Percent.parse("100%").toDecimal("%")', 100),
        ('RulecTypes.Percent.parse("7.5%").toDecimal("fraction")', "0.075"),
        (
            'RulecTypes.Percent.parse("5%").equals(RulecTypes.Percent.parse("0.050 fraction"))',
            "true",
        ),
    ]
    lines = "".join(
        f"try {{ out.println({code}); }} catch (RulecTypes.RuleInputError e) {{ out.println(); }}\n"
        for code, _ in cases
    )
    caller = (
        "class Caller { public static void main(String[] none) throws Exception {\n"
        f'var out = new java.io.PrintStream(System.out, true, "UTF-8");\n{lines}}} }}'
    )
    files = generate_together([result], "java") | {"Caller.java": caller.encode()}
    answers = printed(session, "java", files, [*JAVAC, "Caller.java"], ["java", "Caller"])
    assert answers == ["" if answer is None else str(answer) for _, answer in cases]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"(size, weight, null)", b"(size, 1, null)"),
        (b"Yen(out)", b"Yen(out + 1)"),
    ],
    ids=["plain", "named"],
)
def test_a_fault_in_one_form_fails_the_route(session, old, new):
    assert "disagreement" in error_with_fault(session, "java", "BoxFee.java", old, new)


def test_google_java_format_changes_nothing(tmp_path):
    if not (formatter := shutil.which("google-java-format")):
        pytest.skip("google-java-format is not installed")
    results = [checked(case_text(name)) for name in CASE_NAMES[::2]]
    files = published(tmp_path, "java", results, package="com.acme")
    for text, *_ in long_table(300), prefixes(2000), long_enum(2501):
        rule = read_rule(text.encode(), None).rule
        files |= {k: v for k, v in generate(rule, Verdicts(), "java").items() if k not in files}
    files = {name: code for name, code in files.items() if "Runner" not in name}
    write_files(tmp_path, files | {"Careless.java": b"class  Careless {}\n"})
    prefix = Path(formatter).parent.parent  # conda-forge's script expects its environment
    variables = {"CONDA_PREFIX": str(prefix), "JAVA_HOME": str(prefix / "lib/jvm")}
    command = [formatter, "--dry-run", "Careless.java", *files]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True)
    assert done.stdout.decode().split() == ["Careless.java"], done.stderr
