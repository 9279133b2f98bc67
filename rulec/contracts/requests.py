"""Builds a whole message that shows a fault, and offers it only if the real validator agrees.

The proofs look at a few fields. Here the contract is read again, opening each object and list that
the message turns out to need, until nothing is left to fill in.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.contract import MOST_PATHS, Reading
from rulec.contracts.encoded import EncodedShape
from rulec.contracts.ordinals import MISSING, Path, variable
from rulec.contracts.projections import Projected
from rulec.evaluate.projections import boundary_values, passes, project
from rulec.intsets import Box
from rulec.solve import Budget, Fact, Point

Asking: TypeAlias = Callable[[EncodedShape], tuple[Box, Sequence[Fact]]]
"""A question, put afresh to each reading because their ordinals differ."""

_MOST_ROUNDS = 16
_MOST_PATHS = 250
_MOST_REPEATS = 2  # of one field's name among the objects on a path
_LONGEST_LIST = 10_000
_BUDGET = 100_000
_MOST_VARIED = 4


class _TooLong(Exception):
    pass


def find_request(
    encoded: EncodedShape, asking: Asking, shows: Callable[[dict[str, Any]], bool]
) -> Any | None:
    """`shows` judges what the inputs receive from the message."""
    # An ordinal that stands for many values may get a sample that breaks a condition. A second try
    # does without such ordinals in the fields that the proofs look at.
    for exact in (), tuple(encoded.reading.paths):
        if (sent := _request(encoded, asking, exact)) is not None and shows(
            {name: project(projected.given, sent) for name, projected in encoded.inputs.items()}
        ):
            return sent
    return None


def _request(encoded: EncodedShape, asking: Asking, exact: Sequence[Path]) -> Any | None:
    inputs = list(encoded.inputs.values())
    reading = Reading(projected.path for projected in inputs)
    reading.for_request, proofs_need = True, set(reading.opened)
    for path in exact:
        reading.want(path)
        reading.words.ordinal(f"x{len(reading.words.known)}")
    for _ in range(_MOST_ROUNDS):
        encoded = EncodedShape(encoded.contract, inputs, reading, encoded.only)
        if len(reading.paths) > _MOST_PATHS:
            return None
        region, facts = asking(encoded)
        single = reading.words.other_than(intsets.of([ordinals.OTHER_TEXT, ordinals.FRACTION]))
        narrowed = intsets.overlay(region, dict.fromkeys(map(variable, exact), single))
        answer = encoded.model.ask(narrowed, Budget(_BUDGET), facts, preferred(encoded))
        if not isinstance(answer, dict):
            return None
        point = _without_extras(encoded, answer, region, facts)
        # A schema's reader takes no more fields once it is full, so the validator decides now.
        if not _open_parts(reading, point) or len(reading.paths) == MOST_PATHS:
            break
        if any(map(_is_endless, reading.opened - proofs_need)):
            return None
    try:
        message = _built(reading, point, ())
    except _TooLong:
        return None
    for projected in inputs:
        _arrange_list(projected, point[encoded.received[projected.given.name].variable], message)
    tries = itertools.chain([message], (_varied(message, leaf) for leaf in range(_MOST_VARIED)))
    distinct = (each for each in tries if each is message or each != message)
    accepted = (sent for sent in map(encoded.contract.as_sent, distinct) if sent is not None)
    return next(accepted, None)


def _is_endless(path: Path) -> bool:
    """Whether it looks like the way down a message that must hold another of its own kind."""
    names = Counter(key for key in path if isinstance(key, str))
    return any(count > _MOST_REPEATS for count in names.values())


def _varied(value: Any, leaf: int) -> Any:
    """A list may need its elements to differ. They do in their `leaf`th string or integer."""
    if isinstance(value, dict):
        return {name: _varied(field, leaf) for name, field in value.items()}
    if isinstance(value, list):
        return [_shifted(element, at, itertools.count(-leaf)) for at, element in enumerate(value)]
    return value


def _shifted(value: Any, by: int, leaves: Iterator[int]) -> Any:
    if isinstance(value, dict):
        return {name: _shifted(field, by, leaves) for name, field in value.items()}
    if not by or type(value) not in (int, str) or next(leaves):
        return value
    return value + by if isinstance(value, int) else f"{value[: -len(str(by))]}{by}"


def preferred(encoded: EncodedShape) -> dict[str, int]:
    """Admitted values, so that a request has one fault only."""
    hint = {}
    for read in encoded.received.values():
        present = read.in_range or intsets.subtract(read.admitted, ordinals.ABSENT)
        hint[read.variable] = intsets.nearest(present, read.offset) if present else 0
    return hint


def _without_extras(
    encoded: EncodedShape, point: Point, region: Box, facts: Sequence[Fact]
) -> Point:
    kept = {*region, *(name for fact in facts for name, _ in fact.terms)}
    names = {path: variable(path) for path in encoded.reading.paths}
    for path, name in names.items():
        inside = [inner for p, inner in names.items() if p[: len(path)] == path]
        if path in encoded.reading.given or not kept.isdisjoint(inside):
            continue
        without = point | dict.fromkeys(inside, MISSING)
        emptied = [without | {name: ordinals.NULL}] if point[name] == ordinals.OBJECT else []
        point = next(filter(encoded.model.condition.holds, [without, *emptied]), point)
    return point


def _open_parts(reading: Reading, point: Point) -> bool:
    """Whether the point has an object or a list whose parts were not read yet."""
    before = len(reading.opened)
    for path in list(reading.paths):
        ordinal = point[variable(path)]
        if ordinal == ordinals.OBJECT or intsets.contains(ordinals.lengths(1), ordinal):
            reading.opened.add(path)
            reading.want(path if ordinal == ordinals.OBJECT else (*path, 0))
    return len(reading.opened) > before


def _built(reading: Reading, point: Point, path: Path) -> Any:
    """Raises _TooLong."""
    ordinal, samples = point.get(variable(path), ordinals.NULL), reading.samples.get(path, {})
    if ordinal == ordinals.OBJECT:
        present = (c for c in reading.children(path) if point.get(variable(c), MISSING) != MISSING)
        return samples.get(dict, {child[-1]: _built(reading, point, child) for child in present})
    if intsets.contains(ordinals.LISTS, ordinal):
        if not (length := ordinal - ordinals.EMPTY_LIST):
            return []
        element = _built(reading, point, (*path, 0))
        if length * max(len(repr(element)) // 100, 1) > _LONGEST_LIST:
            raise _TooLong
        return [element] * length
    if ordinal == ordinals.OTHER_TEXT:
        return samples.get(str, "x")
    if ordinal == ordinals.FRACTION:
        return samples.get(float, 0.5)
    return reading.words.value(ordinal)


def _arrange_list(projected: Projected, ordinal: int, message: Any) -> None:
    """Changes the filtered field of the elements, so that as many pass as the ordinal says."""
    how, listed = projected.projection, message
    for key in projected.path:
        listed = listed.get(key) if isinstance(listed, dict) else None
    if not (how.where and listed and isinstance(listed, list) and isinstance(listed[0], dict)):
        return
    passing = {ordinals.FALSE: 0, ordinals.TRUE: len(listed)}.get(ordinal, ordinal)
    for at, element in enumerate(listed):
        changed = ({**element, how.where.keys[0]: value} for value in boundary_values(how.where))
        fitting = (e for e in (element, *changed) if passes(how.where, e) == (at < passing))
        listed[at] = next(fitting, element)
