"""Infers the kind of each expression, which a model need not declare.

Values that are compared with each other or passed on share one `Family`, and so one type in the
draft.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn.cells import Test
from rulec.exchange.dmn.expressions import ORDERS, Call, Expression, Figure, Key, Kind, Ref
from rulec.exchange.dmn.model import Decision, Formula, Table, about, within
from rulec.exchange.dmn.temporal import SECOND

TODAY, NOW = Key("", ("today()",)), Key("", ("now()",))
ROUNDINGS = {"decimal": "half_even", "round up": "up", "round down": "down"}
ROUNDINGS |= {"round half up": "half_up", "round half down": "half_down"}

_Signature = tuple[tuple[Kind, ...], Kind]
_OF_A_NUMBER: _Signature = (("number",), "number")
_OF_NUMBERS: _Signature = (("number", "number"), "number")
_OF_A_DATE: _Signature = (("date",), "number")
_SPANS: tuple[Kind, ...] = ("duration", "months")
_ADDITIONS: list[_Signature] = [_OF_NUMBERS, *((("date", span), "date") for span in _SPANS)]
_ADDITIONS += [((span, span), span) for span in _SPANS]
_SIGNATURES: dict[str, list[_Signature]] = {
    "+": [*_ADDITIONS, *(((span, "date"), "date") for span in _SPANS)],
    "-": [_OF_NUMBERS, (("date", "date"), "duration"), (("time", "time"), "duration"), *_ADDITIONS],
    "*": [
        _OF_NUMBERS,
        (("number", "duration"), "duration"),
        (("duration", "number"), "duration"),
        (("number", "months"), "months"),
        (("months", "number"), "months"),
    ],
    "/": [_OF_NUMBERS, *(((s, s), "number") for s in _SPANS), (("duration", "number"), "duration")],
    **{name: [_OF_NUMBERS] for name in ("**", "modulo", *ROUNDINGS)},
    **{name: [_OF_A_NUMBER, _OF_NUMBERS] for name in ("floor", "ceiling")},
    **{name: [(("number",), "boolean")] for name in ("odd", "even")},
    **{name: [_OF_A_DATE] for name in (".year", ".month", ".day", ".weekday")},
    **{name: [(("time",), "number"), _OF_A_DATE] for name in (".hour", ".minute")},
    **{name: [(("months",), "number")] for name in (".years", ".months")},
    **{name: [(("duration",), "number")] for name in (".days", ".hours", ".minutes")},
    "abs": [_OF_A_NUMBER, (("duration",), "duration")],
    "not": [(("boolean",), "boolean")],
    "count": [(("",), "number")],
    "date": [(("date",), "date")],
    "date and time": [(("date",), "date")],
    "time": [(("time",), "time"), (("date",), "time")],
    "day of week": [(("date",), "string")],
    "years and months duration": [(("date", "date"), "months")],
    "starts with": [(("string", "string"), "boolean")],
}
_GENERIC = {*ORDERS, "=", "!=", "matches", "and", "or", "if"}
_GENERIC |= {"min", "max", "sum", "mean", "today", "now"}
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(eq=False)
class Family:
    kind: Kind = ""
    constants: dict[Fraction | str, None] = field(default_factory=dict)
    zones: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)
    """`moment` if a date has a time of day, and `clock` if that is read. `prefix` if a prefix is
    tested, and `ordered` if an order is.
    """

    @property
    def numbers(self) -> list[Fraction]:
        return [each for each in self.constants if isinstance(each, Fraction)]

    @property
    def has_clock(self) -> bool:
        """A date and time is only a date if the model draws all its lines between days."""
        if self.kind != "date" or not self.marks & {"moment", "clock"}:
            return False
        is_within_a_day = any(0 < each % 1 < 1 - SECOND for each in self.numbers)
        return "clock" in self.marks or is_within_a_day or not self.numbers


class Kinds:
    def __init__(self, decisions: Iterable[Decision]) -> None:
        self._families: dict[Key | Expression, Family] = {}
        self._merged: dict[Family, Family] = {}
        self.allowed: dict[Key, list[Test]] = {}
        self.whole: set[Key] = set()
        self.compared_with_null: set[Key] = set()
        self.conditions: set[Expression] = set()  # each `matches` that is one
        decisions = list(decisions)
        for decision in decisions:
            with within(decision.name):
                self._declare(decision)
        for decision in decisions:
            with within(decision.name):
                self._infer_steps(decision)
        for family in map(self.of, list(self._families)):
            family.kind = family.kind or ("number" if "ordered" in family.marks else "string")

    def of(self, value: Key | Expression) -> Family:
        at = value.key if isinstance(value, Ref) else value
        if (family := self._families.get(at)) is None:
            family = Family() if isinstance(at, Key) else self._inferred(at)
        while family in self._merged:
            family = self._merged[family]
        self._families[at] = family
        return family

    def _declare(self, decision: Decision) -> None:
        for value, declared in decision.types:
            if isinstance(value, Ref):
                self.allowed.setdefault(value.key, []).extend(declared.allowed)
                self.whole |= {value.key} if declared.is_whole else set()
                family = Family(declared.kind)
                family.marks |= {"moment"} if declared.has_time_of_day else set()
                listed = (each for test in declared.allowed for each in test.constants)
                family.constants = {c: None for c in listed if isinstance(c, str | Fraction)}
                if any(isinstance(each, str) for each in family.constants):
                    self._unify(family, Family("string"))
                with about(quoted(str(value.key))):
                    self._unify(self.of(value), family)

    def _infer_steps(self, decision: Decision) -> None:
        for step in decision.steps:
            if isinstance(step, Formula):
                with about(quoted(str(step.key))):
                    self._unify(self.of(step.key), self.of(step.expression))
            else:
                self._infer_table(step)

    def _infer_table(self, table: Table) -> None:
        for entry in table.entries:
            with about(f"rule {entry.number}"):
                for condition in filter(None, entry.conditions):
                    self._unify(self.of(condition), Family("boolean"))
                for output, answer in zip(table.outputs, entry.answers, strict=True):
                    if table.policy != "COUNT":
                        self._unify(self.of(output.key), self.of(answer))
        for output in table.outputs:
            with about(f"output {quoted(output.label)}"):
                if output.default:
                    self._unify(self.of(output.key), self.of(output.default))
                if table.policy in ("COUNT", "SUM"):
                    self._unify(self.of(output.key), Family("number"))

    def _unify(self, one: Family, *others: Family) -> Family:
        for other in others:
            while one in self._merged:
                one = self._merged[one]
            while other in self._merged:
                other = self._merged[other]
            if other is one:
                continue
            if len(kinds := {one.kind, other.kind} - {""}) > 1:
                raise Refused(f"a value is used as a {' and as a '.join(sorted(kinds))}")
            if len(zones := one.zones | other.zones) > 1:
                named = " and ".join(quoted(zone) if zone else "none" for zone in sorted(zones))
                raise Refused(f"times in two zones, {named}, are not supported")
            one.kind, one.zones = one.kind or other.kind, zones
            one.constants |= other.constants
            one.marks |= other.marks
            self._merged[other] = one
        return one

    def _inferred(self, expression: Figure | Call) -> Family:
        if isinstance(expression, Call):
            return self._of_call(expression)
        family = Family(expression.kind)
        if isinstance(expression.value, str | Fraction):
            family.constants[expression.value] = None
        if expression.zone is not None:
            family.zones, family.marks = {expression.zone}, {"moment"}
        return family

    def _of_call(self, call: Call) -> Family:
        op, operands = call.op, call.operands
        if op not in _SIGNATURES and op not in _GENERIC:
            what = "a list" if op == "list" else quoted(op if op[0] == "." else f"{op}()")
            raise Refused(f"{what} is not supported")
        given, truth = [self.of(each) for each in operands], Family("boolean")
        match op, given:
            case "matches", [tested, value] if _is_condition(operands[1], tested, value):
                self.conditions.add(call)
                return truth
            case _, [left, right] if op in (*ORDERS, "=", "!=", "matches"):
                if any(isinstance(each, Figure) and each.value is None for each in operands):
                    self.compared_with_null |= {e.key for e in operands if isinstance(e, Ref)}
                self._unify(left, right, Family(marks={"ordered"} if op in ORDERS else set()))
                return truth
            case "and" | "or", _:
                return self._unify(truth, *given)
            case "if", [condition, then, otherwise]:
                self._unify(condition, truth)
                return self._unify(then, otherwise)
            case "min" | "max", [_, *_]:
                return self._unify(Family(marks={"ordered"}), *given)
            case "sum" | "mean", [_, *_]:
                return self._unify(Family("number"), *given)
            case "today", []:
                return self._unify(self.of(TODAY), Family("date"))
            case "now", []:
                return self._unify(self.of(NOW), Family("date", marks={"moment"}))
        return self._of_function(op, operands)

    def _of_function(self, op: str, operands: tuple[Expression, ...]) -> Family:
        """By the first signature that suits what is known."""
        known = [self.of(each).kind for each in operands]
        if not (suited := [each for each in _SIGNATURES.get(op, ()) if _suits(known, each[0])]):
            kinds = " and ".join(f"a {kind or 'value'}" for kind in known) or "nothing"
            raise Refused(f"{quoted(op)} of {kinds} is not supported")
        wanted, gives = suited[0]
        for each, kind in zip(operands, wanted, strict=True):
            self._unify(self.of(each), Family(kind))
        dates = [self.of(each) for each in operands if self.of(each).kind == "date"]
        if op == "starts with":
            self.of(operands[0]).marks.add("prefix")
        if op in ("time", ".hour", ".minute") and dates:
            dates[0].marks.add("clock")
        if op == "day of week":
            return Family("string", dict.fromkeys(WEEKDAYS))
        if op != "date" and dates:
            family = self._unify(*dates)
            return family if gives == "date" else Family(gives)
        return Family(gives)


def _suits(known: Sequence[Kind], wanted: Sequence[Kind]) -> bool:
    pairs = zip(known, wanted, strict=False)
    return len(known) == len(wanted) and all(len({*pair} - {""}) < 2 for pair in pairs)


def _is_condition(written: Expression, tested: Family, value: Family) -> bool:
    is_other = tested.kind not in ("", "boolean")
    is_comparison = isinstance(written, Call) and not tested.kind
    return (
        value.kind == "boolean" and not isinstance(written, Figure) and (is_other or is_comparison)
    )
