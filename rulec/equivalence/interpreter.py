"""Runs a lowered program on one call, and fails wherever it breaks a promise to the targets."""

import dataclasses
import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, assert_never

from msgspec.structs import asdict, replace

from rulec.core.types import INT64_MAX, as_text, from_text
from rulec.evaluate.wire import dump
from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.ports import Parameter, Result

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv,
    "%": operator.mod, "min": min, "max": max, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip

_Variables = dict[op.Variable, Any]


class Fault(Exception):
    """The program has broken a promise."""


class _Refused(Exception):
    """With the kind of the refusal, and its text."""


class _Stopped(Exception):
    pass


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise Fault(fault)


def spellings(program: Program) -> Iterator[Program]:
    """The program with its tables in each of their forms, as a Run takes only one."""
    yield program
    if any(each.finders and each.tree for each in program.decisions):
        yield _with_tables(program, finders=())
    if (rows := row_by_row(program)) is not program:
        yield rows


def row_by_row(program: Program) -> Program:
    """With each table's rows tried in turn."""
    if any(it.finders or it.tree or it.lookup for it in program.decisions):
        return _with_tables(program, tree=None, finders=(), lookup=None)
    return program


def _with_tables(program: Program, **forms: Any) -> Program:
    def changed(each: st.Statement) -> st.Statement:
        if isinstance(each, st.ForEach):
            return replace(each, body=tuple(map(changed, each.body)))
        return replace(each, **forms) if isinstance(each, st.Decide) else each

    return dataclasses.replace(program, body=tuple(map(changed, program.body)))


def answer(program: Program, call: Mapping[str, Any]) -> str:
    """The record or the refusal, as a runner prints it."""
    if (run := Run(program, call)).refusal:
        return dump(dict(zip(("refused", "error"), run.refusal, strict=True)))
    observed = {port.name: _observed(port, run.outputs[port.name]) for port in program.outputs}
    given = {it.name: [_in_order(it.fields, e) for e in call[it.name]] for it in program.lists}
    inputs = given | _in_order(program.inputs, call)
    return dump({"in": inputs, "observed": observed, "trace": run.trace})


