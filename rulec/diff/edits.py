"""Lists the rows, tables, formulas and roundings that the author changed.

The list guides the reader. No proof that two versions agree rests on it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from rulec.core.dataflow import names_bound
from rulec.core.rule import Count, Definition, Fold, Reduction, Sum
from rulec.core.spelling import spell_expression, spell_range, spell_type, spell_value
from rulec.core.tables import DefinitionSet, Row, RowId, Table
from rulec.origin.written import WrittenRow, WrittenRule

Kind: TypeAlias = Literal["row", "order", "table", "formula", "rounding"]


class Edit(NamedTuple):
    """`order` is that of rows which exclude each other. Other rows that move are each a `row`."""

    kind: Kind
    name: str  # of the table, the value or the output
    values: tuple[str, ...]  # those that it defines
    old: str | None  # as a rule would write it; None if the version lacks it
    new: str | None
    old_row: int | None = None
    new_row: int | None = None

    @property
    def rows(self) -> list[tuple[Literal["old", "new"], RowId]]:
        found: list[tuple[Literal["old", "new"], RowId]] = []
        if self.old_row:
            found.append(("old", RowId(self.name, self.old_row)))
        if self.new_row:
            found.append(("new", RowId(self.name, self.new_row)))
        return found


class _Part(NamedTuple):
    values: tuple[str, ...]
    text: str
    table: Table | None = None
    columns: tuple[str, ...] = ()
    units: tuple[str, ...] = ()  # of the columns


def edits_of(old: WrittenRule, new: WrittenRule) -> Iterator[Edit]:
    """In the order of the new version, and then what it no longer has."""
    before, after = dict(_parts(old)), dict(_parts(new))
    for kind, name in after | before:
        was, now = before.get((kind, name)), after.get((kind, name))
        values = tuple(dict.fromkeys(value for p in (was, now) if p for value in p.values))
        texts = was.text if was else None, now.text if now else None
        # A rounding that only one version has comes with a change of the interface.
        if texts[0] != texts[1] and (kind != "rounding" or (was and now)):
            yield Edit(kind, name, values, *texts)
        if was and now and was.table and now.table and was.columns == now.columns:
            rows = (rule.origin.tables[name].rows for rule in (old, new))
            yield from _row_edits(values, was.table, now.table, was.units == now.units, *rows)


def _parts(rule: WrittenRule) -> Iterator[tuple[tuple[Kind, str], _Part]]:
    types = rule.types()
    for item in rule.items():
        values = tuple(names_bound(item))
        if isinstance(item, DefinitionSet):
            for table in item.tables:
                columns = (*table.inputs, *values)
                units = tuple(types[name].unit for name in columns)
                yield (
                    ("table", table.name),
                    _Part(values, _heading(item, table), table, columns, units),
                )
        else:
            yield ("formula", item.name), _Part(values, _formula(item))
    for output in rule.outputs:
        if how := output.rounding:
            text = f"round {how.mode}({spell_value(how.grid, output.type)})"
            yield ("rounding", output.name), _Part((output.name,), text)


def _heading(group: DefinitionSet, table: Table) -> str:
    outputs = " | ".join(f"{it.name} : {spell_type(it.type)}" for it in group.outputs)
    beaten = (it.table + f":{it.row}" * bool(it.row) for it in table.overrides)
    parts = [f"policy {table.policy}", *(f"overrides {name}" for name in beaten)]
    return f"{', '.join(parts)}: | {' | '.join([*table.inputs, f'-> {outputs}'])} |"


def _formula(item: Definition | Reduction) -> str:
    match item:
        case Definition():
            return spell_expression(item.expression)
        case Count():
            counted = spell_value(item.counted.value, item.type)
            return (
                f"count where {item.column} = {counted} range {spell_range(item.range, item.type)}"
            )
        case Sum():
            return f"sum of {item.column} range {spell_range(item.range, item.type)}"
        case Fold():
            arms = (
                f"{arm.case} -> {arm.action} "
                + " by ".join(spell_expression(it) for it in (arm.value, arm.key) if it)
                for arm in item.arms
            )
            ends = (f"{n} -> {spell_expression(getattr(item, n))}" for n in ("empty", "exhausted"))
            return f"fold {item.column}: {'; '.join(map(str.rstrip, (*arms, *ends)))}"


def _row_edits(
    values: tuple[str, ...],
    old: Table,
    new: Table,
    in_same_units: bool,
    before: Mapping[int, WrittenRow],
    after: Mapping[int, WrittenRow],
) -> Iterator[Edit]:
    def is_edited(was: Row, now: Row) -> bool:
        a, b = (was, now) if in_same_units else (before[was.number], after[now.number])
        return (a.outputs, a.cells) != (b.outputs, b.cells)

    if in_same_units and old.rows == new.rows:
        return
    pairs = paired_rows(old, new, before, after)
    order = [pairs[row.number].number for row in new.rows if row.number in pairs]
    in_place = longest_ascending(order) if new.policy == "first" else set(order)
    for row in new.rows:
        if (was := pairs.get(row.number)) is None:
            yield Edit("row", new.name, values, None, after[row.number].text, None, row.number)
        elif is_edited(was, row) or was.number not in in_place:
            texts = before[was.number].text, after[row.number].text
            yield Edit("row", new.name, values, *texts, was.number, row.number)
    for number in sorted(before.keys() & {row.number for row in old.rows} - set(order)):
        yield Edit("row", new.name, values, before[number].text, None, number, None)
    if new.policy != "first" and order != sorted(order):
        yield Edit("order", new.name, values, None, None)


_LIKENESSES: tuple[Callable[[Row, WrittenRow], Hashable], ...] = (
    lambda _, written: (written.cells, written.outputs),
    lambda _, written: written.cells,
    lambda row, _: row.cells,
    lambda row, _: (row.number, row.outputs),
    lambda row, _: row.outputs,
    lambda row, _: row.number,
)


def paired_rows(
    old: Table, new: Table, before: Mapping[int, WrittenRow], after: Mapping[int, WrittenRow]
) -> dict[int, Row]:
    """By each new row's number, the most alike of the old rows that are still free."""
    pairs: dict[int, Row] = {}
    olds, news = list(old.rows), list(new.rows)
    # Where no cells are written twice, they alone tell the rows apart.
    repeats = len({written.cells for written in before.values()}) < len(before)
    for likeness in _LIKENESSES[not repeats :]:
        free = defaultdict(list)
        for row in reversed(olds):
            free[likeness(row, before[row.number])].append(row)
        for row in news:
            if alike := free.get(likeness(row, after[row.number])):
                pairs[row.number] = alike.pop()
        olds = sorted((row for rows in free.values() for row in rows), key=lambda row: row.number)
        news = [row for row in news if row.number not in pairs]
    return pairs


def longest_ascending(numbers: Sequence[int]) -> set[int]:
    """A longest ascending subsequence of distinct numbers."""
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for number in numbers:
        at = bisect_left(ends, number)
        before[number] = ends[at - 1] if at else None
        ends[at : at + 1] = [number]
    found, last = set(), ends[-1] if ends else None
    while last is not None:
        found.add(last)
        last = before[last]
    return found
