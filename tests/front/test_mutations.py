"""No slip in a rule crashes the check, or lets part of the rule drop out unreported."""

from random import Random

import pytest

from rulec.check import check, files_beside
from rulec.core.dataflow import names_bound, names_read, names_reported
from rulec.core.expressions import ACCUMULATOR
from rulec.core.names import written_name
from rulec.front.syntax import parse
from rulec.report import json_lines, text
from tests.front.syntax.mutations import mistyped
from tools.corpus import CORPUS


def assert_nothing_is_lost(file, rule):
    known = {ACCUMULATOR, *(given.name for given in (*rule.inputs, *rule.fields))}
    for step in rule.items():
        assert known.issuperset(names_read(step)) and known.isdisjoint(names_bound(step))
        known.update(names_bound(step))
    tables = {written_name(table.name) for found in rule.sets() for table in found.tables}
    assert tables.issuperset(table.name.text for table in file.tables)
    assert [o.name for o in rule.outputs if known.issuperset(names_reported(o))] == [
        o.name.text for o in file.outputs
    ]
    ranged = sum(bool(x.range and rule.types()[x.name.text].enum) for x in file.inputs)
    assert len(rule.constraints) + len(rule.conditions()) == len(file.constraints) + ranged
    assert len(rule.examples) == sum(len(grid.rows) for grid in file.examples)
    assert len(rule.scenarios) == len(file.scenarios)
    assert bool(rule.machine) == bool(file.machines)


@pytest.mark.process
@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_a_slip_draws_an_error_or_leaves_a_whole_rule(path):
    random = Random(path.stem)
    for _ in range(10):
        data = mistyped(path.read_text("utf-8"), random).encode()
        checked = check(data, files_beside(path))
        for finding in checked.findings:
            assert finding.code in text.render([finding], "r.rule", data, "en")
            assert finding.code in json_lines.render([finding], "r.rule", "en")
        if checked.ok and not checked.shared:
            assert_nothing_is_lost(parse(data).tree, checked.rule)


def test_the_alias_that_a_fix_offers_is_free():
    source = "rule r\ninputs\n  会員 : bool\n  input_1 : bool\noutputs\n  b : bool\nresult b = true"
    (finding,) = check(source.encode(), read=None).findings
    assert check(source.replace("会員", finding.fix.text).encode(), read=None).ok


def test_so_many_faulty_examples_that_the_check_stops_still_fail_it():
    source = "rule r\noutputs\n  b : bool\nresult b = true\nexamples\n| -> b |\n"
    checked = check((source + "| true | true |\n" * 500).encode(), read=None)
    assert {finding.code for finding in checked.findings} == {"E064"}
