"""What an input receives for each code of its place in a message."""

from dataclasses import dataclass, field
from fractions import Fraction

from rulec import intsets
from rulec.contracts import codes
from rulec.contracts.codes import joined
from rulec.contracts.conditions import Condition, both, either, within
from rulec.contracts.contract import Reading
from rulec.contracts.projections import Projected
from rulec.core.rule import Input
from rulec.core.tables import Cell
from rulec.evaluate import accepts
from rulec.intsets import IntSet
from rulec.prove.encoding.numbering import Coding
from rulec.solve import Form, facts

_OBJECT = intsets.only(codes.OBJECT)


@dataclass
class Yield:
    """Any code that none of these covers is something that the input cannot take."""

    given: Input
    variable: str
    numbers: IntSet = ()  # each is the wire integer plus the offset
    offset: int = 0
    values: dict[int, bool | str] = field(default_factory=dict)
    texts: IntSet = ()  # some string: for a date, one that is taken on trust
    words: dict[int, str] = field(default_factory=dict)  # those of `texts` that are known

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
        absent = codes.ABSENT if self.given.type.optional else ()
        return joined(absent, self.in_range, intsets.of(self.values), self.texts)

    @property
    def value(self) -> Form:
        return (Form.of(self.variable) - self.offset) * self.given.type.wire_step

    def accepted(self, cell: Cell) -> IntSet:
        """The admitted codes that the cell may accept."""
        wire = tuple((low - self.offset, high - self.offset) for low, high in self.in_range)
        numbers = Coding(wire, step=self.given.type.wire_step).accepted(cell) if wire else ()
        known = (code for code, value in (self.values | self.words).items() if accepts(cell, value))
        unknown = intsets.subtract(self.texts, intsets.of(self.words))
        return joined(
            codes.ABSENT if self.given.type.optional and accepts(cell, None) else (),
            tuple((low + self.offset, high + self.offset) for low, high in numbers),
            intsets.of(known),
            unknown if self.given.type.kind == "string" else (),
        )


def yield_of(projected: Projected, reading: Reading) -> Yield:
    given, path, fields, _ = projected
    how, words, kind = projected.projection, reading.words, given.type.kind
    variable = codes.variable(path)
    if given.type.optional:
        variable = reading.reached(path)
    elif how.absent_within == 0 and (len(path) > 1 or fields[0].may_be_unset):
        default = words.scalar(how.default) if how.form == "field" else codes.EMPTY_LIST
        variable = reading.or_default(path, codes.OBJECT if default is None else default)
    if how.where:
        variable = _summary(projected, variable, reading)
    elif how.form == "count":
        return Yield(given, variable, codes.LISTS, codes.EMPTY_LIST)
    if kind == "bool":
        return Yield(given, variable, values={codes.FALSE: False, codes.TRUE: True})
    if kind == "enum" or how.words:
        is_numbered = bool(fields[-1].enum)
        sent = [(word, value) for word, value in how.words if isinstance(word, int) == is_numbered]
        values: dict[int, bool | str] = {
            w if isinstance(w, int) else words.code(w): v for w, v in sent
        }
        return Yield(given, variable, values=values)
    if kind == "string":
        known = {code: text for text, code in words.known.items()}
        return Yield(given, variable, texts=words.texts, words=known)
    if kind == "date":
        # A string is trusted to be a date in range, unless the contract names it for this field.
        # Proto names "" by sending it of its own accord. `HeldShape` may trust fewer.
        named = [""] if how.quotes_integers else sorted(fields[-1].named)
        refused = intsets.subtract(intsets.of(map(words.code, named)), codes.DATES)
        texts = intsets.subtract(words.texts, refused)
        return Yield(given, variable, codes.DATES, codes.EPOCH, texts=texts)
    return Yield(given, variable, codes.INTEGERS)


def _summary(projected: Projected, listed: str, reading: Reading) -> str:
    """A variable for what a filter makes of a list. Any number of its elements may pass."""
    name, form = f"={projected.given.name}", projected.projection.form
    if form == "count":
        at_most = facts(Form.of(name), "<=", Form.of(listed) - Fraction(codes.EMPTY_LIST))
        counted = Condition({name: intsets.between(0, codes.FAR), listed: codes.LISTS}, at_most)
    else:
        of_empty = intsets.only(codes.TRUE if form == "all" else codes.FALSE)
        counted = either(
            Condition({listed: codes.lengths(0, 0), name: of_empty}),
            Condition({listed: codes.lengths(1), name: codes.BOOLS}),
        )
    others = reading.words.other_than(joined(codes.LISTS, codes.ABSENT))
    reading.ties[name] = either(
        counted,
        both(within(listed, codes.ABSENT), within(name, intsets.only(codes.MISSING))),
        both(within(listed, others), within(name, _OBJECT)),
    )
    return name