def _in_order(ports: Iterable[Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    return {port.name: given[port.name] for port in ports}


def _observed(port: Result, values: list[Any]) -> Any:
    is_text = port.kind in ("date", "time", "digits")
    try:
        sent = [as_text(it, port.declared) if is_text and it is not None else it for it in values]
    except (ValueError, OverflowError):
        raise Fault("a date is outside the calendar") from None
    return sent if port.is_list else sent[0]


def _read(ports: Iterable[Parameter], given: Mapping[str, Any]) -> _Variables:
    variables: _Variables = {}
    for port in ports:
        sent, declared = given[port.name], port.declared
        number = (
            from_text(sent, declared) if declared.is_ordered and isinstance(sent, str) else sent
        )
        if number is None:
            is_admitted = sent is None and port.type.optional
        else:
            is_admitted = not declared.is_ordered or port.low <= number <= port.high
        if not is_admitted:
            raise _Refused("input", port.refusal)
        variables[port.variable] = sent if port.kind == "digits" else number
    return variables


class Run:
    """Each input must be of its kind, or null. A date, a time or digits may also be a number."""

    def __init__(self, program: Program, call: Mapping[str, Any]) -> None:
        self.refusal: tuple[str, ...] = ()  # its kind and its text
        self.outputs: dict[str, list[Any]] = {}
        self.has_stopped = False  # whether a Break has ended a loop
        self.variables: _Variables = {}
        self.lists: dict[str, list[_Variables]] = {}
        self.trace: list[dict[str, Any]] = []
        self._functions = {function.signature: function for function in program.outlined}
        self._enums = {enum.name: list(enum.names) for enum in program.enums}
        try:
            self._call(program, call)
        except _Refused as refusal:
            self.refusal = refusal.args

    def _call(self, program: Program, call: Mapping[str, Any]) -> None:
        self.variables = _read(program.inputs, call)
        self.block(program.constraints)
        for listed in program.lists:
            if listed.longest is not None and len(call[listed.name]) > listed.longest:
                raise _Refused("input", listed.too_long)
            self.lists[listed.name] = [_read(listed.fields, it) for it in call[listed.name]]
        self.block(program.body)
        self.outputs = {port.name: self._output(port) for port in program.outputs}

    def _output(self, port: Result) -> list[Any]:
        if port.column:
            return list(self.value(port.column))
        return [it for it in map(self.value, port.values) if it is not None or not port.is_list]

    def block(self, statements: Iterable[st.Statement]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, statement: st.Statement) -> None:
        match statement:
            case st.Let(destination, value) | st.Assign(destination, value):
                self._bind(destination, value)
            case st.Choose(destination, options, otherwise):
                chosen = (option.value for option in options if self.value(option.condition))
                self._bind(destination, next(chosen, otherwise))
            case st.Decide():
                self._decide(statement)
            case st.Trace(table, row, label):
                text = label if isinstance(label, str) else self.value(label)
                self._fire(st.Fired(table, self.value(row), text))
            case st.Unmatched(what):
                raise Fault(what)
            case st.Refuse(condition, error, what):
                if self.value(condition):
                    raise _Refused(error, what)
            case st.If(condition, body):
                self.block(body if self.value(condition) else ())
            case st.Append(destination, value):
                _require(replace(destination.type, is_list=False) == value.type, "a type is wrong")
                self.value(destination).append(self.value(value))
            case st.ForEach():
                self._loop(statement)
            case st.Break():
                raise _Stopped
            case _:
                assert_never(statement)

    def _loop(self, loop: st.ForEach) -> None:
        outer = set(self.variables)
        for element in self.lists[loop.over.name]:
            self.variables |= {field: element[field] for field in loop.fields}
            try:
                self.block(loop.body)
            except _Stopped:
                self.has_stopped = True
                break
            finally:  # what a loop declares is seen by no other
                self.variables = {it: self.variables[it] for it in outer}

    def _bind(self, destination: op.Variable, expr: op.Expr) -> None:
        _require(destination.type == expr.type, f"{destination.alias} is given another type")
        self.variables[destination] = self.value(expr)

    def _decide(self, decide: st.Decide) -> None:
        if decide.lookup:
            self.block(decide.lookup.statements)
            return
        case = (
            self._find(decide.finders[0])
            if decide.finders
            else self._first(decide.tree or decide.cases)
        )
        if case is None:
            raise Fault(decide.unmatched)
        self.block(case.working)
        for destination, value in zip(decide.destinations, case.values, strict=True):
            self._bind(destination, value)
        if case.is_traced and not decide.is_silent:
            self._fire(case.fired)

    def _fire(self, fired: st.Fired) -> None:
        self.trace.append({key: value for key, value in asdict(fired).items() if value})

    def _first(self, tree: st.Tree) -> st.Case | None:
        while isinstance(tree, st.Branch):
            tree = tree.yes if self.value(tree.test) else tree.no
        return next((case for case in tree if self.value(case.condition)), None)

    def _find(self, finder: st.Finder) -> st.Case | None:
        if isinstance(finder, st.Rows):
            return self._first(finder.cases)
        if isinstance(finder, st.Fork):
            return self._find(finder.yes if self.value(finder.test) else finder.no)
        return next(filter(None, map(self._find, finder.parts)), None)

    def value(self, expr: op.Expr) -> Any:
        value = self._value(expr)
        if value is None and not expr.type.optional:
            raise Fault("an absent value is read")
        if type(value) is int and abs(value) > INT64_MAX:
            raise Fault("a value leaves int64")
        return value

    def _item(self, items: Sequence[Any], index: op.Expr) -> Any:
        _require(0 <= (at := self.value(index)) < len(items), "an index is outside its array")
        return items[at]

    def _descend(self, nodes: Sequence[int], point: Sequence[op.Variable]) -> int:
        at = 0
        while at >= 0:
            _require(at + 4 <= len(nodes) and 0 <= nodes[at] < len(point), "a node is not there")
            column, limit, below, above = nodes[at : at + 4]
            way = below if self.value(point[column]) < limit else above
            _require(way < 0 or way > at, "a diagram leads back")
            at = way
        return -1 - at

    def _value(self, expr: op.Expr) -> Any:
        match expr:
            case op.Variable():
                if expr not in self.variables:
                    raise Fault(f"{expr.alias} is not declared")
                return self.variables[expr]
            case op.Const(value):
                return value
            case op.Arithmetic(word, left, right) | op.Compare(word, left, right):
                a, b = self.value(left), self.value(right)
                if word in ("/", "%") and (a < 0 or b <= 0):
                    raise Fault(f"{word} gets a wrong sign")
                return _OPERATORS[word](a, b)
            case op.Between(operand, low, high):
                _require(max(-low, high) <= INT64_MAX, "a limit leaves int64")
                return low <= self.value(operand) <= high
            case op.Among(operand, members, negated):
                return (self.value(operand) in map(self.value, members)) != negated
            case op.StartsWith(operand, prefixes):
                return self.value(operand).startswith(prefixes)
            case op.IsPresent(operand, negated):
                return (self.value(operand) is not None) != negated
            case op.Not(operand):
                return not self.value(operand)
            case op.All(parts):
                return all(map(self.value, parts))
            case op.AnyOf(parts):
                return any(map(self.value, parts))
            case op.Call(signature, arguments):
                outer, function = self.variables, self._functions[signature]
                given = list(map(self.value, arguments))
                self.variables = dict(zip(signature.parameters, given, strict=True))
                self.block(function.body)
                result, self.variables = self.value(function.result), outer
                return result
            case op.Negate(operand):
                return -self.value(operand)
            case op.Magnitude(operand):
                return abs(self.value(operand))
            case op.Wrap(operand) | op.Unwrap(operand):
                return self.value(operand)
            case op.Item(array, index) | op.Pick(array, index):
                return self._item(array.items, index)
            case op.ListItem(items, position):
                return self._item(self.value(items), position)
            case op.Rank(array, operand):
                _require(all(a < b for a, b in pairwise(array.items)), "an array does not rise")
                return bisect_right(array.items, self.value(operand))
            case op.Descend(array, point):
                return self._descend(array.items, point)
            case op.Match(texts, operand, by_prefix):
                text, numbers = self.value(operand), {it: n for n, it in enumerate(texts.items, 1)}
                keys = [text[:n] for n in range(len(text), 0, -1)] if by_prefix else [text]
                return next(filter(None, map(numbers.get, keys)), 0)
            case op.Digits(operand):
                return int(self.value(operand))
            case op.Position(operand):
                return self._enums[operand.type.enum].index(self.value(operand))
            case op.NoElements(over):
                return not self.lists[over]
            case op.EmptyList():
                return []
            case op.IsKind():
                raise Fault("only a reader of messages tests a kind")
            case _:
                assert_never(expr)
