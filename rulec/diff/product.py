"""Builds the product of two versions: one core rule that computes both from the same inputs.

A value that both versions compute in the same way from the same values is there once. That is what
makes an unchanged table free, and an unchanged product equal although the solver cannot multiply.
A guard refuses nothing here, and its value is not clamped: `guards` says where each one holds.
The product's names are fresh and opaque: the tables of `Product` say what each stands for.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Literal as Exactly
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from rulec.core.dataflow import names_bound, names_read
from rulec.core.expressions import (
    Allocate,
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Number,
    Quotient,
    Rank,
    Ref,
    Remainder,
    Remap,
    Root,
    Round,
    Text,
    commutes,
    names_in,
)
from rulec.core.names import is_internal
from rulec.core.rule import (
    Computation,
    Constraint,
    Definition,
    EachOutput,
    Elements,
    Extreme,
    Fold,
    Input,
    Item,
    ListOutput,
    Output,
    Range,
    Reduction,
    Rule,
    Tally,
    Walk,
    values_bound,
)
from rulec.core.tables import Column, DefinitionSet, Members, Row, Table
from rulec.core.transform import map_operands, renamed
from rulec.core.types import Type, Value
from rulec.diff.list_outputs import add_item_at, without_shared_ends
from rulec.diff.normalising import in_normal_form, items_in_use
from rulec.diff.patterns import Pattern, pattern
from rulec.evaluate import Call
from rulec.origin.written import WrittenRule
from rulec.rationals import lcm
from rulec.report.finding import Prose, say
from rulec.versions.version import UNCHANGED, Conversion, conversion, declared_units

Side: TypeAlias = Exactly["old", "new"]
SIDES: tuple[Side, Side] = ("old", "new")
_NUMBER, _BOOL = Type("number"), Type("bool")


def opposite(side: Side) -> Side:
    return "new" if side == "old" else "old"


class Incomparable(Exception):
    """The versions cannot be given the same call. `certain`: it is proved that none suits both."""

    def __init__(self, why: Prose, certain: bool = False) -> None:
        super().__init__(why.template)
        self.why, self.certain = why, certain


class Meaning(NamedTuple):
    """What one of the product's names stands for."""

    name: str
    type: Type
    side: Side | None  # None: it is the same value in both


