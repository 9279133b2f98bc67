"""Finds the changed inputs and outputs, and the calls that only one version accepts."""

from collections.abc import Iterator
from functools import cached_property
from itertools import starmap

from msgspec.structs import replace

from rulec.core.dataflow import Dataflow
from rulec.core.expressions import OPPOSITE, Absent, Compare, Ref, Text
from rulec.core.names import is_internal, written_name
from rulec.core.rule import Definition, Input, Output, Range, Tally
from rulec.core.spelling import spell_value
from rulec.core.tables import Bound, Bounds, Cell, Members
from rulec.core.types import Type, Value
from rulec.diff.product import SIDES, Incomparable, Product, Side, opposite
from rulec.diff.report import DomainChange, Scope, Undecided
from rulec.diff.totals import Totals
from rulec.origin.formulas import Formula, Operation, spell_formula
from rulec.origin.unexpanded import names_in_formulas
from rulec.origin.written import WrittenRule
from rulec.prove import Accepts, Condition, Equals, Found, Layouts, Space, Unknown
from rulec.report.finding import Prose, say
from rulec.solve import Budget, Question, search
from rulec.versions.interface import differences, interface_of
from rulec.versions.version import Conversion, Version, conversion, declared_units

_BOOL = Type("bool")
_OPPOSITES = {"=": "!=", "!=": "="} | {str(op): str(other) for op, other in OPPOSITE.items()}


def interface_changes(old: WrittenRule, new: WrittenRule) -> Iterator[DomainChange]:
    """What a caller sends or reads differently. A machine's `carry` is listed with the machine."""
    for kind, name, what, *_ in differences(interface_of(old), interface_of(new)):
        if kind != "carry":
            yield DomainChange("type" if kind == "tax" else kind, name, what)


class Excess:
    """The calls that one version accepts and the other refuses, by the other's requirements."""

    def __init__(self, side: Side, own: Version, other: Version, budget: Budget) -> None:
        self._side, self._own, self._other, self._budget = side, own, other, budget

    def of_inputs(self) -> Iterator[DomainChange | Undecided]:
        own, other = self._own.rule, self._other.rule
        units = declared_units(*((own, other) if self._side == "old" else (other, own)))
        for ours, theirs in ((own.inputs, other.inputs), (own.fields, other.fields)):
            limits = {given.name: given for given in theirs}
            for given in (given for given in ours if given.name in limits):
                if change := conversion(limits[given.name].type, given.type, units):
                    for text, cell in self._beyond(given, limits[given.name], change):
                        tested = f"{given.name} {text}"
                        yield from self._find(
                            "range", given.name, [Accepts(given.name, cell)], tested
                        )

    def of_constraints(self) -> Iterator[DomainChange | Undecided]:
        """Among the calls that are in the ranges of both. The rest are reported as those."""
        own, other = self._own.rule, self._other.rule
        if not other.conditions() and set(other.constraints) <= set(own.constraints):
            return
        ours, tests = _admitting(own), _testing(other)
        try:
            product = Product(ours, tests) if self._side == "old" else Product(tests, ours)
        except Incomparable:  # that is reported with the answers
            return
        layout = Layouts(product.rule, product.members).relaxed()
        variables = product.variables["new" if self._side == "old" else "old"]
        names = [output.name for output in tests.outputs]
        given, earlier = {each.name for each in own.inputs}, dict[str, Value]()
        for name, formula in zip(names, other.origin.constraints, strict=True):
            read = names_in_formulas(formula)
            broken = layout.system.only({variables[name]: False})
            ask = Question(layout.system.only(earlier), enumerate_factors=True, needs_tree=False)
            if not given.issuperset(read):  # every call lacks an input, which is reported as that
                continue
            earlier[variables[name]] = True
            tested, subject = negation(formula), next(iter(read), "")
            found = search(layout.system, ask.also(broken), self._budget.share())
            if isinstance(found, dict):
                inputs = product.call(self._side, layout.call(found)).inputs
                same = list[Condition](starmap(Equals, inputs.items()))
                yield from self._find("constraint", subject, same, tested, is_whole=False)
            elif isinstance(found, Unknown):
                yield undecided(tested, found.over_budget)

    def of_totals(self, product: Product, totals: Totals) -> Iterator[DomainChange | Undecided]:
        for pair in totals.paired:
            ours, theirs = (total.own for total in (pair if self._side == "old" else pair[::-1]))
            if isinstance(ours, Tally) and isinstance(theirs, Tally):
                if is_internal(theirs.name):  # what a spread adds up; written ranges bound it
                    continue
                for text, cell in _outside(ours.range, theirs.range, ours.type):
                    tested = f"{written_name(ours.name)} {text}"
                    yield from self._find(
                        "list", written_name(ours.name), [Accepts(ours.name, cell)], tested
                    )
        for sides in (sides for sides in product.lists.values() if len(sides) == len(SIDES)):
            own, other = (sides[side].name for side in (self._side, opposite(self._side)))
            at_most, longest = (
                self._own.rule.longest_list(own),
                self._other.rule.longest_list(other),
            )
            if longest is not None and (at_most is None or at_most > longest):
                lists = say("lists of more than {length} elements", length=longest)
                yield DomainChange("list", own, only_in(self._side, lists), self._side)

    def _beyond(self, ours: Input, theirs: Input, change: Conversion) -> Iterator[tuple[str, Cell]]:
        if ours.type.optional and not theirs.type.optional:
            yield "none", Members((Absent(),))
        if ours.type.kind == "enum":
            known = self._other.rule.enum_of(theirs.type).names
            if extra := [v for v in self._own.rule.enum_of(ours.type).names if v not in known]:
                yield (
                    ", ".join(spell_value(it, ours.type) for it in extra),
                    Members(tuple(map(Text, extra))),
                )
        if ours.range and theirs.range:
            factor, offset = change
            low, high = (end * factor + offset for end in (theirs.range.low, theirs.range.high))
            yield from _outside(ours.range, Range(low, high), ours.type)

    @cached_property
    def _space(self) -> Space:
        rule = self._own.rule
        refuses_later = rule.lists or rule.guards()
        return Space(rule if refuses_later else _admitting(rule), self._own.verdicts, self._budget)

    def _find(
        self, kind: str, name: str, conditions: list[Condition], tested: str, is_whole: bool = True
    ) -> Iterator[DomainChange | Undecided]:
        """Unless the conditions are the whole of the test, refuting them proves nothing."""
        answer = self._space.find(conditions)
        if isinstance(answer, Found):
            what = only_in(self._side, say("calls with `{test}`", test=tested))
            yield DomainChange(kind, name, what, self._side, answer.call)
        elif isinstance(answer, Unknown):
            yield undecided(tested, answer.over_budget)
        elif not is_whole:
            yield undecided(tested, False)


