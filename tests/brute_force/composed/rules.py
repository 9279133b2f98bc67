"""Random rules with lists, guards, claims and `apply`. Each ends at its first faulty step."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from math import prod

from tests.brute_force.composed import reductions
from tests.brute_force.composed.claims import add_claims, add_outputs
from tests.brute_force.composed.draft import ComposedDraft, constant
from tests.brute_force.composed.meaning import (
    ENUMS,
    RISK,
    Application,
    ComposedRule,
    Constraint,
    Elements,
    Ordered,
    Received,
    item_kind,
    ordered,
)
from tests.brute_force.composed.truth import Truth
from tests.brute_force.formula_kinds import TIME, WHOLE, Listed, amount, dimension_of
from tests.brute_force.formula_meaning import as_days
from tests.brute_force.formula_rules import (
    AMOUNTS,
    CENTS,
    DAYS,
    Ended,
    add_definition,
    add_graduated,
    add_table,
)
from tests.brute_force.kinds import BOOL, COLOUR, DATE, RATE, fractions
from tests.brute_force.meaning import Name, Term
from tests.brute_force.random_formulas import is_sound, named

_MOST_CALLS = 500
_DEEPEST = 2  # of the rules that apply one another
_NUMERIC = [WHOLE, WHOLE, CENTS, CENTS, CENTS, *AMOUNTS]
_OTHERS = [
    *[RISK, RISK, RISK, BOOL, BOOL, BOOL, COLOUR, DATE, DATE, TIME, RATE, CENTS, WHOLE],
    *(kind.or_absent() for kind in (CENTS, WHOLE, RISK)),
]


def random_composed_rule(random):
    rule = ComposedRule("sample", random.choice([None, "lib/common.rule"]), _own_enum("sample"))
    rule.is_renaming = random.random() < 0.3
    draft = ComposedDraft(random, rule, 0)
    rule.inputs.append(_free_name(draft, "v", WHOLE))
    for _ in range(random.choice([0, 1, 1, 1, 2])):
        kinds = [random.choice(_NUMERIC), *random.choices(_OTHERS, k=random.random() < 0.6)]
        elements = Elements([_free_name(draft, "f", kind) for kind in kinds], 3)
        rule.lists[draft.fresh("list")] = elements
    for kind in random.choices(_OTHERS + _NUMERIC, k=random.randint(0, 1) + 2 * (not rule.lists)):
        rule.inputs.append(_free_name(draft, "v", kind))
    _shorten_lists(rule)
    return _finished(draft, random.randint(3, 7))


def _own_enum(rule_name):
    return ordered(f"tier_{rule_name}", "tin", "gold", "jade")


def _free_name(draft, stem, kind):
    random, size = draft.random, draft.random.randint(2, 3)
    values = kind.values
    if kind.is_numeric and kind != RATE:
        low = random.choice([-2, -1, 0, 0, 0, 0, 1, 1, 6])
        values = fractions(low, low + size - 1, kind.step)
    elif kind.base == DATE.base:
        first = int(as_days(date(*random.choice(DAYS)))) + 1
        values = fractions(first, first + size - 1)
    elif kind.is_ordered:
        first = random.randint(0, len(values) - size)
        values = values[first : first + size]
    return Name(draft.fresh(stem), kind, kind.with_absent(values))


def _count_calls(rule):
    lists = (len(elements.values()) for elements in rule.lists.values())
    return prod(lists) * prod(len(name.domain) for name in rule.inputs)


def _shorten_lists(rule):
    while rule.lists and _count_calls(rule) > _MOST_CALLS:
        largest = max(rule.lists.values(), key=lambda elements: len(elements.values()))
        if largest.longest == 1:
            return
        largest.longest -= 1


def _finished(draft, steps):
    random, rule = draft.random, draft.rule
    draft.start()
    anywhere = [add_definition, add_table] * 4 + [add_graduated]
    anywhere += [_add_application] * 3 * (draft.depth < _DEEPEST)
    of_lists = [reductions.add_sum, reductions.add_extreme, reductions.add_fold] * 3
    of_lists += [reductions.add_spread] * 3 + [reductions.add_count]
    is_whole = False
    with suppress(Ended):
        if draft.depth == 0 and random.random() < 0.2:
            _add_constraint(draft)
        for over, elements in rule.lists.items():
            if not draft.look_at(over):
                raise Ended
            reductions.add_count(draft, elements.longest)
        for _ in range(steps):
            over = random.choice([None, *rule.lists, *rule.lists])
            if draft.look_at(over):
                random.choice(anywhere + of_lists * bool(over))(draft)
        is_whole = True
    if add_outputs(draft) and is_whole:
        add_claims(draft)
    return rule


def _add_constraint(draft):
    draft.look_at(None)
    condition = draft.formulas().condition(1)
    if is_sound(condition, draft.scopes) and any(map(condition.value, draft.scopes)):
        draft.take(Constraint(condition), {})


def _add_application(draft):
    """The rule is made to fit the values that we have. It is sound, or it is left out."""
    random, name = draft.random, draft.fresh("a")
    for _ in range(5):
        rule_name = f"{draft.rule.name.replace('sample', 'part')}_{name}"
        rule = ComposedRule(rule_name, draft.rule.shared and "common.rule", _own_enum(rule_name))
        inner = ComposedDraft(random, rule, draft.depth + 1)
        has_lists = draft.rule.lists and random.random() < 0.5
        inputs = _bound_inputs(draft, inner, None if has_lists else draft.over)
        lists = _bound_lists(draft, inner) if has_lists else {}
        if _count_calls(rule) > _MOST_CALLS:
            continue
        if Truth(_finished(inner, random.randint(1, 3))).is_sound():
            break
    else:
        return
    over = draft.level_of(" ".join(term.text for term in inputs.values()))
    received = [_received(draft, output) for output in rule.outputs]
    levels = {r.name: lists[r.output.over][0] if r.output.over else over for r in received}
    own = [n for n in inner.operands(None) if n.kind.is_numeric and n not in rule.inputs]
    own = own[-1:] * (not over and random.random() < 0.6)
    levels |= {Name(f"{name}:{each.text}", each.kind): None for each in own}
    folder, is_pinned = "lib/" * (draft.depth == 0), random.random() < 0.5
    inner_names = [each.text for each in own]
    step = Application(name, rule, over, inputs, lists, received, inner_names, folder, is_pinned)
    draft.take(step, levels)


def _bindable(draft, over):
    """The names whose range is declared, so that a binding is sure to be proved."""
    return [name for name in draft.at(over) if 0 < len(name.domain) <= 7]


def _bound_inputs(draft, inner, over):
    random = draft.random
    ours = [random.choice([name for name in _bindable(draft, None) if name.kind == WHOLE])]
    ours += random.sample(_bindable(draft, over), 1)
    bound = dict(_binding(draft, name, inner.fresh("v")) for name in ours)
    inner.rule.inputs += bound
    return {name.text: term for name, term in bound.items()}


def _bound_lists(draft, inner):
    lists, random = {}, draft.random
    for ours, elements in draft.rule.lists.items():
        if not lists or random.random() < 0.5:
            stem = "fgh"[inner.depth]
            bound = dict(
                _binding(draft, name, random.choice([name.text, inner.fresh(stem)]))
                for name in elements.fields
            )
            theirs = inner.fresh("list")
            longest = max(1, elements.longest - (random.random() < 0.2))
            inner.rule.lists[theirs] = Elements(list(bound), longest)
            lists[theirs] = ours, {name.text: term for name, term in bound.items()}
    return lists


def _binding(draft, ours, text):
    """A name for the applied rule that can take our value, and the term that binds it."""
    random, kind, term = draft.random, ours.kind, named(ours)
    domain = tuple(value for value in ours.domain if value is not None)
    if kind.optional and random.random() < 0.8:
        kind, default = replace(kind, optional=False), random.choice(domain)
        term = Term(
            f"{ours.text} with none -> {kind.spell(default)}",
            lambda scope: default if scope[ours.text] is None else scope[ours.text],
        )
    elif kind == COLOUR and random.random() < 0.5:
        kind, domain = RISK, RISK.values
        mapping = {value: random.choice(domain) for value in COLOUR.values}
        pairs = ", ".join(f"{value} -> {RISK.spell(theirs)}" for value, theirs in mapping.items())
        term = Term(f"{ours.text} with {pairs}", lambda scope: mapping[scope[ours.text]])
    elif text != ours.text and not kind.optional and random.random() < 0.1:
        term = constant(kind, random.choice(domain))
    if kind == CENTS and random.random() < 0.4:
        kind = amount(dimension_of(kind), "EUR", "0.01")
    return Name(text, kind, kind.with_absent(domain)), term


def _received(draft, output):
    """An enum that the rules do not share is mapped onto one of ours, or keeps its own type."""
    random, kind, text = draft.random, output.name.kind, draft.fresh("r")
    if not (kind.is_enum or isinstance(item_kind(kind), Ordered)):
        return Received(output, Name(text, kind))
    is_shared = draft.rule.shared and kind.base in [each.base for each in ENUMS]
    can_be_mapped = not isinstance(kind, Listed) and not kind.optional
    if not can_be_mapped or random.random() < (0.7 if is_shared else 0.4):
        foreign = replace(item_kind(kind), base=f"theirs_{text}")
        foreign = Listed(foreign) if isinstance(kind, Listed) else foreign
        return Received(output, Name(text, kind if is_shared else foreign))
    ours = random.choice([RISK, COLOUR])
    return Received(output, Name(text, ours), {v: random.choice(ours.values) for v in kind.values})
