"""Holds what is known so far about one region: the ways in which its answers may still change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from rulec.core.intervals import ZERO, Interval, hull
from rulec.diff.comparands import Comparand, direction
from rulec.diff.pairing import SetPair
from rulec.diff.regions import Firing, Region
from rulec.diff.report import Example, Shift
from rulec.diff.rises import Rises, Structure
from rulec.report.finding import Prose
from rulec.solve import Budget, Question

_MOST_MOVES = 6


class Way(NamedTuple):
    """One way in which a comparand may differ."""

    compared: Comparand
    sign: int  # of the rise; 0 if that does not tell
    direction: str
    question: Question
    limits: Interval | None = None  # on the rise


@dataclass(eq=False)
class Case:
    """Every call of the region on which a comparand differs is in one of the ways."""

    region: Region
    rises: Rises
    of_element: bool  # its comparands are what a count, a sum or a fold reads, and not outputs
    ways: list[Way] = field(default_factory=list)
    always_differs: bool = False  # proved: some comparand does, on every call
    examples: list[Example] = field(default_factory=list)
    doubt: Prose | None = None  # why a way was neither shown nor refuted
    over_budget: bool = False
    unlisted: Sequence[Firing] | None = None  # the parts that it stands for, if it is a summary

    @property
    def comparands(self) -> list[Comparand]:
        return list({id(way.compared): way.compared for way in self.ways}.values())

    def is_shown(self, way: Way) -> bool:
        if self.of_element:
            return bool(self.examples)
        return any(seen.changed.get(way.compared.name) == way.direction for seen in self.examples)

    def adopt(self, examples: Iterable[Example]) -> None:
        """Keeps those that are in the region and show something new, if that can be told."""
        for example in () if self.of_element else examples:
            known = {entry for seen in self.examples for entry in seen.changed.items()}
            is_new = example.changed.items() - known or (example.differs and not self.examples)
            if is_new and self.region.holds(example):
                self.examples.append(example)

    def shift(self, compared: Comparand) -> Shift:
        ways = [way for way in self.ways if way.compared is compared]
        found = {way.direction for way in ways}
        seen = frozenset(way.direction for way in ways if self.is_shown(way))
        values = compared.constants(self.rises.keys)
        shift = Shift(compared.name, compared.new.type, _overall(found), values, seen=seen)
        shift.moves = (values,) if values else ()
        if compared.new.type.is_numeric and all(way.limits for way in ways):
            shift.limits = hull(way.limits for way in ways if way.limits)
        shift.is_exact = bool(seen and shift.limits and shift.limits.low == shift.limits.high)
        return shift


def case_of(
    structure: Structure, region: Region, comparands: Sequence[Comparand], budget: Budget
) -> Case:
    """With the ways that the structure of the rules leaves. Raises NoCall."""
    rises = Rises(structure, region.box, region.known, region.lemmas, budget)
    case = Case(region, rises, of_element=region.of_walk)
    for pair in region.cut_by:
        if len(pair.sets) == 2:
            rises.links(pair)  # it may show that the rows cannot fire together
    for compared in (each for each in comparands if not each.agrees(rises.keys)):
        if values := compared.constants(rises.keys):
            old, new = values
            limits = None
            if isinstance(old, Fraction) and isinstance(new, Fraction):
                limits = Interval(new - old, new - old)
            case.ways.append(Way(compared, 0, direction(old, new), Question({}), limits))
            case.always_differs = True
        elif (limits := rises.of_comparand(compared)) != ZERO:
            case.ways += _ways(structure, compared, limits)
            case.always_differs |= bool(limits and limits.low * limits.high > 0)
            case.always_differs |= compared.is_another_list(rises.keys)
    return case


def _ways(structure: Structure, compared: Comparand, limits: Interval | None) -> Iterator[Way]:
    step = compared.rise(structure.system).step
    for sign, question in compared.ways(structure.system):
        if limits is None:
            yield Way(compared, sign, compared.label(sign), question)
        elif limits.allows(sign):
            low, high = limits.scaled(sign)
            own = Interval(max(low, step), high).scaled(sign)
            yield Way(compared, sign, compared.label(sign), question, own)


def next_pairs(structure: Structure, case: Case) -> tuple[list[SetPair], set[str]]:
    """Those that may write different things that matter, and the variables that do."""
    ends = (end.variable for each in case.comparands for end in (each.old, each.new))
    needed = structure.values.behind(ends)

    def may_differ(pair: SetPair) -> bool:
        if (columns := pair.column_pairs(needed)) is not None:
            return not all(case.rises.are_equal(*both) for both in columns.values())
        return any(not needed.isdisjoint(rows.columns.values()) for rows in pair.sets)

    uncut = (pair for pair in structure.pairs if pair not in case.region.cut_by)
    return list(filter(may_differ, uncut)), needed


def joined(shifts: Sequence[Shift]) -> Shift:
    """What holds of one output wherever any of these does. Nothing is seen of it yet."""
    first = shifts[0]
    shift = Shift(first.name, first.type, _overall({each.direction for each in shifts}))
    if all(each.limits for each in shifts):
        shift.limits = hull(each.limits for each in shifts if each.limits)
    if all(each.moves for each in shifts):
        moves = tuple(dict.fromkeys(move for each in shifts for move in each.moves))
        shift.moves = moves if len(moves) <= _MOST_MOVES else ()
        shift.values = moves[0] if len(moves) == 1 else None
    return shift


def _overall(directions: set[str]) -> str:
    return next(iter(directions)) if len(directions) == 1 else "mixed"
