"""Expands an `apply`: the callee's items join this rule under prefixed names."""

from msgspec.structs import replace

from rulec.core.expressions import (
    Compare,
    Default,
    Expression,
    If,
    Literal,
    Number,
    Ref,
    Remap,
    Round,
)
from rulec.core.names import is_internal, written_name
from rulec.core.rule import RESULT, Definition, Input, Output, Walk
from rulec.core.tables import Column, DefinitionSet, Override, RowId, Table
from rulec.core.transform import map_operands, renamed
from rulec.core.types import Type
from rulec.front.applying.callees import Callee
from rulec.front.context.compatibility import check_fits
from rulec.front.context.conversion import Typed, converted
from rulec.front.context.scope import Scope, Value, only_once
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.values import note_quotient
from rulec.front.resolve.symbols import Kind
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, covering, listed
from rulec.front.types.cells import constant, enum_value
from rulec.front.types.definitions import check_against_output, held_as
from rulec.front.types.tables import table_or_row
from rulec.front.types.written_types import add_unit
from rulec.origin.formulas import Formula, renamed_formula, spell_formula
from rulec.origin.spans import TableSpans
from rulec.origin.written import Application, WrittenRow, WrittenTable
from rulec.report.finding import Span, say


class Inliner:
    def __init__(self, scope: Scope, apply: tree.Apply, callee: Callee) -> None:
        self._scope = scope
        self._apply = apply
        self._callee = callee.rule
        self._enums = callee.names.namespaces["enum"]
        self._by = apply.name.text
        self._span = apply.name.span
        first = callee.rule.outputs[0].name
        self._result = (
            RESULT if first in (*callee.rule.types(), *callee.rule.origin.quotients) else first
        )

    def run(self) -> None:
        scope, callee = self._scope, self._callee
        self._add_units()
        bindings = {binding.input.text: binding for binding in self._apply.bindings}
        for given in callee.inputs:
            with scope.defining(self._name(given.name)):
                self._bind(given, bindings[given.name])
        excepted = (scope.attempt((), table_or_row, scope, word) for word in self._apply.exceptions)
        removed = set(filter(None, excepted))
        for item in callee.body:
            assert not isinstance(item, Walk)  # a rule with a list cannot be applied
            if isinstance(item, Definition):
                self._add_definition(item)
            else:
                self._add_set(item, removed)
        self._add_written()
        new_names = {renaming.output.text: renaming.name for renaming in self._apply.renamings}
        for output in callee.outputs:
            assert isinstance(output, Output)  # a rule that gives a list cannot be applied
            with scope.findings.caught():
                self._add_output(output, new_names.get(output.name))
        for index, bond in enumerate(callee.constraints):
            self._oblige(
                index, Compare(bond.op, Ref(self._name(bond.left)), Ref(self._name(bond.right)))
            )
        scope.origin.applications.append(Application(self._by, self._apply.path.unquoted))

    def _name(self, name: str) -> str:
        return f"{self._by}:{name}"

    def _value_name(self, name: str) -> str:
        owner, dot, rest = name.partition(".")
        return self._name((self._result if owner == RESULT else owner) + dot + rest)

    def _add_units(self) -> None:
        for name, unit in self._callee.origin.declared_units.items():
            if self._scope.units.get(name, unit) != unit:
                label = say("the applied rule declares `{name}` as another amount", name=name)
                self._scope.findings.report(Fault("E044", self._apply.path.span, label))
            add_unit(self._scope, self._scope.units.get(name, unit))

    def _formula(self, formula: Formula) -> Formula:
        return renamed_formula(formula, self._value_name)

    def _add_written(self) -> None:
        """What the callee's author wrote, with our names."""
        scope, theirs = self._scope, self._callee.origin
        for kind, name in theirs.items:
            if kind == "table" and self._name(name) in scope.origin.tables:
                scope.origin.items.append((kind, self._name(name)))
            elif kind == "value":
                written, ours = theirs.definitions[name], self._value_name(name)
                keyword = "derive" if written.keyword == "derive" else "define"
                type_, formula = self._type(written.type), self._formula(written.formula)
                scope.origin.definitions[ours] = replace(
                    written, keyword=keyword, type=type_, formula=formula
                )
                scope.origin.items.append((kind, ours))
                scope.origin.applied_by[ours] = self._by
        for line in theirs.allowances:
            tables = [line.table] if line.table else theirs.tables
            scope.origin.allowances.extend(replace(line, table=self._name(name)) for name in tables)
        types = self._callee.types()
        for name, parts in theirs.quotients.items():
            if (ours := self._value_name(name)) not in scope.values:
                scope.bind(
                    ours, self._value_alias(name), self._span, Value("define", types[parts[0]])
                )
            note_quotient(scope, ours, *(Ref(self._value_name(part)) for part in parts))
        for name, each in theirs.obligations.items():
            scope.origin.obligations[self._value_name(name)] = replace(
                each, subject=self._formula(each.subject)
            )

    def _with_our_enums(self, node: Expression) -> Expression:
        if isinstance(node, Default):
            return replace(node, fallback=self._with_our_enums(node.fallback))
        if isinstance(node, Literal | If):
            node = replace(node, type=self._type(node.type))
        return map_operands(node, self._with_our_enums)

    def _value_alias(self, name: str) -> str:
        return self._alias("value", self._callee.origin.aliases[name])

    def _alias(self, namespace: str, alias: str) -> str:
        return self._scope.unique_alias(namespace, f"{self._apply.name.alias}_{alias}")

    def _type(self, type_: Type) -> Type:
        """Brings the callee's enum in, unless both rules import the same one."""
        if type_.kind != "enum":
            return type_
        scope, enum = self._scope, self._enums[type_.enum]
        if scope.enum_symbols.get(enum.name) is enum:
            return type_
        if (name := self._name(enum.name)) not in scope.enums:
            scope.add_enum(enum, name, self._alias("enum", enum.alias))
        return replace(type_, enum=name)

    def _define(self, definition: Definition, alias: str, span: Span) -> None:
        kind: Kind = "derive" if definition.keyword == "derive" else "define"
        self._scope.bind(definition.name, alias, span, Value(kind, definition.type))
        self._scope.origin.applied_by[definition.name] = self._by
        self._scope.add_item(definition)

    def _bind(self, given: Input, binding: tree.Binding) -> None:
        type_ = self._type(given.type)
        expression = _bound_expression(self._scope, binding, type_)
        self._scope.origin.items.append(("value", self._name(given.name)))
        name, alias = self._name(given.name), self._value_alias(given.name)
        span = covering(binding.input.span, binding.value.span)
        self._define(Definition("binding", name, type_, expression, given.range), alias, span)

    def _add_definition(self, item: Definition) -> None:
        keyword = "derive" if item.keyword == "derive" else "define"
        expression = self._with_our_enums(item.expression)
        inlined = replace(
            item, keyword=keyword, type=self._type(item.type), expression=expression, refusal=""
        )
        inlined = renamed(inlined, reads=self._value_name, binds=self._value_name)
        if item.keyword == "constraint":
            callee = self._callee
            self._oblige(
                len(callee.constraints) + callee.conditions().index(item), inlined.expression
            )
            return
        self._define(inlined, self._value_alias(item.name), self._span)

    def _oblige(self, index: int, holds: Expression) -> None:
        """The callee's constraints refuse no call here, but must be proved."""
        expansion = Expansion(
            self._scope, self._name("constraint"), self._apply.name.alias, self._span
        )
        expansion.oblige(holds, "E043", self._formula(self._callee.origin.constraints[index]))

    def _add_set(self, item: DefinitionSet, removed: set[Override]) -> None:
        scope, span = self._scope, self._span
        columns = tuple(Column(self._value_name(c.name), self._type(c.type)) for c in item.outputs)
        aliases = [self._value_alias(column.name) for column in item.outputs]
        members = _without(item.tables, removed)
        ours = {column.name.text for table in scope.file.tables for column in table.grid.outputs}
        if not members and not (len(columns) == 1 and columns[0].name in ours):
            # Nothing defines these values now. A table without rows has that reported as a gap.
            members = (replace(item.tables[0], inputs=(), rows=(), overrides=()),)
        inlined = renamed(
            DefinitionSet(members, columns), reads=self._value_name, tables=self._name
        )
        for member, table in zip(members, inlined.tables, strict=True):
            if (written := written_name(table.name)) not in scope.origin.tables:
                scope.origin.tables[written] = self._written(member, removed)
            scope.tables[table.name] = tuple(column.name for column in columns)
            rows = dict.fromkeys((row.number for row in table.rows), span)
            overrides = (span,) * len(table.overrides)
            scope.spans.tables[table.name] = TableSpans(span, rows, overrides=overrides)
        for column, alias in zip(columns, aliases, strict=True):
            value = Value("column", column.type, has_siblings=len(columns) > 1)
            value.stands_alone = is_internal(item.name)
            scope.bind(column.name, alias, span, value)
        scope.add_item(inlined)

    def _written(self, table: Table, removed: set[Override]) -> WrittenTable:
        """The callee's text of the rows that remain, with our names and without its citations."""
        theirs, rows = self._callee.origin.table(table.name), {}
        read = theirs.as_read.tables[0] if theirs.as_read else table
        kept = [row for row in read.rows if not _is_removed(read.name, row.number, removed)]
        formulas = {
            text: tuple(map(self._formula, found)) for text, found in theirs.formulas.items()
        }

        def ours(text: str) -> str:
            return spell_formula(formulas[text][0]) if text in formulas else self._name(text)

        for row in kept:
            written = theirs.rows[row.number]
            cells = zip(row.outputs, written.outputs, strict=True)
            outputs = (ours(text) if isinstance(cell, Ref) else text for cell, text in cells)
            rows[row.number] = WrittenRow(written.cells, tuple(outputs), written.label)
        as_read = None
        if theirs.as_read:
            columns = tuple(replace(c, type=self._type(c.type)) for c in theirs.as_read.outputs)
            whole = DefinitionSet((replace(read, rows=tuple(kept)),), columns)
            as_read = renamed(whole, reads=ours, binds=self._name, tables=self._name)
            formulas |= {ours(text): found for text, found in formulas.items()}
        return replace(
            theirs,
            alias=self._alias("table", theirs.alias),
            rows=rows,
            applied_by=self._by,
            citation=None,
            graduated=theirs.graduated and self._name(theirs.graduated),
            as_read=as_read,
            formulas=formulas,
        )

    def _add_output(self, output: Output, new_name: tree.Name | None) -> None:
        scope = self._scope
        name = new_name or tree.Name(output.name, self._span)
        scope.names.symbol(name, None if new_name else self._span)
        expression, type_ = self._answer(output)
        if type_.is_numeric:
            found = converted(Typed(expression, type_), held_as(scope, name, type_), scope.units)
            expression, type_, _ = found
        scope.origin.items.append(("value", name.text))
        with scope.defining(name.text):
            check_against_output(scope, name, type_, name.span)
        alias = name.alias
        if not new_name and name.text not in scope.outputs:
            alias = self._scope.unique_alias("value", self._callee.origin.aliases[output.name])
        self._define(Definition("define", name.text, type_, expression), alias, name.span)

    def _answer(self, output: Output) -> tuple[Expression, Type]:
        """The callee's output as its callers get it: rounded, and in our spelling."""
        unrounded, type_ = Ref(self._value_name(output.value)), self._type(output.type)
        if rounding := output.rounding:
            grid = Literal(Number(rounding.grid), type_, rounding.grid.denominator)
            return Round(rounding.mode, unrounded, grid), type_
        enums, ours = self._scope.enums, self._scope.names.imported_enum
        if type_.kind == "enum" and ours and ours.name != type_.enum:
            pairs = zip(enums[type_.enum].names, enums[ours.name].names, strict=True)
            return Remap(unrounded, tuple(pairs)), replace(type_, enum=ours.name)
        return unrounded, type_


