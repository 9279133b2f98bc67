"""Which errors a later stage of a check runs after, as the ledger says."""

import pytest

from rulec.check import check
from rulec.report import ledger
from rulec.report.finding import Finding

NEVER_ENDS = """\
rule r
enum stage = open | done
inputs
  now : stage
outputs
  later : stage
table moves
| now  | -> later |
| open | open     |
| done | done     |
machine m over moves
  carry now -> later
  initial open
  final done
"""


def errors_in(text, read=None):
    return {finding.code for finding in check(text.encode(), read).findings if finding.is_error}


def test_a_machine_is_proved_after_a_wrong_example_and_not_after_a_gap():
    of_machine = errors_in(NEVER_ENDS)
    assert of_machine
    wrong_example = "examples\n| now | -> later |\n| open | done |\n"
    assert errors_in(NEVER_ENDS + wrong_example) == {"E107", *of_machine}
    assert errors_in(NEVER_ENDS.replace("| done | done     |\n", "")) == {"E101"}


@pytest.mark.parametrize(("line", "errors"), [("", {"E012"}), ("  nothing = 1\n", {"E041"})])
def test_an_apply_is_expanded_after_a_missing_pin_and_not_after_a_wrong_binding(line, errors):
    callee = b"rule c\noutputs\n  ok : bool\ntable t\n| -> ok |\n| true |\n"
    caller = f'rule r\noutputs\n  ok : bool\n  lost : bool\napply a = "c.rule"\n{line}'
    assert errors_in(caller, lambda _: callee) == {"E040", *errors}


def test_warnings_are_not_looked_up():
    assert not ledger.blocks("machine", [Finding("W000")])