class Product:
    """Raises Incomparable."""

    def __init__(self, old: WrittenRule, new: WrittenRule) -> None:
        self.rules: dict[Side, WrittenRule] = {"old": old, "new": new}
        self._units = declared_units(old, new)
        self.variables: dict[Side, dict[str, str]] = {"old": {}, "new": {}}
        # By the version's own name for it. A list is there as its item at any one position.
        self.outputs: dict[Side, dict[str, Output]] = {"old": {}, "new": {}}
        self.meanings: dict[str, Meaning] = {}
        self.members: dict[str, tuple[str, ...]] = {}  # the values that an enum variable can have
        self.patterns: dict[str, Pattern] = {}  # by the first name that an item binds
        # Each version's items, with what stands for them in the product rule.
        self.items: dict[Side, list[tuple[Item, Item]]] = {"old": [], "new": []}
        self.lists = _paired_lists(old, new)  # by the product's name for each
        self.over: dict[str, str] = {}  # the list of each field, and of what is in a walk
        self._body: list[Item] = []
        self._known: dict[Hashable, Item] = {}
        self._skeletons: dict[Hashable, int] = {}
        # For each version's input: the product's, and the factor that gives its own unit.
        self._arguments: dict[tuple[Side, str], tuple[str, Fraction]] = {}
        inputs = self._join(old.inputs, new.inputs, "")
        lists = [
            Elements(name, tuple(self._join(_fields(it, "old"), _fields(it, "new"), name)))
            for name, it in self.lists.items()
        ]
        for side in SIDES:
            self._add_version(side)
        positions = list(self._compare_lists())
        self.rule = self._assembled(inputs + positions, lists)

    def conversion(self, old: Type, new: Type) -> Conversion | None:
        return conversion(old, new, self._units)

    def call(self, side: Side, call: Call) -> Call:
        """One version's form of a call of the product."""

        def own(declared: Sequence[Input], given: dict[str, Value]) -> dict[str, Value]:
            values = {}
            for each in declared:
                variable, scale = self._arguments[side, each.name]
                values[each.name] = value = given[variable]
                if scale != 1 and isinstance(value, Fraction):
                    values[each.name] = value * scale
            return values

        lists = {
            it[side].name: tuple(own(it[side].fields, each) for each in call.lists.get(name, ()))
            for name, it in self.lists.items()
            if side in it
        }
        return Call(own(self.rules[side].inputs, call.inputs), lists)

    def list_of(self, side: Side, own: str) -> str:
        """The product's name for one of a version's lists."""
        return next(n for n, it in self.lists.items() if side in it and it[side].name == own)

    def elements_of(self, side: Side, output: str) -> str:
        """The list for each of whose elements a version's output has an item, if there is one."""
        own = next(each for each in self.rules[side].outputs if each.name == output)
        return self.list_of(side, own.over) if isinstance(own, EachOutput) else ""

    def _join(self, olds: Sequence[Input], news: Sequence[Input], over: str) -> list[Input]:
        """Inputs or fields that take the values which both versions accept."""
        declared: dict[str, dict[Side, Input]] = {}
        for side, listed in zip(reversed(SIDES), (news, olds), strict=True):
            for given in listed:
                declared.setdefault(given.name, {})[side] = given
        joined = []
        for name, sides in declared.items():
            # A field may have the name of one of the other version's inputs.
            variable = f"{over}.{name}" if over else name
            given = next(iter(sides.values()))
            if len(sides) == 2:
                given = _shared(
                    sides["old"], sides["new"], self.conversion(sides["old"].type, given.type)
                )
            is_empty = given.range is not None and given.range.low > given.range.high
            if given.type.kind == "enum":
                first, *rest = (self.rules[s].enum_of(g.type).names for s, g in sides.items())
                self.members[variable] = tuple(v for v in first if all(v in r for r in rest))
                is_empty = not self.members[variable]
            if is_empty:
                # An absent value, or an empty list, would still suit both.
                why = say("the versions accept no common value of `{name}`", name=name)
                raise Incomparable(why, certain=not over and not given.type.optional)
            joined.append(Input(variable, given.type, given.range))
            self.meanings[variable] = Meaning(name, given.type, None)
            self.over[variable] = over
            for side, own in sides.items():
                self._bind(side, own, joined[-1], over)
        return joined

    def _bind(self, side: Side, own: Input, shared: Input, over: str) -> None:
        """Gives a version its input, converted if the product has it in another unit."""
        scale, _ = self.conversion(shared.type, own.type) or UNCHANGED
        self._arguments[side, own.name] = shared.name, scale
        self.variables[side][own.name] = shared.name
        if own.type.unit != shared.type.unit:
            name = self.variables[side][own.name] = _fresh(side, shared.name)
            scaled = Convert(Ref(shared.name), scale, own.type) if scale != 1 else Ref(shared.name)
            self._add(Definition("define", name, own.type, scaled), over)
            self.meanings[name] = Meaning(own.name, own.type, side)

    def _add_version(self, side: Side) -> None:
        rule, types, variables = self.rules[side], self.rules[side].types(), self.variables[side]
        for at, order in enumerate(rule.constraints):
            left, right = variables[order.left], variables[order.right]
            if (left, right) != (order.left, order.right):  # an input is converted
                test = Compare(order.op, Ref(left), Ref(right))
                self._add(Definition("constraint", _fresh(side, f".{at}"), _BOOL, test), "")
        for own_list, item in items_in_use(rule):
            over = own_list and self.list_of(side, own_list)
            product = self._add(self._own(item, side, over), over)
            self.items[side].append((item, product))
            for name, variable in zip(names_bound(item), names_bound(product), strict=True):
                variables[name] = variable
                known = self.meanings.get(variable)
                is_written = known is not None and not is_internal(known.name)
                if not (is_written and is_internal(name)):
                    shared = known and is_written and known.side != side
                    self.meanings[variable] = Meaning(name, types[name], None if shared else side)
                if types[name].kind == "enum":
                    self.members[variable] = rule.enum_of(types[name]).names
        # An optional output is rounded too. The result is only asked about where it is present.
        for output in (output for output in rule.outputs if not isinstance(output, ListOutput)):
            name, value = _fresh(side, output.name), variables[output.value]
            self.outputs[side][output.name] = Output(name, _NUMBER, value, output.rounding)

    def _compare_lists(self) -> Iterator[Input]:
        """Yields the position of each list output that both versions have."""
        olds, news = (
            {output.name: output for output in rule.outputs if isinstance(output, ListOutput)}
            for rule in self.rules.values()
        )

        def add(item: Computation) -> str:
            return names_bound(self._add(item, ""))[0]

        for name in (name for name in news if name in olds):
            lists = dict(zip(SIDES, (olds[name], news[name]), strict=True))
            if (change := self.conversion(olds[name].type, news[name].type)) is None:
                continue
            old, new = ([self.variables[s][item] for item in it.items] for s, it in lists.items())
            parts = without_shared_ends(old, new) if change == UNCHANGED else (old, new)
            last = Fraction(max(*map(len, parts), 1) - 1)
            yield (position := Input(f"{name}.@position", _NUMBER, Range(Fraction(0), last)))
            for (side, output), items in zip(lists.items(), parts, strict=True):
                own = _fresh(side, name)
                value = add_item_at(position.name, items, output.type, own, add)
                self.outputs[side][name] = Output(own, _NUMBER, value)

    def _own(self, item: Item, side: Side, over: str) -> Item:
        """The item under this version's names, with its parts that are not linear named apart."""
        own = partial(_fresh, side)
        item = renamed(item, self.variables[side].__getitem__, own, own)
        if isinstance(item, Reduction):
            return in_normal_form(
                item, self.meanings[item.column].type, partial(self._read, item, over)
            )
        if not isinstance(item, Definition):
            return item
        expression = self._with_parts_named(item.expression, over)
        keyword = "define" if item.keyword == "guard" else item.keyword
        return replace(item, keyword=keyword, expression=expression, claim=None)

    def _read(self, reader: Reduction, over: str, node: Expression, type_: Type) -> Ref:
        """A name for something that a reduction reads. Only its `empty` is worked out once."""
        is_once = isinstance(reader, Fold | Extreme) and node is reader.empty
        over = "" if is_once else over
        node = self._with_parts_named(node, over)
        part = Definition("define", f"@part{len(self._known)}", type_, node)
        variable = names_bound(self._add(part, over))[0]
        self.meanings.setdefault(
            variable, Meaning(f"{reader.name.partition('@')[0]}.read", type_, None)
        )
        return Ref(variable)

    def _with_parts_named(self, node: Expression, over: str) -> Expression:
        node = map_operands(node, lambda it: self._named(self._with_parts_named(it, over), over))
        if isinstance(node, Binary) and commutes(node.op):
            node = Binary(node.op, *sorted((node.left, node.right), key=names_in))
        return self._rank(node, over) if isinstance(node, Rank) else node

    def _rank(self, node: Rank, over: str) -> Expression:
        """As a table, since the versions may order an enum differently."""
        if isinstance(node.operand, Literal):
            return Literal(Number(Fraction(node.names.index(node.operand.constant.value))), _NUMBER)
        assert isinstance(node.operand, Ref)
        rows = tuple(
            Row(at + 1, (Members((Text(value),)),), (Number(Fraction(at)),))
            for at, value in enumerate(node.names)
        )
        name = f"@part{len(self._known)}"
        ranks = DefinitionSet((Table(name, (node.operand.name,), rows),), (Column(name, _NUMBER),))
        return Ref(names_bound(self._add(ranks, over))[0])

    def _named(self, node: Expression, over: str) -> Expression:
        if (type_ := _type_apart(node)) is None:
            return node
        name = f"@part{len(self._known)}"
        return Ref(names_bound(self._add(Definition("define", name, type_, node), over))[0])

    def _add(self, item: Item, over: str) -> Item:
        """The item itself, or an earlier one that computes the same."""
        skeleton, reads = pattern(item)
        number = self._skeletons.setdefault(skeleton, len(self._skeletons))
        bound = values_bound(item)
        kinds = tuple((v.type.is_numeric or v.type.kind, v.type.optional) for v in bound)
        limits = item.range if isinstance(item, Tally) else None
        refuses = isinstance(item, Definition) and item.keyword == "constraint"
        key = over, number, reads, kinds, limits, refuses
        if key not in self._known:
            self._known[key] = item
            self._body.append(item)
            self.over |= {value.name: over for value in bound}
            self.patterns[bound[0].name] = Pattern(number, reads)
        return self._known[key]

    def _assembled(self, inputs: list[Input], lists: list[Elements]) -> Rule:
        body: list[Computation | Walk] = []
        for item in self._body:
            if not (over := self.over[names_bound(item)[0]]):
                assert isinstance(item, Computation)
                body.append(item)
                continue
            if not (body and isinstance(walk := body[-1], Walk) and _goes_on(walk, item, over)):
                body.append(walk := Walk(over, (), ()))
            if isinstance(item, Reduction):
                body[-1] = replace(walk, reductions=(*walk.reductions, item))
            else:
                body[-1] = replace(walk, each=(*walk.each, item))
        return Rule(
            "product",
            enums=(*self.rules["new"].enums, *self.rules["old"].enums),
            inputs=tuple(inputs),
            constraints=self._constraints(),
            lists=tuple(lists),
            body=tuple(body),
            outputs=(*self.outputs["old"].values(), *self.outputs["new"].values()),
        )

    def _constraints(self) -> tuple[Constraint, ...]:
        """Those on inputs that need no conversion. The others are definitions."""
        kept = (
            each
            for side in reversed(SIDES)
            for each in self.rules[side].constraints
            if all(self.variables[side][name] == name for name in (each.left, each.right))
        )
        return tuple(dict.fromkeys(kept))


