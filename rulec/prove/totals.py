"""Refutes a question by how the results of a walk depend on each other.

The system of a certificate leaves each result free. No certificate rests on what is refuted here.
"""

from collections.abc import Collection

from rulec.core.extents import extent_of
from rulec.core.rule import Extreme
from rulec.prove.encoding.items import bound_of
from rulec.prove.encoding.model import Scope
from rulec.prove.lemmas import Lemmas
from rulec.prove.relaxation import Relaxation
from rulec.solve import Question, facts


def rules_out(
    relaxed: Relaxation, scope: Scope, question: Question, about: Collection[str]
) -> bool:
    """Whether no call of the scope answers a question about these values."""
    question = question._replace(use_envelopes=True, needs_tree=False)
    lemmas = Lemmas(relaxed, scope, about)
    if lemmas.refutes(question):
        return True
    read, question = relaxed.words.dataflow.upstream(about), question.also({}, lemmas.facts)
    extremes = (
        x for x in relaxed.words.rule.reductions() if isinstance(x, Extreme) and x.name in read
    )
    return any(_by_extreme(relaxed, scope, question, extreme) for extreme in extremes)


def _by_extreme(relaxed: Relaxation, scope: Scope, question: Question, extreme: Extreme) -> bool:
    """A `min` or a `max` is its `empty`, or the value of an element, which the totals include."""
    words, form, over = (
        relaxed.words,
        relaxed.system.form,
        relaxed.words.per_element[extreme.column],
    )
    passed = [
        x
        for x in relaxed.words.rule.reductions(over)
        if scope.has_passed(x.name, words.positions[x.name])
    ]
    if over in scope.lists or extreme not in passed:
        return False
    value, (low, high, _) = form(extreme.name), extent_of(extreme.empty, words.extents)
    without_element = question.also({}, facts(value, ">=", low) + facts(value, "<=", high))
    known = list(facts(form(extreme.column), "=", value))
    for total in passed:
        if relation := bound_of(total, words):
            known += facts(form(total.column), relation, form(total.name))
    counts = relaxed.system.only({extreme.where: True} if extreme.where else {})
    cases = (
        (scope, without_element),
        (scope._replace(lists=scope.lists | {over}), question.also(counts, known)),
    )
    return all(isinstance(relaxed.search(*case), list) for case in cases)
