"""FEEL → the formulas of a rule that have the same value."""

import re
from collections.abc import Collection
from fractions import Fraction
from functools import reduce

from rulec.core.types import MINUTES_IN_A_DAY
from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn import terms
from rulec.exchange.dmn.cells import beyond
from rulec.exchange.dmn.declaring import Declarations
from rulec.exchange.dmn.expressions import ORDERS, Call, Expression, Figure, Key, Ref
from rulec.exchange.dmn.kinds import NOW, ROUNDINGS, TODAY, WEEKDAYS, Family
from rulec.exchange.dmn.outline import Define, Grid, Outline, Row
from rulec.exchange.dmn.terms import FALSE, NUMBER, TRUE, Term, applied, choice, infix, strict
from rulec.exchange.dmn.values import Sort, Value, places_of
from rulec.exchange.names import Namespace
from rulec.report.finding import say

_TIME, _DURATION = Sort("time"), Sort("duration")
_MIDNIGHT = Term("00:00", _TIME)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}
_PARTS = {".days": (1, "d", 0), ".hours": (1, "h", 24), ".minutes": (1, "min", 60)}
_PARTS |= {".years": (12, "", 0), ".months": (1, "", 12)}
_HIGHEST_POWER = 12
_MOST_DECIMALS = 12


def _number(value: Fraction | int) -> Term:
    return Term(NUMBER.literal(Fraction(value)), NUMBER, places=places_of([Fraction(value)]))


def ungrouped(formula: str) -> str:
    """A finding may spell a formula with other parentheses."""
    return re.sub(r"[() ]", "", formula)


