"""Writes the SQL that admits or refuses a row, whatever its columns' types and collations.

One text serves both databases. SQLite keeps any value in any column, so each value is tested.
PostgreSQL rejects these same tests, and so the query, if a column's type is of the wrong kind.
"""

from collections.abc import Iterator

from rulec.lower.operations import ValueType
from rulec.lower.ports import Parameter
from rulec.lower.program import Program
from rulec.targets.sql.cases import case_expression
from rulec.targets.sql.spelling import SqlSpelling, cast

TEXT_KINDS = ("enum", "string")


def without_collation(column: str, type_: ValueType) -> str:
    """A column's value. Text comes as plain TEXT, which is equal only byte for byte.

    The databases have no collation name in common. PostgreSQL's default is always deterministic.
    SQLite takes no collation out of a subquery, so it neither looks this one up nor keeps its own.
    """
    if type_.kind in TEXT_KINDS:
        return f'(SELECT {cast(column, type_)} COLLATE "default")'
    return column


def input_error(program: Program, spell: SqlSpelling) -> str:
    """CASE stops at the first fault, so nothing is cast before it is known to fit."""
    admitted = SqlSpelling(
        lambda variable: cast(without_collation(spell(variable), variable.type), variable.type)
    )
    faults = [
        (test, port.refusal) for port in program.inputs for test in _faults(port, program, spell)
    ]
    faults += [(admitted(each.condition), each.what) for each in program.constraints]
    if not faults:
        return "CAST(NULL AS TEXT)"
    return case_expression(f"WHEN {test}\n    THEN {spell.string(what)}" for test, what in faults)


def _faults(port: Parameter, program: Program, spell: SqlSpelling) -> Iterator[str]:
    column = spell(port.variable)
    missing = "" if port.type.optional else f"{column} IS NULL OR "
    if port.type.kind == "int":
        first, *later = _integer_faults(column, port)
        yield from (missing + first, *later)
    elif port.type.kind == "string":
        # A number is no string: it has lost its leading zeros. Neither side has an affinity, so
        # SQLite converts neither.
        yield f"{missing}COALESCE({column}, NULL) <> {cast(column, port.type)} || ''"
        if port.kind == "digits":
            text = cast(column, port.type)
            plain = without_collation(column, port.type)
            yield f"LENGTH({text}) <> {port.declared.width} OR LTRIM({plain}, '0123456789') <> ''"
            if (port.low, port.high + 1) != (0, 10**port.declared.width):
                yield f"CAST({text} AS BIGINT) NOT BETWEEN {port.low} AND {port.high}"
    else:
        named = [enum.names for enum in program.enums if enum.name == port.type.enum]
        members = list(map(spell.string, named[0])) if named else ["TRUE", "FALSE"]
        yield missing + spell.one_of(without_collation(column, port.type), members, True).text


def _integer_faults(column: str, port: Parameter) -> Iterator[str]:
    integer, text = cast(column, port.type), f"CAST({column} AS TEXT)"
    outside = f"NOT BETWEEN {port.low} AND {port.high}"
    yield f"{column} + 0 {outside}"  # without the sum, SQLite would put text in order as text

    # PostgreSQL rounds an end of the range to compare it with a float.
    if float(port.high) == 2**63:
        yield f"{column} + 0 >= {2**63}"
    if any(float(end) != end for end in (port.low, port.high)):
        yield f"{integer} {outside}"

    # SQLite reads text as a double, which can lose a small fraction, so the digits are tested too.
    # That is slow, and only text differs from its own sum once `+` has dropped its affinity.
    is_text = f"+{column} <> {column} + 0"
    # SQLite writes a large float with a point and `e+`, also when it stores one as text.
    fraction = f"RTRIM({text}, '0') LIKE '%._%' AND {text} NOT LIKE '%e+%'"
    yield f"{column} <> {integer}\n    OR ({is_text} AND {fraction})"
