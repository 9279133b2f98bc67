"""Checks `elements`, and the `count`, `sum`, `min` and `max` of a list."""

from fractions import Fraction

from rulec.core.expressions import Compare, Expression, Function, Literal, Ref, Truth
from rulec.core.rule import Count, Elements, Extreme, Range, Sum
from rulec.core.spelling import spell_range, spell_type, spell_value
from rulec.core.types import Type
from rulec.front.context import literals
from rulec.front.context.compatibility import flagged
from rulec.front.context.conversion import Typed, converted, plain
from rulec.front.context.literals import BOOL, NUMBER, Limits
from rulec.front.context.scope import Scope, unrounded
from rulec.front.context.terms import TRUE, choose, number
from rulec.front.desugar.enums import ranked, unranked
from rulec.front.desugar.expansion import Expansion
from rulec.front.desugar.values import bind
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault
from rulec.front.syntax.rewriting import condition_above
from rulec.front.types.cells import constant, no_order
from rulec.front.types.declarations import declare_inputs
from rulec.front.types.definitions import check_against_output, held_as
from rulec.front.types.expressions import Typer
from rulec.front.types.ranges import bind_guarded
from rulec.origin.formulas import Figure, Formula, Operation
from rulec.origin.written import WrittenReduction
from rulec.report.finding import Fix, say

_PLACEHOLDER_HIGH = Fraction(1_000_000)


def declare_lists(scope: Scope) -> tuple[Elements, ...]:
    fields = {given.name: given for given in declare_inputs(scope, scope.file.fields, "field")}
    lists = []
    for written in scope.file.elements:
        if scope.attempt((), scope.names.symbol, written.name):
            names = [field.name.text for field in written.fields]
            own = tuple(fields.pop(name) for name in names if name in fields)
            lists.append(Elements(written.name.text, own))
    return tuple(lists)


def add_summary(scope: Scope, written: tree.Summary) -> None:
    """Each part is checked whatever became of the others."""
    name = written.name
    names = (name.text,)
    scope.attempt(names, scope.names.symbol, written.over)
    column = scope.attempt(names, _column, scope, written)
    wanted = scope.attempt(names, _wanted, scope, written)
    expansion = Expansion(scope, name.text, name.alias, (written.column or name).span)
    type_ = NUMBER if written.keyword == "count" else column and held_as(scope, name, column)
    empty = None
    if type_ and written.keyword in ("min", "max"):
        type_ = plain(type_)
        empty = scope.attempt(names, _empty, expansion, written, type_)
        type_ = flagged(type_, empty[0].type) if empty else type_
    with scope.defining(*names):
        value = scope.declare(name, written.keyword)
        value.type = type_
        if type_ is None:
            raise Abandoned
        admitted = None
        if written.keyword in ("count", "sum"):
            value.limits, admitted = _tally_range(scope, written, type_)
            value.has_low_end = (
                any(x.op[0] == ">" for x in written.range.bounds) if written.range else False
            )
        check_against_output(scope, name, type_, name.span)
        if column is None or wanted is None or name.text in scope.broken:
            raise Abandoned
        _Summary(expansion, written, type_, wanted).add(column, admitted, empty)


class _Summary:
    """One whose parts have no fault."""

    def __init__(
        self, expansion: Expansion, written: tree.Summary, type_: Type, wanted: Literal
    ) -> None:
        self._expansion, self._written, self._type = expansion, written, type_
        self._scope, self._name, self._wanted = expansion.scope, written.name.text, wanted
        self._test: Expression | None = None
        self._where: Formula | None = None
        if where := written.where:
            self._test = self._where = tested = Ref(where.column.text)
            if wanted != TRUE:
                self._test = Compare("=", tested, wanted)
            if where.value:
                self._where = Operation("=", (tested, Figure(where.value.text, wanted)))

    def add(
        self, column: Type, admitted: Range | None, empty: tuple[Typed, Formula] | None
    ) -> None:
        scope, written, name = self._scope, self._written, self._name
        read = written.column.text if written.column else ""
        value = converted(Typed(Ref(read), column), self._type, scope.units)
        if admitted:
            scope.over[name] = written.over.text
            scope.add_item(self._sum(value, admitted) if read else self._count(admitted))
        elif empty:
            self._add_extreme(value, empty[0])
        scope.origin.items.append(("value", name))
        scope.origin.reductions[name] = WrittenReduction(
            written.keyword,
            self._type,
            written.over.text,
            read,
            self._where,
            empty[1] if empty else None,
            admitted,
        )

    def _count(self, admitted: Range) -> Count:
        if where := self._written.where:
            return Count(self._name, NUMBER, where.column.text, admitted, self._wanted.constant)
        self._scope.bounding.add(self._name)  # it may be there only to bound the list
        every = self._expansion.define(TRUE, BOOL, "every").name
        self._scope.over[every] = self._written.over.text
        return Count(self._name, NUMBER, every, admitted, Truth(True))

    def _sum(self, value: Typed, admitted: Range) -> Sum:
        added, type_ = value.expression, plain(value.type)
        if self._test:
            added = choose(self._test, added, number(0, type_), type_)
        return Sum(self._name, self._type, self._column(added, type_), admitted)

    def _column(self, value: Expression, type_: Type) -> str:
        assert self._written.column
        return self._expansion.name(value, type_, owner=self._written.column.text).name

    def _add_extreme(self, value: Typed, empty: Typed) -> None:
        """That of an enum is found among the ranks."""
        scope, expansion, written, type_ = self._scope, self._expansion, self._written, self._type
        value, empty = ranked(scope, value), ranked(scope, empty)
        name = expansion.new_name("found") if type_.enum or written.range else self._name
        column = self._column(value.expression, plain(value.type))
        where = expansion.name(self._test, BOOL, "where").name if self._test else ""
        fallback = expansion.once(empty.expression, plain(empty.type))
        op: Function = "min" if written.keyword == "min" else "max"
        scope.over[name] = written.over.text
        scope.add_item(Extreme(op, name, NUMBER if type_.enum else type_, column, fallback, where))
        found = Typed(unranked(scope, Ref(name), type_) if type_.enum else Ref(name), type_)
        if written.range:
            bind_guarded(expansion, self._name, type_, found, written.range)
        elif type_.enum:
            bind(expansion, "define", self._name, type_, found)