def _without(tables: tuple[Table, ...], removed: set[Override]) -> tuple[Table, ...]:
    """The members of one set, less what `except` removes. Precedence is transitive, so a table that
    beat something removed now names what that in turn beat.
    """
    kept: dict[str, Table] = {}
    beaten: dict[str, list[Override]] = {}  # by each table, removed or not

    def surviving(overridden: Override) -> list[Override]:
        table = kept.get(overridden.table)
        numbers = [row.number for row in table.rows] if table else []
        if numbers and (overridden.row is None or overridden.row in numbers):
            return [overridden]
        below = []
        if table and table.policy == "first" and overridden.row:
            below = [Override(table.name, number) for number in numbers if number > overridden.row]
        return below[:1] + beaten[overridden.table]

    for table in tables:
        survivors = (found for overridden in table.overrides for found in surviving(overridden))
        beaten[table.name] = list(dict.fromkeys(survivors))
        if rows := [row for row in table.rows if not _is_removed(table.name, row.number, removed)]:
            overrides = tuple(beaten[table.name])
            kept[table.name] = replace(table, rows=tuple(rows), overrides=overrides)
    return tuple(kept.values())


def _is_removed(table: str, number: int, removed: set[Override]) -> bool:
    """What an internal table gives when no written row fires stays."""
    written = RowId(table, number).written
    whole, one = Override(written.table), Override(written.table, written.row)
    return written.row > 0 and (whole in removed or one in removed)


