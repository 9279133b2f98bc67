"""No target writes a rule with one of its statements left out."""

from dataclasses import dataclass, replace

import pytest

from rulec.lower import lower
from rulec.targets import TARGETS, target_files
from tests.targets.harness import case_text, checked


@dataclass(frozen=True)
class Repeat:
    kind = "repeat"


@pytest.mark.parametrize("target", TARGETS)
def test_an_unknown_statement_stops_the_target(target):
    result = checked(case_text("roundings"))
    program = lower(result.rule, result.verdicts)
    with pytest.raises((NotImplementedError, AssertionError), match="Repeat"):
        target_files(replace(program, body=(Repeat(), *program.body)), target)
