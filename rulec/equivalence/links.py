"""Proves that a value or a table of the program is the rule's, and lets one term stand for both."""

from collections.abc import Mapping

from rulec.equivalence import terms as t
from rulec.equivalence.context import Context
from rulec.equivalence.document import INTERNAL_ROWS, Step
from rulec.equivalence.facts import cut
from rulec.equivalence.forms import Form
from rulec.equivalence.hints import Hints, in_range
from rulec.equivalence.meaning import Choice, Meaning
from rulec.equivalence.regions import by_cases, given
from rulec.equivalence.tables import Comparison, Rows
from rulec.equivalence.terms import Node, Term
from rulec.equivalence.values import Codes, Value, same
from rulec.lower import statements as st


def linked(
    name: str, ours: Value, hints: Hints, context: Context, lengths: Mapping[str, Term]
) -> Value:
    """The program's value for the name, if that is proved to be ours."""
    hint = hints.of(name)
    theirs = hints.value(hint, lengths)
    if hint is None or theirs is None:
        return ours
    claim = same(ours, theirs)
    if not (_holds_by_cases(claim, theirs.term, context) or context.lemma(claim)):
        return ours
    # Lowering relies on this interval from here on, and may know it for a reason of its own.
    is_inside = in_range(theirs, hint)
    if _holds_by_cases(is_inside, theirs.term, context) or context.attempt(is_inside):
        context.facts.add(is_inside)
    cut(theirs.term)
    return theirs


def _holds_by_cases(claim: Term, term: Term, context: Context) -> bool:
    """A total that is read from arrays is proved for each entry, as one question would be hard."""
    for atom in t.atoms(term) if claim != 1 else ():
        for it in atom.args if atom.op == "product" else [atom]:
            if isinstance(it, Node) and it.op == "item" and not it.is_cut:
                return all(
                    map(context.attempt, by_cases(claim, it.args[0], 4 * len(it.data.terms)))
                )
    return False


class TableLink:
    """Between a Decide and the set that it names."""

    def __init__(
        self, decide: st.Decide, step: Step, meaning: Meaning, hints: Hints, context: Context
    ) -> None:
        self._step, self._meaning, self._hints, self._context = step, meaning, hints, context
        self._names = [
            next((name for name in hints.names[it] if meaning.decides(step, name)), None)
            for it in decide.destinations
        ]
        self._indexes = {(table.name, row.number): at for at, (table, row) in enumerate(step.rows)}
        overlapping = {a for (a, _), (b, _) in meaning.wording.of_pairs if a == b}
        alike: dict[object, int] = {}
        self._rows = Rows(
            meaning.conditions(step),
            [
                at
                if row.number < INTERNAL_ROWS
                else alike.setdefault(tuple(map(bytes, row.outputs)), at)
                for at, (_, row) in enumerate(step.rows)
            ],
            [
                table.name if table.policy == "unique" and table.name not in overlapping else ""
                for table, _ in step.rows
            ],
        )

    def sources(self, form: Form) -> list[int]:
        rows = (outcome.case.source for outcome in form.outcomes)
        return [self._indexes.get((row.table, row.row), -1) for row in rows]

    def holds(self, form: Form, codes: Codes, is_traced: bool) -> bool:
        """Whether the form keeps its promises, and gives the rule's values and trace."""
        step, meaning, context = self._step, self._meaning, self._context
        sources, columns = self.sources(form), []
        for name in self._names:
            if name is None or (hint := self._hints.of(name)) is None:
                return False
            columns.append((name, hint.step))
        if -1 in sources or context.reaches(step) != 1:
            return False
        if not Comparison(self._rows, sources, context.attempt, context.lemma).agrees(form.number):
            return False
        if form.name == "lookup":
            cut(form.number)
        for number, (outcome, row) in enumerate(zip(form.outcomes, sources, strict=True), 1):
            claims = [claim for claim, _ in outcome.promises]
            claims += (
                same(meaning.cell(step, row, name), Value(value.term, value.present, unit))
                for (name, unit), value in zip(columns, outcome.values, strict=True)
            )
            entry = meaning.entry(step, row) if is_traced else 0
            claims.append(int(codes.of_outcome(outcome.entries) == entry))
            for claim in (claim for claim in claims if claim != 1):
                premise = outcome.premise()
                if step.rows[row][1].number < INTERNAL_ROWS:  # it is like no other row
                    premise = t.all_of(premise, *self._rows.tests[row])
                if_chosen = t.implies(t.equal(form.number, number), claim)
                if not (context.attempt(given(premise, claim)) or context.lemma(if_chosen)):
                    return False
        return True

    def join(self, form: Form, values: list[Value]) -> None:
        """From now on the rule's side has the terms of a form that holds."""
        meaning, sources = self._meaning, self.sources(form)
        choice = Choice(form.number, [sources[0], *sources])
        meaning.scope(self._step.name).choices[self._step] = choice
        for name, value in zip(self._names, values, strict=True):
            hint = self._hints.of(name or "")
            assert name and hint
            meaning.scope(name).values[name] = meaning.link(name, value._replace(step=hint.step))
