"""Expands an `apply`: the callee's items join this rule under prefixed names."""

from msgspec.structs import replace

from rulec.core.dataflow import Dataflow, names_bound
from rulec.core.expressions import Compare, Expression, Literal, Number, Ref, Round
from rulec.core.names import is_internal, written_name
from rulec.core.rule import (
    AnyOutput,
    Definition,
    Input,
    Item,
    ListOutput,
    Reduction,
    Rounding,
    Spread,
    Walk,
)
from rulec.core.tables import DefinitionSet, Override
from rulec.core.transform import renamed, retyped
from rulec.core.types import Type
from rulec.front.applying.bindings import bound_expression, remapped
from rulec.front.applying.callees import Callee, add_shared
from rulec.front.applying.exceptions import without
from rulec.front.applying.prefixing import Prefixer
from rulec.front.applying.written import add_written, written_table
from rulec.front.context.compatibility import check_fits
from rulec.front.context.conversion import Typed, converted, plain
from rulec.front.context.scope import Scope, Value
from rulec.front.desugar.expansion import CLAIM, Expansion
from rulec.front.desugar.optionals import if_present
from rulec.front.desugar.values import rounded_as
from rulec.front.resolve.applies import implied_bindings
from rulec.front.resolve.symbols import Kind
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, covering
from rulec.front.types.definitions import check_against_output, held_as
from rulec.front.types.tables import table_or_row
from rulec.front.types.written_types import add_unit, resolve_type
from rulec.origin.spans import TableSpans
from rulec.origin.written import Collected, WrittenDefinition
from rulec.report.finding import Span, say


