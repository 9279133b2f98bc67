"""Lists the rows, tables, formulas, declarations and claims that the author changed.

The list guides the reader. No proof that two versions agree rests on it.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from rulec.core.expressions import Number, Ref
from rulec.core.names import written_name
from rulec.core.rule import Definition
from rulec.core.spelling import (
    spell_decimal,
    spell_expression,
    spell_range,
    spell_trend,
    spell_type,
    spell_value,
)
from rulec.core.tables import DefinitionSet, Row, RowId, Table
from rulec.core.transform import renamed
from rulec.core.types import Type
from rulec.core.units import Unit, find_unit
from rulec.origin.formulas import Figure, Formula, Operation, spell_formula
from rulec.origin.unexpanded import (
    NamedFormula,
    NamedReduction,
    Unexpanded,
    answer_formula,
    limits,
    names_in_formulas,
)
from rulec.origin.written import Origin, WrittenReduction, WrittenRow, WrittenRule, WrittenTable

Kind: TypeAlias = Literal[
    "row", "order", "table", "formula", "rounding", "unit", "enum", "display", "claim"
]
_IN_ORDER = ("first", "collect")  # the policies under which the order of rows matters


class Edit(NamedTuple):
    """`order` is for rows whose order does not matter. Other rows that move are each a `row`."""

    kind: Kind
    name: str  # of the table, the value, the output, the unit, the enum, or its value
    values: tuple[str, ...]  # those that it defines
    old: str | None  # as a rule would write it; None if the version lacks it
    new: str | None
    old_row: int | None = None
    new_row: int | None = None

    @property
    def is_always_reached(self) -> bool:
        """Its `values` are then the outputs that it may bear on."""
        return self.kind in ("rounding", "unit", "enum")

    @property
    def is_never_computed(self) -> bool:
        return self.kind in ("order", "display", "claim")

    @property
    def rows(self) -> list[tuple[Literal["old", "new"], RowId]]:
        found: list[tuple[Literal["old", "new"], RowId]] = []
        if self.old_row:
            found.append(("old", RowId(self.name, self.old_row)))
        if self.new_row:
            found.append(("new", RowId(self.name, self.new_row)))
        return found


class _Rows(NamedTuple):
    table: Table
    written: WrittenTable
    columns: tuple[str, ...]
    units: tuple[str, ...]  # of the columns
    declared: Mapping[str, Unit]

    def meaning(self, row: Row) -> Hashable:
        """The same for rows that differ only in the units in which their figures are written."""
        if not self.written.formulas:
            return row.cells, row.outputs
        texts, units = self.written.rows[row.number].cells, self.declared
        tests = (
            (at, op, _meaning(formula, units))
            for at, text in enumerate(texts)
            for op, formula in limits(self.written, text)
        )
        answers = ((cell, answer_formula(self.written, cell)) for cell in row.outputs)
        outputs = (_meaning(formula, units) if formula else cell for cell, formula in answers)
        return row.cells, tuple(outputs), *tests


class _Part(NamedTuple):
    values: tuple[str, ...]
    text: str
    meaning: Hashable = None  # to compare, if the text will not do
    rows: _Rows | None = None


def edits_of(old: WrittenRule, new: WrittenRule) -> Iterator[Edit]:
    """In the order of the new version, and then what it no longer has."""
    before, after = dict(_parts(old)), dict(_parts(new))
    for kind, name in after | before:
        was, now = before.get((kind, name)), after.get((kind, name))
        values = tuple(dict.fromkeys(value for p in (was, now) if p for value in p.values))
        edit = Edit(kind, name, values, was.text if was else None, now.text if now else None)
        if not (was and now):
            # A rounding that only one version has comes with a change of the interface, and such a
            # unit or enum with the edits that use it.
            yield from [edit] * (not edit.is_always_reached)
            continue
        if (was.meaning or was.text) != (now.meaning or now.text):
            yield edit
        if was.rows and now.rows and was.rows.columns == now.rows.columns:
            yield from _row_edits(values, was.rows, now.rows)


def _parts(rule: WrittenRule) -> Iterator[tuple[tuple[Kind, str], _Part]]:
    written, origin = Unexpanded(rule), rule.origin
    outputs, declared = tuple(output.name for output in rule.outputs), origin.declared_units
    for name, unit in origin.units.items():
        yield ("unit", name), _Part(outputs, spell_decimal(unit.size) + unit.base)
    for name, enum in origin.enums.items():
        listed = (" < " if enum.is_ordered else " | ").join(map(_spell_name, enum.names))
        yield ("enum", name), _Part(outputs, listed)
        for value in (value for value in enum.values if value.label):
            yield ("display", f"{name} = {_spell_name(value.name)}"), _Part((), f'"{value.label}"')
    ranges = {guard.value: guard.condition for guard in origin.guards.values()}
    for item in written.items:
        if not isinstance(item, DefinitionSet):
            yield ("formula", item.name), _guarded(_formula(item, origin), ranges.get(item.name))
            continue
        values = tuple(column.name for column in item.outputs)
        for table in item.tables:
            types = *map(written.types.__getitem__, table.inputs), *(c.type for c in item.outputs)
            units, text = tuple(type_.unit for type_ in types), origin.tables[table.name]
            rows = _Rows(table, text, (*table.inputs, *values), units, declared)
            yield ("table", table.name), _Part(values, _heading(item, table, written), rows=rows)
    for output in rule.outputs:
        if how := output.rounding:
            grid = spell_value(how.grid, output.type)
            yield ("rounding", output.name), _Part((output.name,), f"round {how.mode}({grid})")
    for name, claim in _claims(rule):
        yield ("claim", name), _Part((), claim)


def _spell_name(enum_value: str) -> str:
    return spell_value(enum_value, Type("enum"))


def _guarded(part: _Part, condition: Formula | None) -> _Part:
    if condition is None:
        return part
    ends = (
        condition.operands
        if isinstance(condition, Operation) and condition.operator == "and"
        else (condition,)
    )
    bounds = (
        f"{it.operator}{spell_formula(it.operands[1])}" for it in ends if isinstance(it, Operation)
    )
    text = " ".join(["range", *bounds])
    return part._replace(text=f"{part.text} {text}", meaning=(part.meaning or part.text, text))


def _claims(rule: WrittenRule) -> Iterator[tuple[str, str]]:
    """Each with a name that a changed range or trend keeps."""
    for each in (each for each in rule.origin.obligations.values() if each.is_claim):
        text = spell_formula(each.subject)
        yield names_in_formulas(each.subject)[0] if each.code == "E140" else text, text
    seen = Counter[str]()
    for trend, when in zip(rule.trends, rule.origin.trends, strict=True):
        seen[name := f"{trend.output}, {trend.input}"] += 1
        text = spell_trend(trend)
        text += f" when {spell_formula(when)}" if when else ""
        yield name if seen[name] == 1 else text, text


def _heading(group: DefinitionSet, table: Table, written: Unexpanded) -> str:
    text = written.origin.tables[table.name]
    types = {it.name: written.types[it.name] if text.graduated else it.type for it in group.outputs}
    outputs = " | ".join(f"{name} : {spell_type(type_)}" for name, type_ in types.items())
    beaten = (it.table + f":{it.row}" * bool(it.row) for it in table.overrides)
    parts = [f"policy {text.policy} {text.graduated}".rstrip(), *(f"overrides {n}" for n in beaten)]
    return f"{', '.join(parts)}: | {' | '.join([*table.inputs, f'-> {outputs}'])} |"


def _formula(item: NamedFormula | NamedReduction | Definition, origin: Origin) -> _Part:
    values, units = (item.name,), origin.declared_units
    match item:
        case NamedFormula():
            return _Part(values, spell_formula(item.formula), _meaning(item.formula, units))
        case Definition():
            return _Part(values, spell_expression(renamed(item, written_name).expression))
        case NamedReduction(_, written):
            meant = _reduction(written, lambda formula: repr(_meaning(formula, units)))
            return _Part(values, _reduction(written, spell_formula), meant)


def _reduction(written: WrittenReduction, spell: Callable[[Formula], str]) -> str:
    if written.keyword == "fold":
        starts = {case: f"{case} -> {action}" for case, action in written.actions.items()}
        starts |= {end: f"{end} ->" for end in ("empty", "exhausted")}
        arms = (
            f"{start} {' by '.join(map(spell, written.arms.get(case, ())))}".rstrip()
            for case, start in starts.items()
        )
        return f"fold {written.column} over {written.over}: {'; '.join(arms)}"
    parts = (
        f"{written.keyword} over {written.over}",
        written.column and f"of {written.column}",
        written.where and f"where {spell(written.where)}",
        written.empty and f"empty {spell(written.empty)}",
        written.range and f"range {spell_range(written.range, written.type)}",
    )
    return " ".join(part for part in parts if isinstance(part, str) and part)


def _meaning(formula: Formula, units: Mapping[str, Unit]) -> Hashable:
    """The formula with each figure in the base unit of its dimension."""
    if isinstance(formula, Ref):
        return formula
    if not isinstance(formula, Figure):
        return formula.operator, formula.mode, *(_meaning(it, units) for it in formula.operands)
    constant, type_ = formula.literal.constant, formula.literal.type
    if isinstance(constant, Number) and type_.unit and (unit := find_unit(type_.unit, units)):
        return (constant.value - unit.zero) * unit.size, unit.base
    return constant


def _row_edits(values: tuple[str, ...], olds: _Rows, news: _Rows) -> Iterator[Edit]:
    old, new, before, after = olds.table, news.table, olds.written.rows, news.written.rows
    in_same_units, order_matters = olds.units == news.units, news.written.policy in _IN_ORDER

    def is_edited(was: Row, now: Row) -> bool:
        if in_same_units:
            return olds.meaning(was) != news.meaning(now)
        a, b = before[was.number], after[now.number]
        return (a.outputs, a.cells) != (b.outputs, b.cells)

    if (
        in_same_units
        and old.rows == new.rows
        and olds.written.formulas == news.written.formulas == {}
    ):
        return
    pairs = paired_rows(old, new, before, after)
    order = [pairs[row.number].number for row in new.rows if row.number in pairs]
    in_place = longest_ascending(order) if order_matters else set(order)
    for row in new.rows:
        if (was := pairs.get(row.number)) is None:
            yield Edit("row", new.name, values, None, after[row.number].text, None, row.number)
        elif is_edited(was, row) or was.number not in in_place:
            texts = before[was.number].text, after[row.number].text
            yield Edit("row", new.name, values, *texts, was.number, row.number)
    for number in sorted(before.keys() & {row.number for row in old.rows} - set(order)):
        yield Edit("row", new.name, values, before[number].text, None, number, None)
    if not order_matters and order != sorted(order):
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
