"""Two versions as one rule, whose inputs take the values that both accept.

A value that both versions compute in the same way from the same values is there once. That is what
makes an unchanged table free, and an unchanged product equal although the engine cannot multiply.
"""

import math
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Literal as Exactly
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from rulec.core.dataflow import names_bound
from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Expression,
    Literal,
    Number,
    Ref,
    Round,
    Text,
    subexpressions,
)
from rulec.core.rule import (
    Computation,
    Constraint,
    Definition,
    Elements,
    Input,
    Item,
    Output,
    Phase,
    Range,
    Reduction,
    Rule,
    Tally,
    Walk,
)
from rulec.core.tables import DefinitionSet
from rulec.core.transform import map_operands, renamed
from rulec.core.types import Type, Value
from rulec.diff.patterns import Pattern, pattern
from rulec.evaluate import Call
from rulec.report.finding import Prose, say
from rulec.versions.version import comparable, factor

Side: TypeAlias = Exactly["old", "new"]
SIDES: tuple[Side, Side] = ("old", "new")
_NUMBER, _STRING = Type("number"), Type("string")


class Incomparable(Exception):
    """The versions cannot be given the same call. `certain`: it is proved that none suits both."""

    def __init__(self, why: Prose, certain: bool = False) -> None:
        super().__init__(why.template)
        self.why, self.certain = why, certain


class Origin(NamedTuple):
    name: str
    type: Type
    side: Side | None  # None: it is the same value in both


