"""Imports and exports keep every answer: against the hit policies applied directly to random
models, and for each rule of the corpus that fits.
"""

import random
from collections import Counter
from datetime import date
from fractions import Fraction
from itertools import product

import pytest

from rulec.check import check_file, files_beside, read_rule
from rulec.core.expressions import Ref
from rulec.core.tables import Bounds, Members
from rulec.core.types import day_text
from rulec.documents.errors import Refused
from rulec.evaluate import Call, Evaluator
from rulec.exchange.dmn.drafting import import_dmn
from rulec.exchange.dmn.reading import read_decisions
from rulec.exchange.dmn.values import values_of
from rulec.exchange.dmn.writing import model_of
from rulec.exchange.draft import rule_text
from tests.exchange.models import decision, gives, model, reads
from tests.exchange.support import answerer, checked_text, codes
from tools.corpus import CORPUS
from tools.dmn_cases import wire_form

pytestmark = pytest.mark.campaign

NUMBERS, WORDS, GRADES = range(-1, 8), ["a", "b", "c"], ["low", "mid", "top"]


def number_test(rng):
    """Its text, and the numbers that it accepts."""
    low = rng.randint(0, 5)
    high = rng.randint(low + 2, 7) if low < 5 else 7
    text, holds = rng.choice(
        [
            (f"{low}", lambda n: n == low),
            (f"< {low}", lambda n: n < low),
            (f"<={low}", lambda n: n <= low),
            (f">{low}", lambda n: n > low),
            (f">= {low}", lambda n: n >= low),
            (f"[{low}..{high}]", lambda n: low <= n <= high),
            (f"({low}..{high}]", lambda n: low < n <= high),
            (f"]{low}..{high}[", lambda n: low < n < high),
            (f"[{low} .. {high})", lambda n: low <= n < high),
        ]
    )
    return text, set(filter(holds, NUMBERS))


def word_test(rng):
    word = rng.choice(WORDS)
    return f'"{word}"', {word}


def entry(rng, make, domain):
    if rng.random() < 0.2:
        return "-", set(domain)
    texts, sets = zip(*(make(rng) for _ in range(rng.randint(1, 3))), strict=True)
    text, accepted = ", ".join(texts), set().union(*sets)
    return (f"not({text})", set(domain) - accepted) if rng.random() < 0.25 else (text, accepted)


def by_the_policy(policy, hits, default):
    """None where the model is at fault."""
    if (policy == "UNIQUE" and len(hits) > 1) or (policy == "ANY" and len(set(hits)) > 1):
        return None
    if policy == "PRIORITY":
        hits = sorted(hits, key=lambda hit: (GRADES.index(hit[0]), [2, 1].index(hit[1])))
    return hits[0] if hits else (default, None)


def try_a_model(rng):
    policy = rng.choice(["UNIQUE", "FIRST", "ANY", "PRIORITY"])
    default = rng.choice([None, "mid"])
    rules = [
        (entry(rng, number_test, NUMBERS), entry(rng, word_test, WORDS), answer)
        for answer in rng.choices(list(product(GRADES[::2], (1, 2))), k=rng.randint(1, 4))
    ]
    inputs = [reads("n", allowed="[-1..7]"), reads("w", "string", '"a","b","c"')]
    outputs = [gives("grade", '"low","mid","top"', default and '"mid"'), gives("score", "2, 1")]
    texts = [(n[0], w[0], f'"{grade}"', str(score)) for n, w, (grade, score) in rules]
    expected = {
        (n, w): by_the_policy(policy, [a for x, y, a in rules if n in x[1] and w in y[1]], default)
        for n, w in product(NUMBERS, WORDS)
    }
    is_faulty = None in expected.values()
    try:
        draft = import_dmn(
            model(decision(inputs, outputs, texts, policy)).encode(), "m", None, True
        )
    except Refused as refusal:
        is_empty = not any(n[1] and w[1] for n, w, _ in rules)
        assert (is_faulty and "forbids" in str(refusal)) or is_empty
        return policy, "refused"
    checked = checked_text(rule_text(draft))
    assert ("E105" in codes(checked)) == is_faulty
    if is_faulty:
        return policy, "refused"
    assert {code for code in codes(checked) if code[0] == "E"} <= {"E102"}
    answer = answerer(checked)
    assert {at: tuple(answer({"n": at[0], "w": at[1]}).values()) for at in expected} == expected
    return policy, "proved" if checked.ok else "dead row"


