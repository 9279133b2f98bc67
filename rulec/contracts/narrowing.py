"""Suggests what to add to a contract so that it no longer lets a bad value through."""

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.contract import Narrowing
from rulec.contracts.encoded import EncodedShape
from rulec.contracts.ordinals import Path
from rulec.contracts.projections import Projected
from rulec.core.types import day_text
from rulec.solve import Point


def at_fault(projected: Projected, point: Point) -> Path:
    """The input's path, as far as the first part that is no object at this point."""
    path = projected.path
    prefixes = (path[:length] for length in range(len(path)))
    return next(
        (part for part in prefixes if point[ordinals.variable(part)] != ordinals.OBJECT), path
    )


def narrowing(encoded: EncodedShape, projected: Projected, point: Point) -> str | None:
    path = at_fault(projected, point)
    ordinal = point[ordinals.variable(path)]
    wanted: Narrowing | None = Narrowing(kind="object")
    if ordinal == ordinals.MISSING and not projected.given.type.optional:
        wanted = Narrowing(required=True)
    elif path == projected.path:
        wanted = _of_value(encoded, projected, ordinal)
    return encoded.contract.narrowing(path, wanted) if wanted else None


def _of_value(encoded: EncodedShape, projected: Projected, ordinal: int) -> Narrowing | None:
    type_, how, leaf = projected.given.type, projected.projection, projected.fields[-1]
    read, words = encoded.received[projected.given.name], encoded.reading.words
    ends = next(((low - read.offset, high - read.offset) for low, high in read.in_range), None)

    def typed(kind: str, band: intsets.IntSet) -> str:
        return "" if leaf.kinds and intsets.contains(band, ordinal) else kind

    if how.form != "field":
        if how.where and ends and ends[0] > 0 and intsets.contains(ordinals.LISTS, ordinal):
            return None  # no bound on a list promises that enough elements pass the filter
        return Narrowing(lengths=ends, kind=typed("list", ordinals.LISTS))
    if leaf.enum:
        return Narrowing(values=tuple(word for word, _ in how.words if isinstance(word, int)))
    if how.words:
        # The contract keeps its own spelling, be it the names or the aliases.
        kept = tuple(word for word, _ in how.words if word in (leaf.words or ()))
        return Narrowing(values=kept or tuple(dict.fromkeys(name for _, name in how.words)))
    if type_.is_numeric:
        return Narrowing(numbers=ends, kind=typed("integer", ordinals.INTEGERS))
    is_default = encoded.contract.has_defaults and words.text(ordinal) == ""
    if type_.kind == "date" and ends and intsets.contains(words.texts, ordinal) and not is_default:
        return Narrowing(dates=(day_text(ends[0]), day_text(ends[1])))
    return Narrowing(kind="bool" if type_.kind == "bool" else "string")