class Product:
    """Raises Incomparable."""

    def __init__(self, old: Rule, new: Rule) -> None:
        self.rules: dict[Side, Rule] = {"old": old, "new": new}
        self.variables: dict[Side, dict[str, str]] = {"old": {}, "new": {}}
        self.origins: dict[str, Origin] = {}
        self.members: dict[str, tuple[str, ...]] = {}  # the values that an enum variable can have
        self.patterns: dict[str, Pattern] = {}  # by the first name that a step binds
        # Each version's steps, with what stands for them in the product rule.
        self.steps: dict[Side, list[tuple[Item, Item]]] = {"old": [], "new": []}
        self._phases: dict[Phase, list[Item]] = {
            "before": [], "each": [], "walk": [], "after": []
        }  # fmt: skip
        self._known: dict[Hashable, Item] = {}
        self._shapes: dict[Hashable, int] = {}
        self._to_old: dict[str, Fraction] = {}  # by input, where its unit changed
        inputs = self._join(old.inputs, new.inputs, "before", "")
        fields = self._join(old.fields, new.fields, "each", ".")
        for side in SIDES:
            self._add_version(side)
        self.rule = self._assembled(inputs, fields)

    def call(self, side: Side, product: Call) -> Call:
        """One version's form of a call of the product rule."""

        def values(
            declared: Sequence[Input], given: dict[str, Value], mark: str
        ) -> dict[str, Value]:
            own = {}
            for each in declared:
                value, scale = given[mark + each.name], self._to_old.get(mark + each.name)
                scaled = scale and side == "old" and isinstance(value, Fraction) and value * scale
                own[each.name] = scaled if isinstance(scaled, Fraction) else value
            return own

        rule = self.rules[side]
        elements = (values(rule.fields, e, ".") for e in product.elements) if rule.elements else ()
        return Call(values(rule.inputs, product.inputs, ""), tuple(elements))

    def _join(
        self, olds: Sequence[Input], news: Sequence[Input], phase: Phase, mark: str
    ) -> tuple[Input, ...]:
        """`mark` keeps a field apart from an input that has its name in the other version."""
        declared: dict[str, dict[Side, Input]] = {}
        for side, listed in zip(reversed(SIDES), (news, olds), strict=True):
            for given in listed:
                declared.setdefault(given.name, {})[side] = given
        joined = []
        for name, sides in declared.items():
            variable = mark + name
            given = next(iter(sides.values()))
            if len(sides) == 2:
                given = _shared(sides["old"], sides["new"], mark)
            joined.append(Input(variable, given.type, given.range))
            self.origins[variable] = Origin(name, given.type, None)
            for side in sides:
                self.variables[side][name] = variable
            if given.type.kind == "enum":
                first, *rest = (self.rules[s].enum_of(g.type).names for s, g in sides.items())
                self.members[variable] = tuple(v for v in first if all(v in r for r in rest))
                if not self.members[variable]:
                    raise _disjoint(given, mark)
            if "old" in sides and sides["old"].type.unit != given.type.unit:
                self._convert(variable, given.type, sides["old"], phase)
        return tuple(joined)

    def _convert(self, variable: str, type_: Type, old: Input, phase: Phase) -> None:
        scale = factor(type_, old.type)
        assert scale
        self._to_old[variable] = scale
        scaled = Binary("*", Ref(variable), Literal(Number(scale), _NUMBER))
        name = f"{variable}@old"
        self._add(Definition("define", name, old.type, scaled), phase)
        self.variables["old"][old.name] = name
        self.origins[name] = Origin(old.name, old.type, "old")

    def _add_version(self, side: Side) -> None:
        rule, types = self.rules[side], self.rules[side].types()
        for phase, step in rule.phases():
            product = self._add(self._own(step, side, phase), phase)
            self.steps[side].append((step, product))
            for name, variable in zip(names_bound(step), names_bound(product), strict=True):
                self.variables[side][name] = variable
                known = self.origins.get(variable)
                shared = known is not None and known.side != side
                self.origins[variable] = Origin(name, types[name], None if shared else side)
                if types[name].kind == "enum":
                    self.members[variable] = rule.enum_of(types[name]).names

    def _own(self, step: Item, side: Side, phase: Phase) -> Item:
        """The step under this version's names, with its parts that are not linear named apart."""
        own = f"{{}}@{side}".format
        step = renamed(step, self.variables[side].__getitem__, own, own)
        if isinstance(step, Definition):
            return replace(step, expression=self._with_parts_named(step.expression, phase))
        return step

    def _with_parts_named(self, node: Expression, phase: Phase) -> Expression:
        return map_operands(
            node, lambda part: self._named(self._with_parts_named(part, phase), phase)
        )

    def _named(self, node: Expression, phase: Phase) -> Expression:
        match node:
            case Binary("*", Literal(), _) | Binary("*", _, Literal()):
                return node
            case Binary("*" | "min" | "max") | Round() | Allocate():
                name = f"@part{len(self._known)}"
                part = self._add(Definition("define", name, _NUMBER, node), phase)
                return Ref(names_bound(part)[0])
        return node

    def _add(self, step: Item, phase: Phase) -> Item:
        """The step itself, or an earlier one that computes the same."""
        shape, reads = pattern(step)
        number = self._shapes.setdefault(shape, len(self._shapes))  # a table is slow to hash
        bound = step.outputs if isinstance(step, DefinitionSet) else (step,)
        kinds = tuple((v.type.is_numeric or v.type.kind, v.type.optional) for v in bound)
        key = phase, number, reads, kinds, step.range if isinstance(step, Tally) else None
        if key not in self._known:
            self._known[key] = step
            self._phases[phase].append(step)
            self.patterns[bound[0].name] = Pattern(number, reads)
        return self._known[key]

    def _assembled(self, inputs: tuple[Input, ...], fields: tuple[Input, ...]) -> Rule:
        def items(phase: Phase) -> tuple[Computation, ...]:
            return tuple(s for s in self._phases[phase] if isinstance(s, Computation))

        elements, walks = None, []
        if any(rule.elements for rule in self.rules.values()):
            elements = Elements("@list", fields)
            reductions = (item for item in self._phases["walk"] if isinstance(item, Reduction))
            walks = [Walk(items("each"), tuple(reductions))]
        # An optional output is rounded too. The result is only asked about where it is present.
        outputs = (
            Output(f"{o.name}@{side}", _NUMBER, self.variables[side][o.value], o.rounding)
            for side, rule in self.rules.items()
            for o in rule.outputs
        )
        return Rule(
            "product",
            inputs=inputs,
            constraints=self._constraints(),
            body=(*items("before"), *self._string_marks(), *walks, *items("after")),
            elements=elements,
            outputs=tuple(outputs),
        )

    def _constraints(self) -> tuple[Constraint, ...]:
        """One whose sides now differ in unit is left out, which only widens the search."""
        scale = self._to_old.get
        kept = (c for c in self.rules["old"].constraints if scale(c.left) == scale(c.right))
        return tuple(dict.fromkeys([*self.rules["new"].constraints, *kept]))

    def _string_marks(self) -> list[Definition]:
        """The engine tells a string from all others only if the rule compares something with it."""
        texts: dict[object, None] = {}
        for step in (step for steps in self._phases.values() for step in steps):
            if isinstance(step, Definition):
                literals = (n for n in subexpressions(step.expression) if isinstance(n, Literal))
                texts |= {node.constant: None for node in literals if node.type.kind == "string"}
            elif isinstance(step, DefinitionSet):
                for at, column in enumerate(step.outputs):
                    if column.type.kind == "string":
                        texts |= {row.outputs[at]: None for _, row in step.tried()}
        marks = [Literal(text, _STRING) for text in texts if isinstance(text, Text)]
        return [
            Definition("define", f"@text{at}", Type("bool"), Compare("=", mark, mark))
            for at, mark in enumerate(marks)
        ]


def _shared(old: Input, new: Input, mark: str) -> Input:
    """The values that both accept, in the new version's unit."""
    optional = old.type.optional and new.type.optional
    scale = factor(old.type, new.type) if comparable(old.type, new.type) else None
    if scale is None or (optional and scale != 1):
        raise Incomparable(say("`{name}` has changed its type", name=new.name))
    type_ = replace(new.type, optional=optional)
    if not (old.range and new.range):
        return replace(new, type=type_)
    one, other = old.type.wire_step * scale, new.type.wire_step
    step = Fraction(
        math.lcm(one.numerator, other.numerator), math.gcd(one.denominator, other.denominator)
    )
    low = math.ceil(max(old.range.low * scale, new.range.low) / step) * step
    high = math.floor(min(old.range.high * scale, new.range.high) / step) * step
    type_ = type_ if step == other else replace(type_, step=step)
    shared = replace(new, type=type_, range=Range(low, high))
    if low > high:
        raise _disjoint(shared, mark)
    return shared


def _disjoint(given: Input, mark: str) -> Incomparable:
    # An absent value, or an empty list, would still suit both.
    why = say("the versions accept no common value of `{name}`", name=given.name)
    return Incomparable(why, certain=not mark and not given.type.optional)
