"""Proves what declarations promise about values.

These are a derive's range, the conditions of `allocate`, and the ranges, steps and constraints that
an applied rule asks of its inputs. Each obligation, such as a `claim`, is a derive's range too.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rulec import intsets
from rulec.core.dataflow import expressions_in
from rulec.core.expressions import Allocate, subexpressions
from rulec.core.rule import Definition, Fold
from rulec.intsets import Box
from rulec.prove.answers import Found, Impossible
from rulec.prove.evidence import Lemma
from rulec.prove.lemmas import Lemmas
from rulec.prove.space import Space
from rulec.solve import Fact, Form, Question, Tree, Unknown, facts

_ENDS = ("below", "above")


class Proofs(NamedTuple):
    """What is proved of an item and what is not, by the keys of the certificate."""

    trees: dict[str, Tree]
    breaches: dict[str, Found | Unknown]
    lemmas: list[Lemma]


def prove_claims(space: Space, item: Definition | Fold, is_claim: bool = False) -> Proofs:
    """If it `is_claim`, only a call that nothing refuses counts as a breach."""
    present = {}
    if isinstance(item, Definition) and item.type.optional:
        present[item.name] = space.system.numbering(item.name).present
    questions = {
        key: Question(present, broken, use_envelopes=is_claim)
        for key, broken in _breaches(space, item)
    }
    if isinstance(item, Definition) and (off_step := _off_step(space, item, present)):
        questions["step"] = off_step
    if not questions:
        return Proofs({}, {}, [])
    scope = space.scope_of(item)
    lemmas = Lemmas(space.relaxation, scope, [item.name])
    for key in (key for key in _ENDS if key in questions and not scope.lists):
        lemmas.refutes(questions[key])
    proofs = Proofs({}, {}, lemmas.found)
    for key, question in questions.items():
        # The conditions in a fold's arm hold for every element, whichever arm it takes.
        is_at_end = isinstance(item, Fold) and int(key.split(":")[1]) > _in_arms(item)
        own = scope._replace(lists=frozenset()) if is_at_end else scope
        question = question.also({}, lemmas.facts * (key in _ENDS))
        tree = space.relaxation.refutation(own, question) if is_claim else None
        answer = Impossible(tree) if tree else space.insist(own, question, is_claim)
        if isinstance(answer, Impossible):
            proofs.trees[key] = answer.tree
        else:
            proofs.breaches[key] = answer
    return proofs


def _in_arms(fold: Fold) -> int:
    """How many calls of `allocate` its arms have."""
    parts = (part for arm in fold.arms for part in (arm.value, arm.key) if part)
    return sum(isinstance(node, Allocate) for part in parts for node in subexpressions(part))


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
