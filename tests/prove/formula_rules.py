"""Short ways to write the small rules that the tests of formulas check."""

from rulec.certificate import certify
from tests.recheck.support import run_on_bytes
from tests.report.support import check_text


def rule(inputs, *body, output="fee : number round down(1)"):
    lines = ["rule demo", "inputs", *(f"  {each}" for each in inputs), "outputs", f"  {output}"]
    return "\n".join([*lines, *body, ""])


def number(name, low, high):
    return f"{name} : number range >={low} <={high}"


def date(name, low="1900-01-01", high="2100-12-31"):
    return f"{name} : date range >={low} <={high}"


def table(columns, *rows, policy="unique"):
    """Each row gives its own number."""
    lines = [f"| {cells} | {at} |" for at, cells in enumerate(rows, 1)]
    return "\n".join(["table t", f"policy {policy}", f"| {columns} | -> fee : number |", *lines])


def errors(source, companions=None):
    return [each for each in check_text(source.encode(), companions).findings if each.is_error]


def assert_proved(source):
    checked = check_text(source.encode())
    assert checked.ok and not checked.remarks, checked.findings
    verdict = run_on_bytes(certify(checked.rule, checked.evidence), source.encode(), "--strict")
    assert verdict.status == 0, verdict
