"""Each case is checked in full, so its examples hold the model to what the text means."""

import hashlib
import re
from pathlib import Path

from rulec.check import check, files_beside
from tests.front.syntax.annotated import each_case

HERE = Path(__file__).parent
read_callee = files_beside(HERE / "callees" / "caller.rule")


def pinned(text):
    """`PIN` stands for the digest of the file before it."""

    def pin(match):
        return f'"{match[1]}" sha256:{hashlib.sha256(read_callee(match[1])).hexdigest()[:16]}'

    return re.sub(r'"([^"]*)" PIN', pin, text)


@each_case(HERE / "cases")
def test_draws_exactly_the_marked_findings(case):
    case = case._replace(text=pinned(case.text))
    findings = check(case.text.encode(), read_callee).findings
    if not case.name.startswith("lints"):
        findings = [finding for finding in findings if finding.code != "W111"]
    assert case.observed(findings) == case.expected()