def _paired_lists(old: Rule, new: Rule) -> dict[str, dict[Side, Elements]]:
    """By name. If one is then left in each version, it was renamed."""
    found: dict[str, dict[Side, Elements]] = {each.name: {"new": each} for each in new.lists}
    gone = [each for each in old.lists if each.name not in found]
    added = found.keys() - {each.name for each in old.lists}
    for each in old.lists:
        is_renamed = gone == [each] and len(added) == 1
        found.setdefault(min(added) if is_renamed else each.name, {})["old"] = each
    return found


def _fields(lists: dict[Side, Elements], side: Side) -> tuple[Input, ...]:
    return lists[side].fields if side in lists else ()


def _goes_on(walk: Walk, item: Item, over: str) -> bool:
    """Whether the item can join the walk, whose reductions are known only after it."""
    is_waiting = {each.name for each in walk.reductions}.intersection(names_read(item))
    return walk.over == over and not is_waiting


def _fresh(side: Side, name: str) -> str:
    """No name in a rule has an `@`."""
    return f"{name}@{side}"


def _shared(old: Input, new: Input, change: Conversion | None) -> Input:
    """The values that both accept, in the new version's unit. The range may be empty."""
    optional = old.type.optional and new.type.optional
    scale, offset = change or UNCHANGED
    if change is None or offset or (optional and scale != 1):
        raise Incomparable(say("`{name}` has changed its type", name=new.name))
    type_ = replace(new.type, optional=optional)
    if not (old.range and new.range):
        return replace(new, type=type_)
    step = lcm(old.type.wire_step * scale, new.type.wire_step)
    low = math.ceil(max(old.range.low * scale, new.range.low) / step) * step
    high = math.floor(min(old.range.high * scale, new.range.high) / step) * step
    type_ = type_ if step == new.type.wire_step else replace(type_, step=step)
    return replace(new, type=type_, range=Range(low, high))


def _type_apart(node: Expression) -> Type | None:
    """Its type, if the solver needs cases or a product for it. Then it gets a name of its own."""
    match node:
        case Binary("*", left, right):
            return None if isinstance(left, Literal) or isinstance(right, Literal) else _NUMBER
        case Binary(op):
            return None if op in ("+", "-", "/") else _NUMBER
        case Round() | Allocate() | Quotient() | Remainder() | Root() | Rank():
            return _NUMBER
        case Compare():
            return _BOOL
        case If(type=type_) | Default(fallback=Literal(type=type_)):
            return _NUMBER if type_.is_ordered else type_
        case Literal() | Ref() | Convert() | Remap() | Default():
            return None
