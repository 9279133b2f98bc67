"""Tells which definitions link the values of a question to each other."""

from collections.abc import Collection, Sequence

from rulec.core.dataflow import names_bound, names_read
from rulec.core.names import is_internal
from rulec.core.rule import Computation, Item


def entangled(items: Sequence[Item], asked: Collection[str]) -> set[str]:
    """The values behind these, but for each written one that is the only way to all its sources.

    Only the interval of such a value can matter, and little is lost with what it is computed from.
    """
    reads = {n: names_read(x) for x in items if isinstance(x, Computation) for n in names_bound(x)}

    def reached(starts: Collection[str], stops: Collection[str]) -> set[str]:
        found, waiting = set(starts), list(starts)
        for name in waiting:
            new = [] if name in stops else [n for n in reads.get(name, ()) if n not in found]
            found.update(new)
            waiting += new
        return found

    alone = {
        name
        for name in reached(asked, ()) & reads.keys()
        if not is_internal(name) and reached(reads[name], ()).isdisjoint(reached(asked, [name]))
    }
    return reached(asked, alone) - alone
