"""The section on how the answer is worked out: each table and formula, in running order."""

from collections.abc import Iterator
from functools import cache

from rulec.core import tables
from rulec.core.dataflow import names_read
from rulec.core.rule import Arm, Definition, Fold, Item, Sum, Tally
from rulec.core.tables import Anything, DefinitionSet, OutputCell, Row, RowId, Table
from rulec.core.types import Type
from rulec.origin.written import Citation
from rulec.report.document import (
    Beside,
    Block,
    Bullets,
    Cell,
    Grid,
    Heading,
    Line,
    Paragraph,
    cells,
)
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, joined, listed, named, sentences
from rulec.review import phrases
from rulec.review.context import Context
from rulec.review.edits import ShownRow, shown_rows
from rulec.review.sections.citations import Copies
from rulec.review.sections.common import authors_note, heading_of, with_notes


class Items:
    """Without `copies` it leaves out what only an approver needs: citations, labels and proofs."""

    def __init__(self, context: Context, copies: Copies | None) -> None:
        self._context, self._copies, self._was = context, copies, context.edits.was
        self._rounded = [o.name for o in context.rule.outputs if o.rounding]
        self._origin = context.rule.origin
        self._dead = set(context.checked.verdicts.dead_rows)
        self._condition, self._answer = cache(_condition), cache(_answer)

    def blocks(self) -> Iterator[Block]:
        rule = self._context.rule
        for applied in rule.origin.applications if self._copies else ():
            yield Paragraph(
                say(
                    "Names that start with `{name}:` come from another rule, {path}.",
                    name=applied.name,
                    path=applied.path,
                )
            )
        for phase, item in rule.phases():
            within = rule.elements.name if rule.elements and phase == "each" else ""
            yield from self._item(item, within)

    def _item(self, item: Item, within: str) -> Iterator[Block]:
        remarks = [say("This is done for each item of `{name}`.", name=within)] * bool(within)
        remarks += self._unrounded(item)
        if isinstance(item, DefinitionSet):
            for table in item.tables:
                yield from self._table(item, table, remarks)
            return
        name = named(phrases.shown_name(self._context.rule, item.name))
        yield Heading(name)
        if isinstance(item, Fold):
            yield from self._fold(item)
            yield from (Paragraph(text, "quiet") for text in remarks)
            return
        worked = self._tally(item) if isinstance(item, Tally) else phrases.formula(item.expression)
        is_own = isinstance(item, Definition) and item.name not in self._origin.applied_by
        if is_own and item.type.kind == "bool":
            worked = say("yes if {test}, and otherwise no", test=worked)
        ours: list[Block] = [Paragraph(joined([name, worked], " = "), "figure")]
        ours += (Paragraph(text, "quiet") for text in remarks)
        ours += authors_note(self._context.notes("value", item.name))
        citation = self._origin.citations.get(item.name)
        if citation and self._copies:
            ours.append(Paragraph(_cites(citation), "quiet"))
        yield from self._with_sources(ours, [citation])

    def _with_sources(self, ours: list[Block], citations: list[Citation | None]) -> list[Block]:
        theirs = list(self._copies.beside(citations)) if self._copies else []
        return [Beside(ours, theirs)] if theirs else ours

    def _table(self, group: DefinitionSet, table: Table, remarks: list[Prose]) -> Iterator[Block]:
        yield Heading(named(table.name))
        yield Paragraph(sentences([*_precedence(group, table), *remarks]))
        yield from authors_note(self._context.notes("table", table.name))
        written = self._origin.tables[table.name]
        lines = [self._line(group, table, row) for row in shown_rows(table, self._origin)]
        columns = [
            Cell(say("Row")),
            *(Cell(named(name)) for name in table.inputs),
            *(heading_of(column.name, column.type) for column in group.outputs),
        ]
        notes = [self._row_notes(table, row) for row in table.rows]
        shown = Grid(columns, lines, len(table.inputs) + 1)
        ours: list[Block] = [with_notes(shown, notes), *self._removed(group, table, shown)]
        if written.citation and self._copies:
            ours.insert(0, Paragraph(_cites(written.citation), "quiet"))
        yield from self._with_sources(
            ours, [written.citation, *(r.citation for r in written.rows.values())]
        )

    def _removed(self, group: DefinitionSet, table: Table, shown: Grid) -> Iterator[Block]:
        if rows := self._context.edits.removed.get(table.name):
            yield Paragraph(say("These rows were removed:"), "changed")
            lines = [
                Line([Cell(str(row.number), "quiet"), *self._cells(group, table, row)])
                for row in rows
            ]
            yield Grid(shown.headings, lines, shown.first_answer)

    def _unrounded(self, item: Item) -> list[Prose]:
        """An output is rounded last, after every item that reads it."""
        read = set(names_read(item))
        return [
            say("Here `{name}` is the figure before the answer's final rounding.", name=name)
            for name in self._rounded
            if name in read
        ]

    def _line(self, group: DefinitionSet, table: Table, row: ShownRow) -> Line:
        worded, id_ = self._cells(group, table, row), RowId(table.name, row.number)
        label = f"{row.number} {self._origin.label(id_) if self._copies else ''}".rstrip()
        number = Cell(label, "quiet")
        if old := self._was.get(id_):
            worded = list(map(_marked, worded, self._cells(group, table, old)))
        elif id_ in self._was:
            number = Cell(say("{number} (new)", number=label), "changed")
        return Line([number, *worded], self._context.row_anchor(id_))

    def _cells(self, group: DefinitionSet, table: Table, row: ShownRow) -> list[Cell]:
        types = self._context.types
        tested = zip(row.cells, table.inputs, strict=True)
        written = zip(row.outputs, group.outputs, strict=True)
        return [
            *(self._condition(*cell, types[name]) for cell, name in tested),
            *(self._answer(*cell, column.type) for cell, column in written),
        ]

    def _row_notes(self, table: Table, row: Row) -> list[Text]:
        notes: list[Text] = list(self._context.notes("row", table.name, row.number))
        if self._dead and RowId(table.name, row.number) in self._dead:
            notes.append(say("This row never applies."))
        if self._copies and (citation := self._origin.row(table.name, row.number).citation):
            notes.append(joined(["(", _cites(citation), ")"]))
        return notes

    def _tally(self, tally: Tally) -> Prose:
        assert self._context.rule.elements
        items, column = self._context.rule.elements.name, tally.column
        if isinstance(tally, Sum):
            return say("the total of `{column}` over all of `{items}`", column=column, items=items)
        return say(
            "the number of items of `{items}` whose `{column}` is {value}",
            items=items,
            column=column,
            value=phrases.value(tally.counted.value, self._context.types[column]),
        )

    def _fold(self, fold: Fold) -> Iterator[Block]:
        assert self._context.rule.elements
        yield Paragraph(
            say(
                "Go through `{items}` in order. Each item's `{column}` says what to do.",
                items=self._context.rule.elements.name,
                column=fold.column,
            )
        )
        yield from authors_note(self._context.notes("fold"))
        lines = [Line(cells(named(arm.case), _action(arm))) for arm in fold.arms]
        yield Grid(cells(named(fold.column), say("What happens")), lines, 1)
        empty, exhausted = phrases.formula(fold.empty), phrases.formula(fold.exhausted)
        yield Bullets(
            [
                say("With no items, the answer is {amount}.", amount=empty),
                say("Unless an item gave the answer at once, it is {amount}.", amount=exhausted),
                say("The amount held is what was taken, else what was kept, else as for no items."),
            ]
        )