class Translator:
    """It adds to the outline whatever a formula needs above itself."""

    def __init__(self, declared: Declarations, outline: Outline, guarded: Collection[str]) -> None:
        """A call is refused where a divisor with one of the texts in `guarded` is zero."""
        self.declared, self.outline, self._guarded = declared, outline, set(guarded)
        self.kinds = declared.kinds
        self.values: dict[Key, Value] = dict(declared.inputs)
        self.table_names = Namespace()
        self._named: dict[Expression, Value] = {}
        self._split: dict[Value, Term] = {}
        self._by_name: dict[str, Value] = {}  # those that a formula has read

    def named(self, expression: Expression, label: str) -> Value:
        """The value that holds it, which is defined if need be."""
        if isinstance(expression, Ref):
            return self.values[expression.key]
        if expression not in self._named:
            value = self.declared.value(label, self.kinds.of(expression), "value")
            self._named[expression] = self.define(value, self.term(expression))
        return self._named[expression]

    def define(self, value: Value, term: Term) -> Value:
        value.places, name = term.places, value.name.text
        if term.clock:
            clock = self.declared.value(f"{name} time", Family("time"), "value")
            value.clock = self.define(clock, term.clock)
        if term.null is None:
            self.outline.items.append(Define(value, term.text))
            return value
        value.is_optional = True
        rows = [Row(["true"], ["none"]), Row(["false"], [term.text])]
        if term.null.text == "true":
            self.add_table(name, [], [value], [Row([], ["none"])])
        else:
            self.add_table(name, [self.flag(f"{name} is null", term.null)], [value], rows)
        return value

    def flag(self, label: str, condition: Term) -> Value:
        if known := self._by_name.get(condition.text):
            return known
        value = self.declared.value(label, Family("boolean"), "condition")
        return self.define(value, condition._replace(null=None))

    def add_table(
        self, label: str, inputs: list[Value], outputs: list[Value], rows: list[Row]
    ) -> Grid:
        added = Grid(self.table_names.word(label, "table"), inputs, outputs, rows)
        self.outline.items.append(added)
        return added

    def read(self, value: Value) -> Term:
        name = value.name.text
        if value.is_list:
            raise Refused(f"the list {quoted(name)} is supported only in `count()`")
        self.outline.computed_with.add(name)
        clock = self.read(value.clock) if value.clock else None
        if not value.is_optional:
            self._by_name[name] = value
            return Term(name, value.sort, places=value.places, clock=clock)
        if value not in self._split:
            absent = self.declared.value(f"{name} is none", Family("boolean"), "condition")
            present = self.declared.value(f"{name} if any", Family(), "value")
            present.sort = value.sort
            rows = [
                Row(["none"], ["true", value.sort.stand_in]),
                Row(["not: none"], ["false", name]),
            ]
            self.add_table(f"{name} presence", [value], [absent, present], rows)
            null = self.read(absent)
            self._split[value] = Term(present.name.text, value.sort, terms.ATOM, value.places, null)
        return self._split[value]._replace(clock=clock)

    def term(self, expression: Expression) -> Term:
        if isinstance(expression, Ref):
            return self.read(self.values[expression.key])
        if expression in self._named:
            return self.read(self._named[expression])
        sort = self.declared.sort(self.kinds.of(expression))
        if isinstance(expression, Call):
            return self._call(expression, sort)
        value = expression.value
        if value is None:
            return Term(sort.stand_in, sort, null=TRUE)
        places = places_of([value]) if isinstance(value, Fraction) else 0
        return Term(sort.literal(value), sort, places=places)

    def _call(self, call: Call, sort: Sort) -> Term:
        match call.op, call.operands:
            case "matches", (_, condition) if call in self.kinds.conditions:
                return self.term(condition)
            case "!=", (left, right):
                return terms.negation(self._comparison("=", left, right))
            case op, (left, right) if op in (*ORDERS, "=", "matches"):
                return self._comparison("=" if op == "matches" else op, left, right)
            case "today" | "now", ():
                return self.read(self.values[TODAY if call.op == "today" else NOW])
            case "count", (Ref(key),) if self.values[key].is_list:
                return Term(f"size({self.values[key].name.text})", sort)
            case "starts with", (text, Figure(str(prefix))):
                return self._starts_with(self.named(text, "text"), prefix)
            case "**", (base, power):
                factors = [self.term(base)] * _whole(power, "a power", 1, _HIGHEST_POWER)
                return strict(reduce(lambda a, b: infix(a, "*", b, sort), factors), factors[0])
            case "modulo", (dividend, Figure(Fraction() as divisor)) if divisor > 0:
                return _modulo(self.term(dividend), divisor)
            case op, (number, *scale) if op in (*ROUNDINGS, "floor", "ceiling"):
                places = (
                    _whole(scale[0], "a scale", -_MOST_DECIMALS, _MOST_DECIMALS) if scale else 0
                )
                return _rounded(self.term(number), op, places)
            case "/", (dividend, divisor):
                return self._quotient(self.term(dividend), divisor, sort)
        return _operation(call.op, [self.term(each) for each in call.operands], sort)

    def _comparison(self, op: str, left: Expression, right: Expression) -> Term:
        if isinstance(left, Figure) and not isinstance(right, Figure):
            left, op, right = right, _MIRRORED[op], left
        one = self.term(left)
        if op != "=" and one.sort.kind in ("string", "boolean"):
            raise Refused(f"`{op}` on a {one.sort.kind} is not supported")
        if isinstance(right, Figure) and right.value is None:
            return one.null or FALSE
        if isinstance(right, Figure) and one.sort.kind in ("date", "time"):
            assert isinstance(right.value, Fraction)
            holds, other = _against_the_calendar(one, op, right.value), FALSE
        else:
            holds = _compared(one, op, other := self.term(right))
        holds = strict(holds, one, other)
        if op != "=":
            return holds
        return terms.any_of(holds, terms.all_of(one.null or FALSE, other.null or FALSE))

    def _starts_with(self, text: Value, prefix: str) -> Term:
        value = self.declared.value(f"{text.name.text} starts with {prefix}", Family("boolean"))
        rows = [Row([f"starts_with {text.sort.literal(prefix)}"], ["true"]), Row(["-"], ["false"])]
        self.add_table(value.name.text, [text], [value], rows).policy = "first"
        return strict(self.read(value), self.read(text))

    def _quotient(self, dividend: Term, written: Expression, sort: Sort) -> Term:
        divisor = self.term(written)
        quotient = strict(infix(dividend, "/", divisor, sort), dividend, divisor)
        if isinstance(written, Figure) and isinstance(written.value, Fraction):
            if not written.value:
                raise Refused("it divides by zero")
            more = places_of([1 / written.value])
            if more is not None and dividend.places is not None:
                return quotient._replace(places=dividend.places + more)
        elif ungrouped(divisor.text) in self._guarded:
            self._guarded.remove(ungrouped(divisor.text))
            guard = self.declared.value("divisor", Family(divisor.sort.kind), "value")
            guard.guesses.append(
                say("the model divides by this, so a call is refused where it is 0.")
            )
            size = applied("abs", divisor, sort=divisor.sort)
            if divisor.null:
                size = choice(divisor.null, Term(size.sort.literal(Fraction(1)), size.sort), size)
            self.outline.items.append(Define(guard, size.text, f">{size.sort.stand_in}"))
        return quotient


