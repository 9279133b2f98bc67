"""The section on how the answer is worked out: each table and formula, in written order."""

from collections.abc import Iterator
from functools import cache

from rulec.core.rule import Definition
from rulec.core.tables import Column, DefinitionSet, Row, RowId, Table
from rulec.core.types import Type
from rulec.origin.formulas import Operation
from rulec.origin.unexpanded import (
    NamedFormula,
    NamedReduction,
    Unexpanded,
    WrittenItem,
    names_given,
)
from rulec.origin.written import Application, Citation, WrittenTable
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
from rulec.review.cells import Given, ShownRow, Tested, answer, condition, shown_rows
from rulec.review.context import Context
from rulec.review.formulas import condition_in_words, spreads_in
from rulec.review.reductions import arms, endings, reduction_in_words
from rulec.review.sections.citations import Copies
from rulec.review.sections.common import (
    accepted_warning,
    authors_note,
    heading_of,
    may_fire_none,
    with_notes,
)
from rulec.review.values import value_in_words


class Items:
    """Without `copies` it leaves out what only an approver needs: citations, labels and proofs."""

    def __init__(self, context: Context, copies: Copies | None) -> None:
        self._context, self._copies, self._was = context, copies, context.edits.was
        self._rounded = [o.name for o in context.rule.outputs if o.rounding and not o.type.is_list]
        self._origin = context.rule.origin
        self._dead = set(context.dead_rows)
        self._lexicon = lexicon = context.lexicon
        self._condition = cache(lambda tested, type_: _condition(tested, type_, lexicon))
        self._answer = cache(lambda given, type_: _answer(given, type_, lexicon))
        self._guards = {guard.value: guard.condition for guard in self._origin.guards.values()}

    def blocks(self) -> Iterator[Block]:
        if self._copies:
            yield from (Paragraph(_application(each)) for each in self._origin.applications)
        for item, table in _in_written_order(self._context.written):
            remarks = self._remarks(item)
            if isinstance(item, DefinitionSet):
                assert table
                yield from self._table(item, table, remarks)
            else:
                yield from self._value(item, remarks)

    def _remarks(self, item: WrittenItem) -> list[Prose]:
        """An output is rounded last, after every item that reads it."""
        written, name, remarks = self._context.written, names_given(item)[0], []
        if over := written.per_element.get(name):
            remarks.append(say("This is done for each item of `{name}`.", name=over))
        if guard := self._guards.get(name):
            test = condition_in_words(guard, self._lexicon)
            remarks.append(say("The case is refused unless {test}.", test=test))
        if isinstance(item, NamedFormula) and spreads_in(item.formula):
            text = say(
                "The items are taken in order. Each gets the share that is due to it and those "
                "before it together, with any fraction dropped, less what those got."
            )
            remarks.append(text)
        read = written.reads(item)
        return remarks + [
            say("Here `{name}` is the figure before the answer's final rounding.", name=name)
            for name in self._rounded
            if name in read
        ]

    def _value(
        self, item: NamedFormula | NamedReduction | Definition, remarks: list[Prose]
    ) -> Iterator[Block]:
        name = named(phrases.shown_name(self._context.rule, item.name))
        yield Heading(name)
        if isinstance(item, NamedReduction) and item.written.keyword == "fold":
            yield from self._fold(item)
            yield from (Paragraph(text, "quiet") for text in remarks)
            return
        worked = value_in_words(item, self._context.written, self._lexicon)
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
        written = self._origin.tables[table.name]
        yield Paragraph(sentences([*_precedence(group, table, written), *remarks]))
        yield from authors_note(self._context.notes("table", table.name))
        for allowance in self._origin.allowances if self._copies else ():
            if allowance.table == table.name:
                yield Paragraph(accepted_warning(allowance), "note")
        lines = [self._line(group, table, row) for row in shown_rows(table, self._origin)]
        columns = [
            Cell(say("Row")),
            *(Cell(named(name)) for name in table.inputs),
            *(_output_heading(column, written) for column in group.outputs),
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
            *(self._condition(cell, types[name]) for cell, name in tested),
            *(self._answer(cell, column.type) for cell, column in written),
        ]

    def _row_notes(self, table: Table, row: Row) -> list[Text]:
        notes: list[Text] = list(self._context.notes("row", table.name, row.number))
        if self._dead and RowId(table.name, row.number) in self._dead:
            notes.append(say("This row never applies."))
        if self._copies and (citation := self._origin.row(table.name, row.number).citation):
            notes.append(joined(["(", _cites(citation), ")"]))
        return notes

    def _fold(self, item: NamedReduction) -> Iterator[Block]:
        fold, lexicon = item.written, self._lexicon
        yield Paragraph(reduction_in_words(fold, lexicon))
        yield from authors_note(self._context.notes("value", item.name))
        lines = [
            Line(cells(phrases.value(case, self._context.types[fold.column], lexicon), action))
            for case, action in arms(fold, lexicon).items()
        ]
        yield Grid(cells(named(fold.column), say("What happens")), lines, 1)
        held = say("The amount held is what was taken, else what was kept, else as for no items.")
        yield Bullets([*endings(fold, lexicon), held])


