"""Finds a text among many by a join, as the databases put texts in different orders.

What is read from arrays by the text's number alone is listed beside the text, so the same join
gives that too.
"""

from collections.abc import Iterator, Mapping, Sequence

from rulec.lower.operations import INT, Expr, Item, Match, Position
from rulec.lower.statements import Let
from rulec.targets.sql.cases import MOST_ARMS
from rulec.targets.sql.computation import Computation, Computed
from rulec.targets.sql.spelling import Numbering, cast, identifier


def with_joins(computation: Computation) -> tuple[list[Computed], list[Computed]]:
    """The columns that come from joins, and the rest of the computation's values."""
    spell, columns = computation.spell, computation.columns
    searches = (node for node in computation.program.nodes if isinstance(node, Position | Match))
    for it in dict.fromkeys(each for node in searches for each in spell.numberings(node)):
        if len(it.numbers) > MOST_ARMS:
            spell.joined[it] = columns.scope.mint(f"{computation.reads([it.operand])[0]}_found")

    listed = dict(_listed(computation))
    rest = [column for column in computation.values if column.name not in listed]
    read = {name for column in rest for name in column.reads}
    read.update(computation.reads(computation.program.reported))
    joined: list[Computed] = []
    for at, (numbering, found) in enumerate(spell.joined.items(), 1):
        own: dict[str, Sequence[int] | None] = {found: None}
        own |= {name: values for name, (of, values) in listed.items() if of == numbering}
        own = {name: values for name, values in own.items() if name in read}
        joined += _join(computation, identifier(f"texts {at}"), numbering, own)
    return joined, rest


def _listed(computation: Computation) -> Iterator[tuple[str, tuple[Numbering, Sequence[int]]]]:
    """Each column that one join decides, with its value for each text's number, and for 0."""
    spell = computation.spell
    known: dict[Expr, tuple[Numbering, Sequence[int]]] = {}
    for each in computation.program.statements:
        if not isinstance(each, Let):
            continue
        if isinstance(value := each.value, Match):
            numbering, *others = spell.numberings(value)
            if numbering in spell.joined and not others:
                known[each.destination] = numbering, range(len(numbering.numbers) + 1)
        elif isinstance(value, Item) and value.operand in known:
            (numbering, indexes), items = known[value.operand], value.array.items
            if all(0 <= at < len(items) for at in indexes):
                known[each.destination] = numbering, [items[at] for at in indexes]
        if each.destination in known:
            yield computation.columns.variable[each.destination], known[each.destination]


def _join(
    computation: Computation,
    table: str,
    numbering: Numbering,
    columns: Mapping[str, Sequence[int] | None],
) -> Iterator[Computed]:
    """A column without values is the number itself, which is NULL for a text that has none."""
    spell = computation.spell

    def row(text: str, number: int) -> str:
        fields = (str(values[number] if values else number) for values in columns.values())
        return f"    ({', '.join([spell.string(text), *fields])})"

    names = ["the text", *(f"field {at}" for at in range(1, len(columns) + 1))]
    heading = ", ".join(f"column{at} AS {identifier(it)}" for at, it in enumerate(names, 1))
    rows = ",\n".join(row(*it) for it in numbering.numbers)
    listed = f'SELECT {heading} FROM (VALUES\n{rows}\n  ) AS "listed"'
    # SQLite indexes the list only if the other side has no affinity, as COALESCE has none.
    is_same = f'{table}."the text" = COALESCE({spell.sought(numbering)}, NULL)'
    join = f"LEFT JOIN (\n  {listed}\n) AS {table} ON {is_same}"
    reads = computation.reads([numbering.operand])
    for field, (name, values) in zip(names[1:], columns.items(), strict=True):
        text = f"{table}.{identifier(field)}"
        text = cast(f"COALESCE({text}, {values[0]})", INT) if values else text
        yield Computed(name, INT, text, reads, join=join)
