"""Finds the obligations that need hold only where a list has an element."""

from collections import defaultdict

from rulec.core.dataflow import names_bound
from rulec.core.names import written_name
from rulec.core.rule import (
    Item,
    Reduction,
    Spread,
)
from rulec.core.tables import DefinitionSet
from rulec.front.context.scope import Scope


def obliged_for_elements(
    scope: Scope, fields: dict[str, str], ordered: list[tuple[Item, list[str]]]
) -> dict[str, str]:
    """The list of each obligation that is about a list's results, and only its elements need.

    In `price / total`, the total may be 0 if there is no element to divide.
    """
    over = dict(fields)
    results: defaultdict[str, set[str]] = defaultdict(set)  # the lists that a value follows from
    owners: dict[str, str] = {}
    for item, reads in ordered:
        names = names_bound(item)
        read = (over.get(name) for name in (*reads, *scope.follows.get(names[0], ())))
        own = scope.over.get(names[0]) or next(filter(None, read), "")
        for name in names:
            results[name].update(*(results[each] for each in reads))
            if isinstance(item, Reduction):
                results[name].add(own)
            else:
                over[name] = own
        if isinstance(item, DefinitionSet):
            owners |= {written_name(table.name): own for table in item.tables}
    for name in (*scope.origin.definitions, *scope.origin.obligations):
        owners[name] = over.get(name, "")
    for name, parts in scope.origin.quotients.items():
        owners[name] = next(filter(None, map(over.get, parts)), "")
    # The total of a spread is worked out even for an empty list.
    owners |= {written_name(item.name): "" for item, _ in ordered if isinstance(item, Spread)}
    needed = {name: {owners.get(x, "") for x in by} for name, by in scope.obliged.items()}
    return {
        n: min(lists) for n, lists in needed.items() if len(lists & results[n]) == len(lists) == 1
    }
