"""`except`: removing tables and rows from an applied rule without losing precedence."""

from msgspec.structs import replace

from rulec.core.tables import Override, Table


def without(tables: tuple[Table, ...], removed: set[Override]) -> tuple[Table, ...]:
    """The members of one set, less what is removed. Precedence is transitive, so a table that beat
    something removed now names what that in turn beat.
    """
    kept: dict[str, Table] = {}
    beaten: dict[str, list[Override]] = {}  # by each table, removed or not

    def surviving(target: Override) -> list[Override]:
        table = kept.get(target.table)
        numbers = [row.number for row in table.rows] if table else []
        if numbers and (target.row is None or target.row in numbers):
            return [target]
        below = []
        if table and table.policy == "first" and target.row:
            below = [Override(table.name, number) for number in numbers if number > target.row]
        return below[:1] + beaten[target.table]

    for table in tables:
        targets = (found for target in table.overrides for found in surviving(target))
        beaten[table.name] = list(dict.fromkeys(targets))
        if Override(table.name) not in removed:
            rows = [row for row in table.rows if Override(table.name, row.number) not in removed]
            if rows:
                overrides = tuple(beaten[table.name])
                kept[table.name] = replace(table, rows=tuple(rows), overrides=overrides)
    return tuple(kept.values())