def only_in(side: Side, calls: Prose) -> Prose:
    if side == "old":
        return say("no longer accepted: {calls}", calls=calls)
    return say("newly accepted: {calls}", calls=calls)


def undecided(tested: str, over_budget: bool) -> Undecided:
    calls = say("calls with `{test}`", test=tested)
    return Undecided(Scope(), say("only one version may accept {calls}", calls=calls), over_budget)


def _admitting(rule: WrittenRule) -> WrittenRule:
    """Only its inputs, its constraints and what those read."""
    items = [item for item in rule.body if isinstance(item, Definition)]
    read = Dataflow(items).upstream(each.name for each in rule.conditions())
    body = tuple(item for item in items if item.name in read)
    origin = replace(rule.origin, quotients={})
    return WrittenRule(
        rule.name, rule.enums, rule.inputs, rule.constraints, body=body, origin=origin
    )


def _testing(rule: WrittenRule) -> WrittenRule:
    """A rule that refuses nothing, and has an output for whether each constraint holds."""
    orders = (
        Definition("constraint", f"@order{at}", _BOOL, Compare(it.op, Ref(it.left), Ref(it.right)))
        for at, it in enumerate(rule.constraints)
    )
    rule = _admitting(replace(rule, constraints=(), body=(*orders, *rule.body)))
    outputs = tuple(Output(each.name, _BOOL, each.name) for each in rule.conditions())
    body = tuple(replace(item, keyword="define") for item in rule.body)
    return replace(rule, body=body, outputs=outputs)


def negation(formula: Formula) -> str:
    if isinstance(formula, Operation):
        if opposite := _OPPOSITES.get(formula.operator):
            return spell_formula(Operation(opposite, formula.operands))
        if formula.operator == "and" and all(_is_comparison(it) for it in formula.operands):
            return " or ".join(map(negation, formula.operands))
        if formula.operator == "not":
            return spell_formula(formula.operands[0])
        return f"not ({spell_formula(formula)})"
    return f"not {spell_formula(formula)}"


def _is_comparison(formula: Formula) -> bool:
    return isinstance(formula, Operation) and formula.operator in _OPPOSITES


def _outside(ours: Range, theirs: Range, type_: Type) -> Iterator[tuple[str, Cell]]:
    if ours.low < theirs.low:
        yield f"<{spell_value(theirs.low, type_)}", Bounds((Bound("<", theirs.low),))
    if ours.high > theirs.high:
        yield f">{spell_value(theirs.high, type_)}", Bounds((Bound(">", theirs.high),))
