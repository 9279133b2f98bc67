"""Chooses the entries to delete to keep a cache within a size or an age."""

from collections.abc import Iterable

from rulec.build.cache.stores import Stored


def split(
    entries: Iterable[Stored], *, most_bytes: float, used_since: float
) -> tuple[list[Stored], list[Stored]]:
    """Those to keep and those to delete. The ones that were used longest ago go first."""
    newest_first, total = sorted(entries, reverse=True), 0
    for index, entry in enumerate(newest_first):
        total += entry.size
        if total > most_bytes or entry.used < used_since:
            return newest_first[:index], newest_first[index:]
    return newest_first, []
