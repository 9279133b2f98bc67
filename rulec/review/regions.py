"""Describes the cases in one region of a comparison, in the same words as a table's cells."""

import re
from contextlib import suppress
from datetime import date
from fractions import Fraction
from typing import cast

from rulec.core.expressions import Order
from rulec.core.spelling import spell_value
from rulec.core.tables import Bound
from rulec.core.types import Type, day_number
from rulec.diff.report import Diff, Scope, Test
from rulec.report.finding import say
from rulec.report.inline import Text, joined, named, stacked
from rulec.review import phrases

_SIGN = re.compile("[<>]=?")
_WORDS = {"true": True, "false": False, "none": None}


class Regions:
    def __init__(self, diff: Diff) -> None:
        self._old = diff.old.rule.types()
        self._new = self._old | diff.new.rule.types()

    def cases(self, scope: Scope, everywhere: bool) -> Text:
        """`everywhere`: what is said of the scope is proved of each case in it."""
        lines = list(map(self._test, scope.tests))
        if scope.of_element and lines:
            lines.insert(0, say("Some lists that have an item with"))
        elif not everywhere:
            lines.insert(0, say("Some cases with") if lines else say("Some cases"))
        elif not lines:
            lines.append(say("All cases"))
        return stacked([*lines, *(say("unless {this}", this=each) for each in scope.unless)])

    def _test(self, test: Test) -> Text:
        type_ = (self._old if test.side == "old" else self._new)[test.name]
        name: Text = named(test.name)
        if test.side == "old":
            name = say("{name} as it was", name=name)
        elif test.side == "new":
            name = say("{name} as it is now", name=name)
        return joined([name, _cell(test.cell, type_)], ": ")


def _cell(spelled: str, type_: Type) -> Text:
    if type_.kind == "string":
        return spelled
    if spelled.startswith("not: "):
        values = (_term(word, type_) for word in spelled.removeprefix("not: ").split(", "))
        return phrases.anything_but(values)
    parts = re.split(", | or ", spelled)
    return phrases.either(phrases.both(_term(it, type_) for it in part.split()) for part in parts)


def _term(spelled: str, type_: Type) -> Text:
    if spelled in _WORDS:
        return phrases.value(_WORDS[spelled], type_)
    if not type_.is_ordered:
        return named(spelled)
    sign = _SIGN.match(spelled)
    number = _number(spelled[sign.end() :] if sign else spelled, type_)
    if number is None:
        return spelled
    if sign:
        return phrases.limit(Bound(cast(Order, sign[0]), number), type_)
    return phrases.figure(number, type_)


def _number(spelled: str, type_: Type) -> Fraction | None:
    """None for one in another unit, as where the versions' units differ."""
    with suppress(ValueError):
        if type_.kind == "date":
            number = Fraction(day_number(date.fromisoformat(spelled)))
        elif type_.kind == "rate":
            number = Fraction(spelled.removesuffix("%")) / 100
        else:
            number = Fraction(spelled.removesuffix(type_.unit))
        if spell_value(number, type_) == spelled:
            return number
    return None