def _application(applied: Application) -> Text:
    said = [
        say(
            "Names that start with `{name}:` come from another rule, {path}.",
            name=applied.name,
            path=applied.path,
        )
    ]
    said += (
        say("Its list `{theirs}` is `{ours}` here.", theirs=theirs, ours=ours)
        for theirs, ours in applied.lists
    )
    if applied.is_latest:
        said.append(say("It is not pinned, so a later edit to that file changes this rule too."))
    return sentences(said)


def _in_written_order(written: Unexpanded) -> Iterator[tuple[WrittenItem, Table | None]]:
    """With each table of a set where it stands, and a fold before the item that follows it."""
    lines = {name: at for at, name in enumerate(written.origin.items)}
    placed: list[tuple[int, WrittenItem, Table | None]] = []
    for item in reversed(written.items):
        if isinstance(item, DefinitionSet):
            placed += ((lines["table", table.name], item, table) for table in item.tables[::-1])
        elif isinstance(item, NamedReduction) and item.written.keyword == "fold":
            placed.append((placed[-1][0] if placed else len(lines), item, None))
        else:
            placed.append((lines["value", item.name], item, None))
    placed.reverse()
    return ((item, table) for _, item, table in sorted(placed, key=lambda each: each[0]))


def _output_heading(column: Column, written: WrittenTable) -> Cell:
    if not written.graduated:
        return heading_of(column.name, column.type)
    if column.type.kind == "rate":
        return Cell(say("Rate, towards `{name}`", name=column.name), "figure")
    return Cell(say("Price for each, towards `{name}`", name=column.name), "figure")


def _policy(group: DefinitionSet, written: WrittenTable) -> Iterator[Prose]:
    match written.policy:
        case "unique":
            pass
        case "first":
            yield say("Read from the top: the first row that fits applies.")
        case "sum":
            yield say("Every row that fits applies, and their values are added up.")
            yield say("If no row fits, the total is 0.")
        case "collect":
            yield say("Every row that fits adds its value to a list, from the top down.")
            yield say("If no row fits, the list is empty.")
        case "min" | "max":
            if written.policy == "min":
                yield say("Every row that fits applies, and each column takes its least value.")
            else:
                yield say("Every row that fits applies, and each column takes its greatest value.")
            if may_fire_none(group, written):
                yield say("If no row fits, there is no value.")
        case "graduated":
            yield say(
                "`{name}` is cut into slices, from 0 up, at the upper limit of each band. Each "
                "slice is priced by its own row, and the results are added up.",
                name=written.graduated,
            )
            if len(group.inputs) > 1:
                yield say("Only the rows whose other conditions fit take part.")


def _precedence(group: DefinitionSet, table: Table, written: WrittenTable) -> Iterator[Text]:
    yield say("Decides {names}.", names=listed(named(column.name) for column in group.outputs))
    if others := [named(other.name) for other in group.tables if other is not table]:
        yield say("It shares that with {others}.", others=listed(others))
    yield from _policy(group, written)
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


def _condition(tested: Tested, type_: Type, lexicon: phrases.Lexicon) -> Cell:
    return Cell(condition(tested, type_, lexicon), "quiet" if tested.text == "-" else "")


def _answer(given: Given, type_: Type, lexicon: phrases.Lexicon) -> Cell:
    is_a_figure = type_.is_numeric and not isinstance(given.formula, Operation)
    return Cell(answer(given, type_, lexicon), "figure" if is_a_figure else "")
