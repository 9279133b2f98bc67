"""Checks what is visible in the whole file: enums, inputs, outputs and sources."""

import re
from collections.abc import Iterable
from fractions import Fraction

from msgspec.structs import replace

from rulec.core.rule import RESULT, Input, Output, Range, Rounding
from rulec.core.spelling import spell_type, spell_value
from rulec.core.types import Type
from rulec.front.context import literals
from rulec.front.context.literals import Limits
from rulec.front.context.scope import DeclaredOutput, Scope, only_once
from rulec.front.resolve.symbols import Kind, Symbol
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.types.written_types import resolve_type
from rulec.origin.written import Citation, Group, Source
from rulec.report.finding import Fix, Span, say

_IDENTIFIER = re.compile("[A-Za-z_][A-Za-z0-9_]*")
_PERCENT = Fraction(1, 100)


def check_aliases(scope: Scope) -> None:
    """The names that callers of generated code see need a spelling that every language takes."""
    file = scope.file
    named = [("my_enums" if file.is_shared else "my_rule", file.name)]
    named += [(f"input_{n}", given.name) for n, given in enumerate(file.inputs, 1)]
    named += [(f"output_{n}", output.name) for n, output in enumerate(file.outputs, 1)]
    taken = {name.alias for name in file.value_names()}
    for placeholder, name in named:
        if _IDENTIFIER.fullmatch(name.alias):
            continue
        label = say("this needs an ASCII alias")
        note = say("Generated code uses the alias: ASCII letters, digits and `_`, in parentheses.")
        if "（" in name.text:
            note = say("Full-width parentheses are part of the name. An alias takes ASCII ones.")
        while placeholder in taken:
            placeholder += "_"
        fix = Fix("add_alias", f"{name.text}({placeholder})")
        scope.findings.report(Fault("E011", name.whole_span, label, note, fix=fix))


def declare_enums(scope: Scope) -> None:
    file, names = scope.file, scope.names
    for path in file.standard_imports:
        with scope.findings.caught():
            symbol = names.symbol(path)
            scope.add_enum(symbol, symbol.name, symbol.alias)
    for line in (line for line in file.shared_imports if line.kind == "enum"):
        with scope.findings.caught():
            symbol = names.symbol(line.theirs)
            scope.add_enum(symbol, line.name.text, (line.renamed or symbol).alias)
            groups = (each for each in names.namespaces["group"].values() if each.owner is symbol)
            own = {written.name.text for written in file.groups}
            scope.origin.groups.extend(
                _group(scope, each) for each in groups if each.name not in own
            )
    for enum in file.enums:
        with scope.findings.caught():
            scope.add_enum(names.symbol(enum.name), enum.name.text, enum.name.alias)
            for value in enum.values:
                scope.attempt((), names.symbol, value.name)
            _check_aliases_differ(scope, (value.name for value in enum.values))
            _check_labels(scope, enum)
    for written in file.groups:
        with scope.findings.caught():
            group = names.symbol(written.name)
            for word in written.members:
                names.symbol(word)
            scope.origin.groups.append(_group(scope, group))


def _group(scope: Scope, group: Symbol) -> Group:
    assert group.owner
    return Group(group.name, scope.names.enum_name(group.owner), tuple(group.members))


def _check_labels(scope: Scope, enum: tree.Enum) -> None:
    """A value without a display name shows its own name."""
    shown = {value.name.text: value.name.span for value in enum.values if not value.label}
    for label in filter(None, (value.label for value in enum.values)):
        if not label.unquoted.strip():
            scope.findings.report(Fault("E069", label.span, say("a display name cannot be empty")))
        elif (first := shown.setdefault(label.unquoted, label.span)) != label.span:
            fault = Fault("E069", label.span, say("another value is shown so too"))
            scope.findings.report(fault.also(first, say("the first is here")))


def _check_aliases_differ(scope: Scope, names: Iterable[tree.Name]) -> None:
    """Callers of the generated code could not tell two equal aliases apart."""
    aliases: dict[str, Span] = {}
    first: dict[str, tree.Name] = {}
    for name in names:
        if first.setdefault(name.text, name) is name:  # a repeated name is reported as that
            scope.attempt((), only_once, name.written_alias or name, aliases)


def declare_inputs(scope: Scope, written: list[tree.Input], kind: Kind) -> tuple[Input, ...]:
    _check_aliases_differ(scope, (given.name for given in written))
    inputs = []
    for given in written:
        # A repeated line is dropped, and the first one stands.
        is_first = scope.names.namespaces[kind][given.name.text].span == given.name.span
        spoiled = (given.name.text,) if is_first else ()
        inputs.append(scope.attempt(spoiled, _input, scope, given, kind))
    return tuple(filter(None, inputs))


