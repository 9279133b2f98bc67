"""What to add to a contract so that it no longer lets a bad value through."""

from rulec.contracts import codes
from rulec.contracts.contract import Narrowing
from rulec.contracts.held import HeldShape
from rulec.contracts.projections import Projected
from rulec.prove import intsets
from rulec.prove.linear import Point


def narrowing(held: HeldShape, projected: Projected, point: Point) -> str | None:
    """For the first field on the path that is at fault at this point."""
    given, path, fields, _ = projected
    for length in range(len(path) + 1):
        code = point[codes.variable(path[:length])]
        if code == codes.MISSING and not given.type.optional:
            return held.contract.narrowing(path[:length], Narrowing(required=True))
        if length < len(path) and code != codes.OBJECT:
            return held.contract.narrowing(path[:length], Narrowing(kind="object"))
    read, how, leaf = held.yields[given.name], projected.projection, fields[-1]
    ends = next(((low - read.offset, high - read.offset) for low, high in read.in_range), None)

    def typed(kind: str, band: intsets.IntSet) -> str:
        return "" if leaf.kinds and intsets.contains(band, code) else kind

    if how.form != "field":
        if how.where and ends and ends[0] > 0 and intsets.contains(codes.LISTS, code):
            return None  # no bound on a list promises that enough elements pass the filter
        wanted = Narrowing(lengths=ends, kind=typed("list", codes.LISTS))
    elif leaf.enum:
        wanted = Narrowing(values=tuple(word for word, _ in how.words if isinstance(word, int)))
    elif how.words:
        wanted = Narrowing(values=tuple(dict.fromkeys(name for _, name in how.words)))
    elif given.type.is_numeric:
        wanted = Narrowing(numbers=ends, kind=typed("integer", codes.INTEGERS))
    else:
        wanted = Narrowing(kind="bool" if given.type.kind == "bool" else "string")
    return held.contract.narrowing(path, wanted)
