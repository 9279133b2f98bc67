"""The parts of a drafted rule, and its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, NoReturn, TypeAlias

from rulec.check import read_rule
from rulec.exchange.comments import comment_lines, guess_lines, one_line
from rulec.exchange.dmn.cells import End, Interval
from rulec.exchange.dmn.temporal import SECOND
from rulec.exchange.dmn.values import Value, bare
from rulec.exchange.names import Name
from rulec.report.finding import Finding, Prose, say

_PLACES_OF_A_QUOTIENT = 6
_STRING = re.compile(r'"[^"]*"')
_CENTURIES = Interval(End(Fraction(693596)), End(Fraction(803168)))  # 1900-01-01 to 2199-12-31


class Row(NamedTuple):
    tests: Sequence[str]
    answers: Sequence[str]
    remark: Prose | None = None


@dataclass(eq=False)
class Grid:
    """A table of the rule."""

    name: str
    inputs: Sequence[Value]
    outputs: Sequence[Value]
    rows: list[Row]
    policy: str = "unique"
    guesses: list[Prose] = field(default_factory=list)

    @property
    def code(self) -> str:
        cells = dict.fromkeys(cell for row in self.rows for cell in (*row.tests, *row.answers))
        return " ".join([*(each.name.text for each in self.inputs), *cells])


@dataclass(eq=False)
class Define:
    value: Value
    code: str
    limits: str = ""  # makes it a guard

    @property
    def outputs(self) -> Sequence[Value]:
        return [self.value]


Item: TypeAlias = Grid | Define


def words_in(code: str) -> set[str]:
    return set(re.findall(r"[^\s()+*/,<>=!:]+", _STRING.sub(" ", code)))


@dataclass
class Outline:
    name: Name
    inputs: list[Value] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    outputs: Sequence[Value] = ()
    remarks: list[Prose] = field(default_factory=list)
    computed_with: set[str] = field(default_factory=set)  # the names in formulas
    largest: dict[Value, int] = field(default_factory=dict)  # where the model sets no limit

    def needed_for(self, outputs: Sequence[Value], *more: Item) -> "Outline":
        """Without what they do not read. A guard stays if it reads only what does."""
        read = {each.name.text for each in outputs}
        kept = set()
        for item in reversed([*self.items, *more]):
            if any(each.name.text in read for each in item.outputs):
                kept.add(item)
                read |= words_in(item.code) | {each.name.text for each in item.outputs}
        unread = {v.name.text for v in self.inputs} | {
            v.name.text for item in self.items for v in item.outputs
        }
        unread -= read
        guards = (item for item in self.items if isinstance(item, Define) and item.limits)
        kept |= {guard for guard in guards if unread.isdisjoint(words_in(guard.code))}
        inputs = [each for each in self.inputs if each.name.text in read]
        items = [item for item in (*self.items, *more) if item in kept]
        return Outline(self.name, inputs, items, outputs, self.remarks, self.computed_with)

    def errors(self) -> list[Finding]:
        """In its syntax, types and arithmetic. Its tables may not have been examined."""
        return [each for each in read_rule(self.text(), _no_files).findings if each.is_error]

    def text(self, lang: str = "en") -> bytes:
        """Not yet aligned."""
        return "\n".join(line for line, _ in self.lines(lang)).encode()

    def lines(self, lang: str = "en") -> Iterator[tuple[str, Item | Value | None]]:
        """Each with the part that it writes."""
        head = [*comment_lines(self.remarks, lang), f"rule {self.name.declared} v1", ""]
        head += [*self._enums(), "", *["inputs"] * bool(self.inputs)]
        yield from ((line, None) for line in head)
        for given in self.inputs:
            yield from ((line, given) for line in self._input(given, lang))
        yield from (("", None), ("outputs", None))
        for output in self.outputs:
            yield from ((line, output) for line in _output(output, lang))
        for item in self.items:
            yield from ((line, item) for line in ("", *self._item(item, lang)))

    def _enums(self) -> Iterator[str]:
        code = " ".join(item.code for item in self.items)
        named = words_in(code) | {each[1:-1] for each in _STRING.findall(code)}
        values = [*self.inputs, *(each for item in self.items for each in item.outputs)]
        for enum in dict.fromkeys(each.sort.enum for each in values if each.sort.enum):
            yield enum.declaration(named)

    def _input(self, given: Value, lang: str) -> Iterator[str]:
        limits, guesses = given.limits, given.guesses
        if largest := self.largest.get(given):
            wide = Interval(End(Fraction(-largest)), End(Fraction(largest)))
            if given.sort.is_numeric or (given.sort.kind == "date" and (wide := _CENTURIES)):
                limits = Interval(limits.lower or wide.lower, limits.upper or wide.upper)
        if limits != given.limits:
            guesses = [*guesses, say("the model sets no limit, and a computed value needs one.")]
        yield from guess_lines(guesses, lang, "  ")
        bounds = given.bounds(limits)
        yield given.declaration(given.step) + f" range {bounds}" * bool(bounds)

    def _item(self, item: Item, lang: str) -> Iterator[str]:
        inner = [each for each in item.outputs if each not in self.outputs]
        yield from guess_lines((guess for each in inner for guess in each.guesses), lang)
        if isinstance(item, Define):
            declared = f"{item.value.name.text} : {item.value.sort.type}"
            yield f"define {declared} = {item.code}" + f" range {item.limits}" * bool(item.limits)
            return
        yield from guess_lines(item.guesses, lang)
        yield f"table {item.name}"
        if item.policy != "unique":
            yield f"policy {item.policy}"
        tested = "".join(f"| {each.name.text} " for each in item.inputs)
        defined = (each.declaration() if each in inner else each.name.text for each in item.outputs)
        yield f"{tested}| -> {' | '.join(defined)} |"
        for row in item.rows:
            answers = map(self._answer, row.answers, item.outputs)
            remark = f" # {one_line(row.remark, lang)}" if row.remark else ""
            yield f"| {' | '.join([*row.tests, *answers])} |{remark}"

    def _answer(self, cell: str, column: Value) -> str:
        """An enum's value needs no quotes unless it is also a name."""
        if column.sort.enum and _STRING.fullmatch(cell) and cell[1:-1] not in self._names:
            return bare(cell[1:-1])
        return cell

    @cached_property
    def _names(self) -> set[str]:
        defined = (each for item in self.items for each in item.outputs)
        return {each.name.text for each in (*self.inputs, *defined)}


def _no_files(path: str) -> NoReturn:
    raise AssertionError(f"a draft names no file, but this one names {path}")


def output_step(output: Value) -> Fraction | None:
    if output.sort.kind == "duration":
        return Fraction(1) if output.places == 0 else SECOND
    places = _PLACES_OF_A_QUOTIENT if output.places is None else output.places
    return Fraction(1, 10**places) if output.sort.is_numeric else None


def _output(output: Value, lang: str) -> Iterator[str]:
    step, guesses = output_step(output), list(output.guesses)
    grid = output.sort.literal(step) if step else ""
    if step and output.places is None:
        guesses.append(
            say("the model does not round this. Here it is rounded to {step}.", step=grid)
        )
    if output.sort.kind == "months":
        guesses.append(say("this is a number of months."))
    yield from guess_lines(guesses, lang, "  ")
    yield output.declaration(step) + f" round half_even({grid})" * bool(step)
