"""Removes the tables and rows that `except` names from an applied rule, and keeps precedence."""

from msgspec.structs import replace

from rulec.core.tables import Override, Table


def without(tables: tuple[Table, ...], removed: set[Override]) -> tuple[Table, ...]:
    """The members of one set, less what is removed. Precedence is transitive, so a table that beat
    something removed now names what that in turn beat.
    """
    kept: dict[str, Table] = {}
    beaten: dict[str, list[Override]] = {}  # by each table, removed or not

    def surviving(overridden: Override) -> list[Override]:
        table = kept.get(overridden.table)
        numbers = [row.number for row in table.rows] if table else []
        if numbers and (overridden.row is None or overridden.row in numbers):
            return [overridden]
        below = []
        if table and table.policy == "first" and overridden.row:
            below = [Override(table.name, number) for number in numbers if number > overridden.row]
        return below[:1] + beaten[overridden.table]

    for table in tables:
        survivors = (found for overridden in table.overrides for found in surviving(overridden))
        beaten[table.name] = list(dict.fromkeys(survivors))
        if Override(table.name) not in removed:
            rows = [row for row in table.rows if Override(table.name, row.number) not in removed]
            if rows:
                overrides = tuple(beaten[table.name])
                kept[table.name] = replace(table, rows=tuple(rows), overrides=overrides)
    return tuple(kept.values())
