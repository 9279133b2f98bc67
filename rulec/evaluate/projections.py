"""The meaning of `from`: takes an input's wire value out of a message."""

import re
from fractions import Fraction
from typing import Any

from rulec.core.expressions import Number
from rulec.core.projections import EXACT_FLOATS, Filter
from rulec.core.rule import Input, Rule
from rulec.core.tables import Anything, Bounds, Cell, Members, Prefixes, numbers_in
from rulec.core.types import INT64_MAX
from rulec.evaluate.cells import accepts

WRONG: Any = {}
"""No input takes this."""

_DIGITS = re.compile("-?[0-9]{1,20}")


def with_projected(rule: Rule, sent: dict[str, Any], messages: Any) -> dict[str, Any]:
    """A call's inputs, with those that have a `from` taken out of the messages, by shape."""
    by_shape = messages if isinstance(messages, dict) else {}
    return sent | {
        given.name: project(given, by_shape.get(given.projection.shape))
        for given in rule.inputs
        if given.projection
    }


def project(given: Input, message: Any) -> Any:
    """Still to be admitted, as any other value that a caller sends."""
    how, value = given.projection, message
    assert how
    for at, keys in enumerate(how.path):
        if not isinstance(value, dict):
            return WRONG
        if (value := _under(keys, value)) is None:
            if at < how.absent_within:
                return None
            value = how.default if how.form == "field" else []
            break
    if how.form != "field":
        if not isinstance(value, list) or not all(is_testable(how.where, each) for each in value):
            return WRONG
        count = sum(how.where is None or passes(how.where, element) for element in value)
        return {"any": count > 0, "all": count == len(value), "count": count}[how.form]
    value = _whole(value, how.quotes_integers and given.type.is_numeric)
    meant = [name for word, name in how.words if type(word) is type(value) and word == value]
    return meant[0] if meant else WRONG if given.type.kind == "enum" else value


def is_testable(where: Filter | None, element: Any) -> bool:
    if where is None:
        return True
    if where.needs_object and not isinstance(element, dict):
        return False
    value = _filtered(where, element)
    limit = INT64_MAX + (value < 0) if type(value) is int else EXACT_FLOATS - 1
    if where.names_wide_number and type(value) in (int, float) and abs(value) > limit:
        return False
    is_of = {
        "null": value is None,
        "bool": type(value) is bool,
        "integer": type(value) is int or (type(value) is float and abs(value) >= EXACT_FLOATS),
        "number": type(value) in (int, float),
        "string": type(value) is str,
        "enum": -(2**31) <= value < 2**31
        if type(value) is int
        else any(value == name for _, name in where.names),
    }
    return not where.kinds or any(is_of[kind] for kind in where.kinds)


def _filtered(where: Filter, element: Any) -> Any:
    value = _under(where.keys, element) if isinstance(element, dict) else None
    return _whole(where.default if value is None else value, where.quotes_integers)


def passes(where: Filter, element: Any) -> bool:
    value = _filtered(where, element)
    if names := where.names_of(value):
        is_negated = isinstance(where.cell, Members) and where.cell.negated
        return (all if is_negated else any)(_accepts(where.cell, name) for name in names)
    return _accepts(where.cell, value)


def _accepts(cell: Cell, value: Any) -> bool:
    is_number = type(value) in (int, float)
    match cell:
        case Members(members, negated):
            kind = Fraction if is_number else type(value)
            return any(type(m.value) is kind and m.value == value for m in members) != negated
        case Bounds():
            return is_number and accepts(cell, value)
        case Anything() | Prefixes():
            return accepts(cell, value)


def boundary_values(where: Filter) -> list[Any]:
    """The values that the filter names, and their neighbours."""
    named: list[Any]
    match where.cell:
        case Members(members):
            named = [int(m.value) if isinstance(m, Number) else m.value for m in members]
        case Prefixes(prefixes):
            named = [*prefixes]
        case Anything() | Bounds():
            named = list(map(int, numbers_in(where.cell)))
    beside = [n + by for n in named if type(n) is int for by in (1, -1)]
    beside += [not truth for truth in named if type(truth) is bool]
    return [*named, *beside, *(name for _, name in where.names), "x"]


def _under(keys: tuple[str, ...], holder: dict[str, Any]) -> Any:
    return next((holder[key] for key in keys if holder.get(key) is not None), None)


def _whole(value: Any, may_be_quoted: bool) -> Any:
    """To a schema 2.0 is an integer, and protojson quotes the wide ones."""
    if isinstance(value, float) and value.is_integer() and abs(value) < EXACT_FLOATS:
        return int(value)
    is_quoted = may_be_quoted and isinstance(value, str) and _DIGITS.fullmatch(value)
    return int(value) if is_quoted else value
