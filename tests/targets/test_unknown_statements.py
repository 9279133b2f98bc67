"""No target writes a rule with one of its statements left out."""

from dataclasses import replace

import pytest

from rulec.lower import lower
from rulec.lower.statements import Break
from rulec.targets import TARGETS, target_files
from tests.targets.harness import case_text, checked


class Repeat(Break):
    """A statement that lowering can walk, and that no template has a branch for."""

    kind = "repeat"


# Wasm has no template for statements: it goes by their classes, and mypy checks that it has all.
@pytest.mark.parametrize("target", [target for target in TARGETS if target != "wasm"])
def test_an_unknown_statement_stops_the_target(target):
    result = checked(case_text("roundings"))
    program = lower(result.rule, result.verdicts)
    with pytest.raises(NotImplementedError, match="Repeat"):
        target_files(replace(program, body=(Repeat(), *program.body)), target)
