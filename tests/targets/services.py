"""For the tests of Go's and Java's named forms: rules that a service calls, and wide ones."""

import json

from rulec.check import check_file, read_rule
from rulec.core.tables import Verdicts
from rulec.evaluate.runner import answer_lines
from rulec.run import ROUTES, running
from rulec.vectors import build_suite
from tests.targets.callers import BOX_FEE
from tests.targets.harness import (
    checked,
    generate,
    prepare,
    run_files,
    toolchain_or_skip,
    write_files,
)

_SHIPPING = "enums shipping\nenum speed = normal | express\n"
_IMPORT = 'import enum speed from "shipping.rule"'
_RULES = {
    "choose": f"""rule choose v1
{_IMPORT}
inputs
  ordered : date  range >=2020-01-01 <=2040-01-01
  at      : time
outputs
  way    : speed
  leaves : date
  until  : time
define leaves : date = ordered
table cutoff
| at      | -> way  | until |
| <12:00  | express | 18:00 |
| >=12:00 | normal  | 24:00 |
""",
    "postage": f"""rule postage v2
{_IMPORT}
inputs
  way : speed
elements parcels
  weight : mass[g]  range >=1g <=20kg
outputs
  fee : money[EURc]  round up(1EURc)
sum load over parcels of weight range >=0g <=40kg
table tariff
| way     | load  | -> fee   |
| normal  | <=2kg | 4.90EUR  |
| normal  | >2kg  | 7.50EUR  |
| express | -     | 12.00EUR |
""",
    "rebate": f"""rule rebate
{_IMPORT}
inputs
  way : speed
  fee : money[EURc]       range >=0EUR <=100EUR
  off : rate[step 0.25%]  range >=0% <=50%
outputs
  due : money[EURc]  round down(1EURc)
define due : money[EURc] = if way = express then fee else fee - fee * off
""",
}

SERVICE_PRINTS = [
    "2026-03-01 true 7.12 EUR",
    "off must be a Percent from 0% to 50%, in steps of 0.25%: 5.1%",
    "off must be a Percent from 0% to 50%, in steps of 0.25%: 60%",
    "parcels.weight must be an integer from 1 to 20000: 0",
    "the value must be an exact multiple of 0.01 EUR, with its unit: 4.90",
]
"""What each language's service starts with. The answers are model-labelled."""


def three_rules(folder):
    """They share an enum, and one's answer is the next one's input."""
    folder.mkdir()
    for name, text in (_RULES | {"shipping": _SHIPPING}).items():
        (folder / f"{name}.rule").write_text(text)
    results = [check_file(folder / f"{name}.rule") for name in _RULES]
    assert all(result.ok for result in results), [result.findings for result in results]
    return results


def wide_rule(count):
    """It has so many inputs, fields and outputs. Gives its text and some calls."""
    kinds = [
        ("money[EURc]? range >=0EURc <=9000000000EURc", "money[EURc]? round down(1EURc)", 7),
        ("date range >=2020-01-01 <=2040-01-01", "date", "2030-02-03"),
        ("rate[step 0.5%] range >=0% <=50%", "rate[step 0.5%] round down(0.5%)", 9),
        ("number range >=0 <=9", "number round down(1)", 3),
        ("time", "time", "07:05"),
    ]
    ports = [kinds[at % len(kinds)] for at in range(count)]
    lines = ["rule wide", "inputs", *(f"  in{at} : {it[0]}" for at, it in enumerate(ports))]
    lines += ["elements items", *(f"  field{at} : {it[0]}" for at, it in enumerate(ports))]
    lines += ["outputs", *(f"  out{at} : {it[1]}" for at, it in enumerate(ports))]
    lines.append("sum total over items of field3 range >=0 <=99")
    for at in range(count):
        value = "total" if at == 3 else "7" if at == 8 else f"in{at}"
        lines += [f"table t{at}", f"| total | -> out{at} |", f"| - | {value} |"]
    item = {f"field{at}": it[2] for at, it in enumerate(ports)}
    given = {f"in{at}": it[2] for at, it in enumerate(ports)}
    return "\n".join(lines), [given | {"items": [item] * length} for length in (1, 2)]


def long_enum(count):
    """Its values are read, looked up, compared and given, and some have display names."""
    values = " < ".join(f"v{at}" + f' "Value {at}"' * (at % 1000 == 0) for at in range(count))
    text = f"""rule coded
enum code = {values}
inputs
  given : code
outputs
  later : code
table steps
policy first
| given | -> later |
| v0 | v{count - 1} |
| {", ".join(f"v{at}" for at in range(1, count, 7))} | v{count // 2} |
| - | given |
"""
    return text, [{"given": f"v{at}"} for at in (0, 1, 2, count - 1, count)]


def assert_answers(session, target, text, calls):
    """As the evaluator does. The rule is not proved, which would be most of the time."""
    read, route = read_rule(text.encode(), None), ROUTES[target]
    assert read.rule, read.findings[:3]
    alias, lines = read.rule.origin.alias, [json.dumps({"in": call}).encode() for call in calls]
    with session.environment(toolchain_or_skip(target)) as place:
        write_files(place.folder, generate(read.rule, Verdicts(), target))
        for command in running.build(route, alias, place):
            assert command.ok, command.describe()
        done = running.answer(route, alias, place, b"\n".join(lines))
    expected = list(answer_lines(read.rule, Verdicts(), lines))
    assert done.stdout.decode().splitlines() == expected and '"observed"' in expected[0]


def error_with_fault(session, target, path, old, new):
    """What the route says of BOX_FEE after an edit to its code."""
    result = checked(BOX_FEE)
    files = generate(result.rule, result.verdicts, target)
    assert files[path].count(old) == 1
    files[path] = files[path].replace(old, new)
    prepared = prepare(result.rule, result.verdicts, build_suite(result.rule, result.verdicts))
    return run_files(session, ROUTES[target], prepared, files).error
