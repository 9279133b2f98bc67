"""Python's named form, exact helpers, packages and layout, as a service meets them."""

import ast
import json
import os
import subprocess
import sys
from datetime import UTC, date, datetime, time
from decimal import Decimal, localcontext
from pathlib import Path

import pytest

from rulec.check import check_file
from rulec.lower import lower
from rulec.run import ROUTES
from rulec.targets.python import formatting
from rulec.targets.python.spelling import PythonSpelling
from rulec.vectors import build_suite
from tests.targets import conversions
from tests.targets.harness import (
    CASE_NAMES,
    COMPOSED,
    case_text,
    checked,
    checked_composed,
    generate,
    generate_together,
    imported,
    prepare,
    run_files,
    write_files,
)
from tests.targets.large_rules import long_table, prefixes, price_grid
from tests.targets.publishing import published
from tests.targets.test_python import mypy

VISIT = """rule visit v2
inputs
  day   : date   range >=2020-01-01 <=2040-01-01
  start : time?
  off   : rate[step 0.25%]  range >=0% <=50%
elements stops
  seen : date  range >=2020-01-01 <=2040-01-01
outputs
  again : date
  ends  : time
  twice : rate[step 0.5%]  round down(0.5%)
table lateness
| seen         | -> late : bool |
| <=2030-01-01 | false          |
| >2030-01-01  | true           |
count lates over stops where late range >=0 <=9
define again : date = day
define twice : rate = off * 2
table closing
| start   | lates | -> ends |
| none    | -     | 24:00   |
| <12:00  | -     | 12:30   |
| >=12:00 | 0     | 18:00   |
| >=12:00 | >0    | 19:00   |
"""


def loaded(text, folder):
    result = checked(text)
    write_files(folder, generate(result.rule, result.verdicts, "python"))
    return imported(folder / f"{result.rule.origin.alias}.py")


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    return loaded(VISIT, tmp_path_factory.mktemp("visit"))


@pytest.fixture(scope="module")
def amounts(tmp_path_factory):
    return loaded(conversions.RULE, tmp_path_factory.mktemp("amounts"))


def scale(rule, name):
    return rule.DISCOUNT_SCALE if name == "discount" else rule.amounts.__annotations__[name]


def attempt(rule, function, *arguments):
    try:
        return function(*arguments)
    except rule.RuleInputError:
        return None


def test_text_and_decimals_convert_exactly_whatever_the_context(amounts):
    with localcontext(prec=2):
        for name, text, count in conversions.PARSED:
            assert attempt(amounts, scale(amounts, name).parse, text) == count, text
        for name, count, text in conversions.FORMATTED:
            assert scale(amounts, name).format(count) == text
        for name, digits, unit, count in conversions.DECIMALS:
            helpers, number = scale(amounts, name), Decimal(digits)
            assert attempt(amounts, helpers.from_decimal, number, unit) == count, digits
            assert count is None or helpers.to_decimal(count, unit) == number
        for text, printed in conversions.PERCENTS:
            assert str(attempt(amounts, amounts.Percent, text)) == str(printed)


@pytest.mark.parametrize("value", [4.5, True, "4.50", Decimal("NaN"), Decimal("1E+999999999")])
def test_what_is_no_exact_number_is_refused(amounts, value):
    assert attempt(amounts, amounts.EURc.from_decimal, value, "EUR") is None
    assert attempt(amounts, amounts.EURc.to_decimal, value, "EUR") is None
    assert attempt(amounts, amounts.Percent.from_decimal, value, "%") is None


def a_visit(rule):
    stops = [rule.NamedElement(seen=date(2031, 1, 1))]
    return {"day": date(2024, 2, 29), "start": time(13), "off": rule.Percent("5%"), "stops": stops}


