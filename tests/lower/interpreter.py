"""Runs a lowered program, and fails wherever it breaks a promise that targets rely on."""

import operator
from bisect import bisect_right
from itertools import pairwise

from msgspec.structs import asdict, replace

from rulec.core.types import INT64_MAX, as_text, from_text
from rulec.evaluate.wire import dump
from rulec.lower import operations as op
from rulec.lower import statements as st

OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv,
    "%": operator.mod, "min": min, "max": max, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


class Refused(Exception):
    pass


class Stopped(Exception):
    pass


def answer(program, call):
    """The record or refusal of a call whose inputs are each in range, as a runner prints it."""
    run = Run(program, call)
    try:
        run.block(program.constraints)
        for listed in program.lists:
            if listed.longest is not None and len(run.lists[listed.name]) > listed.longest:
                raise Refused("input", listed.too_long)
        run.block(program.body)
    except Refused as refusal:
        return dump(dict(zip(("refused", "error"), refusal.args, strict=True)))
    observed = {port.name: _observed(port, run) for port in program.outputs}
    given = {it.name: [_in_order(it.fields, e) for e in call[it.name]] for it in program.lists}
    given |= _in_order(program.inputs, call)
    return dump({"in": given, "observed": observed, "trace": run.trace})


def _in_order(ports, given):
    return {port.name: given[port.name] for port in ports}


def _observed(port, run):
    is_text = port.kind in ("date", "time", "digits")
    present = [value for value in map(run.value, port.values) if value is not None]
    present = present[0] if port.column else present
    sent = [as_text(value, port.declared) if is_text else value for value in present]
    return sent if port.is_list else next(iter(sent), None)


def _read(ports, given):
    def from_wire(port, value):
        return from_text(value, port.declared) if port.kind in ("date", "time") and value else value

    return {port.variable: from_wire(port, given[port.name]) for port in ports}


class Run:
    def __init__(self, program, call):
        self.variables = _read(program.inputs, call)
        self.lists = {
            listed.name: [_read(listed.fields, element) for element in call[listed.name]]
            for listed in program.lists
        }
        self.trace = []
        self.functions = {function.signature: function for function in program.functions}
        self.enums = {enum.name: list(enum.names) for enum in program.enums}

    def block(self, statements):
        for statement in statements:
            self.statement(statement)

    def statement(self, statement):
        match statement:
            case st.Let(target, value) | st.Assign(target, value):
                self.bind(target, value)
            case st.Choose(target, options, otherwise):
                chosen = (option.value for option in options if self.value(option.condition))
                self.bind(target, next(chosen, otherwise))
            case st.Decide(lookup=lookup) if lookup:
                self.block(lookup.statements)
            case st.Trace(table, row, label):
                text = label if isinstance(label, str) else self.value(label)
                self.fire(st.Fired(table, self.value(row), text))
            case st.Unmatched(what):
                raise AssertionError(what)
            case st.Decide():
                self.decide(statement)
            case st.Refuse(condition, error, what) if self.value(condition):
                raise Refused(error, what)
            case st.If(condition, body) if self.value(condition):
                self.block(body)
            case st.Append(target, value):
                assert replace(target.type, is_list=False) == value.type
                self.variables[target].append(self.value(value))
            case st.ForEach(fields, body, over):
                outer = set(self.variables)
                for element in self.lists[over.name]:
                    self.variables |= {field: element[field] for field in fields}
                    try:
                        self.block(body)
                    except Stopped:
                        break
                    finally:  # what a loop declares is seen by no other
                        self.variables = {it: self.variables[it] for it in outer}
            case st.Break():
                raise Stopped

    def bind(self, target, expr):
        assert target.type == expr.type
        self.variables[target] = self.value(expr)

    def decide(self, decide):
        case = self.find(decide.finders[0]) if decide.finders else self.first(decide.cases)
        if decide.tree:
            tree = decide.tree
            while isinstance(tree, st.Branch):
                tree = tree.yes if self.value(tree.test) else tree.no
            assert self.first(tree).source == case.source
            case = self.first(tree)
        self.block(case.working)
        for target, value in zip(decide.destinations, case.values, strict=True):
            self.bind(target, value)
        if case.is_traced and not decide.is_silent:
            self.fire(case.fired)

    def fire(self, fired):
        self.trace.append({key: value for key, value in asdict(fired).items() if value})

    def first(self, cases):
        return next((case for case in cases if self.value(case.condition)), None)

    def find(self, finder):
        if isinstance(finder, st.Rows):
            return self.first(finder.cases)
        if isinstance(finder, st.Fork):
            return self.find(finder.yes if self.value(finder.test) else finder.no)
        return next(filter(None, map(self.find, finder.parts)), None)

    def value(self, expr):
        value = self._value(expr)
        assert value is not None or expr.type.optional, f"absent: {expr}"
        assert not isinstance(value, int) or abs(value) <= INT64_MAX, f"outside int64: {expr}"
        return value

    def _value(self, expr):
        match expr:
            case op.Variable():
                return self.variables[expr]
            case op.Const(value):
                return value
            case op.Arithmetic(word, left, right) | op.Compare(word, left, right):
                left, right = self.value(left), self.value(right)
                assert word not in ("/", "%") or (left >= 0 and right > 0), f"signs: {expr}"
                return OPERATORS[word](left, right)
            case op.Call(signature, arguments):
                outer, function = self.variables, self.functions[signature]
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
            case op.Item(array, index):
                assert 0 <= self.value(index) < len(array.items)
                return array.items[self.value(index)]
            case op.Rank(array, operand):
                assert all(low < high for low, high in pairwise(array.items))
                return bisect_right(array.items, self.value(operand))
            case op.Descend(array, point):
                at = 0
                while at >= 0:
                    column, limit, below, above = array.items[at : at + 4]
                    at = below if self.value(point[column]) < limit else above
                return -1 - at
            case op.Pick(texts, index):
                assert 0 <= self.value(index) < len(texts.items)
                return texts.items[self.value(index)]
            case op.Match(texts, operand, by_prefix):
                text = self.value(operand)
                keys = [text[:n] for n in range(len(text), 0, -1)] if by_prefix else [text]
                return next((texts.items.index(key) + 1 for key in keys if key in texts.items), 0)
            case op.Digits(operand):
                return int(self.value(operand))
            case op.Position(operand):
                return self.enums[operand.type.enum].index(self.value(operand))
            case op.Between(operand, low, high):
                assert max(-low, high) <= INT64_MAX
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
            case op.NoElements(over):
                return not self.lists[over]
            case op.EmptyList():
                return []
            case op.ListItem(items, position):
                return self.value(items)[self.value(position)]
