"""Words a `claim … never falls` or `never rises` that is false (E210) or undecided (W210)."""

from collections.abc import Sequence

from rulec.core.rule import Trend
from rulec.core.spelling import spell_trend, spell_value
from rulec.evaluate.spelling import spell_call, spell_fired
from rulec.origin.spans import Spans
from rulec.origin.written import Origin
from rulec.prove.answers import Found, Impossible
from rulec.prove.findings.machine import run_witness
from rulec.prove.space import Space
from rulec.prove.trends import Broken, Trends
from rulec.report.finding import Finding, Prose, Span, say
from rulec.report.progress import working_on

_SHARE = 3 / 4  # of the budget that is left, for one trend


def check_trends(
    space: Space, origin: Origin, spans: Spans, of_tables: Sequence[Finding]
) -> tuple[list[Finding], list[bool]]:
    """With whether each was proved. They wait until the tables have no gap or conflict."""
    findings, proved = list[Finding](), list[bool]()
    if not space.rule.trends or any(it.code in ("E101", "E105", "E109") for it in of_tables):
        return findings, [False] * len(space.rule.trends)
    trends = Trends(space)
    for at, (trend, span) in enumerate(zip(space.rule.trends, spans.trends, strict=True)):
        with working_on(say("proving `{name}`", name=spell_trend(trend))):
            verdict = trends.decide(at, space.budget.part(space.budget.left * _SHARE))
        proved.append(isinstance(verdict, Impossible))
        if isinstance(verdict, Broken):
            findings.append(_broken(space, origin, trend, span, verdict))
        elif not isinstance(verdict, Impossible):
            label = say("`{condition}` is neither proved nor broken", condition=spell_trend(trend))
            notes = [say("The budget ran out, and a larger `--budget` may settle it.")]
            findings.append(
                Finding("W210", (span.labelled(label),), tuple(notes * verdict.over_budget))
            )
    return findings, proved


def _broken(space: Space, origin: Origin, trend: Trend, span: Span, broken: Broken) -> Finding:
    rule, calls = space.rule, (broken.first, broken.second)
    given, output = (
        rule.types()[trend.input],
        next(o for o in rule.outputs if o.name == trend.output),
    )
    low, high = (spell_value(it.call.inputs[trend.input], given) for it in calls)
    was, now = (spell_value(it.outcome.outputs[trend.output], output.type) for it in calls)
    words = {"output": trend.output, "input": trend.input, "low": low, "high": high}
    if trend.never == "falls":
        label = say("`{output}` falls as `{input}` goes from `{low}` to `{high}`", **words)
    else:
        label = say("`{output}` rises as `{input}` goes from `{low}` to `{high}`", **words)

    def note(found: Found, answer: str) -> Prose:
        call, gives = spell_call(rule, found.call), f"{trend.output} = {answer}"
        if rows := spell_fired(origin, found.outcome):
            return say("`{call}` gives `{answer}`, by {rows}.", call=call, answer=gives, rows=rows)
        return say("`{call}` gives `{answer}`.", call=call, answer=gives)

    notes = [note(broken.first, was), note(broken.second, now)]
    if not broken.are_neighbours:
        notes.append(say("A call between these two was neither found nor ruled out."))
    rows = tuple(dict.fromkeys(row for it in calls for row in it.outcome.written_rows))
    return Finding(
        "E210", (span.labelled(label),), tuple(notes), witness=run_witness(rule, calls), rows=rows
    )