def _whole(expression: Expression, what: str, low: int, high: int) -> int:
    match expression:
        case Figure(Fraction() as value) if value.denominator == 1 and low <= value <= high:
            return int(value)
    raise Refused(f"{what} must be a whole literal from {low} to {high}")


def _compared(left: Term, op: str, right: Term) -> Term:
    if not (left.clock or right.clock):
        return infix(left, op, right)
    return _by_day(left, op, right, infix(left.clock or _MIDNIGHT, op, right.clock or _MIDNIGHT))


def _by_day(left: Term, op: str, right: Term, by_clock: Term) -> Term:
    """`by_clock` decides on one day."""
    if op != "=" and by_clock.text in ("true", "false"):
        return infix(left, op[0] + "=" * (by_clock.text == "true"), right)
    on_one_day = terms.all_of(infix(left, "=", right), by_clock)
    return on_one_day if op == "=" else terms.any_of(infix(left, op[0], right), on_one_day)


def _against_the_calendar(term: Term, op: str, limit: Fraction) -> Term:
    """The limit may lie between two days, or two minutes."""
    if term.clock:
        day, part = divmod(limit, 1)
        by_clock = _against_the_calendar(term.clock, op, part * MINUTES_IN_A_DAY)
        return _by_day(term, op, Term(term.sort.literal(Fraction(day)), term.sort), by_clock)
    if op == "=":
        return FALSE if limit % 1 else infix(term, op, Term(term.sort.literal(limit), term.sort))
    span = beyond(op, limit).on_grid(Fraction(1))
    end = span and (span.lower or span.upper)
    assert end
    return infix(term, op[0] + "=" * end.is_included, Term(term.sort.literal(end.value), term.sort))


def _rounded(term: Term, function: str, places: int) -> Term:
    grid = _number(Fraction(10) ** -places)
    if function in ROUNDINGS:
        rounded = applied(ROUNDINGS[function], term, grid)
    else:
        toward, away = (applied(mode, term, grid) for mode in ("down", "up"))
        modes = (toward, away) if function == "floor" else (away, toward)
        rounded = strict(choice(infix(term, ">=", _number(0)), *modes), term)
    return rounded._replace(places=max(places, 0))


def _modulo(dividend: Term, divisor: Fraction) -> Term:
    if dividend.places == 0 and divisor.denominator == 1:
        return applied("mod", dividend, _number(divisor))
    times = _rounded(infix(dividend, "/", _number(divisor), NUMBER), "floor", 0)
    return strict(
        infix(dividend, "-", infix(times, "*", _number(divisor), NUMBER), NUMBER), dividend
    )


