"""Numbers the values of each type, so that every column is an integer variable."""

import itertools
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import assert_never

from rulec import intsets
from rulec.core.dataflow import Dataflow, expressions_in, names_bound, names_per_element
from rulec.core.expressions import Compare, Literal, Order, Text, subexpressions
from rulec.core.extents import extents
from rulec.core.rule import Rule
from rulec.core.tables import Anything, Bounds, Cell, Members, Prefixes
from rulec.core.types import Type, Value
from rulec.intsets import IntSet


class StringClasses:
    """The classes of strings that a rule can tell apart: by longest prefix, or exactly."""

    def __init__(self, rule: Rule, distinct: Iterable[str]) -> None:
        """Each of the `distinct` strings gets a class of its own too."""
        prefixes, exact = {""}, set(distinct)
        for cell in _string_cells(rule):
            match cell:
                case Prefixes():
                    prefixes.update(cell.prefixes)
                case Members():
                    exact.update(m.value for m in cell.members if isinstance(m, Text))
                case Anything() | Bounds():
                    pass
                case _:
                    assert_never(cell)
        expressions = [part for item in rule.items() for part in expressions_in(item)]
        for node in (node for whole in expressions for node in subexpressions(whole)):
            for side in (node.left, node.right) if isinstance(node, Compare) else ():
                if isinstance(side, Literal) and side.type.kind == "string":
                    exact.add(str(side.constant.value))
        self.marks = [*sorted(prefixes), *sorted(exact)]
        self.by_prefix = intsets.between(0, len(prefixes) - 1)  # each of these has many strings
        self._prefixes = {mark: at for at, mark in enumerate(sorted(prefixes))}
        self._exact = {mark: at for at, mark in enumerate(sorted(exact), len(prefixes))}

    def ordinal(self, text: str) -> int:
        if text in self._exact:
            return self._exact[text]
        heads = (text[:length] for length in range(len(text), -1, -1))
        return next(self._prefixes[head] for head in heads if head in self._prefixes)

    def starting_with(self, prefix: str) -> Iterator[tuple[int, int]]:
        """The ordinals whose marks start so: a run among the prefixes, and one among the exact."""
        for part in (0, len(self._prefixes)), (len(self._prefixes), len(self.marks)):
            low, beyond = (
                find(self.marks, prefix, *part, key=lambda mark: mark[: len(prefix)])
                for find in (bisect_left, bisect_right)
            )
            yield from intsets.between(low, beyond - 1)

    def example(self, ordinal: int) -> str:
        endings = itertools.chain([""], map(chr, itertools.count(ord("a"))))
        texts = (self.marks[ordinal] + ending for ending in endings)
        return next(text for text in texts if self.ordinal(text) == ordinal)


def _string_cells(rule: Rule) -> list[Cell]:
    strings = {name for name, type_ in rule.types().items() if type_.kind == "string"}
    cells = [
        row.cells[at]
        for group in rule.sets()
        for table in group.tables
        for at, name in enumerate(table.inputs)
        if name in strings
        for row in table.rows
    ]
    outputs = {output.name for output in rule.outputs if output.type.kind == "string"}
    claims = rule.machine.once if rule.machine else ()
    return cells + [once.cell for once in claims if once.output in outputs]


def _written_strings(rule: Rule) -> Iterator[str]:
    for item in rule.items():
        for node in (node for whole in expressions_in(item) for node in subexpressions(whole)):
            if isinstance(node, Literal) and node.type.kind == "string":
                yield from [node.constant.value] if isinstance(node.constant, Text) else ()
    for group in rule.sets():
        for at in (at for at, column in enumerate(group.outputs) if column.type.kind == "string"):
            cells = (row.outputs[at] for _, row in group.tried())
            yield from (cell.value for cell in cells if isinstance(cell, Text))


