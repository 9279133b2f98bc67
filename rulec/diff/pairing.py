"""Pairs each definition set that differs with its counterpart in the other version."""

from collections.abc import Iterator
from typing import NamedTuple

from rulec.core.expressions import Constant, Ref
from rulec.core.tables import DefinitionSet
from rulec.diff.product import Side
from rulec.diff.queries import Queries
from rulec.prove import Precedence, fired_row


class Rows:
    """One version's definition set. Rows are indexed in the order in which they are tried."""

    def __init__(
        self, queries: Queries, side: Side, own: DefinitionSet, product: DefinitionSet
    ) -> None:
        self.side, self.name = side, own.name
        self.choice = queries.system.rows[fired_row(product.name)]
        self.ids = own.row_ids()
        self.precedence = Precedence(own)
        self.columns = {a.name: b.name for a, b in zip(own.outputs, product.outputs, strict=True)}
        self.written: dict[str, list[Constant | Ref]] = {
            column.name: [row.outputs[at] for _, row in product.tried()]
            for at, column in enumerate(product.outputs)
        }


class SetPair(NamedTuple):
    """A set in both versions, or in one."""

    sets: tuple[Rows, ...]

    def column_pairs(self, needed: set[str]) -> list[tuple[str, str]] | None:
        """The variables of the columns that matter. None if one has no counterpart."""
        if len(self.sets) == 1:
            return None
        old, new = (rows.columns for rows in self.sets)
        names = {
            name for side in (old, new) for name, variable in side.items() if variable in needed
        }
        if not names <= old.keys() & new.keys():
            return None
        return [(old[name], new[name]) for name in sorted(names)]


def all_rows(queries: Queries, side: Side) -> Iterator[Rows]:
    for own, product in queries.product.items[side]:
        if isinstance(own, DefinitionSet) and isinstance(product, DefinitionSet):
            yield Rows(queries, side, own, product)


def paired_sets(queries: Queries) -> list[SetPair]:
    """Upstream first. Sets are paired by a column's name; any pairing would be sound."""
    olds, news = list(all_rows(queries, "old")), list(all_rows(queries, "new"))
    shared = {rows.choice for rows in olds} & {rows.choice for rows in news}
    waiting = [rows for rows in olds if rows.choice not in shared]
    news = [rows for rows in news if rows.choice not in shared]
    partners: dict[Rows, Rows] = {}
    for new in news:
        for old in waiting:
            if old.columns.keys() & new.columns.keys() and old not in partners.values():
                partners[new] = old
                break
    alone = [old for old in waiting if old not in partners.values()]
    found = []
    for new in news:
        if partner := partners.get(new):
            while alone and waiting.index(alone[0]) < waiting.index(partner):
                found.append(SetPair((alone.pop(0),)))
        found.append(SetPair((partner, new) if partner else (new,)))
    return found + [SetPair((old,)) for old in alone]