def _bound_expression(scope: Scope, binding: tree.Binding, wanted: Type) -> Expression:
    """`wanted` is the type of the callee's input, with its enum as this file knows it."""
    ours = scope.read(binding.value) if scope.names_a_value(binding.value) else None
    try:
        return _expression(scope, binding, ours, wanted)
    except Fault as fault:
        raise fault.recoded("E042") from None


def _expression(scope: Scope, binding: tree.Binding, ours: Type | None, wanted: Type) -> Expression:
    word = binding.value
    if ours and ours.kind == wanted.kind == "enum":
        check_fits(replace(ours, enum=wanted.enum), wanted, word.span)
        return _remapped(scope, binding, ours, wanted)
    if binding.mappings:
        label = say("`with` maps the values of one enum to those of another")
        raise Fault("E042", binding.mappings[0][0].span, label)
    if ours:
        found = converted(Typed(Ref(word.text), ours), wanted, scope.units)
        check_fits(found.type, wanted, word.span)
        return found.expression
    value = constant(scope, word, wanted)
    scale = value.value.denominator if isinstance(value, Number) else 1
    return Literal(value, replace(wanted, optional=False), scale)


def _remapped(scope: Scope, binding: tree.Binding, ours: Type, wanted: Type) -> Expression:
    names, theirs = scope.enums[ours.enum].names, scope.enum_symbols[wanted.enum].members
    if ours.enum == wanted.enum and not binding.mappings:
        return Ref(binding.value.text)
    images = {name: theirs[name].name for name in names if name in theirs}
    mapped: dict[str, Span] = {}
    for our_word, their_word in binding.mappings:
        name = enum_value(scope, our_word, ours)
        only_once(replace(our_word, text=name), mapped)
        images[name] = enum_value(scope, their_word, wanted)
    if missing := [name for name in names if name not in images]:
        label = say("the applied rule has no value for {names}", names=listed(missing))
        note = say(
            "Map each to one of {values}, as in `with {name} -> VALUE`.",
            values=listed(scope.enums[wanted.enum].names),
            name=missing[0],
        )
        raise Fault("E042", binding.value.span, label, note)
    return Remap(Ref(binding.value.text), tuple((name, images[name]) for name in names))
