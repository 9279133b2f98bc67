"""A rule's items as its author wrote them, where the core may have only their expansion.

They are for showing and for comparing with a source. Nothing here can be run or proved.
"""

from collections.abc import Iterator
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple, TypeAlias, assert_never

from msgspec.structs import replace

from rulec.core.dataflow import names_per_element
from rulec.core.expressions import ACCUMULATOR, Order, Ref, names_in
from rulec.core.names import is_internal, written_name
from rulec.core.rule import Count, Definition, Fold, Item, Range, Sum
from rulec.core.tables import DefinitionSet, OutputCell, Table
from rulec.core.types import Type
from rulec.origin.formulas import Formula, leaves
from rulec.origin.written import WrittenRule, WrittenTable


class NamedFormula(NamedTuple):
    name: str
    keyword: str
    type: Type
    formula: Formula
    claim: Range | None


WrittenItem: TypeAlias = NamedFormula | Item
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
        core = {it.name: it for it in self.rule.items() if not isinstance(it, DefinitionSet)}
        items: list[WrittenItem] = []
        for kind, name in self.origin.items:
            if kind == "table":
                items += [last[name]] if name in last else []
            elif it := self.origin.definitions.get(name):
                items.append(NamedFormula(name, it.keyword, it.type, it.formula, it.claim))
            elif isinstance(item := core[name], Sum):  # which may add up a converted copy
                items.append(replace(item, column=written_name(item.column)))
            else:
                items.append(item)
        for fold in self.rule.folds():
            readers = (at for at, item in enumerate(items) if fold.name in self.reads(item))
            items.insert(next(readers, len(items)), fold)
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
        """All of them: in constraints, definitions, cells and a fold's arms."""
        origin = self.origin
        in_cells = (found for table in origin.tables.values() for found in table.formulas.values())
        listed = (each for found in (*in_cells, *origin.arms.values()) for each in found)
        defined = (each.formula for each in origin.definitions.values())
        return [*origin.constraints, *defined, *listed]

    def reads(self, item: WrittenItem) -> list[str]:
        """The written names that an item reads directly, each once."""
        match item:
            case NamedFormula():
                names = names_in_formulas(item.formula)
            case Definition():
                names = names_in(item.expression)
            case Count() | Sum():
                names = [item.column]
            case Fold():
                parts = (formula for arm in self.origin.arms.values() for formula in arm)
                names = [item.column, *names_in_formulas(*parts)]
            case DefinitionSet(tables, outputs):
                columns = range(len(outputs))
                names = [n for table in tables for at in columns for n in self.deciding(table, at)]
            case _:
                assert_never(item)
        return [name for name in dict.fromkeys(names) if name != ACCUMULATOR]

    def deciding(self, table: Table, at: int) -> list[str]:
        """The names from which a table gives one of its output columns, each once."""
        text = self.origin.tables[table.name]
        tests = (cell for row in text.rows.values() for cell in row.cells) if text.limits else ()
        formulas = [formula for cell in dict.fromkeys(tests) for _, formula in limits(text, cell)]
        answers = dict.fromkeys(row.outputs[at] for row in table.rows)
        formulas += filter(None, (answer_formula(text, cell) for cell in answers))
        return list(dict.fromkeys([*table.inputs, *names_in_formulas(*formulas)]))

    @cached_property
    def per_element(self) -> set[str]:
        """The fields, and the written values that are computed anew for each element."""
        names = names_per_element(self.rule)
        names |= {name for name, parts in self.origin.quotients.items() if names & set(parts)}
        return names & self.types.keys()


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
