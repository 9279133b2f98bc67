"""Says why a row did not fire: which of its cells failed, or which row won."""

from collections.abc import Iterator
from unicodedata import normalize

from rulec import RulecError
from rulec.core.expressions import Order, relates
from rulec.core.tables import Cell, DefinitionSet, Prefixes, Row, RowId, Table
from rulec.core.types import as_text
from rulec.evaluate import Outcome, accepts
from rulec.evaluate.arithmetic import number, value_of
from rulec.origin.formulas import Formula
from rulec.origin.unexpanded import limits, names_given, names_in_formulas
from rulec.report.finding import abridged, say
from rulec.report.inline import Text, joined
from rulec.working.filling import Filler, Scope, Step
from rulec.working.lists import element
from rulec.working.places import located
from rulec.working.plan import Plan
from rulec.working.tables import TableLines
from rulec.working.templates import Line, Part, StepTemplate


def row_named(plan: Plan, name: str) -> RowId:
    """From `TABLE:NUMBER` or `TABLE:LABEL`. A clause needs only its own name."""
    tables, name = plan.rule.origin.tables, normalize("NFC", name)
    known = {text.alias: table for table, text in tables.items()} | {it: it for it in tables}
    table, _, row = (name, "", "") if name in known else name.rpartition(":")
    if table not in known:
        listed = abridged(list(tables)) or "it has none"
        raise RulecError(f"--why-not takes TABLE:ROW, and {name} names no table ({listed})")
    rows = tables[known[table]].rows
    for at, written in rows.items():
        if row in (str(at), written.label or None) or (not row and len(rows) == 1):
            return RowId(known[table], at)
    listed = abridged([it.label or str(at) for at, it in rows.items()])
    raise RulecError(f"--why-not takes TABLE:ROW, and the rows of {table} are {listed}")


def why_not(plan: Plan, outcome: Outcome, row: RowId) -> list[Step]:
    """One step, or one for each element if the table is tried for each."""
    group = next(it for it in plan.written.sets if any(t.name == row.table for t in it.tables))
    judge, filler = _Judge(plan, group, row), Filler(plan, outcome)
    over = next(filter(None, map(plan.list_of, names_given(group))), "")
    if not (scopes := filler.scopes(over)):
        text = say("{row} is not tried, as `{list}` has no items", row=judge.name(row), list=over)
        cases = [(StepTemplate({}, "", [judge.verdict("not_tried", text)]), filler.scopes("")[0])]
    else:
        cases = [(StepTemplate({}, over, [*judge.parts(it, over)]), it) for it in scopes]
    return [filler.steps([case])[-1] for case in cases]


class _Judge:
    def __init__(self, plan: Plan, group: DefinitionSet, row: RowId) -> None:
        self._plan, self._values, self._id = plan, plan.values, row
        self._tables = {t.name: self._lines_of(group, t) for t in group.tables}
        self._lines = self._tables[row.table]
        self._row: Row = self._lines.rows[row.row]

    def _lines_of(self, group: DefinitionSet, table: Table) -> TableLines:
        return TableLines(self._values, self._plan.places, group, table)

    def name(self, row: RowId) -> Text:
        lines, place = self._tables[row.table], self._plan.places.of_row(row.table, row.row)
        name = lines.name_of(str(row.row), lines.text.rows[row.row].label)
        return joined([name, " (", located(place.file, str(place.line)), ")"])

    def verdict(self, verdict: str, text: Text, over: str = "") -> Line:
        facts: dict[str, str | int] = {
            "table": self._id.table,
            "row": self._id.row,
            "verdict": verdict,
        }
        return Line("verdict", 0, joined([element(over), text], ": ") if over else text, facts)

    def parts(self, scope: Scope, over: str) -> Iterator[Part]:
        row = self.name(self._id)
        if self._id.row in scope.fired.get(self._id.table, ()):
            yield self.verdict("fired", say("{row} did fire", row=row), over)
            return
        if failed := list(self._failed(scope)):
            yield self.verdict("unmatched", say("{row} does not match", row=row), over)
            yield from failed
        else:
            yield self.verdict(
                "beaten", say("{row} matches, but another comes first", row=row), over
            )
        for table in self._tables if self._lines.has_one_row else ():
            for at in scope.fired.get(table, ()):
                text = say("{row} fired instead", row=self.name(RowId(table, at)))
                yield Line("row", 1, text, {"table": table, "row": at})

    def _failed(self, scope: Scope) -> Iterator[Part]:
        cells = list(self._lines.cells(self._row))
        sliced = self._lines.text.graduated
        failed = [it for it in cells if it[0] != sliced and not self._accepts(scope, *it)]
        for name, _, text in failed or (it for it in cells if it[0] == sliced):
            stated = self._values.stated(name)
            said = say("{value} does not match `{cell}`", value=stated, cell=text)
            if name == sliced:
                said = say("{value} does not reach the band `{cell}`", value=stated, cell=text)
            yield Line(
                "cell", 1, said, {"name": name, "value": self._values.slot(name), "cell": text}
            )
            if all(self._is_present(scope, it) for _, it in limits(self._lines.text, text)):
                yield from self._lines.limit_lines(text, 2)

    def _accepts(self, scope: Scope, name: str, cell: Cell, text: str) -> bool:
        expression, type_ = self._values.term(name)
        value = value_of(expression, scope.values)
        if isinstance(cell, Prefixes) and type_.kind == "digits" and value is not None:
            return accepts(cell, as_text(int(number(value)), type_))
        return accepts(cell, value) and all(
            value is not None and self._passes(scope, name, op, formula)
            for op, formula in limits(self._lines.text, text)
        )

    def _is_present(self, scope: Scope, formula: Formula) -> bool:
        slots = map(self._values.slot, names_in_formulas(formula))
        return all(scope.answer(slot) is not None for slot in slots)

    def _passes(self, scope: Scope, name: str, op: Order, limit: Formula) -> bool:
        """A limit that reads an absent value is not to blame, as that value's own cell fails."""
        ours, theirs = self._values.term(name), self._lines.formulas.term(limit)
        if theirs is None or not self._is_present(scope, limit):
            return True
        sides = ours, self._values.in_unit(theirs, ours.type)
        left, right = (value_of(side.expression, scope.values) for side in sides)
        if ours.type.enum:
            names = self._plan.rule.enum_of(ours.type).names
            return relates(names.index(left), op, names.index(right))
        return relates(left, op, right)