def test_native_values_go_in_and_come_out(visit):
    call = a_visit(visit)
    out, trace = visit.visit_named_traced(**call)
    assert out == (date(2024, 2, 29), time(19), visit.Percent("10.0 %"))
    assert visit.visit_named(**call | {"start": None}).ends == visit.END_OF_DAY
    record = json.loads(visit.visit_named_record(**call, out=out, trace=trace))
    assert record["observed"] == {"again": "2024-02-29", "ends": "19:00", "twice": 20}
    assert record["rule"] == {"name": "visit", "version": "2", "digest": visit.RULE_DIGEST}
    with pytest.raises(TypeError):
        visit.visit_named(*call.values())


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("day", datetime(2024, 2, 29, 23, 30), "day must be a date"),
        ("day", 19_782, "day must be a date"),
        ("day", date(2019, 1, 1), r"to 2040-01-01: datetime.date\(2019"),
        ("start", time(13, 0, 1), "start must be a time"),
        ("start", time(13, tzinfo=UTC), "start must be a time"),
        ("off", 20, "off must be a Percent from 0% to 50%, in steps of 0.25%"),
        ("off", "5.1%", r"in steps of 0.25%: Percent\('5.1%'\)"),
        ("off", "51%", "from 0% to 50%"),
        ("stops", [(date(2031, 1, 1),)], "stops must be a list"),
    ],
)
def test_the_named_form_refuses_what_it_would_have_to_guess(visit, name, value, said):
    value = visit.Percent(value) if isinstance(value, str) else value
    with pytest.raises(visit.RuleError, match=said):
        visit.visit_named(**a_visit(visit) | {name: value})


@pytest.mark.process
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("visit.py", '"%": (25, 2)', '"%": (25, 1)'),
        ("visit.py", "ends=_types.to_time(out.ends)", "ends=time(0)"),
        ("rulec_types.py", "_EPOCH + timedelta(days)", "_EPOCH + timedelta(days + 1)"),
        ("visit.py", "off > 200:", "off > 201:"),
        ("visit.py", "= 750", "= 751"),
    ],
)
def test_the_runner_catches_a_fault_outside_the_traced_function(session, file, old, new):
    result = checked(VISIT)
    files = generate(result.rule, result.verdicts, "python")
    assert old.encode() in files[file]
    files[file] = files[file].replace(old.encode(), new.encode(), 1)
    cases = prepare(result.rule, result.verdicts, build_suite(result.rule, result.verdicts))
    assert not run_files(session, ROUTES["python"], cases, files).ok


def test_no_enum_or_row_is_too_large(tmp_path):
    values, names = [f"v{n}" for n in range(10_000)], [f"n{n}" for n in range(300)]
    inputs = "".join(f"  {name} : bool\n" for name in names)
    outputs = "".join(f"  is_{name} : bool\n" for name in names)
    defines = "".join(f"define is_{name} : bool = {name} and kind = v9999\n" for name in names)
    enum = f"enum sort = {' | '.join(values)}"
    text = f"rule wide\n{enum}\ninputs\n  kind : sort\n{inputs}outputs\n{outputs}{defines}"
    rule = loaded(text, tmp_path)
    out = rule.wide_named(kind=rule.Sort.V9999, **{name: name == "n299" for name in names})
    assert out.is_n299 and sum(out) == 1


def test_two_folders_of_rules_live_in_one_program(visit, amounts):
    assert visit.RuleError is not amounts.RuleError and amounts.EURc(3) == 3


SIZES = "enums sizes\nenum size = small | large\n"
PRICED = """rule {name} v1
import enum size from "sizes.rule"
inputs
  box : size
  net : money[EURc]  range >=0EUR <=900EUR
  off : rate[step {step}]  range >=0% <=50%
outputs
  due : money[EURc]  round down(1EURc)
table extras
| box   | -> extra : money[EURc] |
| small | 1EUR |
| large | 2EUR |
result due = net - net * off + extra
"""
WEIGHED = """rule sorting v1
import enum size from "sizes.rule"
inputs
  weight : mass[g]  range >=1g <=20kg
outputs
  box : size
table sizing
| weight | -> box |
| <=2kg  | small  |
| >2kg   | large  |
"""
SERVICE = """\
from {0}.pack import pack_named
from {0}.post import post_named
from {0}.rulec_types import EURc, Gram, Percent, RuleError
from {0}.sorting import sorting


def charge(weight: str, net: str) -> str:
    try:
        box, off = sorting(Gram.parse(weight)), Percent("5%")
        packed = pack_named(box=box, net=EURc.parse(net), off=off)
        return EURc.format(post_named(box=box, net=packed, off=off))
    except RuleError as error:
        return error.what


print(charge("2.5 kg", "40 EUR"), charge("21 kg", "40 EUR"), charge("1 g", "40"), sep="|")
"""
CHARGED = (
    "40.00 EUR|weight must be an integer from 1 to 20000"
    "|the value must be an exact multiple of 0.01 EUR, with its unit\n"
)
MISTAKES = """\
sorting(EURc(5))
EURc.format(Gram(5))
post_named(box=sorting(Gram(5)), net=EURc(5), off=20)
"""


