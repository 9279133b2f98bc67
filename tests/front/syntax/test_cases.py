from pathlib import Path

from rulec.front.syntax import parse
from tests.front.syntax.annotated import each_case


@each_case(Path(__file__).with_name("cases"))
def test_draws_exactly_the_marked_findings(case):
    parsed = parse(case.text.encode())
    assert case.observed(parsed.findings) == case.expected()
    assert (parsed.tree is None) == bool(parsed.findings)
