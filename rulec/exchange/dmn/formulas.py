"""Writes a formula in FEEL, where that gives the same value for every call.

FEEL has no units, so each conversion is written out. Its numbers have 34 decimal digits, which
hold every sum and product of a proved rule, but not a third. So a division that may not end is put
off until a rounding takes it, and is refused if none does.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Literal, NamedTuple, get_args

from rulec.core.expressions import Mode, Ref
from rulec.core.rule import Rounding
from rulec.core.spelling import spell_decimal
from rulec.core.types import MINUTES_IN_A_DAY, Type, Value, as_text
from rulec.core.units import UNITS, find_unit
from rulec.exchange.dmn import calendar
from rulec.origin.formulas import Figure, Formula, Operation
from rulec.origin.unexpanded import Unexpanded

_CHOICE, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(7)
_LONGEST = 100_000  # a rounding repeats its operand, so nested ones grow fast
_FUNCTIONS = {"abs": "abs", "mod": "modulo", "size": "count"}
_WHOLE = {
    "down": "floor({})",
    "up": "ceiling({})",
    "half_up": "floor({} + 0.5)",
    "half_down": "ceiling({} - 0.5)",
}
_OF_THE_CALENDAR: dict[str, tuple[Callable[..., str], Literal["date", "number"]]] = {
    "month_start": (calendar.month_start, "date"),
    "month_end": (calendar.month_end, "date"),
    "add_months": (calendar.add_months, "date"),
    "months_between": (calendar.months_between, "number"),
    "years_between": (calendar.years_between, "number"),
}
CALLED = (
    "min",
    "max",
    "floor",
    "ceiling",
    "decimal",
    "date",
    "time",
    "duration",
    *_FUNCTIONS.values(),
)
"""A value with one of these names would hide FEEL's function."""


class Unfit(Exception):
    """Names what DMN cannot say."""


class Code(NamedTuple):
    text: str
    binding: int = _ATOM

    def within(self, context: int) -> str:
        return f"({self.text})" if self.binding < context else self.text


class Term(NamedTuple):
    code: Code
    type: Type  # only its kind counts, and the unit of a temperature
    size: Fraction = Fraction(1)  # of its unit
    divisor: Code | None = None
    constant: Fraction | None = None
    names: tuple[str, ...] = ()  # the values of its enum, in order


def literal(value: Value, type_: Type) -> str:
    if isinstance(value, str):
        return '"{}"'.format(value.replace("\\", "\\\\"))
    if not isinstance(value, Fraction):
        return "null" if value is None else str(value).lower()
    if type_.is_numeric:
        if not _ends(value):
            raise Unfit(f"the figure {value}{type_.unit}, which is no decimal")
        return spell_decimal(value)
    text = as_text(int(value), type_)
    if type_.kind == "time" and value == MINUTES_IN_A_DAY:
        raise Unfit("the time `24:00`, which FEEL takes for `00:00`")
    return {"date": f'date("{text}")', "time": f'time("{text}:00")'}.get(type_.kind, f'"{text}"')


def _ends(number: Fraction) -> bool:
    return 10**30 % number.denominator == 0


def _infix(left: Code, op: str, right: Code, binding: int) -> Code:
    text = f"{left.within(binding + (binding == _COMPARISON))} {op} {right.within(binding + 1)}"
    return Code(text, binding)


def _number(value: Fraction) -> Code:
    return Code(spell_decimal(value), _ATOM if value >= 0 else _SUM)


def _times(one: Code | None, other: Code | None) -> Code | None:
    return _infix(one, "*", other, _PRODUCT) if one and other else one or other


def _scaled(term: Term, factor: Fraction) -> Term:
    if term.constant is not None and _ends(value := term.constant * factor):
        return term._replace(code=_number(value), constant=value)
    if not _ends(factor):
        term = term._replace(divisor=_times(term.divisor, _number(Fraction(factor.denominator))))
        factor = Fraction(factor.numerator)
    code = term.code if factor == 1 else _infix(term.code, "*", _number(factor), _PRODUCT)
    return term._replace(code=code, constant=None)


def _exact(term: Term) -> Code:
    if term.divisor:
        raise Unfit("a division that is not rounded at once, which FEEL would round for itself")
    return term.code


