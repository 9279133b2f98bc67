"""Checks the types and the declarations of a lowered program, which the proof takes for granted.

To the proof every value is an integer. It cannot tell an enum's value from another enum's in the
same position, an optional from what that holds, or `digits` from their number. A target can.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from msgspec.structs import replace

from rulec.equivalence.operations import INT64_MAX
from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.operations import BOOL, INT, STRING, Expr, ValueType, Variable

_DIGITS = ValueType("string", "digits")
"""A string that the proof knows only by its number, so that nothing but Digits may read it."""
_KINDS = {"int": int, "bool": bool, "string": str, "enum": str}


class Validation:
    def __init__(self, program: Program) -> None:
        self.faults: list[str] = []  # the claims that fail
        self._roots: list[Expr] = []
        ports = (*program.inputs, *program.fields)
        self._digits = {port.variable for port in ports if port.kind == "digits"}
        for port in ports:
            self._require(port.variable.type == port.type, f"{port.name} has its declared type")
        self._block(program.constraints + program.body, {it.variable for it in program.inputs})
        for function in program.outlined:
            self._block(function.body, set(function.signature.parameters))
            self._expect(INT, function.result, *function.signature.parameters)
        for output in program.outputs:
            is_single = output.column is not None or not output.is_list
            self._require(not is_single or len(output.values) == 1, f"{output.name} has one value")
            optional = output.type.optional or not is_single
            type_ = INT if output.kind == "digits" else output.type
            type_ = replace(type_, optional=optional, is_list=output.column is not None)
            self._expect(type_, *output.values)
        self.nodes = op.distinct_nodes(*self._roots)
        """Every expression, in every form of a table."""
        for node in self.nodes:
            if not self._is_well_typed(node):
                self.faults.append(f"each {type(node).__name__} has operands of the right type")

    def _require(self, holds: bool, claim: str) -> None:
        if not holds:
            self.faults.append(claim)

    def _expect(self, type_: ValueType, *exprs: Expr) -> None:
        self._roots += exprs
        self._require(self._have(type_, exprs), "each value has the type of its place")

    def _type(self, expr: Expr) -> ValueType:
        inner = expr.operand if isinstance(expr, op.Unwrap) else expr
        is_digits = isinstance(inner, Variable) and inner in self._digits
        return replace(_DIGITS, optional=expr.type.optional) if is_digits else expr.type

    def _have(self, type_: ValueType, exprs: Iterable[Expr]) -> bool:
        return all(self._type(each) == type_ for each in exprs)

    def _declare(self, variables: Iterable[Variable], visible: set[Variable]) -> None:
        """Languages differ in whether a second declaration hides the first or assigns to it."""
        for each in variables:
            self._require(each not in visible, f"{each.alias} is declared once")
            visible.add(each)

    def _block(self, statements: Sequence[st.Statement], visible: set[Variable]) -> None:
        for statement in statements:
            match statement:
                case st.Let(destination, value) | st.Assign(destination, value):
                    self._expect(destination.type, value)
                case st.Choose(destination, options, otherwise):
                    self._expect(BOOL, *(option.condition for option in options))
                    self._expect(destination.type, otherwise, *(it.value for it in options))
                case st.Append(destination, value):
                    self._expect(replace(destination.type, is_list=False), value)
                case st.Decide():
                    self._decide(statement, visible)
                case st.Refuse(condition):
                    self._expect(BOOL, condition)
                case st.If(condition, body):
                    self._expect(BOOL, condition)
                    self._block(body, set(visible))
                case st.ForEach(fields, body):
                    self._block(body, visible.union(fields))
                case st.Trace(_, row, label):
                    self._expect(INT, row)
                    self._expect(STRING, *([] if isinstance(label, str) else [label]))
                case st.Break() | st.Unmatched():
                    pass
                case _:
                    assert_never(statement)
            self._declare(st.declared_by(statement), visible)

    def _decide(self, decide: st.Decide, visible: set[Variable]) -> None:
        parts = [*decide.cases, *st.tree_parts(decide.tree or ()), *_parts(decide.finders[:1])]
        cases = [it for it in parts if isinstance(it, st.Case)]
        self._expect(BOOL, *(it.condition if isinstance(it, st.Case) else it.test for it in parts))
        for at, destination in enumerate(decide.destinations):
            self._expect(destination.type, *(case.values[at] for case in cases))
        for case in (case for case in cases if case.working):
            self._block(case.working, set(visible))
        if decide.lookup:
            self._block(decide.lookup.statements, visible)

    def _is_well_typed(self, expr: Expr) -> bool:
        operands = op.operands(expr)
        match expr:
            case op.All() | op.AnyOf() | op.Not():
                return self._have(BOOL, operands)
            case op.Const(value, type_):
                is_of_kind = type(value) is _KINDS[type_.kind] and not type_.optional
                return type_.optional if value is None else is_of_kind
            case op.Compare(relation, left, _) if relation in ("==", "!="):
                return _is_plain(left.type) and self._have(left.type, operands)
            case op.Among(operand, members):
                return _is_plain(operand.type) and self._have(operand.type, (operand, *members))
            case op.Arithmetic() | op.Compare() | op.Between() | op.Negate() | op.Magnitude():
                return self._have(INT, operands)
            case op.Call() | op.Pick():
                return self._have(INT, operands)
            case op.Item(array) | op.Rank(array) | op.Descend(array):
                return self._have(INT, operands) and max(map(abs, array.items)) <= INT64_MAX
            case op.StartsWith() | op.Match():
                return self._have(STRING, operands)
            case op.Digits():
                return self._have(_DIGITS, operands)
            case op.Position(operand):
                return _is_plain(operand.type) and operand.type.kind == "enum"
            case op.Wrap(operand):
                return _is_plain(operand.type) and self._have(operand.type, operands)
            case op.Unwrap(operand) | op.IsPresent(operand):
                return operand.type.optional and not operand.type.is_list
            case op.ListItem(items, position):
                return items.type.is_list and position.type == INT
            case op.Variable() | op.NoElements() | op.EmptyList() | op.IsKind():
                return True
            case _:
                assert_never(expr)


def _is_plain(type_: ValueType) -> bool:
    return not (type_.optional or type_.is_list)


def _parts(finders: Iterable[st.Finder]) -> Iterator[st.Fork | st.Case]:
    for finder in finders:
        match finder:
            case st.Rows():
                yield from finder.cases
            case st.Fork():
                yield from (finder, *_parts([finder.yes, finder.no]))
            case st.Chain():
                yield from _parts(finder.parts)
            case _:
                assert_never(finder)