def _input(scope: Scope, given: tree.Input, kind: Kind) -> Input:
    value = scope.declare(given.name, kind)
    value.type = type_ = resolve_type(scope, given.type)
    if type_.kind == "rate" and not type_.step:
        note = say("Callers pass a rate as a count of steps. Write, say, `rate[step 0.1%]`.")
        raise Fault("E103", given.type.span, say("a rate input needs a step"), note)
    admitted: Range | None = None
    if given.range and not type_.enum:  # an enum's range becomes a constraint or a guard
        limits = literals.read_limits(given.range, type_, scope.units, whole=True)
        admitted = literals.wire_range(limits, type_, given.range.span)
        value.limits = Limits(admitted.low, admitted.high)
    elif type_.kind == "rate":
        admitted = Limits(Fraction(0), Fraction(1)).on_step(type_.wire_step)
    elif type_.is_ordered:
        admitted = literals.limits_of_type(type_).on_step(type_.wire_step)
    return scope.add_input(Input(given.name.text, type_, admitted))


def declare_outputs(scope: Scope) -> None:
    file = scope.file
    if not file.outputs:
        note = say("Add an `outputs` section, with a line such as `allowed : bool`.")
        scope.findings.report(Fault("E009", file.name.span, say("this rule has no output"), note))
    _check_aliases_differ(scope, (output.name for output in file.outputs))
    for output in file.outputs:
        scope.outputs.setdefault(output.name.text, None)
        scope.origin.aliases.setdefault(output.name.text, output.name.alias)
        scope.spans.outputs.setdefault(output.name.text, output.name.span)
        with scope.findings.caught():
            scope.outputs[output.name.text] = _output(scope, output)


def _output(scope: Scope, output: tree.Output) -> DeclaredOutput:
    name = output.name
    scope.names.symbol(name)
    declared = resolve_type(scope, output.type, may_be_list=True)
    is_list, rounding = declared.is_list, None
    tables = (t for t in scope.file.tables if t.policy and t.policy.text == "collect")
    if all(column.name.text != name.text for table in tables for column in table.grid.outputs):
        declared = replace(declared, is_list=False)
    with scope.findings.caught():
        rounding = _rounding(output, declared, scope.units)
    type_ = declared
    if type_.kind == "rate" and not type_.step:
        type_ = replace(type_, step=rounding.grid if rounding else _PERCENT)
    has_result = scope.file.results and output is scope.file.outputs[0]
    value = RESULT if has_result else name.text
    return DeclaredOutput(Output(name.text, type_, value, rounding), declared, is_list)


def _rounding(output: tree.Output, type_: Type, units: literals.Units) -> Rounding | None:
    if (written := output.rounding) is None:
        if not type_.is_numeric:
            return None
        grid = type_.step or (_PERCENT if type_.kind == "rate" else Fraction(1))
        raise Fault(
            "E104",
            output.name.span,
            say("this output does not say how it is rounded"),
            say("The modes are `up`, `down`, `half_up`, `half_down` and `half_even`."),
            fix=Fix("add_rounding", f"round half_up({spell_value(grid, type_)})"),
        )
    if not type_.is_numeric:
        raise Fault("E103", written.span, say("`{type}` is not rounded", type=spell_type(type_)))
    if type_.kind == "temperature" and written.grid.unit != type_.unit:
        note = say("A grid is a difference, which does not convert as a temperature does.")
        raise literals.not_of_type(written.grid, type_, note)
    literals.check_percent(written.grid, type_)
    grid = literals.positive(written.grid, literals.amount(written.grid, type_, True, units))
    literals.check_on_step(written.grid, grid, type_)
    return Rounding(written.mode, grid)


def check_outputs_bound(scope: Scope) -> None:
    if any(value.kind == "column" and not value.type for value in scope.values.values()):
        return  # that column may be the output, mistyped
    for name, output in scope.outputs.items():
        if output and output.core.value == name and name not in scope.values:
            note = say("Give it a table column, a clause or a `define` of the same name.")
            label = say("nothing computes `{name}`", name=name)
            scope.findings.report(Fault("E012", scope.spans.outputs[name], label, note))


def cited(written: tree.Citation | None) -> Citation | None:
    if written is None:
        return None
    return Citation(written.source.text, tuple(word.unquoted for word in written.fragments))


def declare_sources(scope: Scope) -> tuple[Source, ...]:
    """Also reports each name that is cited and is not a source, once."""
    sources = []
    for source in scope.file.sources:
        with scope.findings.caught():
            scope.names.symbol(source.name)
            asof, url = (part.unquoted if part else "" for part in (source.asof, source.url))
            sources.append(
                Source(source.name.text, source.kind, source.locator.unquoted, asof, url)
            )
    words = [citer.citation.source for citer in scope.file.citers()]
    for word in {word.text: word for word in reversed(words)}.values():
        scope.attempt((), scope.names.symbol, word)
    return tuple(sources)
