"""Says in the author's terms why a rule refuses a call whose inputs are each accepted."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from rulec.core import refusals
from rulec.core.names import written_name
from rulec.core.rule import Count, Definition, Rule, Spread, Sum
from rulec.core.tables import Verdicts
from rulec.core.types import Type
from rulec.evaluate import Outcome, Refusal
from rulec.evaluate.arithmetic import number
from rulec.evaluate.spelling import spell_answer
from rulec.origin.formulas import Formula, spell_formula
from rulec.origin.written import WrittenRule
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, joined
from rulec.working.filling import Filler, Working
from rulec.working.formulas import Formulas
from rulec.working.lists import element
from rulec.working.plan import Plan
from rulec.working.templates import Line, StepTemplate
from rulec.working.values import code


def conditions(rule: WrittenRule) -> Iterator[tuple[str, Formula, Definition | None]]:
    """Each constraint and guard: the fixed text of its refusal, its formula and its item."""
    formulas = iter(rule.origin.constraints)
    for constraint in rule.constraints:
        yield refusals.broken_constraint(constraint), next(formulas), None
    for item in rule.conditions():
        yield item.refusal, next(formulas), item
    for item in rule.guards():
        yield item.refusal, rule.origin.guards[item.name].condition, item


def other_refusals(
    rule: Rule, verdicts: Verdicts, figure: Callable[[Fraction, Type], str] = spell_answer
) -> Iterator[tuple[str, Prose]]:
    """The other fixed texts, each with words for it."""
    for pair in verdicts.undecided_pairs:
        one, other = (
            say("row {number} of `{table}`", number=it.written.row, table=it.written.table)
            for it in pair
        )
        text = say("{one} and {other} disagree.", one=one, other=other)
        yield refusals.rows_conflict(*pair), text
    for elements in rule.lists:
        refusal = refusals.list_too_long(elements, most := rule.longest_list(elements.name))
        yield refusal, say("`{name}` may have at most {most} items.", name=elements.name, most=most)
    for spread in (item for item in rule.items() if isinstance(item, Spread)):
        name = written_name(spread.name)
        text = say("`{name}` has a total to share, and no item to bear it.", name=name)
        yield refusals.nothing_to_spread_over(spread), text
    for tally in rule.tallies():
        low, high = (figure(end, tally.type) for end in (tally.range.low, tally.range.high))
        name, limits = written_name(tally.name), say("from {low} to {high}", low=low, high=high)
        text = say("`{name}` must come to a figure {limits}.", name=name, limits=limits)
        yield refusals.tally_out_of_range(tally), text
    for fold in rule.folds():
        yield refusals.taken_twice(fold), say("Two items were taken, and only one may be.")


def why_refused(
    plan: Plan, verdicts: Verdicts, outcome: Outcome, refusal: Refusal
) -> tuple[Text, Working]:
    """The reason, and the working of the values in it."""
    for text, formula, item in conditions(plan.rule):
        if text != refusal.what:
            continue
        filler, over = Filler(plan, outcome), plan.lists.get(item.name, "") if item else ""
        scope = next(it for it in filler.scopes(over) if not (item and it.values[item.name]))
        numbers = code(Formulas(plan.values, "constraint").numbers(formula))
        if over:
            numbers = say("{numbers} for {item}", numbers=numbers, item=element(over))
        reason = say(
            "It must hold that `{test}`, but here that is {numbers}.",
            test=spell_formula(formula),
            numbers=numbers,
        )
        *working, last = filler.steps(
            [(StepTemplate({}, over, [Line("refusal", 0, reason)]), scope)]
        )
        return last.lines[0].text, working
    words = dict(other_refusals(plan.rule, verdicts)).get(refusal.what, refusal.what)
    for walk in plan.rule.walks():
        for tally in (it for it in walk.reductions if isinstance(it, Count | Sum)):
            if refusals.tally_out_of_range(tally) == refusal.what:
                return joined([words, _reached(tally, walk.over, outcome)], " "), []
    return words, []


def _reached(tally: Count | Sum, over: str, outcome: Outcome) -> Prose:
    """A call is refused as soon as it is too high, so later elements may not be worked out."""
    elements = outcome.element_values[over]
    column = [each[tally.column] for each in elements if tally.column in each]
    parts = (number(it) if isinstance(tally, Sum) else it == tally.counted.value for it in column)
    figure = spell_answer(sum(parts, Fraction(0)), tally.type)
    if len(column) == len(elements):
        return say("Over `{list}` it comes to {figure}.", list=over, figure=figure)
    last = say("item {number} of `{list}`", number=len(column), list=over)
    return say("By {item} it already comes to {figure}.", item=last, figure=figure)