def _in_unit(term: Term, like: Term) -> Term:
    if term.type.kind == "temperature" and term.type.unit != like.type.unit:
        raise Unfit("temperatures in two units")
    return _scaled(term, term.size / like.size)._replace(size=like.size)


def _in_one_unit(*terms: Term) -> tuple[list[Code], Term]:
    """With the term whose unit that is: the finest, but a literal's only if need be."""
    like = min(terms, key=lambda term: (term.constant is not None, term.size))
    if any(_in_unit(term, like).divisor for term in terms):
        like = min(terms, key=lambda term: term.size)
    return [_exact(_in_unit(term, like)) for term in terms], like._replace(constant=None)


def _rounded(term: Term, mode: str, grid: Fraction) -> Term:
    """Every mode works on the magnitude."""
    step = None if grid == 1 else _number(grid)
    below = _times(term.divisor, step)
    steps = _infix(term.code, "/", below, _PRODUCT) if below else term.code
    if mode == "half_even":
        whole = Code(f"decimal({steps.text}, 0)")
    else:
        sign = f"(if {steps.within(_SUM)} < 0 then -1 else 1)"
        whole = Code(f"{sign} * {_WHOLE[mode].format(f'abs({steps.text})')}", _PRODUCT)
    if len(whole.text) > _LONGEST:
        raise Unfit("too many roundings inside each other")
    return Term(_times(whole, step) or whole, term.type, term.size)


def _rank(term: Term) -> Code:
    """FEEL has an enum's value as a string, which it would put in alphabetical order."""
    values = [literal(name, term.type) for name in term.names]
    if term.code.text in values:
        return Code(str(values.index(term.code.text)))
    return _mapped(term.code, values, map(str, range(len(values))))


def _mapped(code: Code, keys: Iterable[str], images: Iterable[str]) -> Code:
    tested = code.within(_SUM)
    arms = [
        f"if {tested} = {key} then {image} else " for key, image in zip(keys, images, strict=True)
    ]
    if sum(map(len, arms)) > _LONGEST:
        raise Unfit("an ordered enum with too many values to compare")
    return Code(f"({''.join(arms)}null)")


class Feel:
    def __init__(self, written: Unexpanded, read: Callable[[str], str]) -> None:
        """`read` gives the FEEL that reads a value."""
        self._types, self._units, self._read = written.types, written.origin.declared_units, read
        self._enums = written.origin.enums

    def value(self, formula: Formula, type_: Type, rounding: Rounding | None = None) -> str:
        term = _in_unit(self._term(formula), self._typed(Code(""), type_))
        return _exact(_rounded(term, rounding.mode, rounding.grid) if rounding else term).text

    def comparison(self, type_: Type, op: str, formula: Formula) -> str:
        """Of the value that a cell tests, which FEEL calls `?`."""
        return _operation(op, [self._typed(Code("?"), type_), self._term(formula)]).code.text

    def band(
        self, sliced: str, ends: tuple[Fraction, Fraction | None], price: Term, total: Type
    ) -> str:
        """The price times the part of a value that is between the ends."""
        inside, (lower, upper) = self._term(Ref(sliced)), ends
        if upper is not None:
            inside = inside._replace(code=Code(f"min({inside.code.text}, {_number(upper).text})"))
        if lower:
            inside = inside._replace(code=_infix(inside.code, "-", _number(lower), _SUM))
        return _exact(_in_unit(_operation("*", [inside, price]), self._typed(Code(""), total))).text

    def price(self, cell: Formula | Fraction, type_: Type) -> Term:
        if not isinstance(cell, Fraction):
            return self._term(cell)
        return self._typed(Code(literal(cell, type_), _ATOM if cell >= 0 else _SUM), type_)

    def _typed(self, code: Code, type_: Type) -> Term:
        unit = find_unit(type_.unit, self._units)
        names = self._enums[type_.enum].names if type_.enum else ()
        return Term(code, type_, unit.size if unit else Fraction(1), names=names)

    def _term(self, formula: Formula) -> Term:
        match formula:
            case Ref(name):
                return self._typed(Code(self._read(name)), self._types[name])
            case Figure(_, written):
                value, type_ = written.constant.value, written.type
                term = self._typed(Code(literal(value, type_)), type_)
                if isinstance(value, Fraction) and type_.is_numeric:
                    return term._replace(code=_number(value), constant=value)
                return term
            case Operation(op, operands, mode) if op in _OF_THE_CALENDAR:
                given = (_exact(self._term(each)).within(_ATOM) for each in operands)
                function, kind = _OF_THE_CALENDAR[op]
                return Term(_not_too_long(function(*given, *filter(None, [mode]))), Type(kind))
            case Operation(op, operands):
                return _operation(op, [self._term(operand) for operand in operands])


