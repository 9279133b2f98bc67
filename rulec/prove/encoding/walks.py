"""Encodes a walk over a list of a known pattern, so that a point of the system is a whole call."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias, assert_never

from rulec import intsets
from rulec.core.expressions import ACCUMULATOR, OPPOSITE, Constant, Expression, Literal, Order, Ref
from rulec.core.extents import extent_of, hull
from rulec.core.rule import Count, Extreme, Fold, Spread, Sum, Tally, Walk
from rulec.core.transform import map_operands
from rulec.intsets import Box, IntSet
from rulec.prove.encoding.expressions import Forms, add_quotient
from rulec.prove.encoding.items import Encoder
from rulec.prove.encoding.numbering import Numbering
from rulec.solve import Alternative, Fact, Form, facts

# How far a fold has come.
_NOTHING, _KEPT, _TAKEN, _STOPPED, _TAKEN_TWICE = (Form() + code for code in range(5))
_FALSE = Fact((), -1)

_Written: TypeAlias = Constant | Ref | Form
_Source: TypeAlias = tuple[int, Encoder, _Written]


class Element(NamedTuple):
    encoder: Encoder
    times: Form  # how often it occurs
    most: int


class _Case(NamedTuple):
    """One way in which an element changes the state of a reduction."""

    box: Box
    facts: tuple[Fact, ...]
    state: Sequence[Form]


def add_walk(whole: Encoder, walk: Walk, elements: Sequence[Element]) -> None:
    """The elements are in the list's order. The first one's variables exist even if it is empty."""
    encoding = _Walk(whole, elements)
    for item in walk.each:
        if isinstance(item, Spread):
            encoding.add_spread(item)
        for encoder in [each.encoder for each in elements] or [whole]:
            encoder.add_items([item])
    for reduction in (each for each in walk.reductions if not whole.has(each.name)):
        whole.add_total(reduction)
        match reduction:
            case Count() | Sum():
                encoding.add_tally(reduction)
            case Extreme():
                encoding.add_extreme(reduction)
            case Fold():
                encoding.add_fold(reduction)
            case _:
                assert_never(reduction)


class _Walk:
    def __init__(self, whole: Encoder, elements: Sequence[Element]) -> None:
        self._whole, self._elements = whole, elements
        self._system, self._extents = whole.system, whole.words.extents

    def add_tally(self, tally: Tally) -> None:
        parts = (self._part(tally, at) for at in range(len(self._elements)))
        name, total = self._whole.variable(tally.name), self._whole.form(tally.name)
        self._system.define_by_facts(name, facts(total, "=", sum(parts, Form())))
        # Its domain says as much, but only in a search that has reason to look at it.
        self._whole.assume(tally.name, facts(total, "<=", tally.range.high))

    def _part(self, tally: Tally, at: int) -> Form:
        """What all the repeats of one element add."""
        system, (encoder, times, most) = self._system, self._elements[at]
        if isinstance(tally, Sum):
            return self._repeated(tally.name, tally.column, at)
        name, column = f"{self._whole.variable(tally.name)}#{at}", encoder.variable(tally.column)
        value = system.add(name, Numbering(intsets.between(0, most)))
        counted = system.numbering(column).equal_to(tally.counted.value)
        others = intsets.subtract(system.numbering(column).domain, counted)
        hit = Alternative.of({column: counted}, facts(value, "=", times))
        system.define_by_cases(name, [Alternative({column: others, name: intsets.only(0)}), hit])
        return value

    def _repeated(self, total: str, column: str, at: int) -> Form:
        encoder, times, most = self._elements[at]
        name, each = f"{self._whole.variable(total)}#{at}", encoder.form(column)
        if most == 1:
            return each
        if name not in self._system.variables:
            low, high, _ = self._extents[column]
            ends = min(low * most, Fraction(0)), max(high * most, Fraction(0))
            value = self._system.add(name, Numbering.interval(*ends, each.step))
            self._system.define_by_product(name, value, (times, each))
        return self._system.form(name)

    def add_spread(self, spread: Spread) -> None:
        """An element that is repeated gets the share of its first occurrence."""
        whole, before = self._whole, Form()
        total, weights = whole.form(spread.total), whole.form(spread.whole)
        most = self._extents[spread.total].high
        whole.assume(spread.name, facts(total, "<=", weights * (most / weights.step)))
        given: Form | None = Form()
        for at, (encoder, _, times) in enumerate(self._elements):
            if encoder.has(spread.name):
                return
            name, upto = encoder.variable(spread.name), total
            if given is None:
                given = self._given(f"{name}#before", spread, before)
            if times > 1 or at < len(self._elements) - 1:
                upto = self._given(f"{name}#upto", spread, before + encoder.form(spread.weight))
            share = encoder.declare(spread.name, spread.type)
            self._system.define_by_facts(name, facts(share, "=", upto - given))
            before += self._repeated(spread.whole, spread.weight, at)
            given = upto if times == 1 else None

    def _given(self, name: str, spread: Spread, weighed: Form) -> Form:
        """The shares of the elements whose weights come to this."""
        system, total = self._system, self._whole.form(spread.total)
        most, all_weights = (self._extents[each].high for each in (spread.total, spread.whole))
        ends = Fraction(0), most * all_weights
        product = system.add(f"{name}*", Numbering.interval(*ends, total.step * weighed.step))
        system.define_by_product(f"{name}*", product, (total, weighed))
        given = system.add(name, Numbering.interval(Fraction(0), most, Fraction(1)))
        add_quotient(system, name, product, self._whole.form(spread.whole), "down")
        return given

    def add_extreme(self, extreme: Extreme) -> None:
        """Its state is whether any element has counted, and the best value so far."""
        name, yes = self._whole.variable(extreme.name), Form() + 1
        numberings = Numbering(intsets.between(0, 1)), self._system.numbering(name)
        is_better: Order = ">" if extreme.op == "max" else "<"
        state: Sequence[Form] = Form(), self._whole.forms(extreme.name).of(extreme.empty)
        for at, (encoder, _, _) in enumerate(self._elements):
            (seen, best), value = state, encoder.form(extreme.column)
            counts, skips = (
                {encoder.variable(extreme.where): intsets.only(truth)} if extreme.where else {}
                for truth in (1, 0)
            )
            after = facts(seen, ">=", 1)
            cases = [
                _Case(counts, facts(seen, "<=", 0), (yes, value)),
                _Case(counts, after + facts(value, is_better, best), (yes, value)),
                _Case(counts, after + facts(value, OPPOSITE[is_better], best), state),
                *[_Case(skips, (), state)] * bool(skips),
            ]
            state = self._next_state(f"{name}#after{at}", numberings, cases)
        self._system.define_by_facts(name, facts(self._system.form(name), "=", state[1]))

    def add_fold(self, fold: Fold) -> None:
        """Its state is how far it has come, the source of its value, and the key of that.

        A source is an arm of one element. They are numbered from 1.
        """
        whole, system, name = self._whole, self._system, self._whole.variable(fold.name)
        own = whole.forms(fold.name)
        empty = _written(own, fold.empty)
        if not self._elements:
            system.define_by_cases(name, [whole.assignment(name, empty)])
            return
        keys = hull(extent_of(arm.key, self._extents) for arm in fold.arms if arm.key)
        sources = intsets.between(0, len(self._elements) * len(fold.arms))
        numberings = (
            Numbering(intsets.between(0, int(_TAKEN_TWICE.constant))),
            Numbering(sources),
            Numbering.interval(keys.low, keys.high, Fraction(1, keys.scale)),
        )
        state: Sequence[Form] = _NOTHING, Form(), Form() + keys.low
        held, answers = list[_Source](), list[_Source]()
        for at, element in enumerate(self._elements):
            forms = Forms(whole.words, system, f"{name}#arms{at}", element.encoder.variable)
            first = 1 + at * len(fold.arms)
            cases = _fold_cases(fold, element, forms, first, state)
            state = self._next_state(f"{name}#after{at}", numberings, cases)
            for source, arm in enumerate(fold.arms, first):
                if arm.value:
                    value = _written(forms, arm.value)
                    (answers if arm.answers else held).append((source, element.encoder, value))
        if any(arm.action == "take_unique" for arm in fold.arms):
            whole.assume(fold.name, facts(state[0], "<", _TAKEN_TWICE))
        [chooser] = state[1].terms

        def define(variable: str, by_source: list[_Source], otherwise: _Written) -> None:
            parts: list[tuple[IntSet, Alternative]] = [
                (intsets.only(source), encoder.assignment(variable, value))
                for source, encoder, value in by_source
            ]
            others = intsets.subtract(sources, intsets.of(source for source, _, _ in by_source))
            parts.append((others, whole.assignment(variable, otherwise)))
            cases = [part._replace(box={**part.box, chooser: runs}) for runs, part in parts]
            system.define_by_cases(variable, cases)

        scale = self._extents[fold.accumulator].scale if fold.type.is_ordered else 1
        whole.declare(fold.accumulator, fold.type, Fraction(1, scale))
        define(whole.variable(fold.accumulator), held, empty)
        define(name, answers, _written(own, with_accumulator(fold, fold.exhausted)))

    def _next_state(
        self, name: str, numberings: Sequence[Numbering], cases: Iterable[_Case]
    ) -> list[Form]:
        names = [f"{name}/{at}" for at in range(len(numberings))]
        state = list(map(self._system.add, names, numberings))
        alternatives = [
            Alternative.of(
                box, tests, *(facts(a, "=", b) for a, b in zip(state, values, strict=True))
            )
            for box, tests, values in cases
            if _FALSE not in tests
        ]
        self._system.define_by_cases(names[0], alternatives, names[1:])
        return state


def _fold_cases(
    fold: Fold, element: Element, forms: Forms, first: int, state: Sequence[Form]
) -> Iterator[_Case]:
    progress, source, key = state
    column = element.encoder.variable(fold.column)
    running = facts(progress, "<", _STOPPED)
    untaken, taken = facts(progress, "<", _TAKEN), facts(progress, "=", _TAKEN)
    yield _Case({}, facts(progress, ">=", _STOPPED), state)
    for number, arm in enumerate(fold.arms, first):
        box = {column: element.encoder.system.numbering(column).equal_to(arm.case)}
        own = Form() + number
        match arm.action:
            case "next":
                yield _Case(box, running, state)
            case "stop" | "stop_with":
                yield _Case(box, running, (_STOPPED, own if arm.answers else source, key))
            case "take_first":
                yield _Case(box, untaken, (_TAKEN, own, key))
                yield _Case(box, taken, state)
            case "take_unique":
                twice = _TAKEN_TWICE, source, key
                yield _Case(box, untaken + facts(element.times, "<=", 1), (_TAKEN, own, key))
                yield _Case(box, untaken + facts(element.times, ">", 1), twice)
                yield _Case(box, taken, twice)
            case "keep_max":
                assert arm.key
                offered, kept = forms.of(arm.key), facts(progress, "=", _KEPT)
                yield _Case(box, facts(progress, "<=", _NOTHING), (_KEPT, own, offered))
                yield _Case(box, kept + facts(offered, ">", key), (_KEPT, own, offered))
                yield _Case(box, kept + facts(offered, "<=", key), state)
                yield _Case(box, taken, state)
            case _:
                assert_never(arm.action)


def with_accumulator(fold: Fold, node: Expression) -> Expression:
    if isinstance(node, Ref):
        return Ref(fold.accumulator) if node.name == ACCUMULATOR else node
    return map_operands(node, lambda operand: with_accumulator(fold, operand))


def _written(forms: Forms, part: Expression) -> _Written:
    if isinstance(part, Literal):
        return part.constant
    return part if isinstance(part, Ref) else forms.of(part)