def test_random_models_keep_their_answers():
    outcomes = Counter(try_a_model(random.Random(seed)) for seed in range(400))
    assert all(outcomes[p, "proved"] > 10 for p in ("UNIQUE", "FIRST", "ANY", "PRIORITY"))
    assert all(outcomes[p, "refused"] > 10 for p in ("UNIQUE", "ANY"))


def fits(path):
    """Whether it is exported as tables of literals, which are all that the import reads."""
    rule = read_rule(path.read_bytes(), files_beside(path)).rule
    try:
        exported = model_of(rule)
    except Refused:
        return False
    is_plain = not any(table.as_read for table in rule.origin.tables.values())
    cells = (cell for group in rule.sets() for _, row in group.tried() for cell in row.outputs)
    kinds = {type_.kind for type_ in rule.types().values()}
    has_formulas = b"literalExpression" in exported or Ref in map(type, cells)
    return is_plain and not has_formulas and kinds.isdisjoint(("time", "digits"))


def values_to_try(rule, given):
    if given.type.kind in ("enum", "bool"):
        values = rule.enum_of(given.type).names if given.type.enum else [True, False]
    elif given.type.kind == "string":
        values = ["", "any text"]
    else:
        edges = {given.range.low, given.range.high}
        for table, row in (each for group in rule.sets() for each in group.tried()):
            for name, cell in zip(table.inputs, row.cells, strict=True):
                if name == given.name and isinstance(cell, Bounds | Members):
                    ends = cell.bounds if isinstance(cell, Bounds) else cell.members
                    edges |= {end.value for end in ends} - {None}
        near = {edge + step * given.type.wire_step for edge in edges for step in (-1, 0, 1)}
        values = sorted(value for value in near if given.range.low <= value <= given.range.high)
    return [*values, *[None] * given.type.optional]


def in_feel(value, type_):
    is_day = type_.kind == "date" and isinstance(value, Fraction)
    return date.fromisoformat(day_text(int(value))) if is_day else value


@pytest.mark.process
def test_the_corpus_keeps_its_answers_through_dmn():
    paths = list(filter(fits, CORPUS))
    assert len(paths) >= 9
    rng = random.Random(1)
    for path in paths:
        checked = check_file(path)
        rule, evaluator = checked.rule, Evaluator(checked.rule, checked.verdicts)
        choices = {given.name: values_to_try(rule, given) for given in rule.inputs}
        for group in rule.sets():
            name = group.outputs[0].name if len(group.outputs) == 1 else group.name
            name += "_table" * (len(group.outputs) > 1 and name in rule.types())
            draft = import_dmn(model_of(rule), "again", name, no_answer=False)
            values = values_of(read_decisions(model_of(rule), name))
            again = checked_text(rule_text(draft))
            assert again.ok, (path, codes(again))
            compared = 0
            for _ in range(60):
                call = {given: rng.choice(each) for given, each in choices.items()}
                outcome = evaluator.run(Call(call)).values
                wire = {
                    key: wire_form(value, in_feel(outcome[short], rule.types()[short]))
                    for key, value in values.items()
                    for short in [key.rpartition(".")[2]]
                }
                sent = {v.variable.name.text: wire[key] for key, v in values.items()}
                # DMN has no steps, so a draft's are only as fine as the model's own numbers.
                if not any(isinstance(each, Fraction) for each in sent.values()):
                    answer = answerer(again)(sent)
                    assert answer == {name: sent[name] for name in answer}, path
                    compared += 1
            assert compared >= 10, path