@dataclass(frozen=True)
class Numbering:
    """An ordered type by multiples of `step`; a bool or enum by `labels`; or by `strings`."""

    present: IntSet
    absent: int | None = None
    step: Fraction = Fraction(1)
    labels: tuple[Value, ...] = ()
    strings: StringClasses | None = None

    @staticmethod
    def interval(
        low: Fraction, high: Fraction, step: Fraction, optional: bool = False
    ) -> "Numbering":
        least = math.ceil(low / step)
        # An interval with no multiple of the step is only met by a rule that admits no call.
        present = intsets.between(least, max(least, math.floor(high / step)))
        return Numbering(present, least - 1 if optional else None, step)

    @property
    def is_ordered(self) -> bool:
        return not self.labels and self.strings is None

    @cached_property
    def domain(self) -> IntSet:
        if self.absent is None:
            return self.present
        return intsets.union([*self.present, (self.absent, self.absent)])

    @cached_property
    def _positions(self) -> dict[Value, int]:
        return {label: at for at, label in enumerate(self.labels)}

    def ordinal(self, value: Value) -> int | None:
        """None for a value that has no ordinal."""
        if value is None:
            return self.absent
        if isinstance(value, Fraction):
            steps, rest = self._divide(value)
            return None if rest or steps == self.absent else steps
        return self.strings.ordinal(str(value)) if self.strings else self._positions[value]

    def value(self, ordinal: int) -> Value:
        if ordinal == self.absent:
            return None
        if self.strings:
            return self.strings.example(ordinal)
        if self.labels:
            return self.labels[ordinal]
        return Fraction(ordinal * self.step.numerator, self.step.denominator)

    def equal_to(self, value: Value) -> IntSet:
        ordinal = self.ordinal(value)
        return () if ordinal is None else intsets.intersect(intsets.only(ordinal), self.domain)

    def other_than(self, values: Iterable[Value]) -> IntSet:
        listed = intsets.union(run for value in values for run in self.equal_to(value))
        return intsets.subtract(self.domain, listed)

    def accepted(self, cell: Cell) -> IntSet:
        match cell:
            case Anything():
                return self.domain
            case Members(members, negated):
                ordinals = (self.ordinal(member.value) for member in members)
                listed = intsets.of(ordinal for ordinal in ordinals if ordinal is not None)
                return (intsets.subtract if negated else intsets.intersect)(self.domain, listed)
            case Prefixes(prefixes):
                assert self.strings
                runs = (run for prefix in prefixes for run in self.strings.starting_with(prefix))
                return intsets.intersect(self.present, intsets.union(runs))
            case Bounds(bounds):
                return self.bounded([(bound.op, bound.value) for bound in bounds])

    def bounded(self, bounds: list[tuple[Order, Fraction]]) -> IntSet:
        if not self.present:
            return ()
        low, high = self.present[0][0], self.present[-1][1]
        for op, limit in bounds:
            floor, rest = self._divide(limit)
            if op[0] == ">":
                low = max(low, floor + (op == ">" or rest > 0))
            else:
                high = min(high, floor - (op == "<" and rest == 0))
        return intsets.intersect(self.present, intsets.between(low, high))

    def _divide(self, value: Fraction) -> tuple[int, int]:
        step = self.step
        return divmod(value.numerator * step.denominator, value.denominator * step.numerator)


def joined(groups: Iterable[set[str]]) -> list[set[str]]:
    """With each two that meet made one."""
    merged: list[set[str]] = []
    for names in groups:
        union = names.union(*(other for other in merged if not other.isdisjoint(names)))
        merged = [*(other for other in merged if other.isdisjoint(names)), union]
    return merged


class Vocabulary:
    """What every encoding of one rule shares.

    With `members`, any two values of one kind can be compared by their ordinals. All enums then
    share one numbering, in which a value that `members` names has only those given there, and each
    string that the rule writes has a class of its own.
    """

    def __init__(self, rule: Rule, members: Mapping[str, Sequence[str]] | None = None) -> None:
        self.rule = rule
        self.types = rule.types()
        self.extents = extents(rule)
        self.per_element = names_per_element(rule)
        # For each value that is computed, the position of its item.
        self.positions = {n: at for at, item in enumerate(rule.items()) for n in names_bound(item)}
        self.strings = StringClasses(rule, () if members is None else _written_strings(rule))
        self._members = members
        self._all_labels = tuple(dict.fromkeys(name for enum in rule.enums for name in enum.names))

    @cached_property
    def dataflow(self) -> Dataflow:
        return Dataflow(self.rule.items())

    @cached_property
    def tied(self) -> list[set[str]]:
        """The groups of values that constraints and guards keep from being chosen apart."""
        rule = self.rule
        tested = (self.dataflow.upstream([x.name]) for x in (*rule.conditions(), *rule.guards()))
        return joined([*({each.left, each.right} for each in rule.constraints), *tested])

    def numbering(self, name: str, type_: Type, step: Fraction) -> Numbering:
        """Every value of the type that is in the named value's interval."""
        if type_.is_ordered:
            low, high, _ = self.extents[name]
            return Numbering.interval(low, high, step, type_.optional)
        absent = -1 if type_.optional else None
        if type_.kind == "string":
            ordinals = intsets.between(0, len(self.strings.marks) - 1)
            return Numbering(ordinals, absent, strings=self.strings)
        if type_.kind == "enum" and self._members is not None:
            own = set(self._members.get(name, self._all_labels))
            present = intsets.of(at for at, label in enumerate(self._all_labels) if label in own)
            return Numbering(present, absent, labels=self._all_labels)
        labels = (False, True) if type_.kind == "bool" else self.rule.enum_of(type_).names
        return Numbering(intsets.between(0, len(labels) - 1), absent, labels=labels)
