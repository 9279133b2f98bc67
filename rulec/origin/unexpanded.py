"""A rule's items as its author wrote them, where the core may have only their expansion.

They are for showing and for comparing with a source. Nothing here can be run or proved.
"""

from collections.abc import Iterator
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, NamedTuple, TypeAlias, assert_never

from msgspec.structs import replace

from rulec.core.dataflow import expressions_in, names_bound, names_per_element, names_read
from rulec.core.expressions import ACCUMULATOR, Expression, Order, Ref, names_in, relates
from rulec.core.names import is_internal, written_name
from rulec.core.rule import Definition, Item, Range
from rulec.core.tables import DefinitionSet, OutputCell, Table
from rulec.core.types import Type
from rulec.origin.formulas import Figure, Formula, leaves, operations
from rulec.origin.written import WrittenReduction, WrittenRule, WrittenTable


class NamedFormula(NamedTuple):
    name: str
    keyword: str
    type: Type
    formula: Formula
    claim: Range | None


class NamedReduction(NamedTuple):
    name: str
    written: WrittenReduction


WrittenItem: TypeAlias = NamedFormula | NamedReduction | Definition | DefinitionSet
"""A core Definition is one that an `apply` made: a binding, or an output of the applied rule."""


class Unexpanded:
    def __init__(self, rule: WrittenRule) -> None:
        self.rule, self.origin = rule, rule.origin

    @cached_property
    def sets(self) -> list[DefinitionSet]:
        """Their cells are as `WrittenTable.as_read` describes."""
        core = {table.name: (table, group) for group in self.rule.sets() for table in group.tables}
        found: dict[str, DefinitionSet] = {}
        for name in (name for kind, name in self.origin.items if kind == "table"):
            if group := self.origin.tables[name].as_read:
                table = group.tables[0]
                if name in core:  # `except` may have changed them
                    table = replace(table, overrides=core[name][0].overrides)
            else:
                table, group = core[name]
            earlier = found[key].tables if (key := group.outputs[0].name) in found else ()
            found[key] = DefinitionSet((*earlier, table), group.outputs)
        return list(found.values())

    @cached_property
    def items(self) -> list[WrittenItem]:
        """In written order. A set stands at its last table, and a fold before its first reader."""
        last = {group.tables[-1].name: group for group in self.sets}
        core = {it.name: it for it in self.rule.items() if isinstance(it, Definition)}
        items: list[WrittenItem] = []
        for kind, name in self.origin.items:
            if kind == "table":
                items += [last[name]] if name in last else []
            elif it := self.origin.definitions.get(name):
                items.append(NamedFormula(name, it.keyword, it.type, it.formula, it.claim))
            elif reduction := self.origin.reductions.get(name):
                readers = (at for at, item in enumerate(items) if name in self.reads(item))
                first = next(readers, len(items)) if reduction.keyword == "fold" else len(items)
                items.insert(first, NamedReduction(name, reduction))
            else:
                items.append(core[name])
        return items

    def in_running_order(self) -> list[WrittenItem]:
        """Each after all that it reads, and otherwise in written order."""
        makers = {name: at for at, item in enumerate(self.items) for name in names_given(item)}
        waiting = [{makers[n] for n in self.reads(item) if n in makers} for item in self.items]
        if all(maker < at for at, read in enumerate(waiting) for maker in read):
            return self.items
        return [self.items[at] for at in TopologicalSorter(dict(enumerate(waiting))).static_order()]

    @cached_property
    def types(self) -> dict[str, Type]:
        """Of every written value, with the lists and exact quotients that the core lacks."""
        core = self.rule.types()
        types = {name: core[dividend] for name, (dividend, _) in self.origin.quotients.items()}
        types |= {name: each.type for name, each in self.origin.definitions.items()}
        for group in self.sets:
            if not self.origin.tables[group.name].graduated:
                types |= {column.name: column.type for column in group.outputs}
        return {name: it for name, it in (types | core).items() if not is_internal(name)}

    @cached_property
    def formulas(self) -> list[Formula]:
        """All that are computed: in constraints, definitions, cells and reductions."""
        origin = self.origin
        in_cells = (found for table in origin.tables.values() for found in table.formulas.values())
        in_reductions = (each.formulas for each in origin.reductions.values())
        listed = (each for found in (*in_cells, *in_reductions) for each in found)
        defined = (each.formula for each in origin.definitions.values())
        return [*origin.constraints, *defined, *listed]

    def reads(self, item: WrittenItem) -> list[str]:
        """The written names that an item reads directly, each once."""
        match item:
            case NamedFormula():
                names = names_in_formulas(item.formula)
            case Definition():
                read = (name for part in self.expansion(item.name) for name in names_in(part))
                names = [written_name(name) for name in read]
                names = [name for name in names if name != item.name]
            case NamedReduction(_, written):
                names = [*filter(None, [written.column]), *names_in_formulas(*written.formulas)]
            case DefinitionSet(tables, outputs):
                columns = range(len(outputs))
                names = [n for table in tables for at in columns for n in self.deciding(table, at)]
            case _:
                assert_never(item)
        return [name for name in dict.fromkeys(names) if name != ACCUMULATOR]

    def expansion(self, name: str) -> list[Expression]:
        """The expression of what an `apply` passes on, and the internal ones that it reads."""
        collected = self.origin.collected.get(name)
        waiting, found = [*collected.items] if collected else [name], []
        for each in waiting:
            item = self._makers[each]
            found += expressions_in(item)
            waiting += (n for n in names_read(item) if written_name(n) == name and n not in waiting)
        return found

    @cached_property
    def _makers(self) -> dict[str, Item]:
        return {name: item for item in self.rule.items() for name in names_bound(item)}

    def deciding(self, table: Table, at: int) -> list[str]:
        """The names from which a table gives one of its output columns, each once."""
        text = self.origin.tables[table.name]
        tests = (cell for row in text.rows.values() for cell in row.cells) if text.limits else ()
        formulas = [formula for cell in dict.fromkeys(tests) for _, formula in limits(text, cell)]
        answers = dict.fromkeys(row.outputs[at] for row in table.rows)
        formulas += filter(None, (answer_formula(text, cell) for cell in answers))
        return list(dict.fromkeys([*table.inputs, *names_in_formulas(*formulas)]))

    def accepted_values(self, name: str, type_: Type) -> list[str]:
        """Those of a value's enum that its range allows, if it has one."""
        names = self.rule.enum_of(type_).names
        guards = (guard for guard in self.origin.guards.values() if guard.value == name)
        ends: list[tuple[Any, int]] = [
            (test.operator, names.index(str(end.literal.constant.value)))
            for guard in guards
            for test in operations(guard.condition)
            if isinstance(end := test.operands[1], Figure)
        ]
        return [it for at, it in enumerate(names) if all(relates(at, op, end) for op, end in ends)]

    @cached_property
    def per_element(self) -> dict[str, str]:
        """The list of each field, and of each written value that is computed for each element."""
        lists = names_per_element(self.rule)
        for name, parts in self.origin.quotients.items():
            if over := next(filter(None, map(lists.get, parts)), None):
                lists[name] = over
        return {name: over for name, over in lists.items() if name in self.types}


def names_given(item: WrittenItem) -> list[str]:
    return [each.name for each in item.outputs] if isinstance(item, DefinitionSet) else [item.name]


def limits(table: WrittenTable, text: str) -> Iterator[tuple[Order, Formula]]:
    """The comparisons with a name or a formula in the input cell that has this text."""
    ops = table.limits.get(text)
    return zip(ops, table.formulas[text], strict=True) if ops else iter(())


def answer_formula(table: WrittenTable, cell: OutputCell) -> Formula | None:
    """None for a literal."""
    return table.formulas.get(cell.name, (cell,))[0] if isinstance(cell, Ref) else None


def names_in_formulas(*formulas: Formula) -> list[str]:
    return [leaf.name for each in formulas for leaf in leaves(each) if isinstance(leaf, Ref)]