class Inliner:
    def __init__(self, scope: Scope, apply: tree.Apply, callee: Callee) -> None:
        self._scope, self._apply, self._callee = scope, apply, callee.rule
        self._names = Prefixer(scope, apply, callee)
        self._span = apply.name.span
        self._bindings = {binding.input.text: binding for binding in apply.bindings}
        self._implied = {x.input.text: x for x in implied_bindings(apply, callee.names.file)}
        self._lists = {x.name: self._bindings[x.name].value.text for x in callee.rule.lists}
        self._inputs = [self._names.name(given.name) for given in callee.rule.inputs]

    def run(self) -> None:
        scope, callee = self._scope, self._callee
        self._add_declarations()
        self._reserve_names()
        for given in callee.inputs:
            self._bind(given)
        for elements in callee.lists:
            for given in elements.fields:
                self._bind(given, self._lists[elements.name])
        excepted = (scope.attempt((), table_or_row, scope, word) for word in self._apply.exceptions)
        removed = set(filter(None, excepted))
        # Its claims are about its own calls, and were proved there.
        names = (name for item in callee.items() for name in names_bound(item))
        claimed = Dataflow(callee.items()).downstream(n for n in names if written_name(n) == CLAIM)
        for part in callee.body:
            over = self._lists[part.over] if isinstance(part, Walk) else ""
            for item in (*part.each, *part.reductions) if isinstance(part, Walk) else (part,):
                if claimed.isdisjoint(names_bound(item)):
                    self._add_item(item, over, removed)
        add_written(scope, self._names, self._apply, callee, self._lists)
        renamings = {renaming.output.text: renaming for renaming in self._apply.renamings}
        for output in callee.outputs:
            with scope.findings.caught():
                self._add_output(output, renamings.get(output.name))
        for index, bond in enumerate(callee.constraints):
            left, right = (Ref(self._names.name(side)) for side in (bond.left, bond.right))
            self._oblige(index, Compare(bond.op, left, right))

    def _add_declarations(self) -> None:
        scope, path = self._scope, self._apply.path
        for name, unit in self._callee.origin.declared_units.items():
            if scope.units.get(name, unit) != unit:
                label = say("the applied rule declares `{name}` as another amount", name=name)
                scope.findings.report(Fault("E044", path.span, label))
            add_unit(scope, scope.units.get(name, unit))
        for shared in self._callee.origin.shared.values():
            scope.attempt((), add_shared, scope, shared, path)

    def _reserve_names(self) -> None:
        """Its internal values may be named after an input, as those of our bindings are."""
        given = {each.name for each in self._callee.inputs}
        given.update(each.name for elements in self._callee.lists for each in elements.fields)
        for name in (name for item in self._callee.items() for name in names_bound(item)):
            if written_name(name) in given:
                self._scope.spans.values[self._names.name(name)] = self._span

    def _define(self, item: Definition | Spread | Reduction, alias: str, span: Span) -> None:
        is_derived = isinstance(item, Definition) and item.keyword == "derive"
        kind: Kind = "derive" if is_derived else "define"
        self._scope.bind(item.name, alias, span, Value(kind, item.type))
        self._scope.origin.applied_by[item.name] = self._apply.name.text
        self._scope.add_item(item)

    def _bind(self, given: Input, over: str = "") -> None:
        scope, name = self._scope, self._names.name(given.name)
        binding = self._bindings.get(given.name) or self._implied[given.name]
        heading = binding.input.span if given.name in self._implied else None
        type_, alias = self._names.type(given.type), self._names.value_alias(given.name)
        span = covering(binding.input.span, binding.value.span)
        if over:
            scope.over[name] = over
        elif self._lists:
            label = say("a rule that walks a list cannot be applied to each element")
            scope.only_once[name] = Fault("E031", span, label)
        with scope.defining(name):
            expansion = Expansion(scope, name, alias, span)
            expression = bound_expression(expansion, binding, type_, heading)
            scope.origin.items.append(("value", name))
            self._define(Definition("binding", name, type_, expression, given.range), alias, span)

    def _add_item(self, theirs: Item, over: str, removed: set[Override]) -> None:
        names, callee = self._names, self._callee
        item = theirs
        if isinstance(item, DefinitionSet):
            item = self._remaining(item, removed)
        item = renamed(retyped(item, names.type), names.value, names.value, names.name)
        if over:
            self._scope.over[names_bound(item)[0]] = over
        if isinstance(item, DefinitionSet):
            assert isinstance(theirs, DefinitionSet)
            self._add_set(item, theirs, removed)
            return
        assert not isinstance(theirs, DefinitionSet)
        if isinstance(item, Definition) and isinstance(theirs, Definition):
            if item.keyword == "constraint":
                self._oblige(
                    len(callee.constraints) + callee.conditions().index(theirs), item.expression
                )
                return
            if item.keyword == "guard":  # so that it refuses nothing if there is no element
                self._scope.follows[item.name] = self._inputs
                item = replace(item, refusal=names.name(item.refusal))
            item = replace(item, keyword="define" if item.keyword == "result" else item.keyword)
        self._define(item, names.value_alias(theirs.name), self._span)
        if inner := callee.origin.applied_by.get(theirs.name):
            self._scope.origin.applied_by[item.name] = names.name(inner)

    def _oblige(self, index: int, holds: Expression) -> None:
        """The callee's constraints refuse no call here, but must be proved."""
        owner, alias = self._names.name("constraint"), self._apply.name.alias
        subject = self._names.formula(self._callee.origin.constraints[index])
        Expansion(self._scope, owner, alias, self._span).oblige(holds, "E043", subject)

    def _remaining(self, item: DefinitionSet, removed: set[Override]) -> DefinitionSet:
        members, first = without(item.tables, removed), self._names.value(item.outputs[0].name)
        tables = self._scope.file.tables
        is_ours = any(column.name.text == first for t in tables for column in t.grid.outputs)
        if not members and not (len(item.outputs) == 1 and is_ours):
            # Nothing defines these values now. A table without rows has that reported as a gap.
            members = (replace(item.tables[0], inputs=(), rows=(), overrides=()),)
        return DefinitionSet(members, item.outputs)

    def _add_set(self, item: DefinitionSet, theirs: DefinitionSet, removed: set[Override]) -> None:
        scope, names, span, origin = self._scope, self._names, self._span, self._callee.origin
        aliases = [names.value_alias(column.name) for column in theirs.outputs]
        members = self._remaining(theirs, removed).tables
        for member, table in zip(members, item.tables, strict=True):
            written = written_name(table.name)
            if written not in scope.origin.tables and written_name(member.name) in origin.tables:
                scope.origin.tables[written] = written_table(names, origin, member, removed)
            scope.tables[table.name] = tuple(column.name for column in item.outputs)
            rows = dict.fromkeys((row.number for row in table.rows), span)
            overrides = (span,) * len(table.overrides)
            scope.spans.tables[table.name] = TableSpans(span, rows, overrides=overrides)
        for column, alias in zip(item.outputs, aliases, strict=True):
            value = Value("column", column.type, has_siblings=len(item.outputs) > 1)
            value.stands_alone = is_internal(theirs.name)
            scope.bind(column.name, alias, span, value)
        scope.add_item(item)

    def _add_output(self, output: AnyOutput, renaming: tree.Renaming | None) -> None:
        scope = self._scope
        name = renaming.name if renaming else tree.Name(output.name, self._span)
        scope.names.symbol(name, None if renaming else self._span)
        alias = name.alias
        if not renaming and name.text not in scope.outputs:
            alias = scope.unique_alias("value", self._callee.origin.aliases[output.name])
        expansion = Expansion(scope, name.text, alias, name.span)
        scope.values[name.text] = Value("define")
        scope.spans.values[name.text] = name.span
        with scope.defining(name.text):
            if isinstance(output, ListOutput):
                self._add_collected(expansion, output, name, renaming)
                return
            type_ = replace(self._names.type(output.type), is_list=False)
            exact = Ref(self._names.value(output.value))
            answer = _rounded(expansion, exact, type_, output.rounding)
            expression, type_, _ = self._as_ours(expansion, answer, name, renaming)
            scope.origin.items.append(("value", name.text))
            scope.follows[name.text] = self._inputs
            self._define(Definition("define", name.text, type_, expression), alias, name.span)
            check_against_output(scope, name, type_, name.span)

    def _as_ours(
        self, expansion: Expansion, answer: Typed, name: tree.Name, renaming: tree.Renaming | None
    ) -> Typed:
        """In the unit or the enum that its name has here."""
        scope, mappings = self._scope, renaming.mappings if renaming else ()
        wanted = answer.type
        if renaming and renaming.type:
            wanted = replace(resolve_type(scope, renaming.type, may_be_list=True), is_list=False)
        if enum := scope.names.value_enums.get(name.text) if answer.type.enum else None:
            wanted = replace(wanted, enum=self._names.enum(enum))
            if mappings and wanted.enum == answer.type.enum and not (renaming and renaming.type):
                note = say("Name the enum, as in `-> {name} : ENUM with …`.", name=name.text)
                raise Fault(
                    "E042", name.span, say("this does not pick one of this rule's enums"), note
                )
            return remapped(scope, answer, wanted, mappings, name.span)
        if mappings:
            raise Fault("E042", mappings[0][0].span, say("this output is not of an enum"))
        if answer.type.is_numeric:
            wanted = held_as(scope, name, wanted)
            if (wanted.kind, wanted.unit) != (answer.type.kind, answer.type.unit):
                answer = if_present(expansion, answer, lambda x: converted(x, wanted, scope.units))
        check_fits(replace(answer.type, optional=False), wanted, name.span)
        return answer

    def _add_collected(
        self,
        expansion: Expansion,
        output: ListOutput,
        name: tree.Name,
        renaming: tree.Renaming | None,
    ) -> None:
        """The list of a `collect` table. Our own output of its name rounds each item again."""
        scope, names, items = self._scope, self._names, []
        declared = scope.outputs.get(name.text)
        rounding = declared.core.rounding if declared else None
        type_ = theirs = replace(names.type(output.type), is_list=False, optional=True)
        for item in output.items:
            value = self._as_ours(expansion, Typed(Ref(names.value(item)), theirs), name, renaming)
            if rounding and (value.type != theirs or rounding != output.rounding):
                value = if_present(expansion, value, lambda each: rounded_as(each, rounding))
            items.append(expansion.define(value.expression, type_ := value.type, "item").name)
        check_against_output(scope, name, plain(type_), name.span)
        if declared and not declared.is_list:
            raise Fault("E103", name.span, say("this is a list"))
        type_, size = (
            replace(type_, optional=False, is_list=True),
            self._callee.origin.collected[output.name].size,
        )
        scope.bind(name.text, expansion.alias, name.span, Value("define", type_))
        scope.origin.collected[name.text] = Collected(tuple(items), names.value(size))
        scope.origin.definitions[name.text] = WrittenDefinition(
            "define", type_, Ref(names.value(output.name))
        )
        scope.origin.applied_by[name.text] = self._apply.name.text
        scope.origin.items.append(("value", name.text))


def _rounded(expansion: Expansion, exact: Ref, type_: Type, rounding: Rounding | None) -> Typed:
    """An applied rule's output as its callers get it."""
    if rounding is None:
        return Typed(exact, type_)
    always = replace(type_, optional=False)
    grid = Literal(Number(rounding.grid), always, rounding.grid.denominator)
    value = Typed(
        exact, type_ if type_.optional and expansion.scope.is_optional(exact.name) else always
    )
    answer = if_present(
        expansion, value, lambda x: Typed(Round(rounding.mode, x.expression, grid), always)
    )
    return Typed(expansion.name(answer.expression, type_), type_) if type_.optional else answer
