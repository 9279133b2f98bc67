"""Random outputs, with ranges, claims and trends about them. Most are true, and only just."""

from tests.brute_force.composed.draft import constant
from tests.brute_force.composed.meaning import Claim, Computed, Output, Trend, item_kind
from tests.brute_force.formula_kinds import Listed, dimension_of
from tests.brute_force.kinds import BOOL
from tests.brute_force.meaning import ROUNDS_AWAY, Definition, Name
from tests.brute_force.random_formulas import either, infix, is_sound, named

_FALSE = 0.1  # how often a false claim is kept


def add_outputs(draft):
    random, rule = draft.random, draft.rule
    given = {*rule.inputs, *(name for each in rule.lists.values() for name in each.fields)}
    names = [
        name
        for name, over in draft.levels.items()
        if name not in given and ":" not in name.text and draft.can_name(name.kind)
        if not (over and (isinstance(name.kind, Listed) or name.kind.optional))
    ]
    # A literal in a table must be on the grid of its output.
    tabled = {step.item.names[0] for _, step in rule.tables()}
    for name in names:
        if name is names[-1] or random.random() < 0.5:
            grid = 1 if name in tabled else random.choice([1, 1, 2, 3])
            output = Output(name, draft.levels[name], random.choice([*ROUNDS_AWAY]), grid)
            rule.outputs.append(output)
    if not rule.outputs:
        name = Name(draft.fresh("d"), BOOL)
        rule.steps.append(Computed(Definition(name, constant(BOOL, True)), None))
        rule.outputs.append(Output(name, None, "down", 1))
        return False
    return True


def add_claims(draft):
    random, rule = draft.random, draft.rule
    for state in draft.states:
        rule.round_outputs(state)
    for output in rule.outputs:
        if output.kind.is_ordered and random.random() < 0.2:
            _add_range(draft, output)
    for _ in range(random.choice([0, 1, 1, 2])):
        make = random.choice([_claim, _trend])
        for claim in filter(None, (make(draft) for _ in range(6))):
            is_new = all(claim.line() != each.line() for each in rule.claims)
            if is_new and (not claim.is_broken_by(draft.states) or random.random() < _FALSE):
                rule.claims.append(claim)
                break


def _add_range(draft, output):
    random, kind = draft.random, item_kind(output.kind)
    if items := [item for state in draft.states for item in output.items(state)]:
        output.limits = limits = draft.span(kind, items)
        # On a coarse grid, the end may round back to where it was.
        if limits.low < limits.high and random.random() < (_FALSE if output.grid == 1 else 0.4):
            is_low = random.random() < 0.5
            limits.low += kind.step * is_low
            limits.high -= kind.step * (not is_low)


def _condition(draft, depth):
    condition = draft.formulas().condition(depth)
    return condition if is_sound(condition, draft.scopes) else None


def _plain_outputs(draft):
    outputs = (each for each in draft.rule.outputs if not isinstance(each.name.kind, Listed))
    return [each for each in outputs if not each.kind.optional]


def _claim(draft):
    """Any condition; or a comparison of an output, always or unless some condition holds."""
    random = draft.random
    output = random.choice(_plain_outputs(draft) or [None])
    if not output or not draft.look_at(output.over):
        return None
    name, kind, condition = output.name, output.name.kind, _condition(draft, 1)
    if condition and kind.is_ordered and random.random() < 0.8:
        unless = random.choice([None, condition])
        scopes = [s for s in draft.scopes if not (unless and unless.value(s))] or draft.scopes
        limits = draft.span(kind, [scope[name.text] for scope in scopes])
        op, end = random.choice([("<=", limits.high), (">=", limits.low), ("<", limits.high)])
        other = draft.formulas().of(dimension_of(kind), 1)
        is_used = (
            random.random() < 0.5 and other.text != name.text and is_sound(other, draft.scopes)
        )
        compared = infix(named(name), op, other if is_used else constant(kind, end))
        condition = either(unless, compared) if unless else compared
    return condition and Claim(condition, draft.level_of(condition.text))


def _trend(draft):
    def in_order(names):
        kept = (n for n in names if not n.kind.optional and (n.kind.is_ordered or n.kind == BOOL))
        return [name.text for name in kept]

    random = draft.random
    draft.look_at(None)
    outputs = in_order(each.name for each in _plain_outputs(draft) if not each.over)
    if not outputs:
        return None
    when = _condition(draft, 0) if random.random() < 0.35 else None
    given = random.choice(in_order(draft.rule.inputs))
    return Trend(random.choice(outputs), random.choice(["falls", "rises"]), given, when)