def _operation(op: str, terms: list[Term]) -> Term:
    first, truth, number = terms[0], Type("bool"), Type("number")
    match op:
        case "and" | "or":
            return Term(_infix(first.code, op, terms[1].code, _AND if op == "and" else _OR), truth)
        case "not":
            return Term(Code(f"not({first.code.text})"), truth)
        case "<" | "<=" | ">" | ">=" if first.names:
            return _operation(op, [Term(_rank(term), number) for term in terms])
        case "min" | "max" if first.names:
            best = _operation(op, [Term(_rank(term), number) for term in terms]).code
            values = [literal(name, first.type) for name in first.names]
            return first._replace(code=_mapped(best, map(str, range(len(values))), values))
        case "<" | "<=" | ">" | ">=" | "=" | "!=":
            (left, right), _ = _in_one_unit(*terms)
            return Term(_infix(left, op, right, _COMPARISON), truth)
        case "if":
            (then, otherwise), like = _in_one_unit(*terms[1:])
            text = f"if {first.code.within(_OR)} then {then.within(_OR)} else {otherwise.text}"
            return like._replace(code=Code(text, _CHOICE))
        case "+" | "-" if not all(term.type.is_numeric for term in terms):
            return _on_the_calendar(op, *terms)
        case "+" | "-":
            (left, right), like = _in_one_unit(*terms)
            return like._replace(code=_infix(left, op, right, _SUM))
        case "*":
            code = _infix(first.code, "*", terms[1].code, _PRODUCT)
            return Term(
                code, number, first.size * terms[1].size, _times(first.divisor, terms[1].divisor)
            )
        case "/":
            return _divided(first, terms[1])
        case "min" | "max" | "abs" | "mod" | "size":
            codes, like = _in_one_unit(*terms)
            call = Code(f"{_FUNCTIONS.get(op, op)}({', '.join(code.text for code in codes)})")
            return Term(call, number) if op == "size" else like._replace(code=call)
        case "year" | "month" | "day" | "weekday":
            return Term(Code(f"{first.code.within(_ATOM)}.{op}"), number)
        case "incl_tax" | "excl_tax":
            return first
    if op not in get_args(Mode):
        raise Unfit(f"`{op}`")
    grid = terms[1]
    assert grid.constant
    return _rounded(_in_unit(first, grid), op, grid.constant)


def _not_too_long(atom: str) -> Code:
    if len(atom) > _LONGEST:
        raise Unfit("too many functions of dates inside each other")
    return Code(atom)


def _on_the_calendar(op: str, left: Term, right: Term) -> Term:
    if left.type.is_numeric:
        left, right = right, left
    days = Term(Code(""), Type("number"), UNITS["d"].size)
    if right.type.kind == "time":
        start, end = (Code(calendar.minutes_of(each.code.within(_ATOM))) for each in (left, right))
        return Term(_infix(start, op, end, _SUM), Type("number"), UNITS["min"].size)
    if right.type.kind == "date":
        return days._replace(code=Code(f"({_infix(left.code, op, right.code, _SUM).text}).days"))
    count = _in_unit(right, days)
    if count.constant is not None and count.constant >= 0:
        span = Code(f'duration("P{count.constant}D")')
    else:  # it is proved to be whole, so its division ends
        whole = _infix(count.code, "/", count.divisor, _PRODUCT) if count.divisor else count.code
        span = _infix(Code(calendar.DAY), "*", whole, _PRODUCT)
    return Term(_infix(left.code, op, span, _SUM), left.type)


def _divided(dividend: Term, divisor: Term) -> Term:
    size, number = dividend.size / divisor.size, Type("number")
    if divisor.constant and _ends(1 / divisor.constant):
        code = _infix(dividend.code, "/", divisor.code, _PRODUCT)
        return Term(code, number, size, dividend.divisor)
    code = _times(dividend.code, divisor.divisor) or dividend.code
    return Term(code, number, size, _times(dividend.divisor, divisor.code))
