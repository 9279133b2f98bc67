"""Takes out of an applied rule's tables what `except` names."""

from msgspec.structs import replace

from rulec.core.tables import Override, RowId, Table


def without(tables: tuple[Table, ...], removed: set[Override]) -> tuple[Table, ...]:
    """The members of one set, less what `except` removes. Precedence is transitive, so a table that
    beat something removed now names what that in turn beat.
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
        if rows := [row for row in table.rows if not is_removed(table.name, row.number, removed)]:
            overrides = tuple(beaten[table.name])
            kept[table.name] = replace(table, rows=tuple(rows), overrides=overrides)
    return tuple(kept.values())


def is_removed(table: str, number: int, removed: set[Override]) -> bool:
    """What an internal table gives when no written row fires stays."""
    written = RowId(table, number).written
    whole, one = Override(written.table), Override(written.table, written.row)
    return written.row > 0 and (whole in removed or one in removed)
