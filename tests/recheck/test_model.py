"""All that a tree may assume is true of every call, so no tree can refute a real one."""

import itertools

import pytest

from tests.recheck.support import certified
from tools import recheck

HEAD = """rule sample
inputs
  n : number range >=-7 <=7
  m : number range >=1 <=3
  maybe : number? range >=-2 <=-1
  s : string
outputs
  out : number round half_up(2)
"""
WIRE = {
    "n": range(-7, 8),
    "m": range(1, 4),
    "maybe": [None, -2, -1],
    "s": ["", "a", "ab", "abc", "abd", "b"],
}
ITEMS = [
    *(f"define out : number = {mode}(n / 2, 3)" for mode in recheck.MODES),
    "define out : number = min(n / 2, m) + max(n, m / 3)",
    "define out : number = (n + 1) * (m / 2) - n * 0",
    *(f"define out : number = {mode}(n / (m + 1), 1)" for mode in recheck.MODES),
    "define out : number = if n > m or n = -1 then n / 2 else m",
    "define out : number = mod(n, 3) + isqrt(n + 7)",
    "define out : number = (if n < 0 then 1g else m * 1kg) / 500g",
    """define is : bool = (if m = 1 then s else "abd") = (if m < 3 then "abc" else s)
    define out : number = m""",
    """table doubled
    | maybe | -> out    |
    | none  | 0         |
    | <0    | maybe * 2 |""",
    "define same : bool = n = 2\ndefine less : bool = 2 > n\ndefine out : number = n",
    """define is : bool = s = "ab"
    table words
    policy first
    | s                 | is   | -> out |
    | -                 | true | 2      |
    | starts_with "abc" | -    | 4      |
    | starts_with "a"   | -    | 6      |
    | -                 | -    | 8      |""",
    """define third : number = n / 3
    table copies
    | m | -> copy : number? |
    | 1 | maybe             |
    | 2 | third             |
    | 3 | none              |
    define again : number? = copy
    define out : number = m""",
]


def satisfied(facts, codes):
    return all(sum(c * codes[name] for name, c in terms.items()) <= b for terms, b in facts)


def inside(runs, code):
    return any(low <= code <= high for low, high in runs)


def assignments(model, codes, unknown):
    """Each way to give codes to the variables that have no name in the rule."""
    if not unknown:
        yield codes
        return
    for low, high in model.variables[unknown[0]].domain:
        for code in range(low, high + 1):
            extended = codes | {unknown[0]: code}
            if consistent(model, extended):
                yield from assignments(model, extended, unknown[1:])


def consistent(model, codes):
    """Whether all holds that speaks only of these variables."""

    def known(facts):
        return [fact for fact in facts if fact[0].keys() <= codes.keys()]

    def met(region, facts):
        within = all(inside(runs, codes[name]) for name, runs in region.items() if name in codes)
        return within and satisfied(known(facts), codes)

    def value(form):
        return sum(c * (codes[name] if name else 1) for name, c in form.items())

    products = [(name, pair) for name, pair in model.products.items() if name in codes]
    return (
        satisfied(known(model.given), codes)
        and all(any(met(*one) for one in choice) for choice in model.choices.values())
        and all(value(model.form(name)) == value(a) * value(b) for name, (a, b) in products)
    )


@pytest.mark.parametrize("items", ITEMS, ids=lambda items: items[:44])
def test_every_call_satisfies_the_model(items):
    rule = recheck.Rule(certified(HEAD + items))
    model = recheck.prove(rule, recheck.Reservations("sample"))
    evaluator = recheck.Evaluator(model)
    words = items.replace("(", " ").replace(",", " ").split()
    varied = [wires if name in words else wires[:1] for name, wires in WIRE.items()]
    for wires in itertools.product(*varied):
        values = evaluator.run(dict(zip(WIRE, wires, strict=True)))
        codes = {name: model.code_in(name, value) for name, value in values.items()}
        codes |= {f"@{name}": index for name, index in evaluator.fired}
        codes["out#out"] = recheck.evaluate(rule.outputs["out"].rounded, values) / 2
        for name, value in values.items():
            if isinstance(value, recheck.Fraction):
                assert codes[name] * model.variables[name].step == value
        assert all(inside(model.variables[name].domain, code) for name, code in codes.items())
        unknown = [name for name in model.variables if name not in codes]
        assert consistent(model, codes), wires
        assert next(assignments(model, codes, unknown), None), wires


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("down", [-20, -20, 10, 20]),
        ("up", [-30, -30, 20, 30]),
        ("half_up", [-30, -20, 20, 30]),
        ("half_down", [-20, -20, 10, 30]),
        ("half_even", [-20, -20, 20, 30]),
    ],
)
def test_rounding(mode, expected):
    grid = recheck.Fraction(10)
    assert [recheck.round_to(mode, value, grid) for value in (-25, -21, 15, 26)] == expected