def _column(scope: Scope, written: tree.Summary) -> Type:
    if (word := written.column) is None:
        return NUMBER
    type_ = scope.read(word)
    label = say("this is `{type}`", type=spell_type(type_))
    if written.keyword != "sum":
        if type_.optional:
            raise Fault(
                "E029",
                word.span,
                label,
                say("`min` and `max` take values that are always present."),
            )
        if not scope.has_order(type_):
            raise no_order(word.span, type_, "E029")
    elif not type_.is_numeric or type_.optional:
        raise Fault("E029", word.span, label, say("`sum` adds numbers that are always present."))
    elif type_.kind in ("temperature", "sound"):
        raise Fault("E048", word.span, say("`{type}` has no arithmetic", type=spell_type(type_)))
    return type_


def _wanted(scope: Scope, written: tree.Summary) -> Literal:
    """The value that an element must have in the column after `where`."""
    if (where := written.where) is None:
        return TRUE
    word, type_ = where.column, scope.read(where.column)
    label = say("this is `{type}`", type=spell_type(type_))
    if type_.kind not in ("bool", "enum"):
        note = say("`where` tests a `bool` or an enum. Name any other condition with `define`.")
        test = f"{word.text} = {where.value.text if where.value else 'VALUE'}"
        raise Fault("E029", word.span, label, note, condition_above(written.name.text, test))
    if type_.optional and written.keyword != "count":
        raise Fault("E029", word.span, label, say("Only `count` tests a value that may be absent."))
    if where.value is None:
        if type_.kind == "bool":
            return TRUE
        raise Fault("E029", word.span, label, say("Say which value to take, with `= VALUE`."))
    for group in scope.origin.groups:
        if (group.name, group.enum) == (where.value.text, type_.enum):
            test = " or ".join(f"{word.text} = {spell_value(x, type_)}" for x in group.members)
            label = say("`where` takes one value, and this is a group")
            raise Fault("E029", where.value.span, label, condition_above(written.name.text, test))
    try:
        return Literal(constant(scope, where.value, type_), plain(type_))
    except Fault as fault:
        raise fault.recoded("E029") from None


def _empty(expansion: Expansion, written: tree.Summary, type_: Type) -> tuple[Typed, Formula]:
    if written.empty is None:
        label = say("this does not say what it is if there is no element")
        names = expansion.scope.enums[type_.enum].names if type_.enum else (Fraction(0),)
        value = spell_value(names[0], type_)
        raise Fault(
            "E022",
            written.name.span,
            label,
            say("Add `empty VALUE`, such as `empty {value}`.", value=value),
        )
    typer = Typer(expansion.at(written.empty.span))
    if (found := typer.typed_as(written.empty, type_)).divisor:
        raise unrounded(written.empty.span)
    return found, typer.formula(written.empty)


def _tally_range(scope: Scope, written: tree.Summary, type_: Type) -> tuple[Limits, Range]:
    limits, is_count = None, written.keyword == "count"
    if written.range and any(bound.op.startswith("<") for bound in written.range.bounds):
        unwritten = Limits(Fraction(0), Fraction(0))
        limits = literals.read_limits(written.range, type_, scope.units, is_count, unwritten)
    if not written.range or not limits or (is_count and limits.low < 0):
        high = limits.high if limits and limits.high > 0 else _PLACEHOLDER_HIGH
        raise Fault(
            "E030",
            (written.range or written.name).span,
            say("a count is never below zero")
            if limits
            else say("this needs a range with an upper bound"),
            say("The tables are proved over that range, and a call that leaves it is refused."),
            fix=Fix("add_range", f"range {spell_range(Range(Fraction(0), high), type_)}"),
        )
    if not is_count:  # a sum's step is known only once all of the items are
        return limits, Range(limits.low, limits.high)
    return limits, literals.wire_range(limits, type_, written.range.span)