def _count(term: Term, size: int, unit: str, within: int) -> Term:
    """The whole units in a duration, toward zero, less those that make a unit `within` times it."""

    def whole(times: int) -> Term:
        step = Term(f"{times * size}{unit}", term.sort)
        return applied("down", infix(term, "/", step, NUMBER), "1")._replace(places=0)

    larger = infix(whole(within), "*", _number(within), NUMBER)
    return strict(infix(whole(1), "-", larger, NUMBER) if within else whole(1), term)


def _operation(op: str, given: list[Term], sort: Sort) -> Term:
    first = given[0]
    match op:
        case "and":
            return terms.conjunction(given)
        case "or":
            return terms.disjunction(given)
        case "not":
            return strict(terms.negation(first), first)
        case "if":
            return choice(*given)
        case "+" | "-" if "date" in (each.sort.kind for each in given):
            return strict(_on_dates(op, *given), *given)
        case "+" | "-" | "*":
            result = strict(infix(first, op, given[1], sort), *given)
            if sort.kind == "months" and result.places != 0:
                raise Refused("a part of a month is not supported")
            return result._replace(places=None) if first.sort.kind == "time" else result
        case "sum" | "mean":
            total = reduce(lambda a, b: infix(a, "+", b, sort), given)
            return strict(
                total if op == "sum" else infix(total, "/", _number(len(given)), sort), *given
            )
        case "min" | "max" if sort.kind != "string" and not any(each.clock for each in given):
            return applied(op, *given, sort=sort) if given[1:] else first
        case "abs":
            return applied(op, first, sort=sort)
        case "odd" | "even":
            remainder = _modulo(first, Fraction(2))
            return strict(infix(remainder, "=", _number(op == "odd")), first)
    return strict(_of_the_calendar(op, given, sort), *given)


def _on_dates(op: str, left: Term, right: Term) -> Term:
    if left.sort.kind != "date":
        left, right = right, left
    if right.sort.kind == "date":
        days = infix(left, "-", right, _DURATION)
        if not (left.clock or right.clock):
            return days
        rest = infix(left.clock or _MIDNIGHT, "-", right.clock or _MIDNIGHT, _DURATION)
        return infix(days, "+", rest, _DURATION)._replace(places=None)
    if right.sort.kind == "months":
        months = right if op == "+" else infix(_number(-1), "*", right, NUMBER)
        return applied("add_months", left, months, "down", sort=left.sort)._replace(
            clock=left.clock
        )
    if right.places != 0:
        raise Refused("adding a part of a day to a date is not supported")
    return infix(left, op, right, left.sort)._replace(clock=left.clock)


def _of_the_calendar(op: str, given: list[Term], sort: Sort) -> Term:
    first = given[0]
    clock = first if first.sort.kind == "time" else first.clock or _MIDNIGHT
    match op:
        case ".year" | ".month" | ".day" | ".weekday":
            return applied(op[1:], first)
        case "date and time":
            return first
        case "date":
            return first._replace(clock=None)
        case "time":
            return clock
        case ".hour":
            return _count(infix(clock, "-", _MIDNIGHT, _DURATION), 1, "h", 0)
        case ".minute":
            return _count(infix(clock, "-", _MIDNIGHT, _DURATION), 1, "min", 60)
        case _ if op in _PARTS:
            return _count(first, *_PARTS[op])
        case "day of week":
            *others, last = (Term(sort.literal(each), sort) for each in WEEKDAYS)
            for number, name in reversed(list(enumerate(others, 1))):
                last = choice(infix(applied("weekday", first), "=", _number(number)), name, last)
            return last
        case "years and months duration" if not any(each.clock for each in given):
            start, end = given  # FEEL counts toward zero
            back = infix(_number(-1), "*", applied("months_between", end, start, "up"), sort)
            forward = applied("months_between", start, end, "up", sort=sort)
            return choice(infix(start, "<=", end), forward, back)
    kinds = ("date and time" if each.clock else each.sort.kind for each in given)
    raise Refused(f"{quoted(op)} of this {' and '.join(kinds)} is not supported")
