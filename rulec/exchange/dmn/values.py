"""A value of the draft: its type, its literals, and the cells that test it."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction

from rulec.core.names import RESERVED_IN_ENUMS
from rulec.core.spelling import spell_decimal
from rulec.core.types import MINUTES_IN_A_DAY
from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn.cells import ANYTHING, Interval, Test
from rulec.exchange.dmn.expressions import Constant, Kind
from rulec.exchange.dmn.temporal import SECOND
from rulec.exchange.draft import comparisons
from rulec.exchange.names import Name, Namespace, as_word
from rulec.report.finding import Prose

_TYPES = {"boolean": "bool", "duration": "duration[d]", "months": "number"}
_DURATIONS = {"d": Fraction(1), "h": 3600 * SECOND, "min": 60 * SECOND, "s": SECOND}
_UNSPELLABLE = re.compile(r'["\0-\x1f\x7f-\x9f\u2028\u2029]')
_MOST_PLACES = 30


def places_of(numbers: Iterable[Fraction]) -> int | None:
    """How many decimals they need. None if one does not end."""
    denominators = {number.denominator for number in numbers}
    enough = (n for n in range(_MOST_PLACES + 1) if not any(10**n % d for d in denominators))
    return next(enough, None)


class Enum:
    """Its values are the model's texts, but for those that a rule cannot write."""

    def __init__(self, name: str, texts: Collection[str]) -> None:
        self.name = name
        self.words = {text: text for text in texts}
        spare = Namespace({*texts, *RESERVED_IN_ENUMS})
        for text in texts:
            is_normal = unicodedata.is_normalized("NFC", text)
            if not text or _UNSPELLABLE.search(text) or not is_normal:
                self.words[text] = spare.word(text, "blank")

    def declaration(self, named: Collection[str]) -> str:
        """Values that differ only in case or signs get aliases, for generated code."""
        values: list[str] = []
        stems = set()
        for word in self.words.values():
            alias, stem = "", re.sub(r"[\W_]", "", word).casefold()
            if stem in stems or not stem:
                alias = f"({as_word(word, 'value').rstrip('_')}_{len(values) + 1})"
                alias = alias if alias.isascii() else f"(value_{len(values) + 1})"
            stems.add(stem)
            values.append(bare(word) + alias + " default" * (word not in named))
        return f"enum {self.name} = {' | '.join(values)}"


def bare(word: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z]\w*", word, re.ASCII) and word not in RESERVED_IN_ENUMS
    return word if is_plain else f'"{word}"'


@dataclass(frozen=True, eq=False)
class Sort:
    """What the values of one family have in common."""

    kind: Kind
    enum: Enum | None = None

    @property
    def type(self) -> str:
        return self.enum.name if self.enum else _TYPES.get(self.kind, self.kind)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "duration", "months")

    @property
    def stand_in(self) -> str:
        """Any literal, for the place of a value that is absent."""
        if self.kind == "string":
            return self.literal(next(iter(self.enum.words)) if self.enum else "")
        if self.kind == "date":
            return "2000-01-01"
        return self.literal(False if self.kind == "boolean" else Fraction(0))

    def literal(self, constant: Constant) -> str:
        """A text is in quotes, so that it is never taken for a name."""
        if isinstance(constant, str):
            if not self.enum and _UNSPELLABLE.search(constant):
                raise Refused(f"a rule cannot write the text {quoted(constant)}")
            return f'"{self.enum.words[constant] if self.enum else constant}"'
        if not isinstance(constant, Fraction):
            return str(constant).lower()
        if self.kind == "duration":
            unit = next(unit for unit, days in _DURATIONS.items() if not constant % days)
            return f"{constant / _DURATIONS[unit]}{unit}"
        if self.is_numeric:
            return spell_decimal(constant)
        if constant.denominator > 1:
            what = "a time of day in a date" if self.kind == "date" else "a time with seconds"
            raise Refused(f"{what} is supported only in a comparison")
        if self.kind == "time":
            return "{:02}:{:02}".format(*divmod(int(constant), 60))
        return date.fromordinal(min(int(constant), date.max.toordinal())).isoformat()

    def listed(self, constant: Constant) -> str:
        """As an input cell has it."""
        if self.enum and isinstance(constant, str):
            return bare(self.enum.words[constant])
        return self.literal(constant)


@dataclass(eq=False)
class Value:
    name: Name
    sort: Sort
    is_optional: bool = False
    is_list: bool = False
    step: Fraction | None = None  # of an input that is a number or a duration
    places: int | None = 0  # the decimals that it may have, if they end
    clock: "Value | None" = None  # the time of day that goes with a date
    limits: Interval = Interval(None, None)  # noqa: RUF009
    guesses: list[Prose] = field(default_factory=list)

    @property
    def grid(self) -> Fraction | None:
        return Fraction(1) if self.sort.kind in ("date", "time") else self.step

    def declaration(self, step: Fraction | None = None) -> str:
        type_ = self.sort.type
        if step and step != 1:
            is_duration = self.sort.kind == "duration"
            type_ = "duration[s]" if is_duration else f"number[step {spell_decimal(step)}]"
        return f"{self.name.declared} : {type_}{'?' * self.is_optional}{'[]' * self.is_list}"

    def bounds(self, span: Interval) -> str | None:
        """Empty if it has none, and None if no value is within them."""
        inside = span.on_grid(self.grid) if self.grid else span
        start = inside.lower.value if inside and inside.lower else 0
        if self.sort.kind == "time" and start >= MINUTES_IN_A_DAY:
            return None
        return comparisons(*inside, self.sort.literal) if inside else None

    def cells(self, test: Test) -> list[str]:
        """More than one if a cell cannot say it, as for `<5, >9`. They never overlap."""
        if test == ANYTHING:
            return ["-"]
        # In FEEL a comparison with null is neither true nor false, so its negation fails too.
        takes_null = None in test.values and not test.is_negated
        if test.intervals:
            present = "not: none" if self.is_optional else "-"
            spans = [each or present for each in map(self.bounds, test.spans()) if each is not None]
            return spans + ["none"] * (takes_null and self.is_optional)
        listed = ", ".join(dict.fromkeys(map(self.sort.listed, filter(self._may_be, test.values))))
        if test.is_negated:
            return [f"not: {listed}" if listed else "-"]
        return [listed] if listed else []

    def _may_be(self, constant: Constant) -> bool:
        if isinstance(constant, Fraction) and self.grid:
            return not constant % self.grid
        return constant is not None or self.is_optional