@pytest.fixture
def three_rules(tmp_path):
    texts = {"sizes": SIZES, "sorting": WEIGHED}
    for name, step in ("pack", "0.25%"), ("post", "1%"):
        texts[name] = PRICED.format(name=name, step=step)
    write_files(tmp_path, {f"{name}.rule": text.encode() for name, text in texts.items()})
    return [check_file(tmp_path / f"{name}.rule") for name in ("sorting", "pack", "post")]


def python(*arguments, cwd, **variables):
    command, variables = [sys.executable, *arguments], os.environ | variables
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.process
def test_a_service_calls_three_published_rules_with_no_glue(three_rules, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    service = SERVICE.format("app.rules")
    write_files(tmp_path, {"app/__init__.py": b"", "main.py": service.encode()})
    published(tmp_path / "app/rules", "python", three_rules)
    assert python("-S", "main.py", cwd=tmp_path) == CHARGED
    (tmp_path / "main.py").write_text(service + MISTAKES)
    *faults, _ = mypy(tmp_path, "main.py", "app").splitlines()
    first = service.count("\n") + 1
    assert [it.split(": ")[0] for it in faults] == [f"main.py:{first + n}" for n in range(3)]


@pytest.mark.process
def test_pip_builds_and_installs_the_package_offline(three_rules, tmp_path):
    published(tmp_path / "lib", "python", three_rules, name="Acme-Pricing", version="1.2.0")
    python("-m", "ruff", "format", "--isolated", "--check", "lib", cwd=tmp_path)
    offline = "--no-index", "--no-build-isolation", "--disable-pip-version-check"
    python("-m", "pip", "install", *offline, "--target", "site", "./lib", cwd=tmp_path)
    assert (tmp_path / "site/acme_pricing/py.typed").is_file()
    assert (tmp_path / "site/acme_pricing-1.2.0.dist-info").is_dir()
    service = SERVICE.format("acme_pricing")
    assert python("-Sc", service, cwd=tmp_path, PYTHONPATH="site") == CHARGED


@pytest.fixture(scope="module")
def spread():
    corpus = sorted((Path(__file__).parents[2] / "rules").glob("*/*.rule"))[::12]
    messages = (Path(__file__).parent / "messages").glob("*.rule")
    texts = [VISIT, *map(case_text, CASE_NAMES), long_table(150)[0], price_grid(28)[0]]
    texts.append(prefixes(100)[0])
    files = (result for result in map(check_file, [*corpus, *messages]) if result.rule)
    return [*map(checked, texts), *map(checked_composed, COMPOSED), *files]


@pytest.mark.process
def test_ruff_format_changes_nothing(spread, tmp_path):
    write_files(tmp_path, generate_together(spread, "python"))
    extras = "--exclude", "*_runner.py,*_mcp.py"
    python("-m", "ruff", "format", "--isolated", "--diff", *extras, cwd=tmp_path)


def test_breaking_lines_changes_no_meaning(spread, monkeypatch):
    monkeypatch.setattr(formatting, "WIDTH", 40)
    for result in spread[::2]:
        code = PythonSpelling(lower(result.rule, result.verdicts)).page("module.py").decode()
        broken = formatting.formatted(code)
        assert broken != code and ast.dump(ast.parse(broken)) == ast.dump(ast.parse(code))
