"""Keeps each value that one pass over a list works out for the later passes that read it.

Lowering lets a later loop read an earlier loop's variable. Here the earlier loop appends it to a
list, and the later one declares it anew from that list. So no row is tried or traced twice.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from rulec.lower.operations import (
    INT,
    Arithmetic,
    Const,
    EmptyList,
    ListItem,
    Variable,
    variables_in,
)
from rulec.lower.statements import (
    Append,
    Assign,
    ForEach,
    Let,
    Statement,
    declared_by,
    expressions_of,
    flattened,
)


def new_column(alias: str, item: Variable | Const, over: str) -> tuple[Let, Append]:
    """The statements that declare a list of the item for each element, and that add one to it."""
    column = Variable(alias, replace(item.type, is_list=True))
    return Let(column, EmptyList(column.type, over)), Append(column, item)


def with_kept_values(body: Sequence[Statement]) -> list[Statement]:
    """It also leaves each loop only the fields that it reads."""
    loops = [each for each in body if isinstance(each, ForEach)]
    reads = [
        variables_in(*(expr for each in flattened(loop.body) for expr in expressions_of(each)))
        for loop in loops
    ]
    columns: dict[Variable, Variable] = {}
    result: list[Statement] = []
    for statement in body:
        if not isinstance(statement, ForEach):
            result.append(statement)
            continue
        read, inner = reads.pop(0), list(statement.body)
        recalled = [variable for variable in read if variable in columns]
        wanted = {variable for later in reads for variable in later}
        reported = {each.value: each.destination for each in inner if isinstance(each, Append)}
        for variable in (it for each in statement.body for it in declared_by(each) if it in wanted):
            if variable not in reported:
                let, append = new_column(f"each_{variable.alias}", variable, statement.over.name)
                result.append(let)
                inner.append(append)
            columns[variable] = reported.get(variable) or let.destination
        if recalled:
            position = Variable("position", INT)
            result.append(Let(position, Const(0, INT)))
            inner[:0] = [
                *(Let(variable, ListItem(columns[variable], position)) for variable in recalled),
                Assign(position, Arithmetic("+", position, Const(1, INT))),
            ]
        fields = tuple(field for field in statement.fields if field in read)
        result.append(replace(statement, fields=fields, body=tuple(inner)))
    return result