def _precedence(group: DefinitionSet, table: Table) -> Iterator[Text]:
    yield say("Decides {names}.", names=listed(named(column.name) for column in group.outputs))
    if others := [named(other.name) for other in group.tables if other is not table]:
        yield say("It shares that with {others}.", others=listed(others))
    if table.policy == "first":
        yield say("Read from the top: the first row that fits applies.")
    beaten = listed(
        named(it.table) if it.row is None else phrases.row_name(RowId(it.table, it.row))
        for it in table.overrides
    )
    members = {member.name: member for member in group.tables}
    if any(
        (overridden := members.get(it.table))
        and (overridden.overrides or (it.row and overridden.policy == "first"))
        for it in table.overrides
    ):
        yield say(
            "Where it fits, it wins over {rows}, and over whatever that wins over.", rows=beaten
        )
    elif table.overrides:
        yield say("Where it fits, it wins over {rows}.", rows=beaten)
    if winners := [t for t in group.tables if any(it.table == table.name for it in t.overrides)]:
        yield say("See {tables} for exceptions.", tables=listed(named(t.name) for t in winners))


def _marked(now: Cell, then: Cell) -> Cell:
    return now if now == then else Cell(phrases.edited(now.text, then.text), "changed")


def _cites(citation: Citation) -> Prose:
    source = joined([named(citation.source), listed(citation.fragments)], " ")
    return say("Cites {source}", source=source)


def _condition(cell: tables.Cell, text: str, type_: Type) -> Cell:
    return Cell(phrases.condition(cell, text, type_), "quiet" if isinstance(cell, Anything) else "")


def _answer(cell: OutputCell, text: str, type_: Type) -> Cell:
    return Cell(phrases.answer(cell, text, type_), "figure" if type_.is_numeric else "")


def _action(arm: Arm) -> Prose:
    amount = phrases.formula(arm.value) if arm.value else ""
    match arm.action:
        case "next":
            return say("Go on to the next item.")
        case "stop":
            return say("Look at no more items.")
        case "stop_with":
            return say("Answer {amount} at once.", amount=amount)
        case "take_first":
            return say("Take {amount}, unless something is already taken.", amount=amount)
        case "take_unique":
            return say(
                "Take {amount}. If something is already taken, refuse the case.", amount=amount
            )
        case "keep_max":
            assert arm.key
            return say(
                "Keep {amount} if its {key} is the greatest so far. "
                "On a tie the earlier one stays.",
                amount=amount,
                key=phrases.formula(arm.key),
            )
