"""Names and locates the rows of a definition set as they were written, and shows calls."""

import hashlib

from rulec.core.names import written_name
from rulec.core.tables import DefinitionSet, RowId
from rulec.evaluate.spelling import spell_call, spell_values
from rulec.evaluate.wire import call_object, wire_value
from rulec.intsets import Box
from rulec.origin.spans import Spans
from rulec.origin.written import Origin
from rulec.prove.answers import Found
from rulec.prove.findings.columns import Shown, WrittenColumns, shown
from rulec.prove.space import Space
from rulec.prove.tables.rows import Subject
from rulec.report.finding import Prose, Span, Witness, say
from rulec.solve import Unknown


class Located(Subject):
    """A definition set with the spans of its tables. It may be one part of a written table."""

    def __init__(self, space: Space, group: DefinitionSet, origin: Origin, spans: Spans) -> None:
        super().__init__(space, group)
        self.origin, self.spans = origin, spans
        self.title, self.columns = written_name(group.name), WrittenColumns(space, group, origin)

    def witness(self, answer: Found | Unknown, region: Box) -> Witness:
        values, types = self._shown(answer, region)
        call = call_object(self.space.rule, answer.call) if isinstance(answer, Found) else None
        return Witness({name: wire_value(v, types[name]) for name, v in values.items()}, call)

    def example(self, answer: Found | Unknown, region: Box) -> tuple[Prose, ...]:
        """Notes that show the witness, with the real inputs if some column is computed."""
        rule, (values, types) = self.space.rule, self._shown(answer, region)
        point = spell_values(values, types)
        if not isinstance(answer, Found):
            if not values:
                return (say("A call that shows it was neither found nor ruled out."),)
            return (
                say("A call that gives `{point}` was neither found nor ruled out.", point=point),
            )
        if not values:
            return ()
        notes = [say("For example: `{point}`.", point=point)]
        if not values.keys() <= answer.call.inputs.keys():
            notes.append(say("A call that gives it: `{call}`.", call=spell_call(rule, answer.call)))
        return tuple(notes)

    def _shown(self, answer: Found | Unknown, region: Box) -> Shown:
        if isinstance(answer, Found):
            known = self.space.values_of(answer.outcome)
        else:
            known = self.columns_at(answer, region)
            known = known if known.keys() >= set(self.columns.names) else {}
        return shown(self.space, self.origin, self.columns.names, known)

    def written(self, index: int) -> RowId:
        return self.ids[index].written

    def span(self, index: int) -> Span:
        table, row = self.rows[index]
        return self.spans.tables[table.name].rows[row.number]

    def name(self, index: int) -> Prose:
        row = self.written(index)
        written = self.origin.table(row.table)
        if written.is_clause:
            return say("clause `{name}`", name=row.table)
        if len(self.group.tables) == 1 and not written.applied_by:
            return say("row {number}", number=row.row)
        return say("row {number} of `{table}`", number=row.row, table=row.table)

    def key(self, *indexes: int) -> str:
        """Stays the same when rows move."""
        ids = map(self.written, indexes)
        rows = (f"{id_.table} {self.origin.row(id_.table, id_.row).text}" for id_ in ids)
        return hashlib.sha256("\n".join(rows).encode()).hexdigest()[:16]
