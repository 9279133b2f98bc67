"""`rulec check` on a rule with a long OpenAPI document, and on one with a proto contract."""

from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import ROOT, Result, repeated, rulec, run_once

_LINES = 5_000
_RULE = """\
rule ordered v1
shape order = jsonschema "api.yaml" "#/components/schemas/Part0"
inputs
  near : number range >=0 <=99 from order.count0
  far : number range >=0 <=99 from order.next.next.count3
outputs
  many : bool
derive total : number = near + far range >=0 <=198
define many : bool = total > 50
"""


def run(folder: Path) -> Iterator[Result]:
    lines = ["openapi: 3.1.0", "components:", "  schemas:"]
    while len(lines) < _LINES:
        lines += _schema(len(lines) // _SCHEMA_LINES)
    (folder / "api.yaml").write_text("\n".join(lines))
    (folder / "ordered.rule").write_text(_RULE)
    check = rulec("check", folder / "ordered.rule", "--format", "json")
    timed = repeated(lambda: run_once(check, expect=lambda findings: not findings))
    yield Result(f"`rulec check` with {_LINES:,} lines of OpenAPI", timed.seconds, goal=2)
    proto = rulec("check", ROOT / "rules/billing/partial_refund.rule")
    yield Result(
        "`rulec check` with a proto contract and CEL", repeated(lambda: run_once(proto)).seconds
    )


def _schema(number: int) -> list[str]:
    """Ten bounded fields, and a reference to the next schema."""
    lines = [f"    Part{number}:", "      type: object", "      required: [next, count0, count3]"]
    lines += [
        "      properties:",
        f"        next: {{$ref: '#/components/schemas/Part{number + 1}'}}",
    ]
    for field in range(10):
        keywords = "type: integer", "minimum: 0", "maximum: 99", f"description: Count {field}"
        lines += [f"        count{field}:", *(f"          {keyword}" for keyword in keywords)]
    return lines


_SCHEMA_LINES = len(_schema(0))
