"""From the model's projections to readers."""

from collections.abc import Iterator, Sequence

from rulec.core.expressions import Number, relates
from rulec.core.projections import EXACT_FLOATS, Filter, FilteredKind, Projection, Sent
from rulec.core.tables import Anything, Bound, Bounds, Members, Prefixes
from rulec.core.types import INT64_MAX
from rulec.lower.logic import all_of, among, any_of, negation, truth
from rulec.lower.operations import (
    BOOL,
    INT,
    TRUE,
    Between,
    Compare,
    Const,
    Expr,
    IsKind,
    SentKind,
    StartsWith,
    ValueType,
    Variable,
)
from rulec.lower.ports import Parameter
from rulec.lower.readers import (
    Enter,
    Gather,
    Instruction,
    Plain,
    Reader,
    Reading,
    Reject,
    Translate,
    Where,
)
from rulec.origin.written import WrittenRule

_STRING = ValueType("string")
_NUMBER, _TRUTH, _TEXT = (Variable("sent", type_) for type_ in (INT, BOOL, _STRING))
SENT = (_NUMBER, _TRUTH, _TEXT)
"""A reader's one variable, as each type that it may turn out to have."""

_INT64 = range(-INT64_MAX - 1, INT64_MAX + 1)


def lower_reading(rule: WrittenRule, inputs: Sequence[Parameter]) -> Reading | None:
    shapes = {shape.name: shape for shape in rule.origin.shapes}
    readers = {
        port: Reader(
            port,
            shapes[how.shape],
            _note(how, rule.origin.where_cells.get(given.name)),
            tuple(_instructions(port, how)),
        )
        for given, port in zip(rule.inputs, inputs, strict=True)
        if (how := given.projection)
    }
    if not readers:
        return None
    others = tuple(port for port in inputs if port not in readers)
    last = inputs.index([*readers][-1])
    return Reading(rule.origin.shapes, readers, others, tuple(inputs[: last + 1]))


def _note(how: Projection, cell_text: str | None) -> str:
    form = "" if how.form == "field" else f"{how.form} "
    path = ".".join([how.shape, *(keys[0] for keys in how.path)])
    if (where := how.where) is None:
        return f"{form}{path}"
    equals = "= " * (isinstance(where.cell, Members) and not where.cell.negated)
    return f"{form}{path} where {where.keys[0]} {equals}{cell_text}"


def _constant(value: Sent) -> Const:
    if value is None:
        return Const(None, ValueType("int", optional=True))
    return Const(value, {bool: BOOL, int: INT, str: _STRING}[type(value)])


def _instructions(port: Parameter, how: Projection) -> Iterator[Instruction]:
    for at, keys in enumerate(how.path):
        if at < how.absent_within:
            yield Enter(keys, _constant(None))
            # For a required input, whatever comes next refuses the null.
            yield from [Plain("absent")] * port.type.optional
        elif at < len(how.path) - 1:
            yield Enter(keys, "object")
        else:
            yield Enter(keys, _constant(how.default) if how.form == "field" else "list")
    if how.form != "field":
        yield Gather(how.form, _where(how.where) if how.where else None)
    elif port.kind in ("date", "time"):
        yield Plain("days" if port.kind == "date" else "minutes")
    elif port.type.kind == "int" and how.quotes_integers:
        yield Plain("unquote")
    elif port.type.kind == "enum" or how.words:
        meant = port.type.required
        meanings = tuple((_constant(word), Const(name, meant)) for word, name in how.words)
        aliases = among(_TEXT, (word for word, _ in how.words if isinstance(word, str)))
        is_renamed = any_of([_is("integer"), _is("string", aliases)])
        yield Translate(meanings, None if meant.enum else is_renamed)


def _is(kind: SentKind, *conditions: Expr) -> Expr:
    return all_of([IsKind(_NUMBER, kind), *conditions])


def _where(where: Filter) -> Where:
    kinds = where.kinds
    instructions: list[Instruction] = [] if where.needs_object else [Plain("or_empty")]
    instructions.append(Enter(where.keys, _constant(where.default)))
    if where.quotes_integers:
        instructions.append(Plain("unquote"))
    if kinds:
        instructions.append(Reject(negation(any_of(map(_is_of, kinds)))))
    if "enum" in kinds:
        named = among(_TEXT, (name for _, name in where.names))
        instructions.append(Reject(_is("string", negation(named))))
    if where.names_wide_number:
        exact = Between(_NUMBER, 1 - EXACT_FLOATS, EXACT_FLOATS - 1)
        int64 = _is("integer", Between(_NUMBER, _INT64[0], _INT64[-1]))
        instructions.append(Reject(_is("number", negation(any_of([exact, int64])))))
    return Where(tuple(instructions), _passes(where))


def _is_of(kind: FilteredKind) -> Expr:
    if kind == "integer":
        low, high = Const(-EXACT_FLOATS, INT), Const(EXACT_FLOATS, INT)
        is_wide = any_of([Compare("<=", _NUMBER, low), Compare(">=", _NUMBER, high)])
        return any_of([_is("integer"), _is("number", is_wide)])
    if kind == "enum":
        return any_of([_is("string"), _is("integer", Between(_NUMBER, -(2**31), 2**31 - 1))])
    return _is(kind)


def _passes(where: Filter) -> Expr:
    """An enum's numbers are tested as they come, beside all the names that they have."""
    match where.cell:
        case Anything():
            return TRUE
        case Bounds(bounds=bounds):
            return _is("number", *map(_within, bounds))
        case Prefixes(prefixes=prefixes):
            numbers = [number for number, name in where.names if name.startswith(prefixes)]
            starts = StartsWith(_TEXT, prefixes) if all(prefixes) else TRUE
            aliases = (name for number, name in where.names if number in numbers)
            others = among(_TEXT, (name for name in aliases if not name.startswith(prefixes)))
            is_named = any_of([starts, others])
            return any_of([_is("string", is_named), _is("integer", among(_NUMBER, numbers))])
        case Members(members, negated):
            values = [member.value for member in members]
            numbers = [int(member.value) for member in members if isinstance(member, Number)]
            numbers += [number for number, name in where.names if name in values]
            values += [name for number, name in where.names if number in numbers]
            tests = [
                _is("null", truth(None in values)),
                _is("bool", among(_TRUTH, (v for v in values if isinstance(v, bool)))),
                _is("string", among(_TEXT, (v for v in values if isinstance(v, str)))),
                _is("integer", among(_NUMBER, (n for n in numbers if n in _INT64))),
            ]
            return negation(any_of(tests)) if negated else any_of(tests)


def _within(bound: Bound) -> Expr:
    """With a bound outside int64, only numbers inside it get this far."""
    if (limit := int(bound.value)) not in _INT64:
        return truth(relates(0, bound.op, limit))
    return Compare(bound.op, _NUMBER, Const(limit, INT))
