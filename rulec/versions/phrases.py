"""What every report of a comparison says in the same way."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from rulec.core.spelling import spell_value
from rulec.core.tables import RowId
from rulec.core.types import Type
from rulec.report.finding import Prose, say
from rulec.versions.pages import Title, code, joined

MOST_SHOWN = 50


def title(old: str, new: str) -> Title:
    return Title(joined([code(old), code(new)], " → "))


def more(count: int) -> Iterator[Prose]:
    if count > MOST_SHOWN:
        yield say("… and {count} more, which `--format json` lists.", count=count - MOST_SHOWN)


def spell_rows(rows: Sequence[RowId]) -> Prose:
    return code(", ".join(f"{row.table}:{row.row}" for row in rows) or "-")


def spell_rise(low: Fraction, high: Fraction, type_: Type) -> Prose:
    least, most = ("+" * (end > 0) + spell_value(end, type_) for end in (low, high))
    return code(least) if low == high else say("`{low}` to `{high}`", low=least, high=most)
