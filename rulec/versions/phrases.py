"""The wording that the reports of `diff` and `replay` have in common."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from rulec.core.spelling import spell_value
from rulec.core.tables import RowId
from rulec.core.types import Type
from rulec.report.document import Block, Grid, Paragraph, Section, grid
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, becomes, joined, more, named

MOST_SHOWN = 50


def comparison(old: str, new: str, verdict: Iterable[Text], details: Iterable[Block]) -> Section:
    return Section(becomes(named(old), named(new)), [Paragraph(joined(verdict, " ")), *details])


def table(headings: Sequence[Text], rows: Iterable[Sequence[Text]], terse: bool) -> Grid:
    """The last cell of each row holds its examples, which `terse` leaves out."""
    width = len(headings) + 1 - terse
    return grid([*headings, say("For example")][:width], (row[:width] for row in rows))


def left_out(entries: Sequence[object]) -> list[Block]:
    return [Paragraph(text) for text in more(len(entries), MOST_SHOWN, "--format json")]


def spell_rows(old: Sequence[RowId], new: Sequence[RowId]) -> Prose:
    """The rows that fired, for both versions if they differ."""
    before, after = (
        named(", ".join(f"{it.table}:{it.row}" for it in rows) or "-") for rows in (old, new)
    )
    return after if before == after else becomes(before, after)


def spell_rise(low: Fraction, high: Fraction, type_: Type) -> Prose:
    least, most = ("+" * (end > 0) + spell_value(end, type_) for end in (low, high))
    return named(least) if low == high else say("`{low}` to `{high}`", low=least, high=most)
