"""Proves what declarations promise about values.

These are a derive's range, the conditions of `allocate`, and the ranges, steps and constraints that
an applied rule asks of its inputs.
"""

from collections.abc import Iterator
from itertools import dropwhile

from rulec import intsets
from rulec.core.dataflow import expressions_in
from rulec.core.expressions import Allocate, subexpressions
from rulec.core.rule import Definition, Fold, Rule
from rulec.intsets import Box
from rulec.prove.space import Found, Impossible, Space
from rulec.solve import Fact, Form, Question, Tree, Unknown, facts


def prove_claims(
    space: Space, item: Definition | Fold
) -> tuple[dict[str, Tree], dict[str, Found | Unknown]]:
    """The claims that are proved and those that are not, by their keys in the certificate."""
    trees, breaches = {}, {}
    present = {}
    if isinstance(item, Definition) and item.type.optional:
        present[item.name] = space.system.numbering(item.name).present
    # The conditions of an `allocate` in a fold hold for every element, whichever arm it takes.
    of_element = isinstance(item, Fold) or item.name in space.per_element
    questions = {key: Question(present, broken) for key, broken in _breaches(space, item)}
    if isinstance(item, Definition) and (off_step := _off_step(space, item, present)):
        questions["step"] = off_step
    for key, question in questions.items():
        answer = space.insist(question, of_element, _conditions_from(space.rule, item))
        if isinstance(answer, Impossible):
            trees[key] = answer.tree
        else:
            breaches[key] = answer
    return trees, breaches


def _conditions_from(rule: Rule, item: Definition | Fold) -> list[Definition]:
    """The constraints that a call has yet to pass when the item is worked out."""
    onward = dropwhile(lambda part: part is not item, rule.body)
    return [x for x in onward if isinstance(x, Definition) and x.keyword == "constraint"]


def _breaches(space: Space, item: Definition | Fold) -> Iterator[tuple[str, tuple[Fact, ...]]]:
    form = space.system.form
    if isinstance(item, Definition) and item.claim:
        extent = space.words.extents[item.name]
        if extent.low < item.claim.low:
            yield "below", facts(form(item.name), "<", item.claim.low)
        if extent.high > item.claim.high:
            yield "above", facts(form(item.name), ">", item.claim.high)
    nodes = (node for whole in expressions_in(item) for node in subexpressions(whole))
    calls = (node for node in nodes if isinstance(node, Allocate))
    for number, call in enumerate(calls, 1):
        total, part, whole = (form(each.name) for each in (call.total, call.part, call.whole))
        yield f"allocate:{number}:total", facts(total, "<", 0)
        yield f"allocate:{number}:part", facts(part, "<", 0)
        yield f"allocate:{number}:whole", facts(whole, "<=", 0)
        yield f"allocate:{number}:share", facts(part, ">", whole)


def _off_step(space: Space, item: Definition, present: Box) -> Question | None:
    """Asks for a bound value between two steps of its input. None if there plainly is none."""
    if item.keyword != "binding" or not item.type.is_ordered:
        return None
    step, (low, high, _) = item.type.wire_step, space.words.extents[item.name]
    if space.system.numbering(item.name).step % step == 0 or (low == high and low % step == 0):
        return None
    count = f"{item.name}#steps"
    region = {**present, count: intsets.between(low // step, high // step)}
    rest = space.system.form(item.name) - Form.of(count, step)
    return Question(region, facts(rest, ">", 0) + facts(rest, "<", step), enumerate_factors=True)
