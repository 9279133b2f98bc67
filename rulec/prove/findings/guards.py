"""Words a range that no call can pass (E150)."""

from rulec.core.names import written_name
from rulec.core.rule import Definition, Tally
from rulec.core.spelling import spell_range
from rulec.origin.formulas import spell_formula
from rulec.origin.spans import Spans
from rulec.origin.written import Origin
from rulec.prove.findings.tables import check_sets, spoiled_by
from rulec.prove.guards import impassable
from rulec.prove.space import Space
from rulec.report.finding import Finding, say


def check_guards(space: Space, origin: Origin, spans: Spans) -> list[Finding]:
    """Nothing, or the errors as far as such a range. What follows it is never run."""
    if (limit := impassable(space)) is None:
        return []
    sets = check_sets(
        space, origin, spans, False, space.scope_of(limit).position, is_certified=False
    )
    errors = [finding for finding in sets.findings if finding.is_error]
    is_spoiled = limit.name in spoiled_by(space, errors, "E101", "E105")
    return errors if is_spoiled else [*errors, _impassable(space, limit, origin, spans)]


def _impassable(space: Space, limit: Definition | Tally, origin: Origin, spans: Spans) -> Finding:
    if isinstance(limit, Definition):
        label = say(
            "`{test}` is never true", test=spell_formula(origin.guards[limit.name].condition)
        )
    else:
        name, limits = written_name(limit.name), spell_range(limit.range, limit.type)
        label = say("`{name}` never comes to `{range}`", name=name, range=limits)
    if over := space.per_element.get(limit.name):
        note = say("So the rule would refuse every call in which `{list}` is not empty.", list=over)
    else:
        note = say("So the rule would refuse every call.")
    span = spans.claims.get(limit.name) or spans.values[limit.name]
    return Finding("E150", (span.labelled(label),), (note,))
