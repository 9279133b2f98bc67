"""Imports and exports keep every answer: against the hit policies applied directly to random
models, and for each rule of the corpus that fits.
"""

import random
import re
from collections import Counter
from datetime import date
from fractions import Fraction
from itertools import product

import pytest

from rulec.core.tables import Verdicts
from rulec.documents.errors import Refused
from rulec.evaluate import Call, Evaluator
from rulec.exchange.dmn.declaring import Options
from rulec.exchange.dmn.drafting import import_dmn
from rulec.exchange.dmn.writing import model_of
from tests.exchange.models import decision, gives, model, reads
from tests.exchange.support import answerer, checked_text, codes
from tests.exchange.test_formulas import drawn, typed
from tools.corpus import CORPUS
from tools.dmn_cases import Drafted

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
        text = model(decision(inputs, outputs, texts, policy))
        draft = import_dmn(text.encode(), "m", Options(None, True, {"": Fraction(1)}))
    except Refused as refusal:
        is_empty = not any(n[1] and w[1] for n, w, _ in rules)
        assert (is_faulty and "forbids" in str(refusal)) or is_empty
        return policy, "refused"
    checked = checked_text(draft.text())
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


AGGREGATORS = {"SUM": sum, "MIN": min, "MAX": max, "COUNT": len}


def try_several_rules_firing(rng):
    how = rng.choice(["", *AGGREGATORS])
    default = rng.choice([None, 7]) if how else None
    rules = [
        (entry(rng, number_test, NUMBERS), entry(rng, word_test, WORDS), rng.randint(-3, 3))
        for _ in range(rng.randint(1, 4))
    ]
    if not all(n[1] and w[1] for n, w, _ in rules):
        return None
    inputs = [reads("n", "integer", "[-1..7]"), reads("w", "string", '"a","b","c"')]
    texts = [(n[0], w[0], f"n * {factor}") for n, w, factor in rules]
    table = decision(inputs, [gives("x", None, default and "7")], texts, f"COLLECT:{how}")
    draft = import_dmn(model(table).encode(), "m", Options(no_answer=True))
    checked = checked_text(draft.text())
    assert {code for code in codes(checked) if code[0] == "E"} <= {"E102"}
    answer = answerer(checked)
    for n, w in product(NUMBERS, WORDS):
        hits = [n * factor for x, y, factor in rules if n in x[1] and w in y[1]]
        nothing = default or {"": [], "COUNT": 0}.get(how)
        assert answer({"n": n, "w": w}) == {
            "x": AGGREGATORS.get(how, list)(hits) if hits else nothing
        }
    return how


def test_random_models_in_which_several_rules_fire_keep_their_answers():
    outcomes = Counter(try_several_rules_firing(random.Random(seed)) for seed in range(100))
    assert all(outcomes[how] > 5 for how in ("", *AGGREGATORS))


def as_constant(value, type_):
    """The core counts days from 1970."""
    return (
        value + date(1970, 1, 1).toordinal()
        if value is not None and type_.kind == "date"
        else value
    )


def test_the_corpus_keeps_its_answers_through_dmn():
    rng, compared = random.Random(1), Counter()
    for path in CORPUS:
        data = path.read_bytes()
        if b"\napply " in data or b"\nimport " in data or not data.count(b"\ntable "):
            continue
        rule = typed(data.decode())
        try:
            exported = model_of(rule)
        except Refused:
            continue
        if b"literalExpression" in exported or "digits" in {t.kind for t in rule.types().values()}:
            continue
        evaluator = Evaluator(rule, Verdicts())
        steps = {it.name: it.type.wire_step for it in rule.inputs if it.type.is_numeric}
        for output in rule.outputs:
            if not re.search(f'<decision [^>]* name="{output.name}"', exported.decode()):
                continue
            names = {str(key) for key in import_dmn(exported, "m", Options(output.name)).values}
            options = Options(output.name, False, {n: steps[n] for n in steps.keys() & names})
            drafted = Drafted(import_dmn(exported, "again", options))
            for _ in range(20):
                call = {given.name: drawn(rng, rule, given) for given in rule.inputs}
                inputs = {it.name: as_constant(call[it.name], it.type) for it in rule.inputs}
                ours = as_constant(evaluator.run(Call(call)).outputs[output.name], output.type)
                assert drafted.fault(inputs, {output.name: ours}) == "", path
                compared[path] += 1
    assert len(compared) >= 9
