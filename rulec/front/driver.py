"""Runs the type checker and the expansion of sugar over a resolved module, to give its core."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from rulec.core.dataflow import names_reported
from rulec.core.rule import AnyOutput, EachOutput, Elements, Input, ListOutput, Trend
from rulec.front.analysis import Analysis, CheckNamed
from rulec.front.applying.callees import Callee, read_imports, usable_callees
from rulec.front.context.scope import Scope
from rulec.front.resolve import Module
from rulec.front.syntax import tree
from rulec.front.syntax.faults import TooManyFindings
from rulec.front.types import declarations, folds, lints, lists
from rulec.front.types.allowances import declare_allowances
from rulec.front.types.claims import add_claims
from rulec.front.types.definitions import add_definition, add_result, declare_constraints
from rulec.front.types.examples import Calls
from rulec.front.types.extents import check_arms, check_whole, narrow_ranges
from rulec.front.types.machines import read_machine
from rulec.front.types.ranges import add_enum_ranges
from rulec.front.types.schedule import Schedule
from rulec.front.types.sets import OpenSets
from rulec.front.types.tables import add_table
from rulec.front.types.written_types import declare_units
from rulec.origin.written import SharedFile, WrittenRule
from rulec.report import ledger
from rulec.report.finding import Finding


def analyze(module: Module, check_named: CheckNamed | None = None) -> Analysis:
    """Without `check_named`, an applied file is analysed but not proved."""
    scope, check = Scope(module.names), check_named or _if_sound
    file, misread = module.parsed.partial, module.parsed.findings
    if not _are_in_rows(file, misread):
        return Analysis(None, scope.spans, misread)
    rule = shared = None
    with suppress(TooManyFindings):
        read_imports(scope, module, check)
        applied = usable_callees(scope, module, check)
        is_blocked = ledger.blocks("apply", scope.findings)
        for fault in filter(None, (callee.fault for callee in applied.values())):
            scope.findings.report(fault)
        scope.findings += misread
        scope.findings.errors += len(misread)
        if file.is_shared:
            shared = _shared_file(scope)
        elif not is_blocked:
            rule = _with_calls(scope, _logic(scope, applied))
    findings, later = scope.findings.in_file_order(), scope.example_findings.in_file_order()
    if rule is None:  # there is no later stage, and these may be the errors that ended this one
        return Analysis(None, scope.spans, findings + later, shared=shared)
    if not scope.findings.errors and (scope.broken or len(rule.outputs) < len(file.outputs)):
        raise AssertionError("part of the rule was left out, and no finding says why")
    return Analysis(rule, scope.spans, findings, later)


def _if_sound(module: Module) -> Analysis:
    analysis = analyze(module)
    has_error = any(finding.is_error for finding in analysis.findings)
    return replace(analysis, rule=None) if has_error else analysis


def _are_in_rows(file: tree.File, findings: Sequence[Finding]) -> bool:
    """Such mistakes in syntax spoil only their own tables."""
    grids = [item.grid for item in file.tables if item.grid.has_faults]
    lines = {row.line.number for grid in grids for row in grid.rows}
    return all(finding.spans[0].line in lines for finding in findings)


def _declare_types(scope: Scope) -> None:
    declarations.check_aliases(scope)
    declare_allowances(scope)
    declare_units(scope)
    declarations.declare_enums(scope)


def _shared_file(scope: Scope) -> SharedFile | None:
    """None if it has errors."""
    _declare_types(scope)
    scope.findings.extend(warning.finding for warning in lints.alias_clashes(scope.file))
    origin, enums = scope.origin, tuple(enum for enum in scope.enums.values() if enum.shared)
    heading = scope.file.name.text, origin.alias, origin.version, origin.description
    shared = SharedFile(*heading, enums, tuple(origin.groups), origin.units)
    return None if scope.findings.errors else shared


def _logic(scope: Scope, applied: dict[str, Callee]) -> WrittenRule:
    """All that the rule computes, and what it claims of that."""
    _declare_types(scope)
    inputs = declarations.declare_inputs(scope, scope.file.inputs, "input")
    elements = lists.declare_lists(scope)
    declarations.declare_outputs(scope)
    declare_constraints(scope)
    add_enum_ranges(scope)
    folds.declare_unnamed_fold(scope)
    sets = OpenSets(scope.file)
    for item in scope.file.items:
        _add_item(scope, sets, item, applied)
    folds.add_unnamed_fold(scope)
    add_result(scope)
    declarations.check_outputs_bound(scope)
    trends = add_claims(scope)
    schedule = Schedule(scope, elements)
    rule = _assemble(scope, inputs, elements, schedule, trends)
    rule = replace(rule, body=schedule.body(narrow_ranges(scope, rule, schedule.items)))
    check_arms(scope, rule)
    check_whole(scope, rule)
    return rule


def _add_item(scope: Scope, sets: OpenSets, item: tree.Item, applied: dict[str, Callee]) -> None:
    match item:
        case tree.Definition():
            add_definition(scope, item)
        case tree.Summary():
            lists.add_summary(scope, item)
        case tree.Fold():
            folds.add_named_fold(scope, item)
        case tree.Apply():
            from rulec.front.applying.inlining import Inliner  # few rules need it

            Inliner(scope, item, applied[item.name.text]).run()
        case tree.Tabular():
            add_table(scope, sets, item)


def _assemble(
    scope: Scope,
    inputs: tuple[Input, ...],
    elements: tuple[Elements, ...],
    schedule: Schedule,
    trends: tuple[Trend, ...],
) -> WrittenRule:
    """Keeps only the parts whose values are all in the schedule. Trends need a sound rule."""
    bound = schedule.known.keys()
    return WrittenRule(
        name=scope.file.name.text,
        enums=tuple(enum.core for enum in scope.enums.values()),
        inputs=tuple(given for given in inputs if given.name in bound),
        constraints=tuple(each for each in scope.constraints if {each.left, each.right} <= bound),
        lists=tuple(
            Elements(each.name, tuple(field for field in each.fields if field.name in bound))
            for each in elements
        ),
        body=schedule.body(schedule.items),
        outputs=tuple(o for o in _outputs(scope, schedule) if bound >= {*names_reported(o)}),
        trends=() if scope.findings.errors else trends,
        origin=scope.origin,
    )


def _outputs(scope: Scope, schedule: Schedule) -> Iterator[AnyOutput]:
    for declared in filter(None, scope.outputs.values()):
        name, value, rounding = declared.core.name, declared.core.value, declared.core.rounding
        type_ = replace(declared.core.type, is_list=declared.is_list)
        if collected := scope.origin.collected.get(value):
            yield ListOutput(name, type_, collected.items, rounding)
        elif declared.is_list and value in schedule.known:
            yield EachOutput(name, type_, schedule.known[value].over, value, rounding)
        else:
            yield declared.core


def _with_calls(scope: Scope, rule: WrittenRule) -> WrittenRule:
    """Adds what the file claims and cites about the rule, and warns."""
    machine = read_machine(scope)
    calls = Calls(scope)
    examples, scenarios = calls.examples(), calls.scenarios(machine)
    rule = replace(rule, origin=replace(rule.origin, sources=declarations.declare_sources(scope)))
    warnings = lints.alias_clashes(scope.file)
    # After an error, whatever the broken part was meant to use would seem unused.
    if not scope.findings.errors:
        warnings = chain(warnings, lints.two_readings(scope.names))
        warnings = chain(warnings, lints.unused_declarations(scope))
        if not scope.example_findings:
            warnings = chain(warnings, lints.unused_sequences(scope.names))
        rule = replace(rule, machine=machine, examples=examples, scenarios=scenarios)
    scope.findings.extend(warning.finding for warning in warnings)
    return rule
