"""Runs the type checker and the expansion of sugar over a resolved module, to give its core."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from rulec.core.dataflow import names_reported
from rulec.core.rule import Elements, Input, ListOutput, Output
from rulec.front.analysis import Analysis
from rulec.front.applying.callees import Callee, CheckCallee, usable_callees
from rulec.front.context.scope import Scope
from rulec.front.resolve import Module
from rulec.front.syntax import tree
from rulec.front.syntax.faults import TooManyFindings
from rulec.front.types import declarations, lints, lists
from rulec.front.types.allowances import declare_allowances
from rulec.front.types.definitions import add_definition, add_result, declare_constraints
from rulec.front.types.examples import Calls
from rulec.front.types.extents import check_arms, check_whole, narrow_ranges
from rulec.front.types.machines import read_machine
from rulec.front.types.schedule import Phase, Schedule, schedule
from rulec.front.types.sets import OpenSets
from rulec.front.types.tables import add_table
from rulec.front.types.written_types import declare_units
from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding


def analyze(module: Module, check_callee: CheckCallee | None = None) -> Analysis:
    """Without `check_callee`, an applied file is analysed but not proved."""
    scope = Scope(module.names)
    file, misread = module.parsed.partial, module.parsed.findings
    if not _are_in_rows(file, misread):
        return Analysis(None, scope.spans, misread)
    rule = None
    with suppress(TooManyFindings):
        applied = usable_callees(scope, module, check_callee or analyze)
        scope.findings += misread
        scope.findings.errors += len(misread)
        if applied is not None:
            rule = _with_calls(scope, _logic(scope, applied))
    findings, later = scope.findings.in_file_order(), scope.example_findings.in_file_order()
    if rule is None:  # there is no later stage, and these may be the errors that ended this one
        return Analysis(None, scope.spans, findings + later)
    if not scope.findings.errors and (scope.broken or len(rule.outputs) < len(file.outputs)):
        raise AssertionError("part of the rule was left out, and no finding says why")
    return Analysis(rule, scope.spans, findings, later)


def _are_in_rows(file: tree.File, findings: Sequence[Finding]) -> bool:
    """Such mistakes in syntax spoil only their own tables."""
    grids = [item.grid for item in file.tables if item.grid.has_faults]
    lines = {row.line.number for grid in grids for row in grid.rows}
    return all(finding.spans[0].line in lines for finding in findings)


def _logic(scope: Scope, applied: dict[str, Callee]) -> WrittenRule:
    """All that the rule computes."""
    declarations.check_aliases(scope)
    declare_allowances(scope)
    declare_units(scope)
    declarations.declare_enums(scope)
    inputs = declarations.declare_inputs(scope, scope.file.inputs, "input")
    fields = lists.declare_list(scope)
    declarations.declare_outputs(scope)
    declare_constraints(scope)
    lists.declare_fold_answer(scope)
    sets = OpenSets(scope.file)
    for item in scope.file.items:
        _add_item(scope, sets, item, applied)
    fold = lists.read_fold(scope)
    add_result(scope)
    declarations.check_outputs_bound(scope)
    planned = schedule(scope, fold)
    items = narrow_ranges(scope, _assemble(scope, inputs, fields, planned), planned.items)
    rule = _assemble(scope, inputs, fields, planned._replace(items=items))
    check_arms(scope, rule)
    check_whole(scope, rule)
    return rule


def _add_item(scope: Scope, sets: OpenSets, item: tree.Item, applied: dict[str, Callee]) -> None:
    match item:
        case tree.Definition():
            add_definition(scope, item)
        case tree.Tally():
            lists.add_tally(scope, item)
        case tree.Apply():
            from rulec.front.applying.inlining import Inliner  # few rules need it

            Inliner(scope, item, applied[item.name.text]).run()
        case tree.Tabular():
            add_table(scope, sets, item)


def _assemble(
    scope: Scope, inputs: tuple[Input, ...], fields: tuple[Input, ...], planned: Schedule
) -> WrittenRule:
    """Keeps only the parts whose values are all in the schedule."""
    file, bound = scope.file, planned.phases

    elements, walks = None, []
    if file.elements:
        name, kept = file.elements[0].name, tuple(f for f in fields if f.name in bound)
        elements, walks = Elements(name.text, kept), [planned.walk()]
    return WrittenRule(
        name=file.name.text,
        enums=tuple(enum.core for enum in scope.enums.values()),
        inputs=tuple(given for given in inputs if given.name in bound),
        constraints=tuple(
            each for each in scope.constraints if {each.left, each.right} <= bound.keys()
        ),
        body=(*planned.computations(Phase.BEFORE), *walks, *planned.computations(Phase.AFTER)),
        elements=elements,
        outputs=tuple(o for o in _outputs(scope) if bound.keys() >= {*names_reported(o)}),
        origin=scope.origin,
    )


def _outputs(scope: Scope) -> Iterator[Output | ListOutput]:
    for output in (declared.core for declared in scope.outputs.values() if declared):
        value = scope.values.get(output.value)
        if value and value.size:
            yield ListOutput(output.name, output.type, value.items, output.rounding)
        else:
            yield output


def _with_calls(scope: Scope, rule: WrittenRule) -> WrittenRule:
    """Adds what the file claims and cites about the rule, and warns."""
    machine = read_machine(scope)
    calls = Calls(scope)
    examples, scenarios = calls.examples(), calls.scenarios(machine)
    rule = replace(rule, origin=replace(rule.origin, sources=declarations.declare_sources(scope)))
    warnings = lints.alias_clashes(scope.file)
    # After an error, whatever the broken part was meant to use would seem unused.
    if not scope.findings.errors:
        warnings = chain(warnings, lints.unused_declarations(scope.names))
        if not scope.example_findings:
            warnings = chain(warnings, lints.unused_sequences(scope.names))
        rule = replace(rule, machine=machine, examples=examples, scenarios=scenarios)
    scope.findings.extend(warning.finding for warning in warnings)
    return rule
