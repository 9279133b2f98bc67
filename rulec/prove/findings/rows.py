"""Names and locates the rows of a definition set, and shows calls that match them."""

import hashlib

from rulec.core.tables import DefinitionSet
from rulec.evaluate.spelling import spell_call, spell_values
from rulec.evaluate.wire import call_object, wire_value
from rulec.intsets import Box
from rulec.origin.spans import Spans
from rulec.origin.written import Origin
from rulec.prove.space import Found, Space
from rulec.prove.tables.rows import Subject
from rulec.report.finding import Prose, Span, Witness, say
from rulec.solve import Unknown


class Located(Subject):
    """A definition set with the spans of its tables."""

    def __init__(self, space: Space, group: DefinitionSet, origin: Origin, spans: Spans) -> None:
        super().__init__(space, group)
        self.origin, self.spans = origin, spans

    def witness(self, answer: Found | Unknown, region: Box) -> Witness:
        types, columns = self.space.words.types, self.columns_at(answer, region)
        call = call_object(self.space.rule, answer.call) if isinstance(answer, Found) else None
        return Witness({name: wire_value(v, types[name]) for name, v in columns.items()}, call)

    def example(self, answer: Found | Unknown, region: Box) -> tuple[Prose, ...]:
        """Notes that show the witness, with the real inputs if some column is computed."""
        rule, columns = self.space.rule, self.columns_at(answer, region)
        point = spell_values(columns, self.space.words.types)
        if not isinstance(answer, Found):
            return (
                say("A call that gives `{point}` was neither found nor ruled out.", point=point),
            )
        if not columns:
            return ()
        notes = [say("For example: `{point}`.", point=point)]
        if not columns.keys() <= answer.call.inputs.keys():
            notes.append(say("A call that gives it: `{call}`.", call=spell_call(rule, answer.call)))
        return tuple(notes)

    def span(self, index: int) -> Span:
        table, row = self.rows[index]
        return self.spans.tables[table.name].rows[row.number]

    def name(self, index: int) -> Prose:
        table, row = self.rows[index]
        written = self.origin.table(table.name)
        if written.is_clause:
            return say("clause `{name}`", name=table.name)
        if len(self.group.tables) == 1 and not written.applied_by:
            return say("row {number}", number=row.number)
        return say("row {number} of `{table}`", number=row.number, table=table.name)

    def key(self, *indexes: int) -> str:
        """Stays the same when rows move."""
        ids = (self.ids[at] for at in indexes)
        rows = (f"{id_.table} {self.origin.row(id_.table, id_.row).text}" for id_ in ids)
        return hashlib.sha256("\n".join(rows).encode()).hexdigest()[:16]
