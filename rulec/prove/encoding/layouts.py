"""Encodes whole calls: one with a list of a chosen pattern, or two calls at once.

The system in a certificate leaves what a walk computes free, which is right for refuting but gives
no list. Here a list is a few distinct elements, each repeated some number of times.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import TypeAlias, assert_never

from rulec import intsets
from rulec.core.dataflow import Dataflow, names_per_element
from rulec.core.expressions import ACCUMULATOR, Expression, Literal, Ref
from rulec.core.rule import Count, Extreme, Fold, Input, Rule, Sum, Tally, Walk
from rulec.core.types import Value
from rulec.evaluate import Call
from rulec.prove.encoding.expressions import Forms
from rulec.prove.encoding.items import Encoder, encode_rule
from rulec.prove.encoding.model import Model
from rulec.prove.encoding.numbering import Numbering, Vocabulary
from rulec.solve import Alternative, Form, System, facts

ListPattern: TypeAlias = tuple[tuple[int, int], ...]
"""For each distinct element, the fewest and the most times that it is repeated."""

_LONGEST_WITNESS = 5000
_MOST_REPEATED = 3  # distinct elements, after the first
_OTHER = "#other"  # marks a variable of the second call
_TIMES = "#times"  # a field of our own: how often an element is repeated


class Layouts:
    """The layouts of one rule, each built when it is first needed."""

    def __init__(self, rule: Rule, members: Mapping[str, Sequence[str]] | None = None) -> None:
        self.words = Vocabulary(rule, members)
        self._layout = cache(partial(Layout, self.words))

    def relaxed(self, differing: str | None = None) -> "Layout":
        """It leaves the results of a walk free, so it can refute but gives no list."""
        return self._layout(None, differing)

    def with_elements(self, count: int) -> "Layout":
        return self._layout((((1, 1),) * count,), None)

    def concrete(self, needs_element: bool, differing: str | None = None) -> Iterator["Layout"]:
        """Those whose points are whole calls, shortest lists first."""
        rule = self.words.rule
        if rule.elements is None:
            yield self.relaxed(differing)
            return
        # Any answer of a fold is already given by one element or none.
        once, often = (1, 1), (0, min(_LONGEST_WITNESS, rule.longest_list() or _LONGEST_WITNESS))
        patterns: list[ListPattern] = [(once,)] if needs_element else [(), (once,)]
        patterns += [(once, *[often] * n) for n in range(1, _MOST_REPEATED + 1) if rule.tallies()]
        if differing == rule.elements.name:
            pairs = sorted(itertools.product(patterns, repeat=2), key=lambda p: max(map(len, p)))
            yield from (self._layout(pair, differing) for pair in pairs)
        else:
            sides = 1 if differing is None else 2
            yield from (self._layout((pattern,) * sides, differing) for pattern in patterns)

    def are_complete(self, differing: str | None) -> bool:
        """Whether `concrete` has a list for every first element and totals that some list has.

        After the first, elements that add nothing can go, and those that add alike can be one
        element repeated. Two calls that share a list have two sets of totals to keep.
        """
        rule, extents = self.words.rule, self.words.extents
        tallies, longest = rule.tallies(), rule.longest_list()
        sums = [extents[each.column] for each in tallies if isinstance(each, Sum)]
        if not rule.elements or rule.folds() or any(column.low < 0 for column in sums):
            return False
        if any(field.name == differing for field in rule.fields):
            return False  # such calls may also differ after their first elements
        if longest is not None and longest <= 1 + _MOST_REPEATED:
            return True
        shared = differing is not None and differing != rule.elements.name
        moved = self.words.dataflow.downstream([differing] if differing and shared else [])
        kept = tallies + [each for each in tallies if each.name in moved]
        if not sums and (longest or 0) <= _LONGEST_WITNESS:
            return (1 << len(kept)) - 1 <= _MOST_REPEATED
        return sum(each.range.high * extents[each.name].scale for each in kept) <= _MOST_REPEATED


class Layout:
    """One call, or two that share every input but `differing`, which may name the list.

    With `patterns` None, the walk's results are left free, and calls cannot be read off.
    """

    def __init__(
        self, words: Vocabulary, patterns: Sequence[ListPattern] | None, differing: str | None
    ) -> None:
        self.system, self._words, self._patterns = Model(), words, patterns
        rule, elements = words.rule, words.rule.elements
        fields = {_TIMES, *(field.name for field in rule.fields)}
        self._per_element = fields | names_per_element(rule).keys()
        changed = fields if elements and differing == elements.name else {differing or ""}
        self._changed = Dataflow(rule.items()).downstream(changed)
        if any(fold.name in self._changed for fold in rule.folds()):
            self._changed.add(ACCUMULATOR)
        for side in range(1 if differing is None else 2):
            if elements is None or patterns is None:
                encode_rule(self.encoder(side))
            else:
                self._encode_with_list(side, patterns[side])

    def suffix(self, name: str, side: int = 0, element: int = 0) -> str:
        of_element = f"#element{element}" if element and name in self._per_element else ""
        return of_element + (_OTHER if side and name in self._changed else "")

    @cached_property
    def unshared(self) -> System | None:
        """Two calls, with the values that they share left free. None if that frees nothing."""
        variables = self.system.variables
        own = {each for n in variables if _OTHER in n for each in (n, n.replace(_OTHER, ""))}
        shared = {name for name, each in variables.items() if name not in own and each.is_defined}
        return self.system.freeing(shared) if own and shared else None

    def encoder(self, side: int = 0, element: int = 0) -> Encoder:
        return Encoder(self._words, self.system, lambda name: self.suffix(name, side, element))

    def call(self, point: Mapping[str, int], side: int = 0) -> Call:
        rule = self._words.rule
        lists: dict[str, tuple[dict[str, Value], ...]] = {each.name: () for each in rule.lists}
        for at, (fewest, _) in enumerate(self._patterns[side] if self._patterns else ()):
            times = point.get(_TIMES + self.suffix(_TIMES, side, at), fewest)
            for each in rule.lists:
                lists[each.name] += (dict(self._values(each.fields, point, side, at)),) * times
        return Call(dict(self._values(rule.inputs, point, side, 0)), lists)

    def _values(
        self, declared: Sequence[Input], point: Mapping[str, int], side: int, element: int
    ) -> Iterator[tuple[str, Value]]:
        for given in declared:
            name = given.name + self.suffix(given.name, side, element)
            numbering = self.system.numbering(name)
            ordinal = point[name] if name in point else intsets.nearest(numbering.present, 0)
            yield given.name, numbering.value(ordinal)

    def _encode_with_list(self, side: int, pattern: ListPattern) -> None:
        rule, whole = self._words.rule, self.encoder(side)
        whole.add_inputs(rule.inputs)
        whole.add_constraints()
        for part in rule.body:
            if isinstance(part, Walk):
                self._add_walk(side, part, pattern)
            else:
                whole.add_items([part])
        whole.add_outputs(rule.outputs)

    def _add_walk(self, side: int, walk: Walk, pattern: ListPattern) -> None:
        rule, whole = self._words.rule, self.encoder(side)
        # Even an empty list has the first element's variables, which give a sum its step.
        copies = [self.encoder(side, at) for at in range(max(len(pattern), 1))]
        for copy in copies:
            copy.add_inputs(rule.fields)
            copy.add_items(walk.each)
        length = Form()
        for copy, (fewest, most) in zip(copies, pattern, strict=False):
            if not copy.has(_TIMES):
                self.system.add(copy.variable(_TIMES), Numbering(intsets.between(fewest, most)))
            length += Form.of(copy.variable(_TIMES))
        if (longest := rule.longest_list()) is not None:
            self.system.require(facts(length, "<=", longest))
        for reduction in (each for each in walk.reductions if not whole.has(each.name)):
            match reduction:
                case Count() | Sum():
                    self._add_tally(whole, reduction, copies[: len(pattern)])
                case Fold() if len(rule.folds()) == 1:
                    _add_fold(whole, reduction, len(pattern))
                case (
                    Fold() | Extreme()
                ):  # there is one variable for an accumulator, so these are left free
                    whole.add_total(reduction)
                case _:
                    assert_never(reduction)

    def _add_tally(self, whole: Encoder, tally: Tally, copies: Sequence[Encoder]) -> None:
        whole.add_total(tally)
        name = whole.variable(tally.name)
        total = Form()
        for at, copy in enumerate(copies):
            total += self._share(f"{name}#{at}", tally, copy)
        self.system.require(facts(self.system.form(name), "=", total))

    def _share(self, name: str, tally: Tally, copy: Encoder) -> Form:
        """What the repeats of one element add to a tally."""
        column, times = copy.variable(tally.column), Form.of(copy.variable(_TIMES))
        numbering = self.system.numbering(column)
        step = numbering.step if isinstance(tally, Sum) else Fraction(1)
        value = self.system.add(name, Numbering.interval(Fraction(0), tally.range.high, step))
        if isinstance(tally, Sum):
            self.system.define_by_product(name, value, (times, self.system.form(column)))
        else:
            counted = numbering.equal_to(tally.counted.value)
            others = intsets.subtract(numbering.domain, counted)
            hit = Alternative.of({column: counted}, facts(value, "=", times))
            miss = Alternative({column: others, name: intsets.only(0)})
            self.system.define_by_cases(name, [miss, hit])
        return value


def _add_fold(encoder: Encoder, fold: Fold, length: int) -> None:
    """The answer for a list of no element or one. For a longer list it is left free."""
    encoder.add_total(fold)
    system, name, forms = encoder.system, encoder.variable(fold.name), encoder.forms(fold.name)
    if length == 0:
        system.define_by_cases(name, [_assignment(encoder, forms, name, fold.empty)])
    elif length == 1:
        scale = encoder.words.extents[fold.accumulator].scale if fold.type.is_ordered else 1
        encoder.declare(ACCUMULATOR, fold.type, Fraction(1, scale))
        column = encoder.variable(fold.column)

        def define_by_arms(destination: str, parts: Sequence[Expression]) -> None:
            written = (_assignment(encoder, forms, destination, part) for part in parts)
            tested = (system.numbering(column).equal_to(arm.case) for arm in fold.arms)
            pairs = zip(written, tested, strict=True)
            cases = [w._replace(box={**w.box, column: v}) for w, v in pairs]
            system.define_by_cases(destination, cases)

        stops = [arm.value if arm.answers else None for arm in fold.arms]
        holds = [None if arm.answers else arm.value for arm in fold.arms]
        define_by_arms(encoder.variable(ACCUMULATOR), [part or fold.empty for part in holds])
        define_by_arms(name, [part or fold.exhausted for part in stops])


def _assignment(encoder: Encoder, forms: Forms, destination: str, part: Expression) -> Alternative:
    if isinstance(part, Literal):
        return encoder.assignment(destination, part.constant)
    return encoder.assignment(destination, part if isinstance(part, Ref) else forms.of(part))
