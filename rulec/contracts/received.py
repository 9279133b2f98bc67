"""Maps each ordinal of a message's field to the value that an input receives from it."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from rulec import intsets
from rulec.contracts import fixed_forms, ordinals
from rulec.contracts.conditions import Condition, any_of, within
from rulec.contracts.contract import Reading
from rulec.contracts.ordinals import ONLY_MISSING, ONLY_OBJECT, Words, joined
from rulec.contracts.projections import Projected
from rulec.core.rule import Input
from rulec.core.tables import Cell
from rulec.evaluate import accepts
from rulec.intsets import IntSet
from rulec.prove import Numbering
from rulec.solve import Form, facts


@dataclass
class Received:
    """Any ordinal that none of these covers is something that the input cannot take."""

    given: Input
    variable: str
    numbers: IntSet = ()  # each is the wire integer plus the offset
    offset: int = 0
    values: dict[int, bool | str] = field(default_factory=dict)
    texts: IntSet = ()  # some string: unless the input is one, it is taken on trust
    words: dict[int, str | Fraction] = field(default_factory=dict)  # what the known `texts` mean

    @property
    def in_range(self) -> IntSet:
        if not (limits := self.given.range):
            return ()
        ends = (
            int(end / self.given.type.wire_step) + self.offset for end in (limits.low, limits.high)
        )
        return intsets.intersect(self.numbers, intsets.between(*ends))

    @property
    def admitted(self) -> IntSet:
        absent = ordinals.ABSENT if self.given.type.optional else ()
        return joined(absent, self.in_range, intsets.of(self.values), self.texts)

    @property
    def value(self) -> Form:
        return (Form.of(self.variable) - self.offset) * self.given.type.wire_step

    def accepted(self, cell: Cell) -> IntSet:
        """The admitted ordinals that the cell may accept."""
        wire = tuple((low - self.offset, high - self.offset) for low, high in self.in_range)
        numbers = Numbering(wire, step=self.given.type.wire_step).accepted(cell) if wire else ()
        known = (
            ordinal for ordinal, value in (self.values | self.words).items() if accepts(cell, value)
        )
        unknown = intsets.subtract(self.texts, intsets.of(self.words))
        return joined(
            ordinals.ABSENT if self.given.type.optional and accepts(cell, None) else (),
            tuple((low + self.offset, high + self.offset) for low, high in numbers),
            intsets.of(known),
            () if self.given.type.kind == "date" else unknown,
        )

    def certified(self) -> dict[str, Any]:
        # A date is a number where it is in range, and otherwise text that is taken on trust.
        numbers = self.in_range if self.texts else self.numbers
        values = self.values.items()
        return {
            "name": self.given.name,
            "variable": self.variable,
            "absent": ordinals.ABSENT,
            "numbers": (*numbers[0], self.offset) if numbers else None,
            "values": [(at, ("bool" if isinstance(v, bool) else "text", v)) for at, v in values],
            "texts": intsets.subtract(self.texts, numbers),
        }


def received_by(projected: Projected, reading: Reading) -> Received:
    given, path, fields, _ = projected
    how, words, kind = projected.projection, reading.words, given.type.kind
    variable = ordinals.variable(path)
    if given.type.optional:
        variable = reading.reached(path)
    elif how.absent_within == 0 and (len(path) > 1 or fields[0].may_be_unset):
        default = words.scalar(how.default) if how.form == "field" else ordinals.EMPTY_LIST
        variable = reading.or_default(path, ordinals.OBJECT if default is None else default)
    if how.where:
        variable = _summary(projected, variable, reading)
    elif how.form == "count":
        return Received(given, variable, ordinals.LISTS, ordinals.EMPTY_LIST)
    if kind == "bool":
        return Received(given, variable, values={ordinals.FALSE: False, ordinals.TRUE: True})
    if kind == "enum" or how.words:
        is_numbered = bool(fields[-1].enum)
        sent = [(word, value) for word, value in how.words if isinstance(word, int) == is_numbered]
        values: dict[int, bool | str] = {
            w if isinstance(w, int) else words.ordinal(w): v for w, v in sent
        }
        return Received(given, variable, values=values)
    if kind == "string":
        known: dict[int, str | Fraction] = {ordinal: text for text, ordinal in words.known.items()}
        return Received(given, variable, texts=words.texts, words=known)
    if kind == "date":
        # A string is trusted to be a date in range, unless the contract names it for this field.
        # Proto names "" by sending it of its own accord. `EncodedShape` may trust fewer.
        named = [""] if how.quotes_integers else sorted(fields[-1].named)
        refused = intsets.subtract(intsets.of(map(words.ordinal, named)), ordinals.DATES)
        texts = intsets.subtract(words.texts, refused)
        return Received(given, variable, ordinals.DATES, ordinals.EPOCH, texts=texts)
    if kind in fixed_forms.KINDS:
        return _in_fixed_form(projected, variable, reading.words)
    return Received(given, variable, ordinals.INTEGERS)


def _in_fixed_form(projected: Projected, variable: str, words: Words) -> Received:
    """A string is trusted, but for the probes and those that the contract names for this field."""
    given, leaf = projected.given, projected.fields[-1]
    # No validator is sure to know a format, so what one of the contract's own means is trusted.
    probes = [] if leaf.formats and not leaf.has_pattern else fixed_forms.probes(given)
    words.probes.update(probes)
    tried = {words.ordinal(text): text for text in (*probes, *sorted(leaf.named))}
    refused = (at for at, text in tried.items() if fixed_forms.admitted_value(given, text) is None)
    values = ((at, fixed_forms.admitted_value(given, text)) for text, at in words.known.items())
    meant: dict[int, str | Fraction] = {at: value for at, value in values if value is not None}
    texts = intsets.subtract(words.texts, intsets.of(refused))
    return Received(given, variable, texts=texts, words=meant)


def _summary(projected: Projected, listed: str, reading: Reading) -> str:
    """A variable for what a filter makes of a list. Any number of its elements may pass."""
    name, form = f"={projected.given.name}", projected.projection.form
    if form == "count":
        at_most = facts(Form.of(name), "<=", Form.of(listed) - Fraction(ordinals.EMPTY_LIST))
        counted = Condition(
            {name: intsets.between(0, ordinals.FAR), listed: ordinals.LISTS}, at_most
        )
    else:
        of_empty = intsets.only(ordinals.TRUE if form == "all" else ordinals.FALSE)
        empty = Condition({listed: ordinals.lengths(0, 0), name: of_empty})
        counted = empty | Condition({listed: ordinals.lengths(1), name: ordinals.BOOLS})
    others = reading.words.other_than(joined(ordinals.LISTS, ordinals.ABSENT))
    absent = within(listed, ordinals.ABSENT) & within(name, ONLY_MISSING)
    no_list = within(listed, others) & within(name, ONLY_OBJECT)
    reading.ties[name] = any_of([counted, absent, no_list])
    return name
